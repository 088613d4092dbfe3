# Priority inheritance, PSI triggers, autogroup, core scheduling and utilisation clamps.
covers: [psi, autogroup, uclamp, sched_core, cookie, rt_mutex, _prio, sched_move_task]
anchors:
  hog: &hog {run: cpuburner, background: true, cpus: 1}

tests:
  lock-holder-inherits-priority:
    title: a fair task that holds a lock outranks a real-time hog while a higher task waits for it
    promise: pi-futex.rst and rt-mutex.rst, priority inheritance, also along a chain
    tags: [features, quick]
    axes:
      class:
        fifo: {tune: waiter, policy: fifo, priority: 50}
        deadline: {tune: waiter, policy: deadline, runtime: 10ms, period: 20ms}
    jobs:
      holder: {<<: *hog, run: "taskmix --do lock=1,run=2ms,unlock=1"}
      between: {<<: *hog, run: "taskmix --do lock=0,lock=1,unlock=1,unlock=0,sleep=1ms"}
      middle: {<<: *hog, policy: fifo, priority: 10, start: 50ms, run: cpuburner --run 90ms --every 100ms}
      waiter: {run: "taskmix --first sleep=80ms --do lock=0,unlock=0,sleep=10ms..30ms --time 800ms"}
    steps: [{at: 70ms}, "${class}"]
    # The hog stops the holder at any point of its hold, so in one trial every wait may be short.
    given: [sometimes waiter.lock_wait.max > 500us]
    accept:
      - {check: always waiter.lock_wait.max < 15ms, why: "two holds of 2 ms with room to spare; without inheritance, 90 ms"}

  psi-trigger-fires:
    title: a trigger fires about once a window while its group stalls, and never for another group
    promise: psi.rst, monitoring for pressure thresholds
    tags: [features]
    needs: {files: [crowded/cpu.pressure]}
    cgroups: {crowded: {}, calm: {}}
    jobs:
      crowd: {<<: *hog, cgroup: crowded, count: 2}
      alone: {<<: *hog, cgroup: calm, cpus: 2}
      stalls: {cpus: 3, run: "taskmix --pressure /sys/fs/cgroup/crowded/cpu.pressure --trigger 'some 100000 500000' --do poll=100ms --time 1400ms"}
      peace: {cpus: 3, run: "taskmix --pressure /sys/fs/cgroup/calm/cpu.pressure --trigger 'some 100000 500000' --do poll=100ms --time 1400ms"}
    accept: [always 2 <= stalls.events <= 4, peace.events == 0]

  sessions-share-evenly:
    title: with autogroup, sessions share a CPU evenly whatever their tasks' nice values
    promise: sched(7), the autogroup feature
    tags: [features]
    needs: {files: [/proc/sys/kernel/sched_autogroup_enabled]}
    sample: 0
    jobs:
      usual: {<<: *hog, run: taskmix --first session --do run=1s}
      humble: {<<: *hog, nice: 10, run: taskmix --first session --do run=1s}
    steps:
      - sleep: 300ms..400ms
      - {window: grouped, for: 800ms}
    accept: [grouped.humble.cpus == 0.5 +- 5%]

  core-is-not-shared-across-cookies:
    title: tasks with different cookies never run on one core at once, and neither starves
    promise: core-scheduling.rst
    tags: [features]
    guest: {topology: {threads: 2}, agent_cpu: 0}
    sample: 0
    jobs:
      wary.0: &wary {<<: *hog, cpus: 2, run: "taskmix --first cookie --do run=1s"}
      wary.1: {<<: *wary, cpus: 3}
    steps: [{sleep: 200ms..300ms}, {window: steady, for: 800ms}]
    accept:
      - always steady.wary.0.cpus + steady.wary.1.cpus < 1.05
      # The document promises no even shares. The smaller one is 46 to 49% on 6.12, and on 7.3 it is
      # 38% with a deviation of 5 points, over 13 trials.
      - if: {source: kernel/sched/fair.c, has: calc_concur_shares}
        then: min(steady.wary.*.cpus) > 0.2
        else: min(steady.wary.*.cpus) > 0.35

  clamps-are-restricted-by-groups:
    title: a task's clamps count only within those of its group and the system
    promise: sched-util-clamp.rst, the effective value; cgroup-v2.rst, cpu.uclamp.min and cpu.uclamp.max
    tags: [features]
    needs: {files: [outer/cpu.uclamp.max]}
    cgroups: {outer: {cpu.uclamp.max: 50, cpu.uclamp.min: 25}, outer/inner: {cpu.uclamp.min: 100}}
    jobs:
      work: {<<: *hog, util_min: 700, util_max: 900, run: cpuburner --run 1ms --every 2ms}
    steps:
      - sleep: 20ms
      - {read: "/proc/{pid}/sched", job: work, pattern: &least '^effective uclamp.min +: +(\d+)', expect: 700}
      - {move: work, to: outer/inner}
      - sleep: 10ms
      - {read: "/proc/{pid}/sched", job: work, pattern: *least, expect: 512}
      - {tune: work, util_min: 0}
      - sleep: 10ms
      - {read: "/proc/{pid}/sched", job: work, pattern: *least, expect: 256}
      - {read: "/proc/{pid}/sched", job: work, pattern: &most '^effective uclamp.max +: +(\d+)', expect: 512}
      - {write: /proc/sys/kernel/sched_util_clamp_min, value: 100}
      - {write: /proc/sys/kernel/sched_util_clamp_max, value: 300}
      - sleep: 10ms
      - {read: "/proc/{pid}/sched", job: work, pattern: *most, expect: 300}
      - {tune: work, util_min: 1000, util_max: 10, errno: EINVAL}
