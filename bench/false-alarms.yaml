# States that are legal, and that a rule of the auditor could take for faults. Every test must pass.
title: false alarms of the auditor
kernels:
  base: {source: linux-source-7.3, auditor: true}
  subject: {like: base}
  older: {source: linux-source-6.12, auditor: true}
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

  # Each task that throttles itself leaves time that no task is charged. For the rule quota-is-not-exceeded.
  many-tasks-are-throttled-often:
    trials: 2
    guest: {vcpus: 4, resolution: coarse}
    cgroups: {limited: {quota: 5ms, period: 10ms}}
    jobs: {work: {run: cpuburner -t 16, background: true}}
    steps: [{sleep: 100ms}, {move: work, to: limited}, {sleep: 200ms}, {window: steady, for: 2s}]
    given: [always steady.limited.quota_ratio <= 1.02]
    accept: [kernel.splats == 0]

  # Each move rounds a sleeper's load_sum down by up to its weight. For the rule pelt-average-has-its-sum.
  light-load-of-a-heavy-task-moves:
    kernel: older   # 7.3 raises the sum again.
    trials: 2
    guest: {vcpus: 4, resolution: coarse, agent_cpu: 0}
    sample: 0
    cgroups: {group: {}}
    jobs: {work: {run: "taskmix --do run=10us,sleep=100ms..200ms", background: true, nice: -20, cpus: 1}}
    steps:
      - sleep: 500ms
      - {repeat: 40, steps: [{each: {to: [group, /]}, steps: [{move: work, to: "${to}"}, {sleep: 20ms..60ms}]}]}
    accept: [kernel.splats == 0]

  # Stalls keep these jobs in execve(), where they run up a debt that goes with their CPU. For the rule
  # quota-is-not-exceeded.
  debtors-go-offline:
    trials: 4
    guest: {vcpus: 2, resolution: coarse}
    sample: 0
    stalls: {in: [_sched_cache_active_set, compute_partition_effective_cpumask, cpuset_cpus_allowed_fallback, prio_changed_rt, rt_mutex_futex_post_schedule, sched_clock_idle_wakeup_event, sched_set_fifo, update_other_load_avgs], one_in: 2, for: 30us}
    cgroups: {limited: {}}
    jobs: {work: {run: cpuburner, count: 4, background: true, parser: none, may_fail: true, cpus: 1, cgroup: limited}}
    steps:
      - sleep: 25ms..35ms
      - set: {limited: {quota: 1ms, period: 20ms}}
      - offline: 1
      - set: {limited: {quota: max}}
      - sleep: 1s
    accept: [kernel.splats == 0]
    needs: {mode: virtual}
