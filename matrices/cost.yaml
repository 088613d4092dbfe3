# What the scheduler's hot paths cost, counted by the emulator. See docs/cost.md.
version: 1
title: cost
source: linux-source-6.12
params:
  # A feature is often worth a few percent, and three levels of cgroups cost a fifth. This catches
  # only a path that has blown up; all smaller changes are reported.
  cost_limit: 25%
  cost_count: all_instructions
  cost_rounds: 12
  # How long the noisy paths are counted for. A limit of under a few percent needs more.
  cost_forks: 80
  cost_ticks: 60ms
  cost_naps: 40
  cost_balances: ${size.vcpus}
  cost_periods: 200ms
  cost_moves: 12

anchors:
  path: &path
    tags: [cost]
    arms: {base: {}, subject: {}}
    axes:
      groups: {flat: /, deep: outer/middle/inner}
      size: &sizes
        small: {vcpus: 4, groups: 1, tasks: 2}
        large: {vcpus: 8, groups: 12, tasks: 16}
    guest: {vcpus: "${size.vcpus}", resolution: coarse, agent_cpu: 0}
    audit: false
    sample: 0
    trials: {min: 3, max: "${cost_rounds}"}
    cgroups: &cgroups {outer: {}, outer/middle: {}, outer/middle/inner: {}, other: {count: "${size.groups}"}}
    accept:
      - check: subject.cost.${cost_count} <= base.cost.${cost_count} + ${cost_limit}
        why: set it with --param cost_limit=10%
  job: &job {cgroup: "${groups}"}
  # Threads that were busy at once would hold up the one that makes them, until well into the window.
  hogs: &hogs {<<: *job, background: true, run: "cpuburner -t ${size.tasks} --stagger 1ms"}
  timer: &timer [sysvec_apic_timer_interrupt, arch_timer_handler_virt]

tests:
  cost-switch:
    <<: *path
    title: a round trip through pipes on one CPU, which has two switches
    tags: [cost, quick]
    jobs: {work: {<<: *job, cpus: 1, run: hotpath --do pipe --times 800}}
    cost: {usual: true, per: work.operations, except: *timer}

  cost-wake:
    <<: *path
    title: a round trip through pipes, which has two wake-ups across CPUs
    tags: [cost, quick]
    jobs: {work: {<<: *job, run: hotpath --do pipe --apart --times 250 --warm-up 50}}
    cost: {usual: true, per: work.operations, except: *timer}

  cost-futex:
    <<: *path
    title: a round trip through a futex between two threads
    jobs: {work: {<<: *job, run: hotpath --do futex --apart --times 250 --warm-up 50}}
    cost: {usual: true, per: work.operations, except: *timer}

  cost-yield:
    <<: *path
    title: a yield among threads on one CPU
    jobs: {work: {<<: *job, cpus: 1, run: "hotpath --do yield --tasks ${size.tasks} --times 1600 --warm-up 400"}}
    cost: {usual: true, per: work.operations, except: *timer}

  cost-fork:
    <<: *path
    title: a fork, an exit and a wait
    jobs: {work: {<<: *job, run: "hotpath --do fork --times ${cost_forks} --warm-up 20"}}
    cost: {usual: true, per: work.operations, except: *timer}

  cost-tick:
    <<: *path
    title: a tick on a busy CPU
    jobs: {work: {<<: *hogs, cpus: 1}}
    steps: [{sleep: 30ms..32ms}, {window: counted, for: "${cost_ticks}"}]
    cost: {usual: true, window: counted, in: [sched_tick, scheduler_tick], per_call: [sched_tick, scheduler_tick]}

  cost-idle-balance:
    <<: *path
    title: a short sleep beside an overloaded CPU, for which the idle one balances
    jobs:
      crowd: {<<: *hogs, cpus: 1}
      work: {<<: *job, cpus: 2, run: "hotpath --do nap --times ${cost_naps} --warm-up 20"}
    cost: {usual: true, per: work.operations, in: hrtimer_nanosleep}

  cost-busy-balance:
    <<: *path
    title: a periodic balance while all CPUs are busy
    jobs: {work: {<<: *hogs, count: "${size.vcpus}", cpus: "${index}", run: cpuburner}}
    # Balances are at most 100 ms apart for each CPU (max_load_balance_interval).
    steps: [{sleep: 70ms..72ms}, {begin: counted}, {repeat: "${cost_balances}", steps: [{sleep: 101ms}]}, {end: counted}]
    cost:
      usual: true
      window: counted
      in: &balance [sched_balance_rq, load_balance]
      per_call: *balance

  cost-throttle:
    <<: *path
    title: a period in which a group is throttled and unthrottled
    axes:
      groups: {flat: limited, deep: outer/middle/inner}
      size: *sizes
    cgroups: {<<: *cgroups, limited: {}}
    jobs: {work: {<<: *hogs, cpus: 1}}
    # The quota must exceed a period's debt, or some periods have no unthrottle. That debt is a tick,
    # and 0.7 ms more where each of 16 tasks runs to throttle itself.
    steps:
      - sleep: 30ms..32ms
      - set: {limited: &quota {quota: 3ms, period: 8ms}, outer: *quota}
      - sleep: 16ms
      - {window: counted, for: "${cost_periods}"}
    cost:
      usual: true
      window: counted
      in: [sched_cfs_period_timer, throttle_cfs_rq, throttle_cfs_rq_work, unthrottle_cfs_rq]
      per_call: sched_cfs_period_timer

  cost-move:
    <<: *path
    title: a move of a running task between two groups
    jobs: {work: {<<: *hogs, cpus: 1, run: cpuburner}}
    steps:
      - sleep: 20ms..22ms
      - begin: counted
      - {repeat: "${cost_moves}", steps: [{move: work, to: other.0}, {move: work, to: "${groups}"}]}
      - end: counted
    cost: {usual: true, window: counted, in: sched_move_task, per_call: sched_move_task}
