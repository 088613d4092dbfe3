# A task may be ahead of its share or behind it by about one slice of 3 ms. Against the CPU times
# here that is under 3%, and tolerances are 5% unless they say otherwise. Where a share is of a
# whole CPU, `sample: 0` keeps the agent from taking up to 3% of it.
covers: [weight, shares, calc_delta, nice, vruntime, idle_policy]
anchors:
  hog: &hog {run: cpuburner, background: true, cpus: 1}
  watch: &watch [{sleep: 200ms..300ms}, {window: steady, for: 1500ms}]
  # 7.3 has sched/cgroup_mode in debugfs. Its default, "concur", multiplies a group's weight by the
  # number of its runnable tasks, up to the number of CPUs in its cpuset (calc_concur_shares() in
  # kernel/sched/fair.c). "smp" is what older kernels do. Where there are modes, both get a cell.
  # `times` is the multiplier for a group with more tasks than the guest's four CPUs.
  has-modes: &has-modes {source: kernel/sched/debug.c, has: '"cgroup_mode"'}
  modes: &modes
    if: *has-modes
    then:
      default: {debugfs: null, times: 4}
      smp: {debugfs: {sched/cgroup_mode: smp}, times: 1}
  by-mode: &by-mode
    axes: {mode: *modes}
    params: {mode: {debugfs: null, times: 1}}
    debugfs: ${mode.debugfs}
  # One turn of two rivals: a slice and a tick. CFS divides a latency of 18 ms (on four CPUs) between
  # them, where EEVDF gives each a slice of at most 3 ms (sched-design-CFS.rst).
  cfs: &cfs {source: kernel/sched/fair.c, has: sysctl_sched_min_granularity}
  turn: &turn {if: *cfs, then: 10ms, else: 4ms}

