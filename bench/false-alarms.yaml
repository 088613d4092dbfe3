# States that are legal, and that a rule of the auditor could take for faults. Every test must pass.
title: false alarms of the auditor
kernels:
  base: {source: linux-source-7.3, auditor: true}
  subject: {like: base}
tests:
  # Each change of weight clamps a task's lag and leaves its deadline. For the rule deadline-is-near.
  tasks-of-a-group-are-reweighted:
    trials: 4
    splats: {allow: [rule dl-domain-bandwidth]}   # A bug of 7.3 that hotplug can show.
    guest: {vcpus: 4, resolution: coarse}
    sample: 0
    stalls: {in: [__sched_group_set_shares, irqtime_account_irq, nohz_csd_func, rq_offline_dl, sched_feat_write, sched_unregister_group_rcu, ttwu_queue_wakelist, update_parent_effective_cpumask], one_in: 2, for: 30us}
    cgroups: {g1: {}}
    jobs:
      job1: {run: "taskmix --do run=20us..200us,wake=0 --rest-after 2s", background: true, parser: none, may_fail: true}
      job2: {run: "taskmix -t 3 --do run=100us..2ms,sleep=2ms..20ms --rest-after 2s", background: true, parser: none, may_fail: true, cgroup: g1}
      job3: {run: "taskmix -t 2 --do run=50us..400us,yield,wake=0,sleep=50us..500us --rest-after 2s", background: true, parser: none, may_fail: true, cgroup: g1, slice: 1ms}
      job4: {run: "taskmix -t 3 --do run=50us..400us,wait=0,sleep=50us..500us --rest-after 2s", background: true, parser: none, may_fail: true, cgroup: g1, slice: 100us}
      job5: {run: "taskmix --do run=1ms..6ms,wake=0,sleep=50us..500us --rest-after 2s", background: true, parser: none, may_fail: true, cgroup: g1}
    steps:
      - together:
          - {tune: job2, policy: deadline, runtime: 12000us, period: 40ms, reclaim: true, may_fail: true}
          - {move: job3, to: g1, may_fail: true}
      - {offline: 1, may_fail: true}
      - together:
          - {online: 1, may_fail: true}
          - {tune: job4, policy: fifo, may_fail: true}
      - {sleep: 1ms..8ms}
      - {signal: job2, with: KILL, may_fail: true}
    accept: [kernel.splats == 0]
    needs: {mode: virtual}
