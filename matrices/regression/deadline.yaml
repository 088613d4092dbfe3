# Admission control, and deadline tasks while CPUs and root domains change. A CPU admits 95%, or 100%
# from 7.3 on, of which the fair server may hold 5%. The tests stay clear of those differences.
covers: [sched/deadline.c, cpudl, dl_bw, dl_rq, _dl(, _dl_, root_domain]
anchors:
  sleeper: &sleeper {run: cpuburner --run 10us --every 10ms, background: true}
  most: &most {policy: deadline, runtime: 16ms, period: 20ms}
  # A dead task keeps its bandwidth for up to a period, which a rebuild of the domains would lose.
  release: &release {steps: [{stop: work, may_fail: true}, {sleep: 100ms}]}

tests:
  deadline-admission-in-a-partition:
    title: a partition admits what its own CPUs can serve, and remembers that when domains are rebuilt
    promise: sched-deadline.rst, bandwidth is managed for each root domain
    tags: [deadline, quick]
    needs: {files: [apart/cpuset.cpus.partition]}
    cgroups: {apart: {cpus: 2-3}, other: {cpus: 1}}
    jobs: {work: {<<: *sleeper, count: 3, cgroup: apart}}
    steps:
      - sleep: 50ms
      - {write: apart/cpuset.cpus.partition, value: root}
      - {tune: [work.0, work.1], <<: *most}
      - {tune: work.2, <<: *most, errno: EBUSY}
      - {write: other/cpuset.cpus.partition, value: root}
      - {tune: work.2, <<: *most, errno: EBUSY}
      - {write: apart/cpuset.cpus, value: 3, errno: EBUSY}
      - {write: other/cpuset.cpus.partition, value: member}
      - stop: work.0
      - sleep: 100ms
      - {tune: work.2, <<: *most}
      - *release

  deadline-admission-after-hotplug:
    title: admitted bandwidth is neither lost nor counted twice when CPUs go and return
    promise: sched-deadline.rst, bandwidth management
    tags: [deadline]
    # They fall asleep on CPUs that stay: 6.12 forgets a task that sleeps on one that goes (docs/findings.md).
    jobs: {work: {<<: *sleeper, count: 5, cpus: 0-1}}
    steps:
      - sleep: 50ms
      - {tune: work, cpus: 0-3}
      - {tune: [work.0, work.1], <<: *most}
      - offline: 2-3
      - {tune: work.2, <<: *most, errno: EBUSY}
      - {offline: 1, errno: EBUSY}
      - online: 2-3
      - {tune: [work.2, work.3], <<: *most}
      - {tune: work.4, <<: *most, errno: EBUSY}
      - *release

  deadline-global-limit:
    title: the global limit cannot go below what is admitted, and admission follows it
    promise: sched-deadline.rst, system wide settings
    tags: [deadline]
    jobs: {work: {<<: *sleeper, count: 5}}
    steps:
      - sleep: 50ms
      - {tune: [work.0, work.1], <<: *most}
      - {write: /proc/sys/kernel/sched_rt_runtime_us, value: 300000, errno: EBUSY}
      - {write: /proc/sys/kernel/sched_rt_runtime_us, value: 550000}
      - {tune: work.2, <<: *most, errno: EBUSY}
      - {write: /proc/sys/kernel/sched_rt_runtime_us, value: -1}
      - {tune: [work.2, work.3, work.4], <<: *most}
      - *release

  deadline-limit-with-cpus-offline:
    title: the global limit can be written while CPUs are offline, and holds for those that are left
    promise: sched-deadline.rst, system wide settings
    tags: [deadline]
    jobs: {work: {<<: *sleeper, count: 2, cpus: 0}}
    steps:
      - sleep: 50ms
      - {tune: work, cpus: 0-3}
      - offline: [1, 3]
      - {write: /proc/sys/kernel/sched_rt_runtime_us, value: 550000}
      - {tune: work.0, <<: *most}
      - {tune: work.1, <<: *most, errno: EBUSY}
      - *release
      - online: [1, 3]

  deadline-task-takes-its-bandwidth-along:
    title: a deadline task enters a partition only if it fits, and a refusal reserves nothing
    promise: sched-deadline.rst, bandwidth is managed for each root domain
    tags: [deadline]
    needs: {files: [apart/cpuset.cpus.partition]}
    cgroups: {apart: {cpus: 3}}
    jobs: {work: {<<: *sleeper, count: 3}}
    steps:
      - sleep: 50ms
      - {write: apart/cpuset.cpus.partition, value: root}
      - &wake {sleep: 30ms}   # A sleeper belongs to its old root domain until it wakes.
      - {tune: [work.0, work.1], <<: *most}
      - {move: work.0, to: apart}
      - {move: work.1, to: apart, errno: EBUSY}
      - {move: work.2, to: apart}
      - *wake
      - {tune: work.2, <<: *most, errno: EBUSY}
      - *release

  deadline-tasks-spread-over-hotplug:
    title: deadline tasks that do not fit on one CPU each get their runtime, while CPUs go and return
    promise: sched-deadline.rst, global EDF; cpu_hotplug.rst
    tags: [deadline]
    # Stock kernels now and then lose PSI's count of a throttled task here (docs/findings.md).
    splats: {allow: ["psi: task underflow", rule psi-counts]}
    jobs: {work: {run: cpuburner, background: true, count: 2, policy: deadline, runtime: 6ms, period: 10ms}}
    steps:
      - sleep: 100ms..120ms
      # So that a CPU goes while a task is running on it.
      - {repeat: 3, steps: [{each: {cpu: [1, 2, 3]}, steps: [{offline: "${cpu}"}, {online: "${cpu}"}]}]}
      - offline: 1-2
      - {window: two, for: 400ms}
      - online: 1-2
      - offline: 3
      - {window: three, for: 400ms}
      - *release
    accept:
      - min(two.work.*.cpu_time, three.work.*.cpu_time) > 0.95 * 240ms

  deadline-reclaims:
    title: a deadline task that may reclaim gets more than its runtime, and one that yields gets less
    promise: sched-deadline.rst, bandwidth reclaiming; sched_yield() gives up the rest of the period
    tags: [deadline]
    guest: {vcpus: 1}
    jobs:
      greedy: {run: cpuburner, background: true, policy: deadline, runtime: 4ms, period: 20ms, reclaim: true}
      polite: {run: "taskmix --do run=1ms,yield", background: true, policy: deadline, runtime: 4ms, period: 20ms}
    steps: [{sleep: 200ms..220ms}, {window: steady, for: 600ms}]
    accept:
      - {check: steady.greedy.cpus > 0.31, why: "halfway from its 20% to the 0.95 * 20 / 45 that GRUB gives beside the other and the server"}
      - {check: 0.05 * 0.9 < steady.polite.cpus < 0.1, why: "1 ms in 20, and the cost of a switch"}

  isolated-partitions-may-shrink:
    title: a deadline task does not keep an isolated partition from shrinking
    promise: validate_change() in cpuset.c checks bandwidth only in a partition that is balanced
    tags: [deadline]
    needs: {files: [apart/cpuset.cpus.exclusive]}
    cgroups: {apart: {cpus: 2-3}}
    jobs: {work: {<<: *sleeper, cgroup: apart, cpus: 2}}
    steps:
      - sleep: 50ms
      - {write: apart/cpuset.cpus.partition, value: isolated}
      - {tune: work, cpus: 2-3, policy: deadline, runtime: 19600us, period: 20ms}
      - {write: apart/cpuset.cpus, value: 2, may_fail: true}   # 7.3 miscounts if it loses its first CPU.
      - {read: apart/cpuset.cpus.effective, expect: 2}
      - {write: apart/cpuset.cpus, value: 2-3}
      - *release
