# Wake-ups and migrations that meet a CPU while it has let go of its run queue's lock. The stalls of the
# audited run hold that window open, and its rules are the main check.
covers: [psi_, ttwu, try_to_wake_up, newidle, push_, pull_, find_lock_, pushable, setaffinity, __schedule]
anchors:
  race: &race {tags: [races], audit: true, trials: 1, sample: 0, guest: {agent_cpu: 0}}
  task: &task {background: true, cpus: 1-3}
  steps: &steps [{sleep: 500ms}, {window: after, for: 200ms}]

tests:
  wakeups-race-with-idle-balance:
    <<: *race
    title: a task that is woken while its CPU is still looking for other work runs again
    promise: try_to_wake_up() in kernel/sched/core.c; sched_balance_newidle() drops the lock
    stalls: {in: [sched_balance_newidle, sched_balance_rq], one_in: 12, for: 300us}
    cgroups: {limited: {quota: 1ms, period: 2ms}}
    sysctls: {kernel.sched_cfs_bandwidth_slice_us: 200}
    jobs:
      sleepers: {<<: *task, cpus: 1, cgroup: limited, run: "taskmix -t 3 --do run=50us..400us,wait=0"}
      free: {<<: *task, cpus: 2, run: "taskmix -t 2 --do run=100us..300us,wake=0"}
    steps: *steps
    accept:
      - always min(after.sleepers.cpu_time, after.free.cpu_time) > 1ms

  realtime-pushes-race:
    <<: *race
    title: real-time tasks that wake and move while another CPU is pushing them all keep running
    promise: sched(7); find_lock_lowest_rq() in kernel/sched/rt.c drops the lock
    stalls: {in: [find_lock_lowest_rq, double_rq_lock, pull_rt_task], one_in: 3, for: 300us}
    jobs:
      low: {<<: *task, policy: fifo, priority: 10, start: 20ms, run: "taskmix -t 4 --do run=20us..300us,sleep=50us..600us"}
      high: {<<: *task, policy: fifo, priority: 20, start: 20ms, run: "taskmix -t 2 --do run=20us..300us,hop,sleep=100us..1ms"}
    steps: *steps
    accept:
      - always min(after.low.cpu_time, after.high.cpu_time) > 1ms

  deadline-pushes-race:
    <<: *race
    title: deadline tasks that wake and yield while another CPU is pushing them all keep running
    promise: sched-deadline.rst; find_lock_later_rq() in kernel/sched/deadline.c drops the lock
    stalls: {in: [find_lock_later_rq, double_rq_lock, pull_dl_task], one_in: 3, for: 300us}
    jobs:
      work:
        {background: true, count: 6, policy: deadline, runtime: 1ms, period: 3ms, run: "taskmix --do run=50us..700us,sleep=50us..1ms,run=100us,yield"}
    steps: [{steps: *steps}, {stop: work}, {sleep: 20ms}]
    accept:
      - always min(after.work.*.cpu_time) > 1ms

  affinity-races-with-cpusets:
    <<: *race
    title: tasks that set their own masks while their cpuset changes stay within it
    promise: sched_setaffinity(2); __sched_setaffinity() looks at the cpuset again
    needs: {files: [fenced/cpuset.cpus]}
    stalls: {in: [__sched_setaffinity, __set_cpus_allowed_ptr, cpuset_cpus_allowed], one_in: 4, for: 1ms}
    cgroups: {fenced: {cpus: 1-3}}
    jobs: {work: {background: true, cgroup: fenced, run: "taskmix -t 3 --do hop,run=50us"}}
    steps:
      - sleep: 30ms
      - {repeat: 15, steps: [{each: {cpus: [1, 2-3]}, steps: [{set: {fenced: {cpus: "${cpus}"}}}, {sleep: 1ms..3ms}]}]}
      - {window: after, for: 200ms}
    accept:
      - always after.system.cpu.1.idle > 90%

  lock-holders-change-class:
    <<: *race
    title: tasks that inherit a priority or a deadline keep running while their own policy changes
    promise: rt-mutex.rst; sched_setattr(2) may be called on a task that is boosted
    stalls: {in: [rt_mutex_setprio, __sched_setscheduler], one_in: 10, for: 200us}
    # Stock kernels inflate the load of a real-time task that is made idle (docs/findings.md).
    splats: {allow: [rule pelt-task-in-range, rule pelt-heavy-load]}
    jobs:
      holder: {background: true, count: 2, run: "taskmix --do lock=0,run=100us..3ms,sleep=50us..1ms,unlock=0,run=100us"}
      waiter: {background: true, policy: deadline, runtime: 1ms, period: 5ms, run: &brief "taskmix --do lock=0,run=50us,unlock=0,sleep=100us..2ms"}
      realtime: {background: true, policy: fifo, priority: 50, run: *brief}
    steps:
      - sleep: 30ms
      # Stock kernels refuse this while it has a deadline, and lose count if it is given one of its
      # own (docs/findings.md).
      - repeat: 14
        steps:
          - each: {policy: [idle, fifo, other]}
            steps: [{tune: holder, policy: "${policy}", may_fail: true}, {sleep: 1ms..10ms}]
      - {window: after, for: 200ms}
      - stop: [waiter, holder]
      - sleep: 20ms
    accept:
      - always min(after.holder.*.cpu_time, after.waiter.cpu_time) > 100us

  cookies-race-with-hotplug:
    <<: *race
    title: tasks keep running while core scheduling is switched on and off, and siblings go and return
    promise: core-scheduling.rst; a core's CPUs share one lock only while some task has a cookie
    guest: {agent_cpu: 0, topology: {threads: 2}}
    stalls: {in: [pick_next_task, __schedule, sched_balance_newidle], one_in: 200, for: 200us}
    jobs:
      plain: {<<: *task, run: "taskmix -t 3 --do run=100us..1ms,sleep=100us..2ms"}
      brief: {background: true, count: 4, start: manual, run: "taskmix --first cookie -t 2 --do run=100us..1ms,sleep=100us..1ms"}
    steps:
      - each: {turn: [{job: 0, cpu: 3}, {job: 1, cpu: 2}, {job: 2, cpu: 1}, {job: 3, cpu: 3}]}
        steps:
          - start: "brief.${turn.job}"
          - sleep: 15ms..30ms
          - offline: "${turn.cpu}"
          - online: "${turn.cpu}"
          - stop: "brief.${turn.job}"
          - sleep: 30ms
      - {window: after, for: 200ms}
    accept:
      - always min(brief.*.cpu_time, after.plain.cpu_time) > 1ms