tests:
  nice-steps:
    title: each step of nice is worth a factor of about 1.25, over the whole range
    promise: sched-nice-design.rst, a step always has the same relative effect
    tags: [shares, "${from.tag}"]
    axes:
      from:
        "-20": {a: -20, b: -19, c: -18, d: -17, e: -16, f: -15, g: -14, h: -13, i: -12, j: -11, k: -10, levelling: 5s, tag: shares}
        "-10": {a: -10, b: -9, c: -8, d: -7, e: -6, f: -5, g: -4, h: -3, i: -2, j: -1, k: 0, levelling: 500ms, tag: shares}
        "0": {a: 0, b: 1, c: 2, d: 3, e: 4, f: 5, g: 6, h: 7, i: 8, j: 9, k: 10, levelling: 0, tag: quick}
        "9": {a: 9, b: 10, c: 11, d: 12, e: 13, f: 14, g: 15, h: 16, i: 17, j: 18, k: 19, levelling: 0, tag: shares}
    # Each CPU holds a run of levels; the last of one run is the first of the next.
    jobs:
      a: {<<: *hog, nice: "${from.a}"}
      b: {<<: *hog, nice: "${from.b}"}
      c: {<<: *hog, nice: "${from.c}"}
      d: {<<: *hog, nice: "${from.d}"}
      d2: {<<: *hog, nice: "${from.d}", cpus: 2}
      e: {<<: *hog, nice: "${from.e}", cpus: 2}
      f: {<<: *hog, nice: "${from.f}", cpus: 2}
      g: {<<: *hog, nice: "${from.g}", cpus: 2}
      g2: {<<: *hog, nice: "${from.g}", cpus: 3}
      h: {<<: *hog, nice: "${from.h}", cpus: 3}
      i: {<<: *hog, nice: "${from.i}", cpus: 3}
      j: {<<: *hog, nice: "${from.j}", cpus: 3}
      k: {<<: *hog, nice: "${from.k}", cpus: 3}
    steps:
      # CFS starts tasks up to a latency of 18 ms apart in vruntime. At weights that add up to 260
      # times that of nice 0, it takes them 260 times as long to draw level.
      - {if: *cfs, then: {sleep: "${from.levelling}"}}
      - sleep: 200ms..300ms
      - {window: w, for: 3s}
    params:
      steps: >
        w.a.cpus / w.b.cpus, w.b.cpus / w.c.cpus, w.c.cpus / w.d.cpus, w.d2.cpus / w.e.cpus,
        w.e.cpus / w.f.cpus, w.f.cpus / w.g.cpus, w.g2.cpus / w.h.cpus, w.h.cpus / w.i.cpus,
        w.i.cpus / w.j.cpus, w.j.cpus / w.k.cpus
    accept:
      - check: min(${steps}) > 1.20 / 1.05
        why: the kernel's rounded weights are between 1.20 and 1.28 times apart
      - max(${steps}) < 1.28 * 1.05

  nice-extremes:
    title: nice 19 gets 1.5% of a CPU beside nice 0
    promise: sched-nice-design.rst
    tags: [shares]
    jobs: {usual: *hog, humble: {<<: *hog, nice: 19}}
    steps: [{sleep: 500ms}, {window: steady, for: 4s}]
    accept:
      - check: steady.humble.cpu_time == 4s * 15 / 1039 +- 8ms
        why: a slice and a tick at each end of the window

  renice:
    title: a new nice value counts at once, and old service is not held against a task
    promise: setpriority(2); sched-eevdf.rst, lag is kept across a change of weight
    tags: [shares, quick]
    sample: 0
    jobs: {one: *hog, other: *hog}
    steps:
      - sleep: 300ms..400ms
      - {tune: one, nice: 5}
      - {window: lowered, for: 1s}
      - {tune: one, nice: -5}
      - {window: raised, for: 1s}
    accept:
      - lowered.one.cpus == 335 / 1359 +- 5%
      - raised.other.cpus == 1024 / 4145 +- 5%

  weights-flat:
    <<: *by-mode
    title: groups share a CPU by weight; their threads count only as cgroup_mode says
    promise: cgroup-v2.rst, weights
    tags: [shares, quick]
    sample: 0
    axes: {cgroup: [v1, v2], mode: *modes}
    guest: {cgroup: "${cgroup}"}
    cgroups: {light: {weight: 100}, middle: {weight: 200}, heavy: {weight: 500}}
    jobs:
      a: {<<: *hog, cgroup: light, run: cpuburner -t 6}
      b: {<<: *hog, cgroup: middle, nice: 10}
      c: {<<: *hog, cgroup: heavy}
    steps: *watch
    accept:
      - steady.light.cpus == ${mode.times} / (${mode.times} + 7) +- 5%
      - steady.middle.cpus == 2 / (${mode.times} + 7) +- 5%
      - steady.heavy.cpus == 5 / (${mode.times} + 7) +- 5%

  weights-deep:
    title: in a tree, each level divides what the one above gave it
    promise: cgroup-v2.rst, a parent's resource is distributed among its active children
    tags: [shares, quick]
    sample: 0
    cgroups:
      other: {}
      top: {weight: 300, cpus: {if: *has-modes, then: 1}}   # On one CPU, "concur" multiplies by 1.
      top/asleep: {weight: 10000}
      top/side: {}
      top/mid: {weight: 200}
      top/mid/low: {}
      top/mid/low/x: {weight: 10}
      top/mid/low/y: {weight: 30}
    jobs:
      o: {<<: *hog, cgroup: other}
      s: {<<: *hog, cgroup: top/side}
      x: {<<: *hog, cgroup: top/mid/low/x}
      y: {<<: *hog, cgroup: top/mid/low/y}
    steps: *watch
    accept:
      - steady.o.cpus == 1 / 4 +- 5%
      - steady.s.cpus == 1 / 4 +- 5%
      - steady.x.cpus == 1 / 8 +- 5%
      - steady.y.cpus == 3 / 8 +- 5%

  weights-across-cpus:
    <<: *by-mode
    title: a group's weight is spread over the CPUs that it runs on, not repeated on each
    promise: cgroup-v2.rst, weights are of the whole resource
    tags: [shares, quick]
    sample: 0
    cgroups: {wide: {}, narrow: {}}
    jobs:
      many: {<<: *hog, cgroup: wide, count: 4, cpus: "${index}", run: cpuburner -t 2}
      one: {<<: *hog, cgroup: narrow}
    steps: [{sleep: 500ms..600ms}, {window: steady, for: 1500ms}]
    accept:
      - check: steady.one.cpus == 1 / (1 + ${mode.times} / 4) +- 5%
        why: a whole weight against a quarter of the wide group's

  weights-after-changes:
    title: shares follow a task that moves, and a weight that is rewritten
    promise: cgroup-v2.rst, weights; detach_task_cfs_rq() in kernel/sched/fair.c takes a departing task's load along
    tags: [shares]
    sample: 0
    cgroups: {first: {weight: 100}, second: {weight: 300}, rival: {weight: 100}}
    jobs:
      mover: {<<: *hog, cgroup: first}
      other: {<<: *hog, cgroup: rival}
      visitor: {<<: *hog, cgroup: second, cpus: 2, run: cpuburner -t 4}
    steps:
      - sleep: 300ms..400ms
      - {move: visitor, to: /}
      - {move: mover, to: second}
      - sleep: 500ms
      - {window: moved, for: 1s}
      - set: {second: {weight: 25}}
      - {window: rewritten, for: 1s}
    accept:
      - moved.other.cpus == 1 / 4 +- 5%
      - rewritten.mover.cpus == 1 / 5 +- 5%

  sleeping-earns-nothing:
    title: a task that wakes or is born after a long time does not take the CPU for itself
    promise: sched-eevdf.rst, a task's lag is bounded; sched-design-CFS.rst, min_vruntime
    tags: [shares, quick]
    params: {turn: *turn}
    jobs:
      steady: {cpus: 1, run: cpuburner --time 2s}
      sleeper: {cpus: 1, run: cpuburner --run 200ms --every 1s --time 1900ms}
      newcomer: {cpus: 1, start: 500ms..600ms, run: cpuburner --time 300ms}
    accept:
      - check: always max(steady.max_gap, newcomer.max_gap, sleeper.max_gap) < 5 * ${turn}
        why: two slices and ticks of the rival's, with as much again for its lag
      - newcomer.cpus == 0.5 +- 10%

  moving-earns-nothing:
    title: a task that changes CPU or group meets its new rivals as an equal
    promise: sched-eevdf.rst, lag is kept across run queues
    tags: [shares]
    cgroups: {old: {}, young: {}}
    jobs:
      resident: {<<: *hog, cgroup: young, nice: 0}
      crowd: {<<: *hog, cgroup: old, cpus: 2, run: cpuburner -t 5}
      mover: {<<: *hog, cgroup: old, cpus: 2}
    steps:
      - sleep: 1s..1100ms
      - {move: mover, to: young}
      - {tune: mover, cpus: 1}
      - {window: arrived, for: 500ms}
    accept: [arrived.mover.cpus == 0.5 +- 10%]

  nice-weights:
    title: each nice level has its weight, for a task and for a group
    promise: sched-nice-design.rst; cgroup-v2.rst, cpu.weight.nice uses the same values as nice(2)
    tags: [shares, quick]
    needs: {files: [/proc/self/sched]}
    cgroups: {group: {}}
    jobs: {work: {run: cpuburner --run 10us --every 1s, background: true}}
    steps:
      - sleep: 50ms
      # sched_prio_to_weight, to which cgroup-v2.rst refers; /proc shows it times 1024.
      - each:
          level:
            [{nice: -20, task: 90891264}, {nice: -19, task: 73477120}, {nice: -18, task: 57838592},
             {nice: -17, task: 47383552}, {nice: -16, task: 37161984}, {nice: -15, task: 29853696},
             {nice: -14, task: 23812096}, {nice: -13, task: 19153920}, {nice: -12, task: 15307776},
             {nice: -11, task: 12201984}, {nice: -10, task: 9777152}, {nice: -9, task: 7802880},
             {nice: -8, task: 6246400}, {nice: -7, task: 5021696}, {nice: -6, task: 3999744},
             {nice: -5, task: 3195904}, {nice: -4, task: 2561024}, {nice: -3, task: 2038784},
             {nice: -2, task: 1624064}, {nice: -1, task: 1307648}, {nice: 0, task: 1048576},
             {nice: 1, task: 839680}, {nice: 2, task: 670720}, {nice: 3, task: 538624},
             {nice: 4, task: 433152}, {nice: 5, task: 343040}, {nice: 6, task: 278528},
             {nice: 7, task: 220160}, {nice: 8, task: 176128}, {nice: 9, task: 140288},
             {nice: 10, task: 112640}, {nice: 11, task: 89088}, {nice: 12, task: 71680},
             {nice: 13, task: 57344}, {nice: 14, task: 46080}, {nice: 15, task: 36864},
             {nice: 16, task: 29696}, {nice: 17, task: 23552}, {nice: 18, task: 18432},
             {nice: 19, task: 15360}]
        steps:
          - {tune: work, nice: "${level.nice}"}
          - {read: "/proc/{pid}/sched", job: work, pattern: '^se.load.weight +: +(\d+)', expect: "${level.task}"}
          - {write: group/cpu.weight.nice, value: "${level.nice}"}
          - {read: group/cpu.weight.nice, expect: "${level.nice}"}

  weights-extremes:
    title: the least and the greatest weights count as exactly as the others
    promise: cgroup-v2.rst, weights are in the range [1, 10000]
    tags: [shares]
    sample: 0
    cgroups: {one: {weight: 1}, three: {weight: 3}, half: {weight: 5000}, most: {weight: 10000}}
    jobs:
      a: {<<: *hog, cgroup: one}
      b: {<<: *hog, cgroup: three}
      c: {<<: *hog, cgroup: half, cpus: 2}
      d: {<<: *hog, cgroup: most, cpus: 2}
    steps: [{sleep: 500ms..600ms}, {window: steady, for: 1500ms}]
    accept:
      - check: steady.one.cpus == 10 / 41 +- 5%
        why: the kernel scales weights by 1024 / 100, and rounds them to 10 and 31
      - steady.half.cpus == 1 / 3 +- 5%

  group-against-task:
    <<: *by-mode
    title: a group of the usual weight counts as one task at nice 0, times what cgroup_mode says
    promise: cgroup-v2.rst, the root's threads each count as a child of the weight of their nice
    tags: [shares]
    sample: 0
    cgroups: {group: {}, few: {}}
    jobs:
      inside: {<<: *hog, cgroup: group, run: cpuburner -t 6}
      outside: {<<: *hog, run: cpuburner -t 2}
      three: {<<: *hog, cgroup: few, cpus: 2, run: cpuburner -t 3}
      rival: {<<: *hog, cpus: 2}
    steps: *watch
    accept:
      - steady.group.cpus == ${mode.times} / (${mode.times} + 2) +- 5%
      - check: always 0.9 * min(${mode.times}, 2) < steady.few.cpus / steady.rival.cpus < 1.1 * min(${mode.times}, 3)
        why: tg_tasks() rounds an average down, so "concur" takes three busy tasks for two or three

  slice-is-tunable:
    title: rivals take turns of the base slice
    promise: sched-design-CFS.rst, base_slice_ns; under CFS, sysctl_sched_latency in kernel/sched/fair.c
    tags: [shares]
    sample: 0
    needs: {files: [/sys/kernel/debug/sched/features]}
    debugfs:
      if: {source: kernel/sched/debug.c, has: '"latency_ns"'}
      then: {sched/latency_ns: 40000000}
      else: {sched/base_slice_ns: 20000000}
    jobs: {work: {cpus: 1, count: 2, run: cpuburner --time 1s}}
    accept:
      - check: 1s / (2 * 2 * 21ms) < mean(work.*.involuntary_switches) < 1s / (2 * 20ms) + 15
        why: a turn is one or two slices and a tick; kernel threads cut in now and then
