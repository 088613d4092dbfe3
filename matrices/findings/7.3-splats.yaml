# What `kverdict explore` found in stock 7.3: faults that the kernel itself reports. See docs/findings.md.
title: findings in 7.3
kernels:
  base: {source: linux-source-7.3}
  subject: {like: base}
tests:
  kernel-bug-in-select-fallback-rq:
    title: "kernel BUG in select_fallback_rq"
    isolate: true
    seed: 555960116048
    guest: {vcpus: 4, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g2: {}, g3: {}}
    jobs:
      job1: {run: "taskmix -t 2 --do run=1ms..6ms,yield,wake=0,wait=1,sleep=50us..500us --rest-after 2s", background: true, parser: none, may_fail: true, cgroup: g3}
    steps:
      - {write: /sys/kernel/debug/sched/features, value: "NO_PLACE_LAG", may_fail: true}
      - {write: g2/cpuset.cpus.exclusive, value: "0", may_fail: true}
      - {write: g1/cpuset.cpus, value: "2-3", may_fail: true}
      - {write: g2/cgroup.freeze, value: "0", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {write: g2/cpuset.cpus, value: "3", may_fail: true}
      - together:
          - {write: g2/cpuset.cpus.partition, value: "isolated", may_fail: true}
          - {write: g3/cpuset.cpus.partition, value: "member", may_fail: true}
      - {offline: 1, may_fail: true}
      - {sleep: 1ms..8ms}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  warning-in-update-parent-effective-cpumask:
    title: "WARNING in update_parent_effective_cpumask"
    isolate: true
    seed: 835762727974
    guest: {vcpus: 2, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}}
    steps:
      - {write: g1/cpuset.cpus.exclusive, value: "0", may_fail: true}
      - {write: g1/g2/cpuset.cpus.exclusive, value: "0", may_fail: true}
      - {write: g1/g2/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {write: g1/cpuset.cpus, value: "1", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  deadline-bandwidth-freed-twice:
    title: a rebuild of the domains does not free a departed deadline task's bandwidth twice
    guest: {vcpus: 4, resolution: coarse}
    jobs: {work: {run: cpuburner, background: true, policy: deadline, runtime: 200ms, period: 2s}}
    steps:
      - sleep: 150ms
      - {tune: work, policy: other}
      - offline: 3
      - online: 3
      - sleep: 2s
      # That of four fair servers.
      - {read: /sys/kernel/debug/sched/debug, pattern: 'dl_bw->total_bw +: (-?\d+)', expect: 209712}

  isolated-bandwidth-lands-in-the-root:
    title: a deadline task in an isolated partition is not counted in the root's domain
    guest: {vcpus: 4, resolution: coarse}
    cgroups: {a: {cpus: 2-3}}
    jobs: {work: {run: cpuburner --run 10us --every 10ms, background: true, cgroup: a, cpus: 3}}
    steps:
      - sleep: 50ms
      - {write: a/cpuset.cpus.partition, value: isolated}
      - {tune: work, cpus: 2-3, policy: deadline, runtime: 10ms, period: 20ms}
      - {write: a/cpuset.cpus, value: 3}
      - sleep: 50ms
      # That of three fair servers.
      - {read: /sys/kernel/debug/sched/debug, pattern: 'dl_bw->total_bw +: (-?\d+)', expect: 157284}

  warning-in-compute-partition-effective-cpumask:
    isolate: true
    seed: 923820942354
    guest: {vcpus: 3, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}}
    steps:
      - {write: g1/cpuset.cpus.exclusive, value: "0", may_fail: true}
      - {write: g1/g2/cpuset.cpus.exclusive, value: "0", may_fail: true}
      - {write: g1/g2/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus, value: "0-1", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  warning-in-remote-cpus-update:
    isolate: true
    seed: 475678844710
    guest: {vcpus: 4, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}, g1/g2/g4: {}}
    steps:
      - {write: g1/cpuset.cpus.exclusive, value: "0-2", may_fail: true}
      - {write: g1/g2/cpuset.cpus.exclusive, value: "0-2", may_fail: true}
      - {write: g1/g2/g4/cpuset.cpus.exclusive, value: "0-2", may_fail: true}
      - {write: g1/g2/g4/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "1", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "1-3", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  warning-in-remote-cpus-update-2:
    isolate: true
    seed: 944192678457
    guest: {vcpus: 4, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}}
    steps:
      - {write: g1/cpuset.cpus.exclusive, value: "0,2-3", may_fail: true}
      - {write: g1/g2/cpuset.cpus.exclusive, value: "0,2-3", may_fail: true}
      - {write: g1/g2/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus, value: "1-2", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "1", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  warning-in-build-sched-domains:
    isolate: true
    seed: 926138042775
    guest: {vcpus: 4, resolution: coarse, cmdline: "isolcpus=3"}
    sample: 0
    cgroups: {g1: {}, g4: {}}
    steps:
      - {write: g1/cpuset.cpus.exclusive, value: "0-1", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g4/cpuset.cpus, value: "2", may_fail: true}
      - {write: g4/cpuset.cpus.partition, value: "isolated", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  warning-in-cpuset-update-sd-hk-unlock:
    isolate: true
    seed: 764252196674
    guest: {vcpus: 4, resolution: coarse, cmdline: "isolcpus=3"}
    sample: 0
    cgroups: {g1: {}}
    steps:
      - {write: g1/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "0-2", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  warning-in-remote-partition-disable:
    isolate: true
    seed: 944192678457
    guest: {vcpus: 4, resolution: coarse, cmdline: "preempt=full"}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}}
    steps:
      - {write: g1/cpuset.cpus.exclusive, value: "0,2-3", may_fail: true}
      - {write: g1/g2/cpuset.cpus.exclusive, value: "0,2-3", may_fail: true}
      - {write: g1/g2/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "0", may_fail: true}
      - {write: g1/cpuset.cpus.exclusive, value: "1", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}
