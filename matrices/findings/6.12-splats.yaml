# What `kverdict explore` found in stock 6.12: faults that the kernel itself reports. See docs/findings.md.
title: findings in 6.12
kernels:
  base: {source: linux-source-6.12}
  subject: {like: base}
tests:
  bug-unable-to-handle-page-fault-in-partition-sched-domains:
    title: "BUG: unable to handle page fault in partition_sched_domains_locked"
    isolate: true
    seed: 463926282882
    guest: {vcpus: 4, resolution: coarse, cmdline: "isolcpus=3"}
    sample: 0
    cgroups: {g1: {}}
    steps:
      - {write: g1/cpuset.cpus.exclusive, value: "2-3", may_fail: true}
      - {write: g1/cpuset.cpus, value: "3", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "2", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "0-2", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "member", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "0,2", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "3", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "isolated", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  hung-task-in-cpuset-can-attach:
    title: "hung task in cpuset_can_attach"
    isolate: true
    trials: 4   # Three seeds in four show it.
    guest: {vcpus: 4, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g2: {}}
    jobs:
      job2: {run: "taskmix --do sleep=1s --rest-after 2s", background: true, parser: none, may_fail: true}
    steps:
      - {write: g1/cpuset.cpus.exclusive, value: "1", may_fail: true}
      - {create: g2, may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {move: job2, to: g2, may_fail: true}
      - {sleep: 1ms..8ms}
      - together:
          - {write: g1/cpuset.cpus.partition, value: "root", may_fail: true}
          - {move: job2, to: /, may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  hung-task-in-flush-work:
    title: "hung task in __flush_work"
    isolate: true
    seed: 1006746382092
    guest: {vcpus: 4, resolution: coarse}
    sample: 0
    steps:
      - {write: /sys/kernel/debug/sched/fair_server/cpu2/runtime, value: "2000000", may_fail: true}
      - together:
          - {write: /sys/kernel/debug/sched/fair_server/cpu2/period, value: "50000000", may_fail: true}
          - {write: /sys/kernel/debug/sched/fair_server/cpu0/period, value: "1000000000", may_fail: true}
      - {offline: 3, may_fail: true}
      - together:
          - {offline: 2, may_fail: true}
          - {offline: 2, may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  warning-in-compute-partition-effective-cpumask:
    title: "WARNING in compute_partition_effective_cpumask"
    isolate: true
    seed: 733537957895
    guest: {vcpus: 2, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}, g3: {}, g1/g4: {}}
    steps:
      - {write: g1/g4/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "1", may_fail: true}
      - {write: g1/g4/cpuset.cpus.exclusive, value: "1", may_fail: true}
      - {write: g1/g4/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - together:
          - {write: /proc/sys/kernel/sched_rt_runtime_us, value: "600000", may_fail: true}
          - {write: g1/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/g2/cpuset.cpus, value: "1", may_fail: true}
      - {write: g1/g2/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {write: g3/cpuset.cpus, value: "1", may_fail: true}
      - {write: g1/g2/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/g4/cpuset.cpus, value: "0", may_fail: true}
      - {write: /sys/fs/cgroup/cgroup.subtree_control, value: "-cpu", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  warning-in-compute-partition-effective-cpumask-2:
    title: "WARNING in compute_partition_effective_cpumask"
    isolate: true
    seed: 720406561875
    guest: {vcpus: 4, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}}
    jobs:
      job1: {run: "taskmix --do run=20us..200us,sleep=2ms..20ms --rest-after 2s", background: true, parser: none, may_fail: true}
    steps:
      - {sleep: 25ms..35ms}
      - {tune: job1, policy: fifo, priority: 1, may_fail: true}
      - {sleep: 1ms..8ms}
      - {tune: job1, policy: rr, priority: 10, may_fail: true}
      - {write: g1/g2/cpuset.cpus, value: "\n", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "2", may_fail: true}
      - {write: g1/g2/cpuset.cpus, value: "0,2", may_fail: true}
      - {write: g1/g2/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {tune: job1, policy: rr, priority: 1, may_fail: true}
      - {tune: job1, policy: other, may_fail: true}
      - {move: job1, to: g1, may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "3", may_fail: true}
      - {write: g1/g2/cpuset.cpus, value: "2-3", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  warning-in-partition-xcpus-del:
    title: "WARNING in partition_xcpus_del"
    isolate: true
    seed: 720406561875
    guest: {vcpus: 4, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}}
    steps:
      - {write: g1/cpuset.cpus.exclusive, value: "2", may_fail: true}
      - {write: g1/g2/cpuset.cpus, value: "0,2", may_fail: true}
      - {write: g1/g2/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "3", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  warning-in-rebuild-sched-domains-locked:
    title: "WARNING in rebuild_sched_domains_locked"
    isolate: true
    seed: 965567593704
    guest: {vcpus: 4, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}, g1/g2/g3: {}}
    steps:
      - {write: g1/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {write: g1/cpuset.cpus, value: "3", may_fail: true}
      - {write: g1/g2/cpuset.cpus, value: "0,3", may_fail: true}
      - {write: g1/g2/g3/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/g2/g3/cpuset.cpus.exclusive, value: "1", may_fail: true}
      - {write: g1/g2/cpuset.cpus.partition, value: "root", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  warning-in-task-non-contending:
    title: "WARNING in task_non_contending"
    isolate: true
    seed: 788303527758
    guest: {vcpus: 4, resolution: coarse}
    sample: 0
    steps:
      - {write: /sys/kernel/debug/sched/fair_server/cpu3/period, value: "50000000", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  warning-in-task-non-contending-2:
    title: "WARNING in task_non_contending"
    isolate: true
    seed: 106134799594
    guest: {vcpus: 2, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}, g1/g2/g3: {}, g1/g4: {}}
    steps:
      - {write: /sys/kernel/debug/sched/fair_server/cpu1/runtime, value: "5000000", may_fail: true}
      - {write: /sys/kernel/debug/sched/fair_server/cpu1/period, value: "20000000", may_fail: true}
      - {write: /sys/kernel/debug/sched/fair_server/cpu1/runtime, value: "2000000", may_fail: true}
      - {write: g1/g4/cgroup.pressure, value: "0", may_fail: true}
      - {write: /sys/kernel/debug/sched/fair_server/cpu1/runtime, value: "50000000", may_fail: true}
      - {write: /sys/kernel/debug/sched/fair_server/cpu1/period, value: "20000000", may_fail: true}
      - {write: /sys/kernel/debug/sched/features, value: "NO_DELAY_DEQUEUE", may_fail: true}
      - {write: g1/g2/g3/cpu.uclamp.max, value: "0", may_fail: true}
      - {write: /sys/kernel/debug/sched/features, value: "HRTICK", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  warning-in-update-parent-effective-cpumask:
    title: "WARNING in update_parent_effective_cpumask"
    isolate: true
    seed: 93393414559
    guest: {vcpus: 2, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}, g1/g3: {}, g1/g3/g4: {}}
    steps:
      - {write: g1/g3/cpuset.cpus.exclusive, value: "1", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "1", may_fail: true}
      - {write: g1/g2/cpuset.cpus.exclusive, value: "1", may_fail: true}
      - {write: g1/g2/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/g3/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "1", may_fail: true}
      - {write: g1/g2/cpuset.cpus.exclusive, value: "1", may_fail: true}
      - {write: g1/g2/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {create: g1/g3, may_fail: true}
      - {write: g1/g2/cgroup.freeze, value: "0", may_fail: true}
      - {write: g1/g2/cpuset.cpus, value: "0-1", may_fail: true}
      - {write: g1/g3/g4/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {write: g1/g3/g4/cpuset.cpus, value: "0", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  warning-in-update-parent-effective-cpumask-2:
    title: "WARNING in update_parent_effective_cpumask"
    isolate: true
    seed: 720406561875
    guest: {vcpus: 4, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}}
    jobs:
      job1: {run: "taskmix --do run=20us..200us,sleep=2ms..20ms --rest-after 2s", background: true, parser: none, may_fail: true}
    steps:
      - {sleep: 25ms..35ms}
      - {tune: job1, policy: fifo, priority: 1, may_fail: true}
      - {sleep: 1ms..8ms}
      - {tune: job1, policy: rr, priority: 10, may_fail: true}
      - {write: g1/g2/cpuset.cpus, value: "\n", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "2", may_fail: true}
      - {write: g1/g2/cpuset.cpus, value: "0,2", may_fail: true}
      - {write: g1/g2/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {tune: job1, policy: rr, priority: 1, may_fail: true}
      - {tune: job1, policy: other, may_fail: true}
      - {move: job1, to: g1, may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "3", may_fail: true}
      - {write: g1/g2/cpuset.cpus, value: "2-3", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  hung-task-in-workqueue-unbound-exclude-cpumask:
    isolate: true
    seed: 523944112829643
    guest: {vcpus: 3, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g3: {}}
    jobs:
      job1: {run: "taskmix --do run=100us..2ms --rest-after 2s", background: true, parser: none, may_fail: true}
    steps:
      - {sleep: 25ms..35ms}
      - {write: g3/cpuset.cpus.exclusive, value: "2", may_fail: true}
      - {write: g3/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - together:
          - {write: g3/cpuset.cpus.partition, value: "root", may_fail: true}
          - {move: job1, to: g3, may_fail: true}
      - {write: g3/cpuset.cpus, value: "0", may_fail: true}
      - {move: job1, to: g3, may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  warning-in-build-sched-domains:
    isolate: true
    seed: 272760272563
    guest: {vcpus: 4, resolution: coarse, cmdline: "isolcpus=3"}
    sample: 0
    cgroups: {g3: {}}
    steps:
      - {write: g3/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g3/cpuset.cpus, value: "0-2", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  subpartitions-go-below-zero:
    isolate: true
    seed: 561734083073
    guest: {vcpus: 3, resolution: coarse}
    sample: 0
    cgroups: {g1: {}}
    steps:
      - {write: g1/cpuset.cpus, value: "0-1", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {offline: 1, may_fail: true}
      - {offline: 2, may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}
