# Counters against each other and against the clock. They are read a tick late at most, and
# /proc/stat rounds to 10 ms; a tolerance of 2% of a second covers either.
covers: [cputime, cpuacct, account_, update_curr, cpu_stat, loadavg]
anchors:
  hog: &hog {run: cpuburner, background: true, cpus: 1}
  watch: &watch [{sleep: 200ms..300ms}, {window: steady, for: 1s}]
  some: &some {pattern: '^some .*total=(\d+)', unit: us}
  full: &full {pattern: '^full .*total=(\d+)', unit: us}
  # One turn of two rivals: a slice and a tick. CFS divides a latency of 18 ms (on four CPUs) between
  # them, where EEVDF gives each a slice of at most 3 ms (sched-design-CFS.rst).
  turn: &turn {if: {source: kernel/sched/fair.c, has: sysctl_sched_min_granularity}, then: 10ms, else: 4ms}

tests:
  throttle-counters:
    title: periods, throttled periods and throttled time agree with the clock
    promise: sched-bwc.rst, statistics; cgroup-v2.rst, cpu.stat is in microseconds
    tags: [accounting, quick]
    axes: {cgroup: [v1, v2]}
    guest: {cgroup: "${cgroup}"}
    cgroups:
      limited: {quota: 20ms, period: 50ms}
      ample: {quota: 100ms, period: 50ms}
      resting: {quota: 20ms, period: 50ms}
    jobs:
      pair: {run: cpuburner, background: true, cgroup: limited, count: 2, cpus: "${index}"}
      one: {<<: *hog, cgroup: ample, cpus: 2}
    steps: *watch
    accept:
      - always steady.limited.nr_periods == 20 +- 1
      - always steady.limited.nr_throttled == 20 +- 1
      - check: steady.limited.throttled_time == 2 * 1s - 20 * 20ms +- 5%
        why: summed over both CPUs; one throttle of the twenty may straddle the window's edge
      - always steady.ample.nr_periods == 20 +- 1
      - steady.ample.nr_throttled == 0
      - steady.ample.throttled_time == 0
      - check: steady.resting.nr_periods == 0
        why: the period timer stops while a group is idle

  throttled-time-is-inherited:
    title: cpu.stat.local counts the time for which an ancestor held a group
    promise: cgroup-v2.rst of 7.3, cpu.stat.local
    tags: [accounting]
    needs: {files: [outer/inner/cpu.stat.local]}
    cgroups: {outer: {quota: 20ms, period: 50ms}, outer/inner: {}}
    jobs: {work: {<<: *hog, cgroup: outer/inner}}
    probes: {local: {read: outer/inner/cpu.stat.local, key: throttled_usec, unit: us}}
    steps: *watch
    accept:
      - steady.local == 600ms +- 6%
      - steady.outer.inner.throttled_time == 0

  cpu-time-adds-up:
    title: tasks, groups, their parent and the idle count all tell the same time
    promise: cgroup-v2.rst, cpu.stat; cpuacct.rst; proc(5)
    tags: [accounting, quick]
    sample: 0   # The agent's samples would take up to 3% of a CPU that is measured.
    axes: {cgroup: [v1, v2]}
    guest: {cgroup: "${cgroup}"}
    cgroups: {outer: {}, outer/a: {}, outer/b: {}}
    jobs:
      whole: {cgroup: outer/a, cpus: 1, run: cpuburner --time 1s}
      part: {cgroup: outer/b, cpus: 2, run: cpuburner --run 75ms --every 250ms --time 1s}
    accept:
      - whole.thread_cpu_time.max == whole.wall_time +- 2%
      - outer.a.cpu_time == whole.thread_cpu_time.max +- 2%
      - check: outer.b.cpu_time == part.thread_cpu_time.max +- 20ms
        why: the group also pays for the report and the exit, which take up to 5 ms
      - always outer.cpu_time == outer.a.cpu_time + outer.b.cpu_time +- 1ms
      - outer.a.user + outer.a.system == outer.a.cpu_time +- 2%
      - {check: outer.a.user > 0.9 * outer.a.cpu_time, why: the burner makes no system calls}
      - system.cpu.2.idle == 1 - outer.b.cpus +- 0.03

  short-sleeps-are-timed:
    title: a CPU that sleeps often is idle for just the time that it is not busy
    promise: get_cpu_idle_time_us(), idle time is measured by accounting rather than sampling
    tags: [accounting]
    xfail:
      if: {source: kernel/sched/cputime.c, has: kcpustat_dyntick_start}
      then: the first tick of each sleep counts as idle in whole, also for the part in which the CPU was busy
    sample: 0
    jobs: {part: {<<: *hog, run: cpuburner --run 2ms --every 4300us}}
    steps: *watch
    accept:
      - check: steady.system.cpu.1.idle < 1 - steady.part.cpus + 0.02
        why: /proc/stat rounds to 10 ms at each end of the window
      - check: steady.system.cpu.1.idle > 1 - steady.part.cpus - 0.1
        why: interrupts are neither idle time nor the task's

  cpu-time-of-other-classes:
    title: real-time and deadline tasks are charged to their groups too
    promise: cgroup-v2.rst, usage_usec is of all the group's processes
    tags: [accounting]
    cgroups: {rt: {}, dl: {}}
    jobs:
      a: {cgroup: rt, policy: fifo, run: cpuburner --cpu-time 400ms}
      b: {cgroup: dl, policy: deadline, runtime: 5ms, period: 10ms, run: cpuburner --cpu-time 400ms}
    accept:
      - rt.cpu_time == 400ms +- 3%
      - dl.cpu_time == 400ms +- 3%

  cpu-time-stays-behind:
    title: a task's past stays with the group that it leaves
    promise: cgroup-v2.rst, stateful resources are not moved with a process
    tags: [accounting]
    cgroups: {first: {}, second: {}}
    jobs: {work: {<<: *hog, cgroup: first}}
    steps: [{at: 600ms}, {move: work, to: second}, {at: 1s}]
    accept:
      - first.cpu_time == 600ms +- 20ms
      - second.cpu_time == 400ms +- 20ms

  nice-time:
    title: /proc/stat tells niced time from other user time
    promise: proc(5)
    tags: [accounting]
    sample: 0
    jobs: {usual: *hog, niced: {<<: *hog, cpus: 2, nice: 1}}
    probes:
      user-1: {read: /proc/stat, pattern: '^cpu1 (\d+)'}
      nice-1: {read: /proc/stat, pattern: '^cpu1 \d+ (\d+)'}
      nice-2: {read: /proc/stat, pattern: '^cpu2 \d+ (\d+)'}
    steps: *watch
    accept:
      - always steady.user-1 == 100 +- 5
      - steady.nice-1 == 0
      - always steady.nice-2 == 100 +- 5

  waiting-time:
    title: two hogs on one CPU each run half the time and wait the other half
    promise: sched-stats.rst, /proc/PID/schedstat
    tags: [accounting, quick]
    sample: 0
    needs: {files: [/proc/self/schedstat]}
    jobs: {one: *hog, other: *hog}
    probes:
      ran: {read: "/proc/{pid}/schedstat", job: one, pattern: '^(\d+)', unit: ns}
      waited: {read: "/proc/{pid}/schedstat", job: one, pattern: '^\d+ (\d+)', unit: ns}
      runnable: {read: /proc/stat, key: procs_running, level: true}
    steps: *watch
    accept:
      - steady.ran == 500ms +- 4%
      - steady.waited == 500ms +- 4%
      - always steady.runnable >= 3
      - check: steady.runnable < 4.5
        why: the two, the reader, and now and then a kernel thread

  pressure:
    title: CPU pressure is the time that tasks wait, for a rival or for their quota
    promise: accounting/psi.rst, some and full
    tags: [accounting, quick]
    sample: 0   # The agent's samples would take up to 3% of a CPU that is measured.
    needs: {files: [/proc/pressure/cpu]}
    arms:
      alone: {}
      crowded: {jobs: {work: {run: cpuburner -t 2}}}
      throttled: {cgroups: {outer/inner: {quota: 25ms, period: 100ms}}}
    cgroups: {outer: {}, outer/inner: {}}
    jobs: {work: {<<: *hog, cgroup: outer/inner}}
    probes:
      some: {<<: *some, read: outer/inner/cpu.pressure}
      full: {<<: *full, read: outer/inner/cpu.pressure}
      parent: {<<: *some, read: outer/cpu.pressure}
      machine: {<<: *some, read: /proc/pressure/cpu}
    steps: *watch
    accept:
      - alone.steady.some < 20ms
      - crowded.steady.some == 1s +- 2%
      - crowded.steady.full < 20ms
      - crowded.steady.parent == 1s +- 2%
      - {check: crowded.steady.machine > 800ms, why: CPUs count by how long they were not idle}
      - throttled.steady.full == 750ms +- 3%

  pressure-ends:
    title: pressure stops when the tasks sleep, move away or exit
    promise: accounting/psi.rst
    tags: [accounting]
    sample: 0   # The agent's samples would take up to 3% of a CPU that is measured.
    needs: {files: [/proc/pressure/cpu]}
    cgroups: {group: {}}
    jobs:
      sleeper: {<<: *hog, cgroup: group}
      mover: {<<: *hog, cgroup: group}
      leaver: {<<: *hog, cgroup: group}
      migrant: {<<: *hog, cgroup: group}
    probes: {some: {<<: *some, read: group/cpu.pressure}}
    steps:
      - {window: crowded, for: 300ms..400ms}
      - {signal: sleeper, with: STOP}
      - {move: mover, to: /}
      - stop: leaver
      - {tune: migrant, cpus: 2}
      - sleep: 50ms
      - {window: calm, for: 1s}
    given: [crowded.some > 250ms]
    accept: [calm.some < 20ms]

  utilisation:
    title: a task's tracked utilisation is the part of the time that it runs
    promise: schedutil.rst, PELT
    tags: [accounting]
    needs: {files: [/proc/self/sched]}
    jobs:
      part: {<<: *hog, run: cpuburner --run 1ms --every 4ms}
      whole: {<<: *hog, cpus: 2}
    steps:
      - sleep: 400ms..500ms
      - {window: steady, for: 100ms}
      - {read: "/proc/{pid}/sched", job: part, pattern: '^se.avg.util_avg +: +(\d+)', as: tracked-part}
      - {read: "/proc/{pid}/sched", job: whole, pattern: '^se.avg.util_avg +: +(\d+)', as: tracked-whole}
    accept:
      - check: tracked-part / 1024 == steady.part.cpus +- 0.04
        why: it swings by 0.02 between the start of a turn and its end
      - tracked-whole / 1024 > 0.95

  cpuacct-per-cpu:
    title: a group's time is counted on the CPU on which it was used
    promise: cgroup-v1/cpuacct.rst; cpuacct.usage_percpu
    tags: [accounting]
    guest: {cgroup: v1}
    needs: {files: [group/cpuacct.usage_percpu]}
    cgroups: {group: {}}
    jobs: {work: {<<: *hog, cgroup: group, cpus: 2}}
    probes:
      beside: {read: group/cpuacct.usage_percpu, pattern: '^\d+ (\d+)', unit: ns}
      there: {read: group/cpuacct.usage_percpu, pattern: '^\d+ \d+ (\d+)', unit: ns}
    steps: *watch
    accept: [steady.there == 1s +- 2%, steady.beside == 0]

  switches-are-told-apart:
    title: a sleep counts as a voluntary switch, and a preemption as an involuntary one
    promise: getrusage(2), ru_nvcsw and ru_nivcsw
    tags: [accounting]
    params: {turn: *turn}
    jobs:
      sleeper: {cpus: 2, run: cpuburner --run 500us --every 5ms --time 500ms}
      rival: {cpus: 1, count: 2, run: cpuburner --time 500ms}
    accept:
      - {check: sleeper.voluntary_switches == sleeper.periods +- 10, why: starting and ending take a few}
      - always max(rival.*.voluntary_switches) <= 10
      - check: min(rival.*.involuntary_switches) > 500ms / (4 * ${turn})
        why: two turns each

  clamps-reach-tasks:
    title: a task has the clamps of its group, held within those of the parent
    promise: cgroup-v2.rst, cpu.uclamp.min and cpu.uclamp.max; sched-util-clamp.rst
    tags: [accounting]
    needs: {files: [outer/cpu.uclamp.min, /proc/self/sched]}
    cgroups:
      outer: {cpu.uclamp.min: 25, cpu.uclamp.max: 50}
      outer/inner: {cpu.uclamp.min: 40, cpu.uclamp.max: 75}
    jobs: {work: {<<: *hog, cgroup: outer/inner}}
    steps:
      - sleep: 50ms
      - {read: "/proc/{pid}/sched", job: work, pattern: '^effective uclamp.min +: +(\d+)', expect: 256}
      - {read: "/proc/{pid}/sched", job: work, pattern: '^effective uclamp.max +: +(\d+)', expect: 512}
      - set: {outer: {cpu.uclamp.max: max}}
      - {read: "/proc/{pid}/sched", job: work, pattern: '^effective uclamp.max +: +(\d+)', expect: 768}

  states-are-reported:
    title: a task reads as running, sleeping, stopped or frozen when it is
    promise: proc_pid_stat(5); __task_state_index() in include/linux/sched.h gives D for a frozen task
    tags: [accounting]
    trials: 1
    xfail:
      if: {source: include/linux/sched.h, lacks: 'tsk_state & TASK_FROZEN'}
      then: a frozen task reads as running
    jobs:
      busy: {run: cpuburner, background: true}
      resting: {run: cpuburner --run 10us --every 10s, background: true}
      freezer:
        script: |
          mkdir /tmp/v1; mount -t cgroup -o freezer none /tmp/v1; mkdir /tmp/v1/cold
          sleep 0.2 & echo $! >/tmp/v1/cold/tasks
          echo FROZEN >/tmp/v1/cold/freezer.state; sleep 0.05; cat /proc/$!/status >/tmp/frozen
          echo THAWED >/tmp/v1/cold/freezer.state; wait; rmdir /tmp/v1/cold; umount /tmp/v1
    steps:
      - wait: freezer
      - {read: /tmp/frozen, key: "State:", expect: D}
      - {read: &status "/proc/{pid}/status", job: busy, key: "State:", expect: R}
      - {read: *status, job: resting, key: "State:", expect: S}
      - {signal: busy, with: STOP}
      - sleep: 10ms
      - {read: *status, job: busy, key: "State:", expect: T}
      - {signal: busy, with: CONT}
