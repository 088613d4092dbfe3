# What `kverdict explore` found in stock 6.12: faults that only the auditor can see. See docs/findings.md.
title: findings in 6.12
kernels:
  base: {source: linux-source-6.12, auditor: true}
  subject: {like: base}
tests:
  rule-dl-domain-bandwidth:
    title: "broken rule dl-domain-bandwidth"
    isolate: true
    trials: 3   # Most seeds show it.
    guest: {vcpus: 2, resolution: coarse}
    sample: 0
    cgroups: {g1: {}, g1/g2: {}}
    jobs:
      job1: {run: "taskmix --do run=100us..2ms,hop --rest-after 2s", background: true, parser: none, may_fail: true, cgroup: g1/g2}
      job2: {run: "taskmix --do run=100us..2ms,hop --rest-after 2s", background: true, parser: none, may_fail: true}
      job3: {run: "taskmix --do run=1ms..6ms,hop,sleep=50us..500us --rest-after 2s", background: true, parser: none, may_fail: true}
      job4: {run: "taskmix --do run=20us..200us --rest-after 2s", background: true, parser: none, may_fail: true, cgroup: g1/g2}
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

  rule-pelt-heavy-load-has-its-sum:
    title: "broken rule pelt-heavy-load-has-its-sum"
    isolate: true
    seed: 105170963937
    guest: {vcpus: 4, resolution: coarse, cgroup: v1}
    sample: 0
    cgroups: {g1: {}}
    jobs:
      job1: {run: "taskmix --do run=1ms..6ms,wait=0,hop --rest-after 2s", background: true, parser: none, may_fail: true, cgroup: g1, cpus: 1}
      job2: {run: "taskmix --do run=20us..200us --rest-after 2s", background: true, parser: none, may_fail: true, cpus: 1}
      job3: {run: "taskmix --do run=20us..200us,yield,hop --rest-after 2s", background: true, parser: none, may_fail: true, cgroup: g1, cpus: 1}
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

  rule-timeline-min-slice:
    title: "broken rule timeline-min-slice"
    isolate: true
    seed: 807463080756
    guest: {vcpus: 4, resolution: coarse, cmdline: "preempt=full"}
    sample: 0
    stalls: {one_in: 300, for: 200us}
    cgroups: {g1: {}, g1/g2: {}, g3: {}, g3/g4: {}}
    jobs:
      job1: {run: "taskmix --do run=20us..200us,wait=0,fork=100us..3ms,sleep=5ms..20ms,sleep=50us..500us --rest-after 2s", background: true, parser: none, may_fail: true, cpus: 1, slice: 100us}
      job2: {run: "taskmix --do run=100us..2ms,sleep=2ms..20ms --rest-after 2s", background: true, parser: none, may_fail: true, cpus: 1, slice: 1ms}
      job3: {run: "taskmix --do run=1ms..6ms,thread=100us..3ms,sleep=5ms..20ms --rest-after 2s", background: true, parser: none, may_fail: true, cgroup: g3/g4, cpus: 1, slice: 100us}
      job4: {run: "taskmix --do run=1ms..6ms,sleep=200us..4ms --rest-after 2s", background: true, parser: none, may_fail: true, cgroup: g1/g2}
    steps:
      - {sleep: 25ms..35ms}
      - {signal: job3, with: CONT, may_fail: true}
      - {remove: g1/g2, may_fail: true}
      - {sleep: 1ms..8ms}
      - {remove: g1, may_fail: true}
      - {sleep: 1ms..8ms}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}
