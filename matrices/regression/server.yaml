# The fair server: a deadline entity on each CPU that runs fair tasks which real-time ones starve.
# Its promises are in the comments of kernel/sched/deadline.c. A short period keeps the tests short.
#
# The tests keep clear of three bugs of 6.12 (see docs/findings.md). They write to the server only while
# a fair task keeps it started, hold some bandwidth in a deadline task so that it can be lowered, and
# do not switch it off while it is serving.
covers: [dl_server, fair_server, dl_defer, server]
anchors:
  hog: &hog {run: cpuburner, background: true, cpus: 1}
  runtime: &runtime /sys/kernel/debug/sched/fair_server/cpu1/runtime
  period: &period /sys/kernel/debug/sched/fair_server/cpu1/period
  served: &served
    tags: [server]
    needs: {files: [*runtime]}
    guest: {agent_cpu: 0}
  helpers: &helpers
    starter: *hog
    ballast: {run: cpuburner --run 10us --every 10s, background: true, policy: deadline, runtime: 2ms, period: 20ms}
  shorten: &shorten
    steps: [{sleep: 30ms}, {write: *runtime, value: 10000000}, {write: *period, value: 50000000}, {signal: starter, with: STOP}]
  restore: &restore
    steps:
      - {tune: realtime, policy: other}
      - {signal: starter, with: CONT}
      - {tune: starter, cpus: 1}
      - sleep: 10ms
      - {write: *period, value: 1000000000}
      - {write: *runtime, value: 50000000}

