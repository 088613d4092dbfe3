# Policies against one another. Tolerances are as in shares.yaml.
covers: [sched/rt.c, rt_rq, cpupri, _rt(, sched_class, setscheduler]
anchors:
  hog: &hog {run: cpuburner, background: true, cpus: 1}
  waker: &waker {cpus: 1, start: 100ms, run: cpuburner --run 200us --every 7300us --time 1500ms}
  watch: &watch [{sleep: 200ms..300ms}, {window: steady, for: 1500ms}]
  # One turn of two rivals: a slice and a tick. CFS divides a latency of 18 ms (on four CPUs) between
  # them, where EEVDF gives each a slice of at most 3 ms (sched-design-CFS.rst).
  cfs: &cfs {source: kernel/sched/fair.c, has: sysctl_sched_min_granularity}
  turn: &turn {if: *cfs, then: 10ms, else: 4ms}
  # The tasks of all groups share one queue, each with its own part of its group's weight.
  one-queue: &one-queue {source: kernel/sched/fair.c, has: __calc_prop_weight}

tests:
  idle-gets-the-least:
    title: SCHED_IDLE and cpu.idle get less than nice 19, but do not starve
    promise: sched-design-CFS.rst, even weaker than nice 19; cgroup-v2.rst, cpu.idle
    tags: [classes, quick]
    cgroups: {idler: {cpu.idle: 1}}
    jobs:
      usual: *hog
      by-policy: {<<: *hog, cpus: 2}
      other: {<<: *hog, cpus: 2}
      by-group: *hog
    steps:
      - sleep: 100ms
      - {tune: by-policy, policy: idle}
      - {move: by-group, to: idler}
      - sleep: 100ms
      - {window: steady, for: 4s}
    accept:
      - check: always 1ms < steady.by-policy.cpu_time < 4s * 3 / 1027 + 8ms
        why: a weight of 3, and a slice and a tick at each end of the window
      - always 1ms < steady.by-group.cpu_time < 4s * 3 / 1027 + 8ms

  idle-yields-at-once:
    title: a waking task does not wait for one that is idle by policy or group
    promise: sched(7), SCHED_IDLE; cgroup-v2.rst, cpu.idle
    tags: [classes, "${by.tag}"]
    axes:
      by:
        policy: {policy: idle, group: /, tag: quick}
        group: {policy: other, group: idler, tag: classes}
    cgroups: {idler: {cpu.idle: 1}}
    jobs:
      humble: {<<: *hog, policy: "${by.policy}", cgroup: "${by.group}"}
      waker: *waker
    accept:
      - check: waker.wakeup.p90 < 500us
        why: to wait for the next tick would make it 900 us

  batch:
    title: SCHED_BATCH gets a full share, but does not preempt when it wakes
    promise: sched-design-CFS.rst, SCHED_BATCH does not preempt nearly as often
    tags: [classes]
    sample: 0
    jobs:
      usual: *hog
      waker: {<<: *waker, policy: batch}
      rival: {<<: *hog, cpus: 2}
      batch: {<<: *hog, cpus: 2, policy: batch}
    steps: *watch
    accept:
      - steady.batch.cpus == 0.5 +- 5%
      - check: waker.wakeup.p75 > 400us
        why: it waits for a tick at least, which makes 750 us

  yield-gives-way:
    title: a task that keeps yielding leaves most of the CPU to its rival
    promise: sched_yield(2)
    tags: [classes]
    sample: 0
    jobs:
      polite: {<<: *hog, run: cpuburner --yield}
      usual: *hog
    steps: *watch
    accept:
      - check: steady.usual.cpus > 0.48
        why: yielding must never win more than an even share

  realtime-beats-fair:
    title: a real-time hog takes its CPU, but for the 5% that is kept for fair tasks
    promise: sched-rt-group.rst, 0.05 s of each second is left to SCHED_OTHER
    tags: [classes, quick]
    jobs:
      fair: {<<: *hog, nice: -20}
      realtime: {<<: *hog, policy: fifo, start: 100ms}
    splats: {allow: [RT throttling activated, rule pelt-heavy-load]}
    steps: [{sleep: 1200ms}, {window: steady, for: 3s}]
    accept:
      - check: steady.fair.cpu_time == 150ms +- 55ms
        why: it comes in lumps of 50 ms, and the window may cut one off

  realtime-priorities:
    title: the higher priority runs; equals take turns under SCHED_RR, and not under SCHED_FIFO
    promise: sched(7)
    tags: [classes, quick]
    sysctls: {kernel.sched_rr_timeslice_ms: 20}
    jobs:
      low: {<<: *hog, policy: rr, priority: 10}
      high: {<<: *hog, policy: rr, priority: 11}
      round: {<<: *hog, policy: rr, count: 2, cpus: 2}
      queue: {<<: *hog, policy: fifo, count: 2, cpus: 3}
    splats: {allow: [RT throttling activated]}
    steps: [{sleep: 100ms}, {window: steady, for: 600ms}, {tune: [low, high, round, queue], policy: other}]
    accept:
      - steady.low.cpu_time == 0
      - check: always min(steady.round.*.cpu_time) >= 300ms - 2 * 20ms
        why: half, less a turn at each end
      - min(steady.queue.*.cpu_time) == 0

  realtime-wakes-at-once:
    title: a real-time task preempts fair tasks and lower priorities when it wakes
    promise: sched(7), a runnable SCHED_FIFO thread always preempts at once
    tags: [classes]
    axes: {rival: [other, fifo]}
    jobs:
      busy: {<<: *hog, policy: "${rival}", start: 50ms}
      waker: {<<: *waker, policy: fifo, priority: 50, start: 0, run: cpuburner --run 200us --every 3300us --time 800ms}
    accept:
      - check: waker.wakeup.p95 < 500us
        why: to wait for the next tick would make it 950 us
      - {check: always waker.missed < 2, why: a period that it misses has no wake-up to time}

  realtime-spreads:
    title: real-time tasks that are piled on one CPU move to free ones
    promise: sched(7), the highest priorities run; they are pushed and pulled between CPUs
    tags: [classes]
    jobs: {work: {<<: *hog, policy: fifo, count: 3, run: cpuburner --run 8ms --every 10ms}}
    steps: [{sleep: 100ms}, {tune: work, cpus: 0-3}, {sleep: 100ms}, {window: steady, for: 500ms}]
    accept: [min(steady.work.*.cpus) > 0.8 * 0.95]

  deadline-gets-its-runtime:
    title: a deadline task gets its runtime in each period, and no more, whatever else runs
    promise: sched-deadline.rst, the constant bandwidth server
    tags: [classes, quick]
    axes: {rivals: [other, fifo]}
    jobs:
      busy: {run: cpuburner, background: true, count: 4, cpus: "${index}", policy: "${rivals}", start: 50ms}
      work: {run: cpuburner, background: true, policy: deadline, runtime: 6ms, period: 20ms}
    steps: [{sleep: 100ms..120ms}, {window: steady, for: 600ms}, {tune: busy, policy: other}]
    accept: [steady.work.cpu_time == 180ms +- 5%]

  deadline-admission:
    title: deadline tasks are admitted only while their bandwidth fits
    promise: sched-deadline.rst, bandwidth management
    tags: [classes, quick]
    jobs:
      work: {run: cpuburner --run 10us --every 1s, background: true, count: 5}
    steps:
      - sleep: 50ms
      - {tune: work.0, policy: deadline, runtime: 30ms, deadline: 20ms, period: 100ms, errno: EINVAL}
      - {tune: [work.0, work.1, work.2, work.3], policy: deadline, runtime: 80ms, period: 100ms}
      - {tune: work.4, policy: deadline, runtime: 80ms, period: 100ms, errno: EBUSY}
      - {offline: 3, errno: EBUSY}
      - stop: work.0
      - sleep: 200ms
      - {tune: work.4, policy: deadline, runtime: 80ms, period: 100ms}

  quota-spares-realtime:
    title: cpu.max limits only the fair class
    promise: cgroup-v2.rst, the bandwidth limit is for the normal scheduling policy
    tags: [classes]
    cgroups: {limited: {quota: 10ms, period: 100ms}}
    jobs: {work: {<<: *hog, cgroup: limited, run: cpuburner --run 5ms --every 10ms}}
    steps:
      - sleep: 200ms..300ms
      - {tune: work, policy: fifo}
      - {window: realtime, for: 500ms}
      - {tune: work, policy: other}
      - sleep: 100ms
      - {window: fair, for: 1s}
    accept:
      - realtime.work.cpus == 0.5 +- 10%
      - fair.work.cpu_time == 100ms +- 5%

  idleness-can-be-undone:
    title: a task or a group that stops being idle has its full share again
    promise: sched(7); cgroup-v2.rst, cpu.idle
    tags: [classes]
    sample: 0
    cgroups: {idler: {}}
    jobs:
      by-group: {<<: *hog, cgroup: idler}
      usual: *hog
      by-policy: {<<: *hog, cpus: 2}
      other: {<<: *hog, cpus: 2, start: manual}
    steps:
      - sleep: 100ms
      - {tune: by-policy, policy: idle}
      - set: {idler: {cpu.idle: 1}}
      - sleep: 200ms..300ms
      - {tune: by-policy, policy: other}
      - set: {idler: {cpu.idle: 0}}
      # A sleep renews its deadline, which the next test is about.
      - {signal: by-policy, with: STOP}
      - sleep: 10ms
      - {signal: by-policy, with: CONT}
      - start: other
      # On these kernels the group's task first waits off its last turn, 3 ms at a weight of 3 against 1024.
      # idle-group-recovers-at-once is about that.
      - sleep: {if: *one-queue, then: 1100ms, else: {if: *cfs, then: 1100ms, else: 100ms}}
      - {window: steady, for: 1s}
    accept:
      - steady.by-group.cpus == 0.5 +- 5%
      - steady.by-policy.cpus == 0.5 +- 5%

  idle-group-recovers-at-once:
    title: a group that stops being idle does not wait long for its share
    promise: cgroup-v2.rst, cycles are distributed by the weights of the active groups
    tags: [classes]
    xfail:
      if: *one-queue
      then: a waiting task keeps its old weight until it next runs, which can take most of a second
      else:
        if: *cfs
        then: its vruntime is not scaled to its new weight, so it first waits off its last turn
    sample: 0
    cgroups: {idler: {count: 3}}
    jobs:
      usual: {<<: *hog, count: 3, cpus: "${index}"}
      humble: {<<: *hog, count: 3, cpus: "${index}", cgroup: "idler.${index}"}
    steps:
      - sleep: 100ms
      - set: {idler.0: {cpu.idle: 1}, idler.1: {cpu.idle: 1}, idler.2: {cpu.idle: 1}}
      - sleep: 50ms..80ms
      - set: {idler.0: {cpu.idle: 0}, idler.1: {cpu.idle: 0}, idler.2: {cpu.idle: 0}}
      - {window: soon, for: 100ms}
    accept:
      - check: mean(soon.humble.*.cpus) > 0.25
        why: half of its due; a sound kernel loses only a few turns of the 100 ms

  leaving-idle-earns-nothing:
    title: a task that leaves SCHED_IDLE does not take the CPU for itself
    promise: sched-eevdf.rst, a task runs for its slice and only while it is owed time
    tags: [classes]
    splats: {allow: [rule lag-is-bounded]}   # The criterion says the same.
    xfail:
      if: {source: kernel/sched/fair.c, has: 'se->rel_deadline = 1'}   # The deadline outlives a dequeue.
      then:
        if: {source: kernel/sched/fair.c, lacks: 'if \(se->rel_deadline\)\s+se->deadline = div'}
        then: its deadline is not scaled to its new weight, so one turn lasts hundreds of milliseconds
    params: {turn: *turn}
    jobs:
      usual: {<<: *hog, count: 3, cpus: "${index}"}
      humble: {<<: *hog, count: 3, cpus: "${index}"}
    steps:
      - repeat: 3
        steps:
          - {tune: humble, policy: idle}
          - sleep: 200ms..300ms
          - {tune: humble, policy: other}
          - sleep: 300ms
    accept:
      - check: always max(usual.*.max_gap) < 5 * ${turn}
        why: two slices and ticks of the rival's, with as much again for its lag

  realtime-displaces-the-lowest:
    title: with more real-time tasks than CPUs, the lowest priority is the one that waits
    promise: sched(7), the scheduler runs the highest priorities that are runnable
    tags: [classes]
    jobs:
      low: {<<: *hog, cpus: 1-2, policy: fifo, priority: 5, start: 50ms}
      middle: {<<: *hog, cpus: 1-2, policy: fifo, priority: 10, start: 50ms}
      high: {<<: *hog, cpus: 1-2, policy: fifo, priority: 20, run: cpuburner --run 5ms --every 10ms}
    steps: [{sleep: 150ms..200ms}, {window: steady, for: 500ms}, {tune: [low, middle], policy: other}]
    accept:
      - steady.middle.cpus > 0.95
      - steady.low.cpus == 1 - steady.high.cpus +- 0.05

  earliest-deadline-runs:
    title: a deadline task preempts one whose deadline is later
    promise: sched-deadline.rst, the task with the earliest scheduling deadline is selected
    tags: [classes]
    guest: {vcpus: 1}
    jobs:
      slow: {run: cpuburner, background: true, policy: deadline, runtime: 50ms, period: 100ms}
      urgent: {start: 200ms, policy: deadline, runtime: 2ms, period: 7ms, run: cpuburner --run 200us --every 7300us --time 1500ms}
    accept:
      - check: urgent.wakeup.p75 < 500us
        why: behind the other's 50 ms, half of its wake-ups would wait for 25 ms on average
      - {check: urgent.missed < 2, why: a period that it misses has no wake-up to time}
