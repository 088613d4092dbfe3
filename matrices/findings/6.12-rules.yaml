# What `kverdict explore` found in stock 6.12: faults that take the auditor or its stalls. See docs/findings.md.
title: findings in 6.12
kernels:
  base: {source: linux-source-6.12, auditor: true}
  subject: {like: base}
tests:
  psi-task-underflow-cpu-n-t-n-tasks-n-n-n-n-clear-n-set-n:
    title: "psi: task underflow! cpu=N t=N tasks=[N N N N] clear=N set=N"
    isolate: true
    seed: 951679300090
    guest: {vcpus: 4, resolution: coarse, cmdline: "isolcpus=3"}
    sample: 0
    stalls: {one_in: 3000, for: 30us}
    cgroups: {g1: {}, g1/g2: {}, g1/g3: {}}
    jobs:
      job1: {run: "taskmix --do run=100us..2ms,yield,sleep=50us..500us --rest-after 2s", background: true, parser: none}
      job2: {run: "taskmix -t 2 --do run=1ms..6ms,sleep=2ms..20ms --rest-after 2s", background: true, parser: none}
      job3: {run: "taskmix --do run=1ms..6ms,sleep=2ms..20ms --rest-after 2s", background: true, parser: none}
      job4: {run: "taskmix --do run=1ms..6ms,sleep=200us..4ms --rest-after 2s", background: true, parser: none}
    steps:
      - {sleep: 25ms..35ms}
      - {write: g1/cpu.idle, value: "0", may_fail: true}
      - {tune: job1, policy: deadline, runtime: 24000us, period: 40ms, may_fail: true}
      - {tune: job4, nice: 10, may_fail: true}
      - {tune: job2, nice: -17, may_fail: true}
      - {set: {g1/g3: {weight: 10000}}, may_fail: true}
      - {sleep: 10ms..30ms}
      - {tune: job2, policy: deadline, runtime: 500us, period: 5ms, deadline: 3500us, reclaim: true, may_fail: true}
      - {sleep: 10ms..30ms}
      - together:
          - {offline: 1, may_fail: true}
          - {tune: job2, nice: -14, may_fail: true}
      - {sleep: 10ms..30ms}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-cpuset-affinity:
    title: "broken rule cpuset-affinity"
    isolate: true
    seed: 1987947078795537
    guest: {vcpus: 2, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}}
    jobs:
      job1: {run: "taskmix --do run=100us..2ms,hop --rest-after 2s", background: true, parser: none, cgroup: g1/g2}
      job2: {run: "taskmix --do run=100us..2ms,hop --rest-after 2s", background: true, parser: none}
      job3: {run: "taskmix --do run=1ms..6ms,hop,sleep=50us..500us --rest-after 2s", background: true, parser: none}
      job4: {run: "taskmix --do run=20us..200us --rest-after 2s", background: true, parser: none, cgroup: g1/g2}
    steps:
      - {sleep: 25ms..35ms}
      - {tune: job4, policy: deadline, runtime: 1500us, period: 5ms, may_fail: true}
      - {move: job2, to: g1, may_fail: true}
      - {sleep: 10ms..30ms}
      - {write: g1/cpuset.cpus, value: "0", may_fail: true}
      - {tune: job3, policy: deadline, runtime: 1000us, period: 10ms, may_fail: true}
      - {sleep: 1ms..8ms}
      - together:
          - {create: g1/g2, may_fail: true}
          - {tune: job2, policy: deadline, runtime: 6000us, period: 10ms, may_fail: true}
      - {sleep: 1ms..8ms}
      - {write: g1/g2/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "root", may_fail: true}
      - {offline: 1, may_fail: true}
      - {sleep: 1ms..8ms}
      - {sleep: 10ms..30ms}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-cpuset-affinity-2:
    title: "broken rule cpuset-affinity"
    isolate: true
    seed: 19276114358
    guest: {vcpus: 3, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}, g1/g2/g3: {}, g1/g2/g3/g4: {}}
    jobs:
      job1: {run: "taskmix --do run=100us..2ms,yield,sleep=2ms..20ms --rest-after 2s", background: true, parser: none}
      job2: {run: "taskmix --do run=20us..200us,sleep=2ms..20ms --rest-after 2s", background: true, parser: none, cgroup: g1/g2/g3/g4, cpus: 1}
    steps:
      - {sleep: 25ms..35ms}
      - {sleep: 10ms..30ms}
      - {online: 1, may_fail: true}
      - {online: 1, may_fail: true}
      - {sleep: 10ms..30ms}
      - {offline: 2, may_fail: true}
      - {offline: 2, may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "2", may_fail: true}
      - {write: g1/g2/cpuset.cpus.exclusive, value: "2", may_fail: true}
      - {write: g1/g2/g3/cpuset.cpus.exclusive, value: "2", may_fail: true}
      - {write: g1/g2/g3/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {write: g1/cpuset.cpus, value: "2", may_fail: true}
      - {online: 1, may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-cpuset-domains:
    title: "broken rule cpuset-domains"
    isolate: true
    seed: 697525567634
    guest: {vcpus: 4, resolution: coarse, cmdline: "preempt=full"}
    sample: 0
    cgroups: {g1: {}, g2: {}, g3: {}}
    jobs:
      job1: {run: "taskmix -t 3 --do run=20us..200us,sleep=2ms..20ms --rest-after 2s", background: true, parser: none, cgroup: g2, cpus: 1}
      job2: {run: "taskmix -t 3 --do run=1ms..6ms,sleep=2ms..20ms --rest-after 2s", background: true, parser: none, cgroup: g1}
    steps:
      - {sleep: 25ms..35ms}
      - {move: job1, to: g2, may_fail: true}
      - {sleep: 10ms..30ms}
      - {remove: g2, may_fail: true}
      - {move: job1, to: g1, may_fail: true}
      - {sleep: 1ms..8ms}
      - {write: g2/cpuset.cpus.partition, value: "member", may_fail: true}
      - {write: g1/cpuset.cpus, value: "0", may_fail: true}
      - {write: g2/cpuset.cpus, value: "2", may_fail: true}
      - together:
          - {write: g2/cpuset.cpus.partition, value: "root", may_fail: true}
          - {write: g2/cpuset.cpus, value: "1-3", may_fail: true}
      - {write: g3/cpuset.cpus.exclusive, value: "3", may_fail: true}
      - {write: g1/cpuset.cpus, value: "3", may_fail: true}
      - {write: g3/cpuset.cpus, value: "3", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-cpuset-effective:
    title: "broken rule cpuset-effective"
    isolate: true
    seed: 634061327163
    guest: {vcpus: 4, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g2: {}}
    steps:
      - {write: g2/cpuset.cpus.exclusive, value: "0,2", may_fail: true}
      - {write: g2/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus, value: "2", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g2/cpuset.cpus, value: "3", may_fail: true}
      - together:
          - {write: g2/cpuset.cpus.partition, value: "isolated", may_fail: true}
          - {write: g2/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g2/cpuset.cpus.partition, value: "root", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-cpuset-effective-2:
    title: "broken rule cpuset-effective"
    isolate: true
    seed: 567385827174
    guest: {vcpus: 4, resolution: coarse, cmdline: "preempt=full"}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}, g3: {}, g3/g4: {}}
    steps:
      - {write: g1/g2/cpuset.cpus, value: "2", may_fail: true}
      - {write: g1/g2/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "member", may_fail: true}
      - together:
          - {write: g1/g2/cpuset.cpus, value: "1-3", may_fail: true}
          - {write: g1/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "0,2", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g3/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g3/g4/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus, value: "0-1,3", may_fail: true}
      - together:
          - {write: g3/cpuset.cpus, value: "0-3", may_fail: true}
          - {write: g3/g4/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {write: g3/cpuset.cpus.exclusive, value: "3", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-cpuset-effective-3:
    title: "broken rule cpuset-effective"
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

  rule-cpuset-partition-validity:
    title: "broken rule cpuset-partition-validity"
    isolate: true
    seed: 777992810870
    guest: {vcpus: 4, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}, g3: {}, g1/g2/g4: {}}
    jobs:
      job1: {run: "taskmix --do run=20us..200us,sleep=2ms..20ms --rest-after 2s", background: true, parser: none, cpus: 1}
    steps:
      - {sleep: 25ms..35ms}
      - {write: g1/g2/cpuset.cpus, value: "1-2", may_fail: true}
      - {write: g1/g2/cpuset.cpus.partition, value: "root", may_fail: true}
      - {sleep: 120ms..200ms}
      - {write: g3/cpuset.cpus, value: "0-1", may_fail: true}
      - {write: g3/cpuset.cpus, value: "0,2", may_fail: true}
      - {write: g3/cpuset.cpus.partition, value: "root", may_fail: true}
      - {remove: g1/g2/g4, may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "3", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {write: g1/g2/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus, value: "1", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-cpuset-partition-validity-2:
    title: "broken rule cpuset-partition-validity"
    isolate: true
    seed: 239025260571
    guest: {vcpus: 4, resolution: coarse, cmdline: "isolcpus=3"}
    sample: 0
    cgroups: {g1: {}, g2: {}, g3: {}, g1/g4: {}}
    steps:
      - {write: g1/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g2/cpuset.cpus.exclusive, value: "1", may_fail: true}
      - {write: g3/cpuset.cpus.exclusive, value: "1-3", may_fail: true}
      - {write: g1/cpuset.cpus, value: "0-3", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "3", may_fail: true}
      - {write: g1/g4/cpuset.cpus.exclusive, value: "3", may_fail: true}
      - {write: g1/g4/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g2/cpuset.cpus.partition, value: "member", may_fail: true}
      - {write: g1/g4/cpuset.cpus, value: "3", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-dl-domain-bandwidth:
    title: "broken rule dl-domain-bandwidth"
    isolate: true
    seed: 1987947078795537
    guest: {vcpus: 2, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}}
    jobs:
      job1: {run: "taskmix --do run=100us..2ms,hop --rest-after 2s", background: true, parser: none, cgroup: g1/g2}
      job2: {run: "taskmix --do run=100us..2ms,hop --rest-after 2s", background: true, parser: none}
      job3: {run: "taskmix --do run=1ms..6ms,hop,sleep=50us..500us --rest-after 2s", background: true, parser: none}
      job4: {run: "taskmix --do run=20us..200us --rest-after 2s", background: true, parser: none, cgroup: g1/g2}
    steps:
      - {sleep: 25ms..35ms}
      - {tune: job4, policy: deadline, runtime: 1500us, period: 5ms, may_fail: true}
      - {move: job2, to: g1, may_fail: true}
      - {sleep: 10ms..30ms}
      - {write: g1/cpuset.cpus, value: "0", may_fail: true}
      - {tune: job3, policy: deadline, runtime: 1000us, period: 10ms, may_fail: true}
      - {sleep: 1ms..8ms}
      - together:
          - {create: g1/g2, may_fail: true}
          - {tune: job2, policy: deadline, runtime: 6000us, period: 10ms, may_fail: true}
      - {sleep: 1ms..8ms}
      - {write: g1/g2/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "root", may_fail: true}
      - {offline: 1, may_fail: true}
      - {sleep: 1ms..8ms}
      - {sleep: 10ms..30ms}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-fair-load:
    title: "broken rule fair-load"
    isolate: true
    seed: 98804944892
    guest: {vcpus: 4, resolution: coarse}
    sample: 0
    stalls: {in: [__x64_sys_sched_yield, autoremove_wake_function, cpus_share_cache, fair_server_pick_task, sched_mm_cid_before_execve, sched_set_fifo, wait_for_completion_killable, wake_up_nohz_cpu], one_in: 2, for: 30us}
    cgroups: {g1: {}, g2: {}, g3: {}}
    jobs:
      job1: {run: "taskmix -t 3 --do run=20us..200us,sleep=2ms..20ms --rest-after 2s", background: true, parser: none, cgroup: g2, cpus: 1, nice: -19}
      job2: {run: "taskmix --do run=100us..2ms,wake=0,sleep=50us..500us --rest-after 2s", background: true, parser: none, cgroup: g1, nice: 3}
      job3: {run: "taskmix --do run=100us..2ms --rest-after 2s", background: true, parser: none, cpus: 1, nice: -1}
      job4: {run: "taskmix --do run=20us..200us,yield,sleep=2ms..20ms --rest-after 2s", background: true, parser: none, cgroup: g1, nice: -10}
    steps:
      - {sleep: 25ms..35ms}
      - {create: g3, may_fail: true}
      - {signal: job1, with: STOP, may_fail: true}
      - {write: g2/cpu.idle, value: "1", may_fail: true}
      - {sleep: 1ms..8ms}
      - {signal: job2, with: CONT, may_fail: true}
      - {sleep: 1ms..8ms}
      - {remove: g3, may_fail: true}
      - {sleep: 10ms..30ms}
      - {sleep: 1ms..8ms}
      - together:
          - {set: {g1: {weight: 10000}}, may_fail: true}
          - {write: /sys/fs/cgroup/cgroup.subtree_control, value: "-cpu", may_fail: true}
      - {sleep: 10ms..30ms}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-lag-is-bounded:
    title: "broken rule lag-is-bounded"
    isolate: true
    seed: 424593757142
    guest: {vcpus: 4, resolution: coarse, cmdline: "preempt=full"}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}}
    jobs:
      job1: {run: "taskmix -t 2 --do run=20us..200us,sleep=2ms..20ms --rest-after 2s", background: true, parser: none, cgroup: g1/g2, policy: fifo, priority: 10, start: 20ms}
      job2: {run: "taskmix -t 3 --do run=20us..200us,sleep=2ms..20ms --rest-after 2s", background: true, parser: none, cgroup: g1/g2, cpus: 1}
      job3: {run: "taskmix -t 3 --do run=100us..2ms,sleep=200us..4ms --rest-after 2s", background: true, parser: none, cpus: 1}
      job4: {run: "taskmix -t 3 --do run=100us..2ms,yield,policy=other..rr --rest-after 2s", background: true, parser: none}
      job5: {run: "taskmix --do run=20us..200us,sleep=50us..500us --rest-after 2s", background: true, parser: none, cpus: 1}
    steps:
      - {sleep: 25ms..35ms}
      - {tune: job1, policy: fifo, priority: 50, may_fail: true}
      - {sleep: 10ms..30ms}
      - {write: g1/g2/cpuset.cpus.partition, value: "root", may_fail: true}
      - {tune: job4, policy: other, may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "1", may_fail: true}
      - {write: g1/g2/cpuset.cpus.exclusive, value: "1", may_fail: true}
      - {write: g1/g2/cpuset.cpus.partition, value: "root", may_fail: true}
      - {move: job4, to: g1, may_fail: true}
      - {sleep: 1ms..8ms}
      - {sleep: 10ms..30ms}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-pelt-heavy-load-has-its-sum:
    title: "broken rule pelt-heavy-load-has-its-sum"
    isolate: true
    seed: 105170963937
    guest: {vcpus: 4, resolution: coarse, cgroup: v1}
    sample: 0
    cgroups: {g1: {}}
    jobs:
      job1: {run: "taskmix --do run=1ms..6ms,wait=0,hop --rest-after 2s", background: true, parser: none, cgroup: g1, cpus: 1}
      job2: {run: "taskmix --do run=20us..200us --rest-after 2s", background: true, parser: none, cpus: 1}
      job3: {run: "taskmix --do run=20us..200us,yield,hop --rest-after 2s", background: true, parser: none, cgroup: g1, cpus: 1}
    steps:
      - {sleep: 25ms..35ms}
      - {tune: job3, cpus: "0-1", may_fail: true}
      - {sleep: 10ms..30ms}
      - {tune: job3, cpus: "2-3", may_fail: true}
      - {tune: job2, cpus: "0-2", may_fail: true}
      - {write: g1/cpuset.cpu_exclusive, value: "0", may_fail: true}
      - {set: {g1: {weight: 10000}}, may_fail: true}
      - {sleep: 1ms..8ms}
      - {write: g1/cpuset.cpus, value: "1", may_fail: true}
      - {tune: job2, cpus: "0", may_fail: true}
      - {sleep: 1ms..8ms}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-pelt-task-in-range:
    title: "broken rule pelt-task-in-range"
    isolate: true
    seed: 424593757142
    guest: {vcpus: 4, resolution: coarse, cmdline: "preempt=full"}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}}
    jobs:
      job1: {run: "taskmix -t 2 --do run=20us..200us,sleep=2ms..20ms --rest-after 2s", background: true, parser: none, cgroup: g1/g2, policy: fifo, priority: 10, start: 20ms}
      job2: {run: "taskmix -t 3 --do run=20us..200us,sleep=2ms..20ms --rest-after 2s", background: true, parser: none, cgroup: g1/g2, cpus: 1}
      job3: {run: "taskmix -t 3 --do run=100us..2ms,sleep=200us..4ms --rest-after 2s", background: true, parser: none, cpus: 1}
      job4: {run: "taskmix -t 3 --do run=100us..2ms,yield,policy=other..rr --rest-after 2s", background: true, parser: none}
      job5: {run: "taskmix --do run=20us..200us,sleep=50us..500us --rest-after 2s", background: true, parser: none, cpus: 1}
    steps:
      - {sleep: 25ms..35ms}
      - {tune: job1, policy: fifo, priority: 50, may_fail: true}
      - {sleep: 10ms..30ms}
      - {write: g1/g2/cpuset.cpus.partition, value: "root", may_fail: true}
      - {tune: job4, policy: other, may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "1", may_fail: true}
      - {write: g1/g2/cpuset.cpus.exclusive, value: "1", may_fail: true}
      - {write: g1/g2/cpuset.cpus.partition, value: "root", may_fail: true}
      - {move: job4, to: g1, may_fail: true}
      - {sleep: 1ms..8ms}
      - {sleep: 10ms..30ms}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-psi-counts:
    title: "broken rule psi-counts"
    isolate: true
    seed: 951679300090
    guest: {vcpus: 4, resolution: coarse, cmdline: "isolcpus=3"}
    sample: 0
    stalls: {one_in: 3000, for: 30us}
    cgroups: {g1: {}, g1/g2: {}, g1/g3: {}}
    jobs:
      job1: {run: "taskmix --do run=100us..2ms,yield,sleep=50us..500us --rest-after 2s", background: true, parser: none}
      job2: {run: "taskmix -t 2 --do run=1ms..6ms,sleep=2ms..20ms --rest-after 2s", background: true, parser: none}
      job3: {run: "taskmix --do run=1ms..6ms,sleep=2ms..20ms --rest-after 2s", background: true, parser: none}
      job4: {run: "taskmix --do run=1ms..6ms,sleep=200us..4ms --rest-after 2s", background: true, parser: none}
    steps:
      - {sleep: 25ms..35ms}
      - {write: g1/cpu.idle, value: "0", may_fail: true}
      - {tune: job1, policy: deadline, runtime: 24000us, period: 40ms, may_fail: true}
      - {tune: job4, nice: 10, may_fail: true}
      - {tune: job2, nice: -17, may_fail: true}
      - {set: {g1/g3: {weight: 10000}}, may_fail: true}
      - {sleep: 10ms..30ms}
      - {tune: job2, policy: deadline, runtime: 500us, period: 5ms, deadline: 3500us, reclaim: true, may_fail: true}
      - {sleep: 10ms..30ms}
      - together:
          - {offline: 1, may_fail: true}
          - {tune: job2, nice: -14, may_fail: true}
      - {sleep: 10ms..30ms}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-timeline-min-slice:
    title: "broken rule timeline-min-slice"
    isolate: true
    seed: 807463080756
    guest: {vcpus: 4, resolution: coarse, cmdline: "preempt=full"}
    sample: 0
    stalls: {one_in: 300, for: 200us}
    cgroups: {g1: {}, g1/g2: {}, g3: {}, g3/g4: {}}
    jobs:
      job1: {run: "taskmix --do run=20us..200us,wait=0,fork=100us..3ms,sleep=5ms..20ms,sleep=50us..500us --rest-after 2s", background: true, parser: none, cpus: 1, slice: 100us}
      job2: {run: "taskmix --do run=100us..2ms,sleep=2ms..20ms --rest-after 2s", background: true, parser: none, cpus: 1, slice: 1ms}
      job3: {run: "taskmix --do run=1ms..6ms,thread=100us..3ms,sleep=5ms..20ms --rest-after 2s", background: true, parser: none, cgroup: g3/g4, cpus: 1, slice: 100us}
      job4: {run: "taskmix --do run=1ms..6ms,sleep=200us..4ms --rest-after 2s", background: true, parser: none, cgroup: g1/g2}
    steps:
      - {sleep: 25ms..35ms}
      - {signal: job3, with: CONT, may_fail: true}
      - {remove: g1/g2, may_fail: true}
      - {sleep: 1ms..8ms}
      - {remove: g1, may_fail: true}
      - {sleep: 1ms..8ms}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}