tests:
  server-follows-its-knobs:
    <<: *served
    title: beside a real-time hog, fair tasks get the server's runtime in each period, or none if it is off
    promise: deadline.c, the fair server's runtime and period in debugfs
    tags: [server, quick]
    jobs: {<<: *helpers, fair: *hog, realtime: {<<: *hog, policy: fifo, start: 80ms}}
    steps:
      - *shorten
      - {write: *runtime, value: 0}
      - sleep: 100ms
      - {window: none, for: 100ms}
      - {write: *runtime, value: 10000000}
      - sleep: 100ms..150ms
      - {window: fifth, for: 500ms}
      - {write: *runtime, value: 25000000}
      - sleep: 100ms
      - {window: half, for: 500ms}
      - *restore
    accept:
      - {check: always fifth.fair.cpu_time == 100ms +- 12ms, why: the window may cut one period's runtime off}
      - always none.fair.cpu_time < 2ms
      - half.fair.cpu_time == 250ms +- 27ms

  server-serves-late-sleepers:
    <<: *served
    title: a fair task that wakes beside a real-time hog runs within two periods, however long it slept
    promise: deadline.c, the server starts when a fair task is queued
    tags: [server, quick]
    axes:
      realtime:
        steady: run=1s
        pausing: run=60ms..200ms,sleep=1ms..80ms
    jobs:
      <<: *helpers
      realtime: {<<: *hog, policy: fifo, start: 80ms, run: "taskmix --do ${realtime}"}
      fair: {cpus: 1, run: "taskmix --do run=200us..15ms,sleep=1ms..130ms --time 1500ms"}
    steps: [*shorten, {at: 1800ms}, *restore]
    accept:
      - check: always max(fair.wakeup.max, fair.max_gap) < 2 * 50ms + 5ms
        why: its runtime may come at the start of one period and at the end of the next

  server-serves-the-unthrottled:
    <<: *served
    title: a group that gets its quota back beside a real-time hog is served
    promise: deadline.c and sched-bwc.rst; unthrottling queues fair tasks too
    cgroups: {limited: {quota: 15ms, period: 200ms}}
    jobs: {<<: *helpers, fair: {<<: *hog, cgroup: limited}, realtime: {<<: *hog, policy: fifo, start: 80ms}}
    steps: [*shorten, {sleep: 300ms..400ms}, {window: steady, for: 1s}, *restore]
    accept:
      - {check: steady.fair.cpu_time == 75ms +- 16ms, why: the window may cut one quota off}

  server-returns-after-a-rest:
    <<: *served
    title: a server that has had nothing to do serves the next fair task
    promise: deadline.c, the server stops when the CPU idles, and starts when a fair task is queued
    trials: 1
    jobs: {<<: *helpers, fair: {<<: *hog, start: manual}, realtime: {<<: *hog, policy: fifo, start: manual}}
    steps:
      - *shorten
      - sleep: 300ms
      - start: realtime
      - start: fair
      - sleep: 100ms
      - {window: back, for: 500ms}
      - *restore
    accept:
      - {check: always back.fair.cpu_time > 100ms - 12ms, why: the window may cut one period's runtime off}

  server-stays-out-of-the-way:
    <<: *served
    title: while fair tasks get their runtime anyway, the server does not delay real-time ones
    promise: deadline.c, a deferred server runs only if the fair class has been starved
    jobs:
      <<: *helpers
      fair: *hog
      realtime: {<<: *hog, policy: fifo, start: 100ms, run: cpuburner --run 2ms --every 4300us}
    steps: [*shorten, {at: 1100ms}, {stop: realtime}, {write: *period, value: 1000000000}, {write: *runtime, value: 50000000}]
    accept:
      - check: always max(realtime.wakeup.max, realtime.max_gap) < 5ms
        why: half of the runtime for which the server would run

  server-survives-hotplug:
    <<: *served
    title: a CPU that comes back has its server, whatever was written to it meanwhile
    promise: cpu_hotplug.rst; deadline.c
    jobs: {<<: *helpers, fair: *hog, realtime: {<<: *hog, policy: fifo, start: manual}}
    steps:
      - *shorten
      - sleep: 20ms..70ms
      - offline: 1
      - {write: *runtime, value: 10000000, may_fail: true}   # Newer kernels refuse it.
      - sleep: 60ms
      - online: 1
      - {tune: fair, cpus: 1}
      - start: realtime
      - sleep: 100ms
      - {window: back, for: 500ms}
      - *restore
    accept:
      - {check: back.fair.cpu_time == 100ms +- 12ms, why: the window may cut one period's runtime off}

  server-is-unplugged-at-work:
    <<: *served
    title: a CPU can go offline while its server is serving, and is served again when it returns
    promise: cpu_hotplug.rst; deadline.c
    trials: 1
    jobs:
      <<: *helpers
      fair: *hog
      # Its pauses let the other CPUs' threads get on with the hotplug.
      realtime: {<<: *hog, policy: fifo, start: 80ms, run: "taskmix --do run=20ms,sleep=1ms"}
    steps:
      - *shorten
      - {write: *runtime, value: 35000000}
      - repeat: 6
        steps: [{sleep: 80ms..130ms}, {offline: 1}, {online: 1}, {tune: [fair, realtime], cpus: 1}]
      - sleep: 100ms
      - {window: back, for: 300ms}
      - *restore
    accept:
      - {check: always back.fair.cpu_time > 5 * 35ms, why: the window may cut one period's runtime off}

  server-knobs-are-checked:
    <<: *served
    title: the server's runtime is at most its period, which has limits, and both read back
    promise: sched_fair_server_write() in kernel/sched/debug.c
    steps:
      - {write: *runtime, value: 1000000001, errno: EINVAL}
      - {write: *period, value: 49999999, errno: EINVAL}
      - {write: *period, value: 5000000000, errno: EINVAL}
      - {read: *runtime, expect: 50000000}
      - {read: *period, expect: 1000000000}

  server-serves-across-cookies:
    <<: *served
    title: a fair task is served while real-time hogs with another cookie hold its core
    promise: deadline.c and core-scheduling.rst; a core runs the task that ranks highest
    trials: 1
    guest: {agent_cpu: 3, topology: {threads: 2}}
    jobs:
      <<: *helpers
      fair: {<<: *hog, run: taskmix --first cookie --do run=1s}
      # Both siblings are busy, since a server counts forced idleness as service (docs/findings.md).
      realtime: {<<: *hog, cpus: "${index}", policy: fifo, start: 80ms, count: 2}
    steps: [*shorten, {sleep: 150ms}, {window: steady, for: 500ms}, *restore]
    accept:
      - {check: always steady.fair.cpu_time > 100ms - 12ms, why: the window may cut one period's runtime off}
