# What any sched_ext scheduler owes its tasks, whatever its policy. See docs/sched-ext.md.
#
# The jobs in the foreground need little time, so a sound scheduler ends each trial within seconds.
# One that forgets a task is ejected by the kernel's watchdog, after 30 to 45 s by default.
version: 1
title: sched-ext
source: linux-source-6.12
config: [sched-ext]
kernels:
  base: {}
  subject: {scheduler: scx_qmap}
  bare: {like: subject, scheduler: none}
guest: {vcpus: 4, memory: 384M, resolution: coarse}
trials: 2

anchors:
  hogs: &hogs {run: cpuburner -t 6, background: true}
  # More than one slice of 20 ms, so that it has to be picked twice.
  brief: &brief {start: 100ms..200ms, run: cpuburner --cpu-time 30ms}
  patient: &patient {timeout: 90s, sample: 500ms}
  watchdog: &watchdog
    check: always system.elapsed < 30s
    why: the trial ends with its last job, and this is the longest that sched_ext lets a runnable task wait

tests:
  no-task-starves:
    title: every kind of task gets to run beside hogs
    promise: sched-ext.rst, a runnable task that stalls is an error
    tags: [quick]
    <<: *patient
    cgroups: {light: {cpu.weight: 10}}
    jobs:
      hogs: *hogs
      plain: *brief
      nice: {<<: *brief, nice: 19}
      idle: {<<: *brief, policy: idle}
      batch: {<<: *brief, policy: batch}
      pinned: {<<: *brief, cpus: last}
      grouped: {<<: *brief, cgroup: light}
      sleeper: {run: cpuburner --run 500us --every 5ms --time 300ms}
      forker: {run: "taskmix --do fork=1ms,thread=1ms,yield --time 300ms"}
    accept: [*watchdog]

  affinity-holds:
    title: tasks run on their CPUs and on no other, also when the mask changes
    promise: sched_setaffinity(2)
    tags: [quick]
    <<: *patient
    jobs:
      busy: {cpus: "1,3", run: cpuburner -t 4 --time 1s}
      sleepy: {cpus: 3, run: cpuburner -t 2 --run 500us --every 3ms --time 1s}
      moved: {cpus: 2, run: cpuburner -t 2, background: true}
    steps:
      - sleep: 200ms
      - {tune: moved, cpus: 1}
      - {window: after, for: 600ms}
    accept:
      - *watchdog
      - check: always after.system.cpu.2.idle > 85%
        why: no job may run there any more, and the agent takes under 5%

  hotplug-loses-no-task:
    title: tasks that were queued for a CPU still run once it is gone
    promise: cpu_hotplug.rst, all processes are migrated away from an outgoing CPU
    <<: *patient
    axes: {cycles: [0, 5]}
    splats:
      allow:   # Whatever the scheduler, 6.12 stops a dying CPU's fair server though it is not started.
        - if: {source: kernel/sched/deadline.c, lacks: 'void dl_server_stop\(.*\n\{\n.*dl_server_active'}
          then: WARNING in task_non_contending
    jobs:
      # They start where they will be in the way, since a scheduler need not spread them.
      busy: {count: 8, cpus: 2-3, run: cpuburner --cpu-time 200ms}
      sleepy: {run: cpuburner -t 4 --run 1ms --every 4ms --time 800ms}
    steps:
      - sleep: 150ms..250ms
      - {tune: busy, cpus: 0-3}
      - repeat: ${cycles}
        steps: [{offline: 2}, {sleep: 1ms..20ms}, {online: 2}, {sleep: 1ms..20ms}]
      - offline: 2-3
    accept: [*watchdog]

  reload-under-load:
    title: the scheduler can be unloaded and loaded while tasks run, sleep and fork
    promise: sched-ext.rst, the BPF scheduler can be turned on and off at any time
    sample: 0
    jobs:
      hogs: {run: cpuburner -t 2, cpus: 1, background: true}
      mix: {run: "taskmix -t 3 --do run=1ms..3ms,sleep=1ms..5ms,fork=1ms,yield", background: true}
      after: {start: manual, run: cpuburner -t 4 --cpu-time 30ms}
    steps:
      - sleep: 20ms..80ms
      - reload_scheduler: 0ms..30ms
      - start: after
    accept:
      - {check: always after.wall_time < 30s, why: the longest that sched_ext lets a runnable task wait}

  changes-lose-no-task:
    title: tasks still run after changes of class, weight and cgroup
    promise: sched-ext.rst, all tasks of the normal policies are scheduled by sched_ext
    <<: *patient
    cgroups: {one: {}, other: {cpu.weight: 300}}
    jobs:
      hogs: *hogs
      changed: {cgroup: one, run: cpuburner -t 3 --run 2ms --every 5ms --time 1500ms}
    steps:
      - repeat: 4
        steps:
          - {tune: changed, policy: fifo, priority: 1, may_fail: true}
          - sleep: 5ms..20ms
          - {move: changed, to: other, may_fail: true}
          - {tune: changed, policy: other, nice: 3, may_fail: true}
          - sleep: 5ms..20ms
          - {move: changed, to: one, may_fail: true}
          - {tune: changed, nice: -3, may_fail: true}
          - sleep: 5ms..20ms
    accept: [*watchdog]

  kernel-selftests:
    title: the kernel's own selftests of sched_ext pass
    kernel: bare
    trials: 1
    sample: 0
    splats: {allow: [sched_ext, BPF]}   # Many of them provoke an ejection.
    jobs:
      suite:
        selftest: sched_ext/runner
        metrics:
          good: {pattern: 'PASSED: +(\d+)'}
          bad: {pattern: 'FAILED: +(\d+)'}
    measure: [suite.good, suite.bad]
    given: [always suite.good > 0]
    accept: [always suite.bad == 0]
