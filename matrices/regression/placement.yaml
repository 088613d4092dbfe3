covers: [balance, select_, wake_affine, topology, nohz, migrat, sd_llc, numa, idle_c]
anchors:
  hog: &hog {run: cpuburner, background: true}
  waker: &waker {start: 200ms, run: cpuburner --run 200us --every 7300us --time 1500ms}

tests:
  no-idle-beside-a-queue:
    title: hogs that are piled on one CPU spread over all
    promise: sched-domains.rst, each domain is balanced at intervals
    tags: [placement, "${machine.tag}"]
    axes:
      machine:
        flat: {topology: null, tag: quick}
        smt: {topology: {threads: 2}, tag: placement}
        caches: {topology: {caches: 2}, tag: placement}
        nodes: {topology: {nodes: 2}, tag: placement}
    guest: {topology: "${machine.topology}"}
    jobs: {work: {<<: *hog, count: 4, cpus: 1}}
    steps:
      - sleep: 200ms..300ms
      - {tune: work, cpus: 0-3}
      - sleep: 500ms
      - {window: spread, for: 500ms}
    accept:
      - check: min(spread.work.*.cpus) > 0.9
        why: two that still shared a CPU would have 0.5

  polling-cpus-are-woken:
    title: CPUs that have long been idle take work, also if they poll and get no interrupt
    promise: sched-domains.rst; nohz_balancer_kick() in kernel/sched/fair.c
    tags: [placement]
    trials: 1
    sample: 0
    guest: {cmdline: kverdict.polling_idle=1, agent_cpu: 0}   # Only the audited kernel heeds it.
    jobs: {work: {<<: *hog, count: 4, cpus: 1}}
    steps: [{sleep: 50ms}, {tune: work, cpus: 0-3}, {sleep: 600ms}, {window: spread, for: 200ms}]
    accept:
      - {check: always min(spread.work.*.cpus) > 0.75, why: two that still shared a CPU would have 0.5}

  tickless-cpus-share:
    title: a tickless CPU takes its tick back to share itself, or to enforce a quota
    promise: no_hz.rst; sched_can_stop_tick() in kernel/sched/core.c
    tags: [placement]
    needs: {files: [/sys/devices/system/cpu/nohz_full]}   # As with --config nohz-full.
    trials: 1
    sample: 0
    guest: {cmdline: nohz_full=1-3, agent_cpu: 0}
    cgroups: {pair: {}, limited: {quota: 10ms, period: 50ms}}
    jobs:
      first: {<<: *hog, cgroup: pair, cpus: 1}
      second: {<<: *hog, cgroup: pair, cpus: 1, start: 100ms..150ms}
      alone: {<<: *hog, cgroup: limited, cpus: 2}
      spread: {<<: *hog, count: 2, cpus: 3}
    steps: [{sleep: 200ms}, {tune: spread, cpus: "0,3"}, {sleep: 400ms}, {window: steady, for: 500ms}]
    accept:
      - always steady.second.cpus == 0.5 +- 10%
      - {check: always steady.alone.cpu_time == 100ms +- 11ms, why: the window may cut one quota off}
      - always min(steady.spread.*.cpus) > 0.75

  cores-before-threads:
    title: two hogs get a core each, and do not share one while the other is idle
    promise: sched-domains.rst; SD_SHARE_CPUCAPACITY, threads share a core's capacity
    tags: [placement]
    guest: {topology: {threads: 2}}
    jobs: {work: {<<: *hog, count: 2, cpus: "${index}"}}
    steps: [{sleep: 100ms..200ms}, {tune: work, cpus: 0-3}, {sleep: 400ms}, {window: w, for: 400ms}]
    accept:
      - check: w.system.cpu.0.idle + w.system.cpu.1.idle == 100% +- 25%
        why: were both on one core, it would be 0 or 200%

  isolcpus-stay-empty:
    title: nothing is balanced onto a CPU that was isolated at boot, also after hotplug
    promise: kernel-parameters.txt, isolcpus
    tags: [placement]
    guest: {cmdline: isolcpus=3}
    jobs: {work: {<<: *hog, run: cpuburner -t 5}}
    steps:
      - sleep: 100ms..200ms
      - {offline: 2-3}
      - {online: 2-3}
      - {tune: work, cpus: 0-2}
      - {tune: work, cpus: 0-3}
      - sleep: 300ms
      - {window: after, for: 400ms}
    accept: [after.work.cpus == 3 +- 5%, after.system.cpu.3.idle > 90%]

  no-idle-beside-a-light-group:
    title: tasks of very different weights still get a CPU each
    promise: sched-domains.rst; calculate_imbalance() in kernel/sched/fair.c fills idle CPUs by task count, not by load
    tags: [placement]
    cgroups: {light: {weight: 1}}
    jobs:
      heavy: {<<: *hog, nice: -15}
      work: {<<: *hog, cgroup: light, count: 3, cpus: 1}
    steps: [{sleep: 200ms..300ms}, {tune: work, cpus: 0-3}, {sleep: 500ms}, {window: spread, for: 500ms}]
    accept: [min(spread.work.*.cpus) > 0.9]

  load-is-evened-out:
    title: eight hogs that start on one CPU end up two on each
    promise: sched-domains.rst, load is balanced between busy CPUs too
    tags: [placement, quick]
    jobs:
      resident: {<<: *hog, count: 4, cpus: "${index}"}
      work: {<<: *hog, count: 4, cpus: 1}
    steps: [{sleep: 200ms..300ms}, {tune: work, cpus: 0-3}, {sleep: 1s}, {window: even, for: 1s}]
    accept:
      - check: min(even.work.*.cpus) > 0.42
        why: halfway between two on a CPU and three

  idle-cpu-pulls-work:
    title: a CPU that runs out of work takes some at once
    promise: sched-stats.rst, balancing when a CPU is just becoming idle
    tags: [placement, quick]
    # A third CPU would find all the work pinned, and clear the domain's mark of being overloaded.
    guest: {vcpus: 2, agent_cpu: 0}
    sample: 0
    # With it, a domain is balanced only as often as that has lately been of use.
    sched_features: [{if: {source: kernel/sched/features.h, has: NI_RANDOM}, then: NO_NI_RANDOM}]
    jobs:
      visitor: {<<: *hog, cpus: 1, policy: fifo}
      work: {<<: *hog, cpus: 0, run: cpuburner -t 3}
    steps:
      - sleep: 50ms
      - begin: steady
      - repeat: 40   # Each time the work is all on CPU 0 when CPU 1 falls free.
        steps:
          - {signal: visitor, with: CONT}
          - {tune: work, cpus: 0}
          - {tune: work, cpus: 0-1}
          - {signal: visitor, with: STOP}
          - sleep: 2ms..3ms
      - end: steady
      - {signal: visitor, with: CONT}
    accept:
      - check: steady.system.cpu.1.idle < 5%
        why: were it to wait for a periodic balance, it would idle for a tick or more of each gap

  new-tasks-spread:
    title: short jobs start on idle CPUs
    promise: sched-domains.rst, balancing on fork and exec
    tags: [placement, quick]
    jobs: {work: {run: forkbuild -j 4 --phases 1 --units 150 --work 20ms --serial 1ms}}
    accept:
      - check: work.job_time.mean < 1.15 * work.cpu_time / work.jobs
        why: a job that queues behind another for one slice of 3 ms takes that much longer
      - {check: work.cpus > 3.3, why: a job's start and end leave its CPU idle for a part of each turn}

  wakeup-finds-the-idle-cpu:
    title: a task wakes on an idle CPU while there is one
    promise: sched-domains.rst; the wake-up path looks for an idle CPU in the same cache
    tags: [placement, quick]
    jobs:
      server: {run: schbench -m 1 -t 3 --batch 3 -c 3000 --spin cpu -R 300 -r 1.5}
    accept:
      - check: server.wakeup.p90 < 1500us
        why: a worker that queued behind another would wait for up to its 3 ms

  wakeup-leaves-a-busy-cpu:
    title: a task whose last CPU has become busy wakes on the idle one beside it
    promise: sched-domains.rst; the wake-up path looks for an idle CPU in the same cache
    tags: [placement, quick]
    jobs:
      left: {<<: *hog, cpus: 1, run: cpuburner --run 14ms --every 40ms}
      right: {<<: *hog, cpus: 2, start: 20ms, run: cpuburner --run 14ms --every 40ms}
      # SCHED_BATCH cannot make room by preempting.
      waker: {cpus: 1-2, policy: batch, start: 100ms..140ms, run: cpuburner --run 200us --every 13100us --time 1600ms}
    accept:
      - check: waker.wakeup.p90 < 400us
        why: a third of its wake-ups would otherwise wait for a tick, which makes 700 us at least

  wakeup-beside-hogs:
    title: a task that mostly sleeps is served within a slice, though every CPU is busy
    promise: sched-eevdf.rst, the earliest eligible deadline runs
    tags: [placement, quick]
    jobs:
      busy: {<<: *hog, count: 4, cpus: "${index}"}
      waker: *waker
    accept:
      - {check: waker.wakeup.p90 < 3ms + 1ms, why: the hog's slice and a tick}
      - waker.missed < 2

  no-starvation:
    title: each of eight hogs on one CPU runs in every round
    promise: sched-design-CFS.rst and sched-eevdf.rst, base_slice_ns
    tags: [placement, quick]
    jobs: {work: {cpus: 1, run: cpuburner -t 8 --time 1500ms}}
    accept:
      - check: always work.max_gap < 2 * 8 * (3ms + 1ms)
        why: two rounds of a slice and a tick each
      - {check: work.thread_cpu_time.spread < 4 * (3ms + 1ms), why: two turns either way}
      - check: work.involuntary_switches < 1500ms / 1500us
        why: halfway between a single tick and a slice, which the hrtick of 7.3 ends after just 2.1 ms

  affinity:
    title: a task runs only where its mask allows, however idle the other CPUs are
    promise: sched_setaffinity(2)
    tags: [placement, quick]
    jobs:
      busy: {cpus: "1,3", run: cpuburner -t 5 --time 600ms}
      sleepy: {cpus: "1,3", run: cpuburner -t 2 --run 500us --every 3ms --time 600ms}
      moved: {<<: *hog, cpus: 0}
    steps:
      - sleep: 200ms
      - {tune: moved, cpus: 1}
      - {window: after, for: 300ms}
    accept:
      - busy.cpu_mask == 2 + 8
      - always max(sleepy.cpus_seen, 2) == 2
      - after.system.cpu.0.idle > 85%
      - after.system.cpu.2.idle > 85%

  cpuset-confines:
    title: a cpuset holds its tasks, and moves them when it changes
    promise: cgroup-v2.rst, cpuset.cpus; cgroup-v1/cpusets.rst
    tags: [placement, quick]
    axes: {cgroup: [v1, v2]}
    guest: {cgroup: "${cgroup}"}
    needs: {files: [fenced/cpuset.cpus]}
    cgroups: {fenced: {cpus: 1-2}}
    jobs:
      work: {<<: *hog, cgroup: fenced, run: cpuburner -t 4}
      joiner: {<<: *hog, cpus: 0}
    steps:
      - {move: joiner, to: fenced}
      - {tune: work, cpus: 0, errno: EINVAL}
      - sleep: 200ms
      - {window: two, for: 400ms}
      - set: {fenced: {cpus: 3}}
      - {window: one, for: 400ms}
    accept:
      - two.fenced.cpus == 2 +- 5%
      - one.fenced.cpus == 1 +- 5%
      - one.system.cpu.3.idle < 5%

  isolated-partition:
    title: nothing is balanced into an isolated partition, or within it
    promise: cgroup-v2.rst, cpuset.cpus.partition
    tags: [placement]
    needs: {files: [apart/cpuset.cpus.partition]}
    cgroups: {apart: {cpus: 2-3}, rest: {cpus: 0-3}}
    jobs: {work: {<<: *hog, run: cpuburner -t 4, start: manual}}
    steps:
      - {write: rest/cpuset.cpus, value: 0-1}
      - {write: apart/cpuset.cpus.partition, value: isolated}
      - {read: apart/cpuset.cpus.partition, expect: isolated}
      - start: work
      - sleep: 200ms
      - {window: steady, for: 500ms}
      - {write: apart/cpuset.cpus.partition, value: member}
    accept: [steady.work.cpus == 2 +- 5%]
