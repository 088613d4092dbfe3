# cpu.headroom, after Song Liu's design. See docs/series.md.
#
# Shares are of the whole machine, unless a cpuset is set. The claim is that they come within
# 5 points of their targets.
version: 1
title: headroom
source: linux-source-6.12
adds: cpu.headroom
kernels:
  base: {}
  subject:
    patches:
      if: &per-task {source: kernel/sched/fair.c, has: throttle_cfs_rq_work}   # Throttling is done per task.
      then: ../patches/headroom/7.3
      else: ../patches/headroom
  lockdep:
    like: subject
    config: [debug]
    patches:
      - if: {source: kernel/sched/fair.c, lacks: 'unthrottle_offline_cfs_rqs\(struct rq \*rq\)\n[^}]*cpu_active'}
        then: ../patches/hotplug-unthrottle
      - {if: *per-task, then: ../patches/burst/7.3, else: ../patches/burst}
guest: {vcpus: 4, resolution: coarse}

anchors:
  # A request takes 10 ms, so 4 a second are 1% of the machine.
  server: &server
    cgroup: main
    run: schbench -m 1 -t 8 -c 10000 --batch 1 --spin cpu -r ${seconds} -R ${rates}
    start: 0..100ms
  steady: &steady {run: schbench -m 1 -t 8 -c 10000 --batch 1 --spin cpu -r 60 -R 120, background: true}
  hogs: &hogs {run: cpuburner -t 4, background: true}
  napper: &napper {run: cpuburner --run 100us --every 1s, background: true}
  claim: &claim {cpu.headroom: 30.00 5.00}
  settle-and-watch: &watch [{sleep: 1s}, {window: settled, for: 2s}]
  # A main load of 30%, which leaves a side job 40%.
  usual: &usual
    cgroups: {main: *claim, side: {weight: 1}}
    jobs:
      server: {<<: *steady, cgroup: main}
      hogs: {<<: *hogs, cgroup: side}
    steps: *watch

