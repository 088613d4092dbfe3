# What `kverdict explore` found in stock 7.3: faults that take the auditor or its stalls. See docs/findings.md.
title: findings in 7.3
kernels:
  base: {source: linux-source-7.3, auditor: true}
  subject: {like: base}
tests:
  psi-task-underflow-cpu-n-t-n-tasks-n-n-n-n-clear-n-set-n:
    title: "psi: task underflow! cpu=N t=N tasks=[N N N N] clear=N set=N"
    isolate: true
    seed: 1349212445573905
    guest: {vcpus: 3, resolution: coarse}
    sample: 0
    stalls: {one_in: 3000, for: 1ms}
    cgroups: {g1: {}}
    jobs:
      job2: {run: "taskmix -t 2 --do yield --rest-after 2s", background: true, parser: none}
      job3: {run: "taskmix --do run=20us..200us,wake=1,wait=0,sleep=2ms..20ms --rest-after 2s", background: true, parser: none, slice: 20ms}
    steps:
      - {sleep: 25ms..35ms}
      - {tune: job2, policy: deadline, runtime: 12000us, period: 40ms, may_fail: true}
      - {sleep: 1ms..8ms}
      - {write: /proc/sys/kernel/sched_rt_runtime_us, value: "-1", may_fail: true}
      - {sleep: 10ms..30ms}
      - {offline: 2, may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-cpuset-affinity:
    title: "broken rule cpuset-affinity"
    isolate: true
    seed: 900261489959
    guest: {vcpus: 4, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}}
    jobs:
      job1: {run: "taskmix --do sleep=1s --rest-after 2s", background: true, parser: none, cgroup: g1/g2}
    steps:
      - {write: g1/cpuset.cpus.exclusive, value: "3", may_fail: true}
      - {write: g1/cpuset.cpus.partition, value: "isolated", may_fail: true}
      - {offline: 3, may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-cpuset-isolated:
    title: "broken rule cpuset-isolated"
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
      - {write: g1/g2/cpuset.cpus.partition, value: "root", may_fail: true}
      - {write: g1/cpuset.cpus, value: "1", may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-dl-domain-bandwidth:
    title: "broken rule dl-domain-bandwidth"
    isolate: true
    seed: 416216587621
    guest: {vcpus: 3, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}}
    jobs:
      job1: {run: "taskmix --do run=1ms..6ms,wake=1,wait=0,sleep=200us..4ms --rest-after 2s", background: true, parser: none}
      job2: {run: "taskmix --do run=20us..200us,sleep=200us..4ms --rest-after 2s", background: true, parser: none, slice: 20ms}
      job3: {run: "taskmix -t 2 --do run=100us..2ms --rest-after 2s", background: true, parser: none}
    steps:
      - {sleep: 25ms..35ms}
      - {remove: g1, may_fail: true}
      - together:
          - {tune: job1, policy: deadline, runtime: 500us, period: 5ms, may_fail: true}
          - {tune: job2, policy: deadline, runtime: 12000us, period: 40ms, may_fail: true}
      - {sleep: 1ms..8ms}
      - {tune: job3, policy: deadline, runtime: 24000us, period: 40ms, deadline: 28000us, may_fail: true}
      - {sleep: 1ms..8ms}
      - {tune: job2, policy: other, may_fail: true}
      - {tune: job2, policy: deadline, runtime: 3000us, period: 10ms, deadline: 7000us, may_fail: true}
      - {tune: job3, policy: deadline, runtime: 1500us, period: 5ms, may_fail: true}
      - {sleep: 1ms..8ms}
      - {sleep: 1ms..8ms}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-pelt-task-in-range:
    title: "broken rule pelt-task-in-range"
    isolate: true
    seed: 3866569433565696
    guest: {vcpus: 3, resolution: coarse}
    sample: 0
    cgroups: {g1: {}}
    jobs:
      job1: {run: "taskmix --do run=20us..200us,policy=other..rr --rest-after 2s", background: true, parser: none, cgroup: g1}
    steps:
      - {sleep: 10ms..30ms}
      - {tune: job1, policy: rr, priority: 10, may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}

  rule-psi-counts:
    title: "broken rule psi-counts"
    isolate: true
    seed: 1349212445573905
    guest: {vcpus: 3, resolution: coarse}
    sample: 0
    stalls: {one_in: 3000, for: 1ms}
    cgroups: {g1: {}}
    jobs:
      job2: {run: "taskmix -t 2 --do yield --rest-after 2s", background: true, parser: none}
      job3: {run: "taskmix --do run=20us..200us,wake=1,wait=0,sleep=2ms..20ms --rest-after 2s", background: true, parser: none, slice: 20ms}
    steps:
      - {sleep: 25ms..35ms}
      - {tune: job2, policy: deadline, runtime: 12000us, period: 40ms, may_fail: true}
      - {sleep: 1ms..8ms}
      - {write: /proc/sys/kernel/sched_rt_runtime_us, value: "-1", may_fail: true}
      - {sleep: 10ms..30ms}
      - {offline: 2, may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}
