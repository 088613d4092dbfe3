# In a window of whole periods, a busy group gets as many quotas. Each CPU may begin or end the
# window a tick in debt, or with part of a slice in hand; tolerances of 2% and 5% cover that.
covers: [throttl, cfs_b, runtime_remaining, cfs_rq_runtime, quota, sched_cfs_]
anchors:
  hogs: &hogs {run: cpuburner -t 4, background: true}
  hog: &hog {run: cpuburner, background: true}
  watch: &watch [{sleep: 300ms..400ms}, {window: steady, for: 1s}]

tests:
  quota-delivered:
    title: a quota is neither over- nor under-delivered
    promise: sched-bwc.rst, a group may use up to quota in each period
    tags: [quota, "${limits.tag}"]
    axes:
      limits:
        least: {quota: 1ms, period: 100ms, allowed: 20ms, tag: quota}
        shortest: {quota: 1ms, period: 1ms, allowed: 2s, tag: quota}
        short: {quota: 5ms, period: 10ms, allowed: 1s, tag: quota}
        half: {quota: 50ms, period: 100ms, allowed: 1s, tag: quick}
        several: {quota: 250ms, period: 100ms, allowed: 5s, tag: quota}
        longest: {quota: 500ms, period: 1s, allowed: 1s, tag: quota}
      threads: [1, 16]
    cgroups: {limited: {quota: "${limits.quota}", period: "${limits.period}"}}
    jobs:
      # Under the least quota, starting the threads would outlast the test.
      work: {run: "cpuburner -t ${threads}", background: true}
    sample: 20ms
    steps:
      - sleep: 100ms
      - {move: work, to: limited}
      - sleep: ${limits.period}
      - sleep: 200ms..300ms
      - {window: steady, for: 2s}
    accept:
      - check: always steady.limited.overrun <= ${vcpus} * (5ms + 1ms)
        why: a slice and a tick for each CPU
      - steady.limited.cpu_time == min(${threads} * 2s, ${limits.allowed}) +- 0.02 * ${limits.allowed} + ${vcpus} * 1ms

  quota-on-v1:
    title: cgroup v1 enforces the same quota
    promise: sched-bwc.rst, cpu.cfs_quota_us and cpu.cfs_period_us
    tags: [quota, quick]
    guest: {cgroup: v1}
    cgroups: {limited: {quota: 30ms, period: 50ms}}
    jobs: {work: {<<: *hogs, cgroup: limited}}
    steps: *watch
    accept: [steady.limited.cpu_time == 600ms +- 2%]

  quota-comes-each-period:
    title: a throttled task waits for the next period, and no longer
    promise: sched-bwc.rst, throttled threads run again when the quota is replenished
    tags: [quota, quick]
    cgroups: {limited: {quota: 20ms, period: 100ms}}
    jobs: {work: {cgroup: limited, cpus: 1, run: cpuburner --time 1s}}
    accept:
      - check: always work.max_gap == 80ms +- 3ms
        why: the period less the quota, and a tick either way, with one to spare

  quota-shared-among-cpus:
    title: each CPU gets its part of a quota
    promise: sched-bwc.rst, quota goes to the run queues in slices as they need it
    tags: [quota]
    cgroups: {limited: {quota: 100ms, period: 100ms}}
    jobs: {work: {<<: *hog, count: 4, cpus: "${index}", cgroup: limited}}
    steps: *watch
    accept:
      - check: min(steady.work.*.cpu_time) >= 10 * (25ms - 5ms)
        why: a quarter of each period's quota, less a slice

  quota-too-small-to-go-round:
    title: when a refill cannot pay every CPU's debt, they take turns
    promise: no queue starves on the throttled list (commit baa9be4ffb55, in 4.19)
    tags: [quota]
    # On arm64, coarse turns double the spread.
    guest: {resolution: {if: {arch: arm64}, then: medium, else: coarse}}
    cgroups: {limited: {quota: 1ms, period: 10ms}}
    jobs: {work: {<<: *hog, count: 4, cpus: "${index}"}}
    steps: [{sleep: 100ms}, {move: work, to: limited}, {sleep: 200ms}, {window: steady, for: 2s}]
    # On a sound kernel one trial in nine spreads over 25 ms, so the mean can take many to settle.
    trials: {max: 81}
    accept:
      - check: max(steady.work.*.cpu_time) - min(steady.work.*.cpu_time) < 16ms
        why: measured at 5 to 8 ms on average when the queue is served in order, and 35 ms when it is not

  quota-for-sleepers:
    title: tasks that sleep often get the same quota as hogs
    promise: sched-bwc.rst, all but 1 ms of an unused slice goes back to the pool
    tags: [quota, quick]
    cgroups: {limited: {quota: 50ms, period: 100ms}}
    jobs:
      work: {cgroup: limited, background: true, run: cpuburner -t 8 --run 700us --every 4ms --stagger 450us}
    steps: *watch
    accept: [steady.limited.cpu_time == 500ms +- 5%]

  quota-slack-returns:
    title: light sleepers on every CPU are not throttled by the slices that they drew
    promise: sched-bwc.rst, all but 1 ms of an unused slice goes back to the pool
    tags: [quota, quick]
    sysctls: {kernel.sched_cfs_bandwidth_slice_us: 50000}
    cgroups: {limited: {quota: 60ms, period: 100ms}}
    jobs:
      work: {cgroup: limited, background: true, run: cpuburner -t 4 --run 2ms --every 100ms --stagger 20ms}
      other: {cgroup: limited, background: true, count: 3, cpus: "${index}", start: 0..100ms,
              run: cpuburner --run 1500us --every 90ms}
    steps: *watch
    accept:
      - check: steady.limited.throttled_time < 500ms
        why: >
          one that meets another's slice waits for the slack timer or the period's end, which was
          measured at up to 30 ms in all. Slices that are kept make it 3 s.

  quota-slack-is-handed-on:
    title: runtime that one CPU gives back reaches a CPU that is throttled
    promise: sched-bwc.rst, all but 1 ms of an unused slice goes back to the pool
    tags: [quota]
    # Three CPUs draw 300 ms and give back more than a slice, which is what starts the slack timer.
    # They give back at least 180 ms: starting a process costs each up to 25 ms.
    sysctls: {kernel.sched_cfs_bandwidth_slice_us: 100000}
    cgroups: {limited: {quota: 302ms, period: 1s, deferred: true}}
    jobs:
      first: {cgroup: limited, count: 3, cpus: "${index}", start: manual, run: cpuburner --cpu-time 13ms}
      second: {cgroup: limited, cpus: 3, start: manual, run: cpuburner --cpu-time 25ms}
    steps:
      - create: limited
      - {until: limited/cpu.stat, key: nr_periods, is: ">= 1"}
      - start: first
      - sleep: 5ms
      - start: second
    given: [sometimes limited.throttled_time > 0]
    accept:
      - check: always second.wall_time < 200ms
        why: it takes some 50 ms with the slack, and a whole second without

  quota-slices-do-not-expire:
    title: a group that wants less than its quota is not throttled, however many CPUs it wakes on
    promise: sched-bwc.rst, once a slice is assigned to a CPU it does not expire (commit de53fd7aedb1, in 5.4)
    tags: [quota]
    sysctls: {kernel.sched_cfs_bandwidth_slice_us: 1000}
    cgroups: {limited: {quota: 44ms, period: 10ms}}
    jobs: {work: {<<: *hog, count: 4, cpus: "${index}", cgroup: limited}}
    steps: *watch
    accept:
      - check: steady.limited.nr_throttled < 0.1 * steady.limited.nr_periods
        why: now and then a period is charged a tick more on each CPU; to lose slices throttles most

  quota-nested:
    title: a child is held to the lower of its own quota and its parent's
    promise: sched-bwc.rst, hierarchical considerations
    tags: [quota, "${case.tag}"]
    axes:
      case:
        parent-binds: {parent: 40ms, child: max, tag: quick}
        child-binds: {parent: 200ms, child: 40ms, tag: quota}
        child-asks-more: {parent: 40ms, child: 200ms, tag: quota}
    cgroups:
      outer: {quota: "${case.parent}", period: 100ms}
      outer/middle: {}
      outer/middle/inner: {quota: "${case.child}", period: 100ms}
    jobs: {work: {<<: *hogs, cgroup: outer/middle/inner}}
    steps: *watch
    accept: [steady.work.cpu_time == 400ms +- 5%]

  quota-oversubscribed:
    title: children that together ask for more than their parent has share it by weight
    promise: sched-bwc.rst, hierarchical considerations
    tags: [quota]
    cgroups:
      outer: {quota: 60ms, period: 100ms}
      outer/heavy: {quota: 50ms, period: 100ms, weight: 200}
      outer/light: {quota: 50ms, period: 100ms}
    jobs:
      a: {<<: *hog, cgroup: outer/heavy, cpus: 1}
      b: {<<: *hog, cgroup: outer/light, cpus: 1}
    steps: *watch
    accept:
      - steady.outer.cpu_time == 600ms +- 2%
      - steady.a.cpu_time == 400ms +- 5%

  quota-changed-while-throttled:
    title: a write takes effect at once
    promise: sched-bwc.rst, any update unthrottles a constrained group
    tags: [quota, quick]
    cgroups: {limited: {quota: 10ms, period: 1s}}
    jobs: {work: *hogs}
    steps:
      - sleep: 100ms
      - {move: work, to: limited}
      - sleep: 100ms
      - set: {limited: {quota: max}}
      - {window: lifted, for: 200ms}
      - set: {limited: {quota: 10ms, period: 1s}}
      - sleep: 100ms
      - set: {limited: {quota: 200ms, period: 1s}}
      - {window: raised, for: 40ms}
      - set: {limited: {quota: 20ms, period: 50ms}}
      - sleep: 1100ms
      - {window: lowered, for: 1s}
    accept:
      - lifted.limited.share > 90%
      - check: raised.limited.share > 50%
        why: a group that is left throttled gets nothing in 24 of 25 such windows
      - lowered.limited.cpu_time == 400ms +- 2%

  quota-follows-moves:
    title: a task is limited from when it enters a group until it leaves
    promise: cgroup-v2.rst, processes are migrated by writing to cgroup.procs
    tags: [quota, quick]
    cgroups: {limited: {quota: 20ms, period: 100ms}, free: {}}
    jobs: {work: {<<: *hogs, cgroup: free}}
    steps:
      - sleep: 100ms..200ms
      - {move: work, to: limited}
      - sleep: 100ms
      - {window: inside, for: 1s}
      - {move: work, to: free}
      - sleep: 100ms
      - {window: outside, for: 500ms}
    accept:
      - inside.work.cpu_time == 200ms +- 5%
      - outside.work.share > 90%

  quota-covers-forks:
    title: short-lived children are charged, and their slices are not lost
    promise: cgroup-v2.rst, a child is born into its parent's cgroup
    tags: [quota]
    cgroups: {limited: {quota: 100ms, period: 100ms}}
    jobs:
      work: {cgroup: limited, background: true, run: forkbuild -j 6 --phases 1 --units 100000 --work 3ms}
    steps: *watch
    accept: [steady.limited.cpu_time == 1s +- 5%]

  quota-leaves-the-rest:
    title: a neighbour gets all that a throttled group may not use
    promise: cgroup-v2.rst, limits; a throttled group is off the run queue
    tags: [quota]
    sample: 0   # The agent's samples would take up to 3% of a CPU that is measured.
    cgroups: {outer: {}, outer/limited: {quota: 10ms, period: 100ms}, outer/free: {}}
    jobs:
      work: {<<: *hog, cgroup: outer/limited, cpus: 1}
      neighbour: {<<: *hog, cgroup: outer/free, cpus: 1}
    steps: *watch
    accept:
      - steady.work.cpu_time == 100ms +- 5%
      - steady.neighbour.cpu_time == 900ms +- 2%
      - steady.outer.free.throttled_time == 0

  quota-throttled-tasks-can-exit:
    title: tasks that are killed while throttled end, and their group can be removed
    promise: cgroup-v2.rst, a cgroup without live processes can be destroyed
    tags: [quota]
    cgroups: {outer: {quota: 5ms, period: 50ms}, outer/inner: {quota: 2ms, period: 20ms}}
    jobs: {work: {<<: *hogs, cgroup: outer/inner}}
    steps:
      - sleep: 400ms..500ms
      - begin: dying
      - {signal: work, with: KILL}
      - {wait: work, timeout: 10s}
      - end: dying
      - sleep: 200ms
      - remove: [outer/inner, outer]
    accept:
      - always work.exit_code == 128 + 9
      - check: always dying.system.elapsed < 1s
        why: a second holds 100 ms of quota, and to exit takes under 10 ms

  quota-nested-out-of-step:
    title: a parent and a child that throttle at different times lose no task and leave none counted
    promise: sched-bwc.rst, hierarchical considerations; proc(5), procs_running
    tags: [quota]
    cgroups:
      outer: {quota: 45ms, period: 70ms}
      outer/inner: {quota: 5ms, period: 25ms}
      outer/other: {}
    jobs:
      sleepers: {cgroup: outer/inner, run: cpuburner -t 4 --run 2ms --every 9ms --time 1500ms}
      filler: {cgroup: outer/other, run: cpuburner -t 3 --time 1500ms}
    probes: {runnable: {read: /proc/stat, key: procs_running, level: true}}
    steps:
      - sleep: 200ms..300ms
      - {window: busy, for: 1050ms}
      - wait: [sleepers, filler]
      - sleep: 100ms
      - {window: after, for: 200ms}
    given: [always busy.outer.nr_throttled > 0, always busy.outer.inner.nr_throttled > 0]
    accept:
      - busy.outer.cpu_time == 15 * 45ms +- 5%
      - always busy.outer.inner.overrun <= ${vcpus} * (5ms + 1ms)
      - {check: after.runnable < 2.5, why: "the reader, and now and then a kernel thread"}

  quota-after-a-rest:
    title: a group that has slept for many periods has one quota when it wakes, and gets the next
    promise: sched-bwc.rst, any unused quota is replenished, not kept, at each period
    tags: [quota]
    cgroups: {limited: {quota: 20ms, period: 100ms}}
    jobs: {work: {<<: *hogs, cgroup: limited}}
    sample: 10ms
    steps:
      - sleep: 200ms
      - {signal: work, with: STOP}
      - sleep: 700ms..800ms
      - {signal: work, with: CONT}
      - {window: woken, for: 500ms}
    accept:
      - always woken.limited.overrun <= ${vcpus} * (5ms + 1ms)
      - always woken.limited.cpu_time >= 5 * 20ms - ${vcpus} * 1ms

  group-born-throttled:
    title: a group that is made under a throttled parent is balanced like any other afterwards
    promise: sched-bwc.rst, hierarchical considerations; a new run queue inherits its parent's throttling
    tags: [quota]
    cgroups: {outer: {quota: 5ms, period: 1s}, outer/old: {}, outer/young: {deferred: true}}
    jobs:
      old: {<<: *hog, count: 4, cpus: "${index}"}
      young: {<<: *hog, count: 4, cpus: 1}
    steps:
      - sleep: 100ms
      - {move: old, to: outer/old}
      - sleep: 100ms..200ms
      - create: outer/young
      # Not max: with no quota anywhere, the kernel stops asking what is throttled.
      - set: {outer: {quota: 5s, period: 1s}}
      - stop: old
      - {move: young, to: outer/young}
      - {tune: young, cpus: 0-3}
      - sleep: 500ms
      - {window: spread, for: 500ms}
    given: [always outer.throttled_time > 0]
    accept:
      - check: min(spread.young.*.cpus) > 0.9
        why: two that still shared a CPU would have 0.5