tests:
  staircase:
    title: as the main load climbs from 30% to 80%, the side job gets 40, 30, 20, 10% and its minimum
    params: {seconds: 18, rates: "120,160,200,240,280,320"}
    cgroups: {main: *claim, side: {weight: 1}}
    jobs:
      server: *server
      hogs: {<<: *hogs, cgroup: side}
    steps:
      - each: {load: [30, 40, 50, 60, 70, 80]}
        steps: [{sleep: 1s}, {window: "load-${load}", for: 2s}]
    given:
      - load-30.main.share == 30% +- 3%
      - load-80.main.share == 80% +- 3%
    accept:
      - load-30.side.share == 40% +- 5%
      - load-40.side.share == 30% +- 5%
      - load-50.side.share == 20% +- 5%
      - load-60.side.share == 10% +- 5%
      - {check: load-70.side.share == 5% +- 1%, why: the floor is a fixed grant and not a feedback}
      - load-80.side.share == 5% +- 1%
      - load-30.system.idle == 30% +- 5%
      - load-40.system.idle == 30% +- 5%
      - load-50.system.idle == 30% +- 5%
      - load-60.system.idle == 30% +- 5%

  settling:
    title: half a second after a step the controller is at rest, with one side group or three
    axes:
      groups: [1, 3]
      step: {up: "80,200", down: "200,80"}
    params: {seconds: 6, rates: "${step}"}
    cgroups:
      main: *claim
      side: {weight: 1, count: "${groups}"}
    jobs:
      server: *server
      hogs: {<<: *hogs, count: "${groups}", cgroup: "side.${index}"}
    sample: 100ms
    trials: {max: 27}  # On 7.3, three groups after a step down took 12 rounds to decide.
    steps: [{at: 3600ms}, {window: settled, for: 2s}]
    accept:
      - settled.system.idle == 30% +- 5%
      - check: max(settled.side.*.cpus.sd) < 0.2 / ${groups}
        why: 5 points of four CPUs, among the groups; a swing between floor and ceiling is ten times that
      - check: settled.system.idle.sd < 5%
        why: /proc/stat's steps of 10 ms alone give 2 points

  first-period:
    <<: *usual
    title: a new claim does not cut a busy side job to its floor before its use is known
    cgroups: {main: {}, side: {weight: 1}}
    # The controller's first period runs from 100 to 200 ms after the write.
    steps: [{sleep: 500ms..600ms}, {set: {main: *claim}}, {sleep: 105ms}, {window: first, for: 90ms}]
    accept:
      - check: always first.side.share > 40% - 5%
        why: its settled share is 40%, and its floor 5%

  tolerance-floor:
    title: with no room left, a side job still gets the tolerance, and at least 1 ms a period on each CPU
    axes:
      floor:
        tolerance-20: {setting: 90.00 20.00, share: 20%, within: 1%}
        tolerance-0: {setting: 90.00 0.00, share: 1%, within: 0.1%}
    <<: *usual
    cgroups: {main: {cpu.headroom: "${floor.setting}"}, side: {weight: 1}}
    jobs:
      server: {<<: *steady, cgroup: main}
      hog: {<<: *hogs, count: 4, cpus: "${index}", cgroup: side, run: cpuburner}
    steps: [{sleep: 1s}, {window: settled, for: 4s}]
    accept:
      - check: settled.side.share == ${floor.share} +- ${floor.within}
        why: a tick's debt on each CPU is 0.025 points of this window, for each of four

  floor-follows-cpus:
    title: the least that a side job gets grows with the number of CPUs on which it runs up debt
    axes: {cpus: [4, 16]}
    # At a coarser resolution, 16 vCPUs that take turns would each overrun by several ticks.
    guest: {vcpus: "${cpus}", resolution: medium}
    cgroups: {main: {}, side: {}}
    jobs:
      server: {<<: *napper, cgroup: main}
      hog: {<<: *hogs, count: "${cpus}", cpus: "${index}", cgroup: side, run: cpuburner}
    sample: 0
    # The claim waits for the jobs to start, which would take many periods at the floor.
    steps:
      - sleep: 500ms..600ms
      - set: {main: {cpu.headroom: 100.00 0.00}}
      - sleep: 500ms
      - {window: held, for: 3s}
      - set: {main: {cpu.headroom: 0 max}}
      - sleep: 50ms
    measure: {longest wait: max(hog.*.max_gap), side job: held.side.share}
    accept:
      - check: always held.side.share == 1% +- 0.1%
        why: 1 ms in 100 on each CPU; a period's grant or a tick's debt is 0.03 points of this window

  exemption:
    <<: *usual
    title: headroom max exempts a group, and tolerance max throttles nobody
    arms:
      claimed: {}
      exempt: {cgroups: {side: {cpu.headroom: max max}}}
      tolerant: {cgroups: {main: {cpu.headroom: 30.00 max}}}
      in-root: {jobs: {hogs: {cgroup: /}}}
    given:
      - claimed.settled.system.idle > 25%
    accept:
      - exempt.settled.side.throttled_time == 0
      - tolerant.settled.side.throttled_time == 0
      - in-root.settled.system.idle < 5%

  child-is-capped:
    title: a child's headroom is capped by its parent's
    cgroups:
      main: {cpu.headroom: 20.00 5.00}
      main/inner: {cpu.headroom: 60.00 5.00}
      side: {weight: 1}
    jobs:
      server: {<<: *steady, cgroup: main/inner}
      hogs: {<<: *hogs, cgroup: side}
    steps: *watch
    accept: [settled.system.idle == 20% +- 5%]

  child-tolerance-is-no-lower:
    title: a child's tolerance is no lower than its parent's
    cgroups:
      main: {cpu.headroom: 90.00 25.00}
      main/inner: {cpu.headroom: 90.00 5.00}
      side: {weight: 1}
    jobs:
      server: {<<: *steady, cgroup: main/inner}
      hogs: {<<: *hogs, cgroup: side}
    steps: *watch
    accept: [settled.side.share == 25% +- 1%]

  parent-takes-from-children:
    title: a group with no tasks takes its children's largest headroom and smallest tolerance
    axes:
      rule:
        headroom: {first: 20.00 5.00, second: 40.00 5.00, metric: system.idle, wanted: 40% +- 5%}
        tolerance: {first: 90.00 30.00, second: 80.00 15.00, metric: side.share, wanted: 15% +- 1%}
    cgroups:
      main: {cpu.headroom: 95.00 1.00}
      main/first: {cpu.headroom: "${rule.first}"}
      main/second: {cpu.headroom: "${rule.second}"}
      main/empty: {cpu.headroom: 95.00 1.00}
      side: {weight: 1}
    jobs:
      one: {<<: *napper, cgroup: main/first}
      other: {<<: *napper, cgroup: main/second}
      hogs: {<<: *hogs, cgroup: side}
    steps: *watch
    accept: ["settled.${rule.metric} == ${rule.wanted}"]

  largest-claim-is-global:
    title: the largest top-level headroom counts, with that group's tolerance
    cgroups:
      main: {cpu.headroom: 90.00 20.00}
      modest: {cpu.headroom: 10.00 2.00}
      side: {weight: 1}
    jobs:
      one: {<<: *napper, cgroup: main}
      other: {<<: *napper, cgroup: modest}
      hogs: {<<: *hogs, cgroup: side}
    steps: *watch
    accept: [settled.side.share == 20% +- 1%]

  own-headroom-counts:
    <<: *usual
    title: a group's target is the global headroom less its own, and at 0 it is not throttled
    arms:
      part: {cgroups: {side: {cpu.headroom: 15.00 5.00}}}
      all: {cgroups: {side: *claim}}
    accept:
      - part.settled.system.idle == 15% +- 5%
      - all.settled.side.throttled_time == 0

  nested-limits:
    title: a limit inside another limit follows a drop in the load as fast as a limit alone
    cgroups: {main: {}, outer: {weight: 1}, outer/modest: {}, outer/side: {}}
    jobs:
      server: {<<: *hogs, cgroup: main, run: cpuburner -t 4 --run 8ms --every 10ms}
      keeper: {<<: *napper, cgroup: main}
      # While it has a task, outer has a target of 25%, and outer/side a second limit for 50%.
      modest: {<<: *napper, cgroup: outer/modest}
      hogs: {<<: *hogs, cgroup: outer/side}
    arms:
      alone: {jobs: {modest: null}}
      nested: {}
    sample: 0
    # Periods count from the first write. The load goes as the seventh begins, so the eighth has room.
    steps:
      - sleep: 200ms..300ms
      - set: {main: {cpu.headroom: 50.00 5.00}, outer: &part {cpu.headroom: 25.00 5.00}, outer/modest: *part}
      - sleep: 500ms
      - {window: loaded, for: 95ms}
      - {signal: server, with: STOP}
      - sleep: 95ms
      - {window: freed, for: 100ms}
      - {window: settled, for: 500ms}
      - {signal: server, with: CONT}
    given:
      - nested.loaded.outer.side.share < 10%
      - alone.freed.outer.side.share == 50% +- 5%
    accept:
      - nested.freed.outer.side.share == 50% +- 5%
      - nested.settled.outer.side.share == 50% +- 5%

  cpusets-apart:
    <<: *usual
    title: a side job is not throttled on CPUs where the main job cannot run
    cgroups: {main: {<<: *claim, cpus: 0-1}, side: {cpus: 2-3}}
    accept:
      - settled.side.throttled_time == 0
      - settled.side.share == 50% +- 5%

  cpusets-overlap:
    title: the headroom is kept on the main job's CPUs, and moves with its cpuset
    cgroups: {main: {<<: *claim, cpus: 0-1}, side: {weight: 1}}
    jobs:
      server: {<<: *steady, cgroup: main, run: schbench -m 1 -t 8 -c 10000 --batch 1 --spin cpu -r 60 -R 60}
      hog: {<<: *hogs, count: 4, cpus: "${index}", cgroup: side, run: cpuburner}
    arms:
      no-quota: {}
      # The side job wants 280 ms of these, so both of its limits are in force and one of them binds.
      quota: {cgroups: {side: {quota: 350ms, period: 100ms}}}
    steps:
      - sleep: 700ms..800ms
      - {window: low, for: 1s}
      - set: {main: {cpus: 2-3}}
      - sleep: 700ms
      - {window: high, for: 1s}
    accept:
      - (no-quota.low.system.cpu.0.idle + no-quota.low.system.cpu.1.idle) / 2 == 30% +- 5%
      - (no-quota.high.system.cpu.2.idle + no-quota.high.system.cpu.3.idle) / 2 == 30% +- 5%
      - max(no-quota.low.system.cpu.2.idle, no-quota.low.system.cpu.3.idle) < 5%
      - max(no-quota.high.system.cpu.0.idle, no-quota.high.system.cpu.1.idle) < 5%
      - (quota.low.system.cpu.0.idle + quota.low.system.cpu.1.idle) / 2 == 30% +- 5%
      - max(quota.low.system.cpu.2.idle, quota.low.system.cpu.3.idle) < 5%

  values:
    title: the file's default, what it accepts, and what it refuses
    cgroups: {group: {}}
    steps:
      - {read: group/cpu.headroom, expect: 0.00 max}
      - {read: /sys/fs/cgroup/cpu.headroom, errno: ENOENT}
      - each:
          good:
            - {in: 30 5, out: 30.00 5.00}
            - {in: 0.5 0.05, out: 0.50 0.05}
            - {in: 100.00 100, out: 100.00 100.00}
            - {in: max max, out: max max}
            - {in: " 12.34   max ", out: 12.34 max}
        steps:
          - {write: group/cpu.headroom, value: "${good.in}"}
          - {read: group/cpu.headroom, expect: "${good.out}"}
      - each:
          bad: ["30", max, 30 5 1, 100.01 5, 30 101, -1 5, +1 5, 30.001 5, 30. 5, .5 5, 30% 5%,
                "30,5", 1e1 5, 0x10 5, maximum 5, 4294967326 5, " "]
        steps: {write: group/cpu.headroom, value: "${bad}", errno: EINVAL}
      - {read: group/cpu.headroom, expect: 12.34 max}

  empty-and-refill:
    <<: *usual
    title: an empty group claims nothing, and claims again when it refills
    steps:
      - sleep: 1s
      - {move: server, to: /}
      - sleep: 300ms
      - {window: emptied, for: 1s}
      - {move: server, to: main}
      - sleep: 700ms
      - {window: refilled, for: 1s}
      - {move: hogs, to: /}
      - sleep: 1s
      - {move: hogs, to: side}
      - sleep: 700ms
      - {window: side-refilled, for: 1s}
    accept:
      - emptied.side.throttled_time == 0
      - refilled.system.idle == 30% +- 5%
      - side-refilled.system.idle == 30% +- 5%

  removal-while-throttled:
    <<: *usual
    title: a throttled group can be emptied and removed, and removing the claimant frees the rest
    cgroups: {main: {cpu.headroom: 90.00 0.00}, side: {}, other: {}}
    jobs:
      server: {<<: *napper, cgroup: main}
      hogs: {<<: *hogs, cgroup: side}
      more: {<<: *hogs, cgroup: other}
    steps:
      - sleep: 500ms..600ms
      - {window: held, for: 500ms}
      - {move: more, to: side}
      - remove: other
      - sleep: 200ms..300ms
      - {move: server, to: /}
      - remove: main
      - sleep: 200ms
      - {window: freed, for: 1s}
    given:
      - held.system.idle > 80%
    accept:
      - freed.side.share > 95%
      - freed.side.throttled_time == 0

  with-cpu-max:
    <<: *usual
    title: neither the floor nor a burst lifts a group over the lower of its two limits
    arms:
      under-floor: {cgroups: {main: {cpu.headroom: 30.00 25.00}, side: {quota: 40ms, period: 100ms}}}
      ample: {cgroups: {side: {quota: 150ms, period: 50ms, burst: 150ms}}}
    accept:
      - check: under-floor.settled.side.quota_ratio == 1 +- 0.05
        why: one quota of the twenty in the window
      - ample.settled.system.idle == 30% +- 5%

  cpu-max-is-kept:
    title: while there is room, a claim takes nothing from what another group's cpu.max allows
    axes:
      limit:
        burst: {knobs: {quota: 50ms, period: 100ms, burst: 50ms}, run: 42ms}
        long-period: {knobs: {quota: 400ms, period: 1s}, run: 80ms}
    cgroups: {main: {}, side: "${limit.knobs}"}
    jobs:
      server: {<<: *napper, cgroup: main}
      work: {cgroup: side, start: 400ms..500ms, run: "cpuburner -t 2 --run ${limit.run} --every 730ms --time 3s"}
    arms:
      unclaimed: {}
      claimed: {cgroups: {main: *claim}}
    given:
      - unclaimed.side.throttled_time == 0
    accept:
      - claimed.side.throttled_time == 0

  cpus-go-offline:
    <<: *usual
    title: capacity follows the online CPUs
    steps:
      - sleep: 700ms..800ms
      - offline: 3
      - sleep: 700ms
      - {window: three, for: 1500ms}
      - online: 3
      - sleep: 700ms
      - {window: four, for: 1500ms}
    accept:
      - three.system.idle == 30% +- 5%
      - four.system.idle == 30% +- 5%
      - check: four.system.cpu.3.idle > 5%
        why: the CPU that came back must be throttled again

  unset-changes-nothing:
    title: with no headroom set, weights and quotas work as on the stock kernel
    arms: {base: {}, subject: {}}
    # With a wider cpuset, 7.3 multiplies a weight by the group's tasks, and at times counts four as three.
    cgroups: {heavy: {weight: 300, cpus: 0}, light: {weight: 100, cpus: 0}, limited: {quota: 50ms, period: 100ms}}
    jobs:
      a: {<<: *hogs, cgroup: heavy}
      b: {<<: *hogs, cgroup: light}
      c: {<<: *hogs, cgroup: limited, cpus: 1-3}
    steps: *watch
    accept:
      - check: subject.settled.light.cpu_time == base.settled.light.cpu_time +- 5%
        why: one quota of the twenty in the window, and the same for weights
      - subject.settled.limited.cpu_time == base.settled.limited.cpu_time +- 5%
      - subject.settled.light.throttled_time == 0

  interrupts-off:
    title: the longest stretch with interrupts off is the same for 10 groups and for 1,000
    guest: {memory: 384M}
    cgroups: {main: {}, side: {weight: 1}, other: {count: "${groups}"}}
    jobs:
      server: {<<: *napper, cgroup: main}
      hogs: {<<: *hogs, cgroup: side}
    arms:
      few: {params: {groups: 10}}
      many: {params: {groups: 1000}}
    sample: 0
    # The window has the start of the controller, its first limits, their renewal and their removal.
    steps:
      - sleep: 100ms..200ms
      - begin: counted
      - set: {main: *claim}
      - sleep: 450ms
      - set: {main: {cpu.headroom: 0 max}}
      - end: counted
    cost: {window: counted, in: [headroom_period, cpu_headroom_write]}
    measure: [cost.irqs_off, cost.instructions]
    given:
      - always many.side.throttled_time > 0
      - check: always many.cost.instructions > 2 * few.cost.instructions
        why: the walk over the groups must be among what is counted
    accept:
      - check: many.cost.irqs_off <= few.cost.irqs_off + 25%
        why: a smaller change of this count is noise (docs/cost.md)

  alternatives:
    title: what each way of holding back a side job costs the main job, at a load of 50%
    guest: {resolution: fine}
    trials: {max: 27}  # Poisson arrivals make the mean under weight 1 noisy.
    cgroups: {main: {}, side: {}}
    jobs:
      server:
        cgroup: main
        start: 300ms..400ms
        run: schbench -m 1 -t 16 -c 4000 --batch 1 --arrivals poisson --spin cpu -r 3 -R 500
      hogs: {cgroup: side, run: cpuburner -t 4, background: true}
    arms:
      alone: {jobs: {hogs: null}}
      weight-1: {cgroups: {side: {weight: 1}}}
      # A policy counts only among the tasks of one group.
      sched-idle: {jobs: {hogs: {cgroup: main, policy: idle}}}
      cpu-idle: {cgroups: {side: {cpu.idle: 1}}}
      cpu-max: {cgroups: {side: {weight: 1, quota: 80ms, period: 100ms}}}
      headroom: {cgroups: {main: *claim, side: {weight: 1}}}
    measure:
      wake-up p50: server.wakeup.p50
      wake-up p99: server.wakeup.p99
      wall: server.wall.mean
      cpu: server.cpu.mean
      wall - cpu: server.delay.mean
      side job: hogs.share
    accept:
      - headroom.system.idle == 30% +- 5%
      - check: headroom.server.wall.mean < weight-1.server.wall.mean
        why: the published claim
      - check: headroom.hogs.operations_per_second > 0.5 * cpu-max.hogs.operations_per_second
        why: both leave the side job a fifth of the machine; only hardware has a throughput
        needs: kvm

  cache-contention:
    title: headroom lowers the CPU time of a main job that shares caches with the side job
    needs: {mode: kvm}
    cgroups: {main: {}, side: {weight: 1}}
    jobs:
      server: {cgroup: main, run: cpuburner -t 2 --memset 4194304 --ops 20000}
      hogs: {cgroup: side, run: cpuburner -t 4 --memset 33554432, background: true}
    arms:
      weight-1: {}
      headroom: {cgroups: {main: *claim}}
    accept:
      - headroom.server.cpu_time < weight-1.server.cpu_time

  storm:
    title: all three series under lockdep survive random writes, moves, removals and hotplug
    kernel: lockdep
    guest: {memory: 384M}
    trials: 6
    isolate: true
    cgroups:
      main: *claim
      side: {count: 3}
      side.0/inner: {}
      side.1/inner: {}
    params:
      leaves: [main, side.0/inner, side.1/inner, side.2, /]
      groups: [main, side.0, side.0/inner, side.1, side.1/inner, side.2]
    jobs:
      hog: {count: 3, run: cpuburner -t 2, cgroup: side.2, background: true}
      napper: {run: cpuburner -t 2 --run 2ms --every 7ms, cgroup: main, background: true}
    steps:
      - repeat: 300
        steps:
          - sleep: 0..30ms
          - random:
              group: ${groups}
              leaf: ${leaves}
              job: [hog.0, hog.1, hog.2, napper]
              headroom: [max, 0, 10, 30, 60.5, 100]
              tolerance: [max, 0, 5, 50]
              quota: [max, 1000, 20000, 150000]
              period: [1000, 10000, 100000, 1000000]
              burst: [0, 5000, 400000]
              flag: [0, 1]
              percent: 0..100
              cpu: 1..3
            choose:
              - {write: "${group}/cpu.headroom", value: "${headroom} ${tolerance}"}
              - {write: "${group}/cpu.headroom", value: "${headroom} ${tolerance}"}
              - {write: "${group}/cpu.max", value: "${quota} ${period}"}
              - {write: "${group}/cpu.max.burst", value: "${burst}"}
              - {write: "${group}/cpu.idle", value: "${flag}"}
              - {write: /proc/sys/kernel/sched_cfs_bw_burst_enabled, value: "${flag}"}
              - {write: /proc/sys/kernel/sched_cfs_bw_burst_onset_percent, value: "${percent}"}
              - {move: "${job}", to: "${leaf}"}
              - {move: "${job}", to: "${leaf}"}
              - steps:
                  - {move: [hog, napper], to: side.0/inner}
                  - {move: "${job}", to: main}
                  - {remove: [side.1/inner, side.2]}
                  - {create: [side.1/inner, side.2]}
              - {offline: "${cpu}"}
              - {online: "${cpu}"}
      # With every limit lifted, whoever does not run is throttled for good.
      - online: 1-3
      - each: {group: "${groups}"}
        steps:
          - {write: "${group}/cpu.headroom", value: 0 max}
          - {write: "${group}/cpu.max", value: max}
          - {write: "${group}/cpu.idle", value: 0}
      - sleep: 300ms
      - {window: after, for: 1s}
      - stop: [hog, napper]
    measure: [kernel.splats]
    given:
      - always sum(side.*.throttled_time) + main.throttled_time > 0
    accept:
      - check: always min(after.hog.*.cpu_time, after.napper.cpu_time) > 100ms
        why: eight threads share four CPUs, and the smallest fair part is twice this
      - after.main.throttled_time + sum(after.side.*.throttled_time) == 0
