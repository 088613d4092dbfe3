# Faults of stock Linux that print nothing, or only later. The auditor found them, and these tests show
# them without it. docs/findings.md says which kernels fail each; choose one with --source.
title: silent findings
source: linux-source-6.12
guest: {resolution: coarse}
anchors:
  alone: &alone {isolate: true, trials: 1, needs: {mode: virtual}}
  hog: &hog {run: cpuburner, background: true, cpus: 1}
  sleeper: &sleeper {run: cpuburner --run 10us --every 10ms, background: true}

tests:
  load-grows-with-policy-changes:
    <<: *alone
    title: a task's load is at most its weight, whatever policies it has been through
    jobs: {work: {<<: *hog, run: "taskmix --do policy=fifo,policy=idle,policy=other,run=100us"}}
    steps:
      - repeat: 10
        steps: [{sleep: 10ms}, {read: "/proc/{pid}/sched", job: work, pattern: '^se.avg.load_avg +: +(\d+)', as: load}]
    accept: [always load < 1100]

  yield-after-idle-starves:
    <<: *alone
    title: a task that has left SCHED_IDLE forfeits no more than a slice when it yields
    jobs:
      busy: {<<: *hog, start: 30ms}
      polite: {<<: *hog, run: "taskmix --first policy=idle,sleep=1ms,policy=other,run=40ms --do run=100us,yield"}
    steps: [{sleep: 100ms}, {window: after, for: 200ms}]
    accept:
      - {check: always after.polite.cpu_time > 2ms, why: 100 us for each slice of its rival would be 6 ms}

  throttled-deadline-task-leaves-pressure:
    <<: *alone
    title: PSI follows a throttled deadline task whose CPU goes offline
    trials: 3   # It may have left that CPU before it is throttled.
    jobs: {work: *hog}
    steps:
      - sleep: 30ms
      - {tune: work, cpus: 0-3}
      - {tune: work, policy: deadline, runtime: 1ms, period: 500ms}
      - sleep: 10ms
      - offline: 1-3
      - sleep: 600ms
    accept: [kernel.splats == 0]

  refused-offline-breaks-affinity:
    <<: *alone
    title: a task stays on its CPU if that may not go offline
    guest: {vcpus: 2}
    jobs: {pinned: *hog, work: {<<: *sleeper, count: 2, policy: deadline, runtime: 14ms, period: 20ms}}
    steps:
      - sleep: 50ms
      - {offline: 1, errno: EBUSY}
      - {read: "/proc/{pid}/status", job: pinned, key: "Cpus_allowed_list:", expect: 1}

  sibling-invalidates-partition:
    <<: *alone
    title: a partition that a sibling makes invalid has its parent's CPUs, like any member
    cgroups: {a: {cpuset.cpus.exclusive: 2-3}, b: {cpus: 0}}
    steps:
      - {write: a/cpuset.cpus.partition, value: root}
      - {write: b/cpuset.cpus, value: 2}
      - {read: /sys/fs/cgroup/cpuset.cpus.effective, pattern: '^0-(\d)', as: last-of-root}
      - {read: a/cpuset.cpus.effective, pattern: '^(\d)', as: first-of-a}
    accept:
      - {check: always last-of-root + first-of-a == 3, why: "valid, it is 1 + 2; invalid, 3 + 0"}

  partition-is-valid-without-cpus:
    <<: *alone
    title: an invalid partition does not become valid below a parent that has none of its CPUs
    cgroups: {a: {cpuset.cpus.exclusive: 3}, a/b: {cpus: 1-2}}
    steps:
      - {write: a/b/cpuset.cpus.partition, value: root}
      - {write: a/cpuset.cpus.partition, value: root}
      - {read: a/b/cpuset.cpus.partition, matches: ^root invalid}

  remote-partition-of-offline-cpus:
    <<: *alone
    title: a remote partition that would leave its task with no CPU is invalid
    cgroups: {a: {cpuset.cpus.exclusive: 3}, a/b: {cpuset.cpus.exclusive: 3}}
    jobs: {work: {<<: *sleeper, cgroup: a/b}}
    steps:
      - offline: 3
      - {write: a/b/cpuset.cpus.partition, value: root}
      - {read: a/b/cpuset.cpus.effective, matches: '\d'}

  remote-partition-balances-isolcpus:
    <<: *alone
    title: a CPU of isolcpus can only be in an isolated partition
    guest: {cmdline: isolcpus=3}
    cgroups: {a: {cpuset.cpus.exclusive: 3}, a/b: {cpuset.cpus.exclusive: 3}}
    steps:
      - {write: a/b/cpuset.cpus.partition, value: root}
      - {read: a/b/cpuset.cpus.partition, matches: ^root invalid}

  hotplug-empties-a-partition:
    <<: *alone
    title: a task below a partition that loses its last CPU is given others
    cgroups: {a: {cpuset.cpus.exclusive: 3}, a/b: {}}   # It has no cpuset of its own.
    jobs: {work: {<<: *sleeper, cgroup: a/b}}
    steps:
      - {write: a/cpuset.cpus.partition, value: isolated}
      - {offline: 3, may_fail: true}
      - {read: a/cpuset.cpus.effective, matches: '\d'}

  server-loses-its-reschedule:
    <<: *alone
    title: a real-time task gets its CPU back when the fair server's runtime is spent
    trials: 3
    sample: 0
    guest: {vcpus: 2, agent_cpu: 0}
    jobs:
      fair: {<<: *hog, slice: 100us}
      napper: {<<: *hog, nice: 3, run: "taskmix --do run=300us..900us,sleep=17ms..19ms"}
      ballast: {run: cpuburner --run 10us --every 10s, background: true, policy: deadline, runtime: 2ms, period: 20ms}
      realtime: {run: cpuburner --time 30s, cpus: 1, policy: fifo, start: 100ms}
    steps:   # The period drifts against the tick.
      - sleep: 30ms
      - {write: &runtime /sys/kernel/debug/sched/fair_server/cpu1/runtime, value: 3000000}
      - {write: &period /sys/kernel/debug/sched/fair_server/cpu1/period, value: 20000700}
      - wait: realtime
      - {write: *period, value: 1000000000}
      - {write: *runtime, value: 50000000}
    accept:
      - {check: always realtime.max_gap < 10ms, why: the server's runtime at the end of one period and the start of the next}

  forced-idle-counts-as-service:
    <<: *alone
    title: a fair task with a cookie is served while a real-time hog holds the other thread of its core
    guest: {agent_cpu: 3, topology: {threads: 2}}
    jobs:
      fair: {<<: *hog, run: taskmix --first cookie --do run=1s}
      realtime: {<<: *hog, cpus: 0, policy: fifo, start: 80ms}
    steps: [{sleep: 200ms}, {window: steady, for: 3s}]
    accept:
      - {check: always steady.fair.cpu_time > 50ms, why: the fair server's runtime in one of three periods}

  zombie-is-counted-out-twice:
    <<: *alone
    title: a dead deadline task that is given another policy does not hide a live one from admission control
    guest: {vcpus: 2}
    jobs:
      zombie:
        run: >
          schedcalls --do 'spawn; setattr pid=spawned policy=deadline runtime=1ms deadline=10ms; sleep time=5ms;
          kill; setattr pid=spawned policy=other; sleep time=50ms'
      work: {<<: *sleeper, count: 3}
    steps:
      - wait: zombie
      - {tune: work.0, <<: &most {policy: deadline, runtime: 16ms, period: 20ms}}
      - {write: /proc/sys/kernel/sched_rt_runtime_us, value: 940000}   # It rebuilds the domains.
      - {tune: work.1, <<: *most}
      - {tune: work.2, <<: *most, errno: EBUSY}

  boosted-task-becomes-deadline:
    <<: *alone
    title: a task that has inherited a deadline can be given one of its own
    jobs:
      holder: {background: true, run: "taskmix --do lock=0,sleep=150ms,unlock=0,run=1ms,sleep=10ms"}
      waiter: {background: true, run: "taskmix --first sleep=60ms --do lock=0,unlock=0,sleep=1s"}
    steps:
      - sleep: 40ms
      - {tune: waiter, policy: deadline, runtime: 1ms, period: 10ms}
      - sleep: 70ms
      - {tune: holder, policy: deadline, runtime: 4ms, period: 10ms}
      - sleep: 200ms
    accept: [kernel.splats == 0]

  throttled-task-stays-in-core-tree:
    <<: *alone
    title: a throttled deadline task with a cookie leaves the core tree of a CPU that goes offline
    guest: {agent_cpu: 0, topology: {threads: 2}}
    jobs: {work: {<<: *hog, cpus: 2-3, run: taskmix -t 2 --first cookie --do run=1s}}
    steps:
      - sleep: 50ms
      - {tune: work, cpus: 0-3}
      - {tune: work, policy: deadline, runtime: 2ms, period: 200ms}
      - sleep: 10ms
      - offline: 2-3
      - sleep: 250ms
      - online: 2-3
      - sleep: 1s
    accept: [kernel.splats == 0]

  sleeper-leaks-deadline-bandwidth:
    <<: *alone
    title: a task that leaves SCHED_DEADLINE in its sleep gives its bandwidth back
    guest: {vcpus: 2}
    jobs: {work: {background: true, count: 3, run: taskmix --do sleep=10s}}
    steps:
      - sleep: 100ms
      - {tune: [work.0, work.1], <<: *most}
      - {tune: [work.0, work.1], policy: other}
      - sleep: 200ms
      - {tune: work.2, <<: *most, may_fail: true}
      - {read: "/proc/{pid}/sched", job: work.2, pattern: '^policy +: +(\d)', expect: 6}   # SCHED_DEADLINE

  fallback-enters-a-partition:
    <<: *alone
    title: a task whose only CPU goes offline stays out of an isolated partition
    cgroups: {a: {cpus: 3}}
    jobs: {work: *hog}
    steps:
      - {write: a/cpuset.cpus.partition, value: isolated}
      - sleep: 20ms
      - offline: 1
      - sleep: 50ms
      - {read: "/proc/{pid}/status", job: work, key: "Cpus_allowed_list:", matches: '^[0-2,-]+$'}

  move-keeps-the-old-mask:
    <<: *alone
    title: a task that once asked for a CPU which is now offline gets the CPUs of the root when it moves there
    cgroups: {a: {cpus: 2}}
    jobs: {work: *hog}
    steps:
      - sleep: 20ms
      - {move: work, to: a}
      - offline: 1
      - {move: work, to: /}
      - {read: "/proc/{pid}/status", job: work, key: "Cpus_allowed_list:", matches: '^0'}

  returning-deadline-task-never-runs:
    <<: *alone
    title: a task that left SCHED_DEADLINE while it was throttled runs when it returns
    guest: {vcpus: 2}
    jobs: {work: {run: cpuburner, background: true}}
    steps:
      - sleep: 50ms
      - {tune: work, policy: deadline, runtime: 20us, period: 100ms}
      - sleep: 20ms
      - {tune: work, policy: other}
      - sleep: 85ms   # Its period has ended, and its overrun is not yet paid for.
      - {tune: work, policy: deadline, runtime: 50ms, period: 100ms}
      - {window: after, for: 3s}
    accept:
      - {check: always after.work.cpu_time > 50ms, why: its runtime in one of 30 periods}

  child-shares-its-parents-cpu:
    <<: *alone
    title: a CPU that a partition gains and hands down is not its own too
    cgroups: {a: {cpus: 2}, a/b: {cpus: 2-3}}
    steps:
      - {write: a/cpuset.cpus.partition, value: root}
      - {write: a/b/cpuset.cpus.partition, value: root}
      - {write: a/cpuset.cpus, value: 3}
    accept: [kernel.splats == 0]

  invalid-partition-takes-isolcpus:
    <<: *alone
    title: an invalid partition does not become a balanced one of a CPU of isolcpus
    guest: {cmdline: isolcpus=3}
    cgroups: {a: {cpuset.cpus.partition: root}}
    steps:
      - {write: a/cpuset.cpus, value: 3}
      - {read: a/cpuset.cpus.partition, matches: ^root invalid}

  invalid-partition-gives-cpus-back:
    <<: *alone
    title: an invalid partition has no CPUs to give back
    cgroups: {a: {cpuset.cpus.partition: isolated}}
    steps:
      - {write: a/cpuset.cpus.exclusive, value: 0-3}
      - {write: a/cpuset.cpus.exclusive, value: 2-3}
    accept: [kernel.splats == 0]
