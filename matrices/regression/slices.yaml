# EEVDF's slices, sched_yield, and tasks whose dequeue is delayed. A task that sleeps while it owes
# time stays queued until it has paid; short runs beside a hog keep some in that state.
covers: [slice, yield, delayed, lag, eevdf, eligible, place_entity, preempt, rel_deadline]
anchors:
  hog: &hog {run: cpuburner, background: true, cpus: 1}
  napper: &napper {run: "taskmix -t 3 --do run=500us..4ms,sleep=100us..3ms", background: true, cpus: 1}
  custom: &custom {source: kernel/sched/fair.c, has: custom_slice}
  sliced: &sliced {files: {if: *custom, else: [/custom-slices]}}   # Skips a kernel without them.

tests:
  short-slice-wakes-sooner:
    title: a task with a short slice does not wait for a longer one to end, in any group
    promise: sched-eevdf.rst, tasks can request slices; PREEMPT_SHORT in kernel/sched/features.h
    tags: [slices, quick]
    needs: *sliced
    axes: {group: {root: /, nested: outer/inner}}
    cgroups: {outer: {}, outer/inner: {}}
    jobs:
      busy: {<<: *hog, slice: 20ms}
      waker: {cpus: 1, cgroup: "${group}", slice: 300us, start: 100ms,
              run: cpuburner --run 100us --every 7300us --time 1s}
    accept:
      - {check: waker.wakeup.p75 < 2ms, why: behind the hog's slice it would be 15 ms}

  slices-leave-shares-alone:
    title: a slice sets how long a turn is, and not how much CPU a task gets
    promise: sched-eevdf.rst, tasks of one priority get equal time
    tags: [slices]
    needs: *sliced
    sample: 0
    jobs:
      short: {<<: *hog, slice: 500us}
      long: {<<: *hog, slice: 20ms}
      pair: {<<: *hog, slice: 20ms, cpus: 2, count: 2}
    steps: [{sleep: 100ms..200ms}, {window: steady, for: 1s}]
    accept:
      - {check: steady.long.cpu_time == 500ms +- 25ms, why: a long slice and a tick}
      - check: mean(pair.*.involuntary_switches) < 1200ms / (2 * 20ms) + 15
        why: a turn is at least a slice; kernel threads cut in now and then

  yielding-leaves-no-debt:
    title: a task that has yielded for a long time is an equal as soon as it stops
    promise: sched_yield(2); sched-eevdf.rst, lag is bounded
    tags: [slices, quick]
    axes: {group: {root: /, nested: outer/inner}}
    cgroups: {outer: {}, outer/inner: {}}
    jobs:
      busy: {<<: *hog, cgroup: "${group}"}
      polite:
        cpus: 1
        cgroup: ${group}
        run: taskmix --first sleep=50ms --do run=20us,yield,run=20us,yield,run=20us,yield,run=30ms --time 800ms
      spinner: {cpus: 1, cgroup: "${group}", run: "taskmix --do run=20us,yield --time 800ms"}
    accept:
      - check: always max(polite.max_gap, busy.max_gap) < 80ms
        why: each yield may forfeit a slice, and three rivals take turns of up to 10 ms
      - check: always polite.cpu_time > 250ms
        why: a wait within a yield is no gap; an even share with the hog is 375 ms, and one with both 250

  sleepers-in-throttled-groups-wake:
    title: tasks that fall asleep as their group is throttled all wake again
    promise: sched-bwc.rst; sched-eevdf.rst, deferred dequeue
    tags: [slices, quick]
    cgroups:
      outer: {quota: 12ms, period: 20ms}
      outer/inner: {quota: 5ms, period: 10ms}
      outer/other: {}
    jobs:
      inner: {<<: *napper, cgroup: outer/inner}
      other: {<<: *napper, cgroup: outer/other}
      busy: *hog
    steps:
      - repeat: 12
        steps:
          - sleep: 20ms..60ms
          - choose:
              - {tune: inner, cpus: 1-2}
              - {tune: inner, cpus: 1}
              - {signal: other, with: CONT}
              - steps: [{signal: inner, with: STOP}, {sleep: 1ms..20ms}, {signal: inner, with: CONT}]
      - {window: after, for: 300ms}
    accept:
      - always min(after.inner.cpu_time, after.other.cpu_time) > 10ms
      - {check: "always max(inner.wakeup.max, other.wakeup.max) < 300ms", why: fifteen of the outer periods}

  sleepers-can-be-changed:
    title: tasks that have only just fallen asleep can be moved, reniced and given another class
    promise: sched(7); sched-eevdf.rst, deferred dequeue
    tags: [slices, quick]
    cgroups: {left: {}, left/deep: {}, left/deep/deeper: {}, right: {weight: 30}}
    jobs:
      nappers: {<<: *napper, cgroup: left/deep/deeper}
      lone: {<<: *napper, cgroup: right, run: "taskmix --do run=2ms..5ms,sleep=1ms..8ms"}
      busy: *hog
    steps:
      - sleep: 50ms
      - repeat: 40
        steps:
          - sleep: 2ms..15ms
          - random: {job: [nappers, lone], nice: -5..5, cpus: [1, 1, 1-2]}
            choose:
              - {move: "${job}", to: left/deep/deeper}
              - {move: "${job}", to: right}
              - {move: "${job}", to: /}
              - {tune: "${job}", nice: "${nice}"}
              - {tune: "${job}", cpus: "${cpus}"}
              - {tune: "${job}", policy: batch}
              - steps: [{tune: "${job}", policy: fifo}, {sleep: 1ms}, {tune: "${job}", policy: other}]
      - {window: after, for: 300ms}
    accept:
      - always min(after.nappers.cpu_time, after.lone.cpu_time, after.busy.cpu_time) > 1ms

  throttled-sleepers-can-be-changed:
    title: tasks that fell asleep just before their group was throttled can be moved and changed
    promise: sched(7); sched-bwc.rst; sched-eevdf.rst, deferred dequeue
    tags: [slices]
    trials: 1
    cgroups: {left: {quota: 4ms, period: 12ms}, left/deep: {}, right: {}}
    jobs:
      nappers: {<<: *napper, cgroup: left/deep, run: "taskmix -t 4 --do run=300us..1500us,sleep=10ms..30ms"}
      rival: {<<: *hog, cgroup: left/deep}
    steps:
      - sleep: 50ms
      - repeat: 60
        steps:
          - sleep: 2ms..12ms
          - random: {slice: [500us, 3ms]}
            choose:
              - steps: [{move: nappers, to: right}, {move: nappers, to: left/deep}]
              - steps: [{tune: nappers, cpus: 2}, {tune: nappers, cpus: 1}]
              - steps: [{tune: nappers, policy: fifo}, {tune: nappers, policy: other}]
              - {tune: nappers, slice: "${slice}"}
      - {window: after, for: 300ms}
    accept:
      - always min(after.nappers.cpu_time, after.rival.cpu_time) > 1ms

  any-feature-is-safe:
    title: tasks keep running with each scheduler feature switched the other way
    promise: kernel/sched/features.h; a feature changes policy, and never loses a task
    tags: [slices]
    trials: 1
    cgroups: {left: {quota: 8ms, period: 10ms}, left/deep: {}, right: {weight: 30}}
    jobs:
      deep: {<<: *napper, cgroup: left/deep, run: "taskmix -t 3 --do run=200us..2ms,wake=0,yield,wait=1,sleep=100us..2ms"}
      other: {<<: *napper, cgroup: right, cpus: 1-2, run: "taskmix -t 3 --do run=200us..3ms,wake=1,sleep=100us..2ms"}
      busy: *hog
    steps:
      - sleep: 30ms
      - each: {feature: [NEXT_BUDDY, HRTICK, NO_DELAY_ZERO, NO_RUN_TO_PARITY, NO_TTWU_QUEUE, NO_PLACE_LAG, NO_DELAY_DEQUEUE]}
        steps:   # Not every kernel has each.
          - {write: /sys/kernel/debug/sched/features, value: "${feature}", may_fail: true}
          - sleep: 60ms
      - {window: after, for: 200ms}
    accept:
      - always min(after.deep.cpu_time, after.other.cpu_time, after.busy.cpu_time) > 1ms
