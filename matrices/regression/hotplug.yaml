# Tolerances are as in quota.yaml.
covers: [offline, online, hotplug, cpu_active, cpu_dying, balance_push]
anchors:
  hogs: &hogs {run: cpuburner -t 4, background: true}
  hog: &hog {run: cpuburner, background: true}
  churn: &churn {run: hotplug-loop --cpu last, background: true}

tests:
  quota-under-hotplug:
    title: quota under hotplug
    promise: sched-bwc.rst, a group may use up to quota in each period
    tags: [hotplug, quick]
    cgroups: {limited: {quota: 20ms, period: 100ms}}
    jobs:
      # Off the CPU that goes down, whose debt the kernel forgives on purpose.
      work: {<<: *hogs, cgroup: limited, cpus: 0-2}
      churn: {<<: *churn, start: manual}
    steps:
      - sleep: 200ms..300ms
      - {window: before, for: 500ms}
      - start: churn
      - {window: during, for: 1500ms}
      - stop: churn
      - sleep: 100ms
      - {window: after, for: 500ms}
    given: [always churn.cycles >= 10]
    accept:
      - before.limited.cpu_time == 100ms +- 5%
      - check: always during.limited.cpu_time <= 15 * 20ms + 20ms + 3 * (5ms + 1ms)
        why: fifteen quotas, one more at the window's edge, and a slice and a tick for each CPU
      - during.limited.cpu_time >= 0.95 * 15 * 20ms
      - after.limited.cpu_time == 100ms +- 5%

  runtime-kept-under-hotplug:
    title: runtime kept under hotplug
    promise: sched-bwc.rst, a group is throttled only when it has used its quota
    tags: [hotplug]
    cgroups: {limited: {quota: 215ms, period: 100ms}}
    jobs:
      work: {<<: *hog, count: 2, cpus: "${index}", cgroup: limited}
      churn: *churn
    steps: [{sleep: 1500ms}]
    given: [always churn.cycles >= 10]
    accept:
      - check: limited.nr_throttled == 0
        why: two pinned threads and their slices come to 210 ms a period at most

  quota-on-a-returned-cpu:
    title: a CPU that comes back enforces quotas, also those written while it was away
    promise: cpu_hotplug.rst; update_runtime_enabled() in kernel/sched/fair.c
    tags: [hotplug, quick]
    cgroups: {early: {quota: 20ms, period: 100ms}, late: {}}
    jobs:
      a: {<<: *hog, cgroup: early}
      b: {<<: *hog, cgroup: late}
    steps:
      - sleep: 100ms
      - offline: 3
      - set: {late: {quota: 30ms, period: 100ms}}
      - online: 3
      - {tune: [a, b], cpus: 3}
      - sleep: 200ms
      - {window: back, for: 1s}
    accept:
      - back.early.cpu_time == 200ms +- 5%
      - back.late.cpu_time == 300ms +- 5%

  throttled-tasks-leave-a-dying-cpu:
    title: a task that is throttled on a CPU that goes down runs on elsewhere
    promise: cpu_hotplug.rst, all processes are migrated away from an outgoing CPU
    tags: [hotplug, quick]
    cgroups: {limited: {quota: 10ms, period: 500ms}}
    jobs: {work: {<<: *hog, cgroup: limited, cpus: 3}}
    steps:
      - sleep: 200ms..300ms
      - offline: 3
      - sleep: 500ms
      - {window: moved, for: 2s}
    accept:
      - check: moved.work.cpu_time == 40ms +- 3ms
        why: four quotas, and a tick of debt on each CPU that is left

  load-follows-hotplug:
    title: hogs crowd together when CPUs go, and spread when they return
    promise: sched-domains.rst, domains are rebuilt over the online CPUs
    tags: [hotplug]
    jobs: {work: *hogs}
    steps:
      - sleep: 100ms
      - offline: 2-3
      - {window: two, for: 500ms}
      - online: 2-3
      - sleep: 300ms
      - {window: four, for: 500ms}
    accept:
      - two.work.cpus == 2 +- 5%
      - four.work.cpus == 4 +- 5%
