covers: [burst, refill_cfs, cfs_b]
tests:
  burst-cap:
    title: a rested group can spend its quota and its burst, no more, and the counters say so
    promise: sched-bwc.rst, the burst feature and its statistics
    tags: [burst, quick]
    axes:
      cgroup: [v1, v2]
      burst: [0ms, 25ms]
    guest: {cgroup: "${cgroup}"}
    cgroups: {limited: {quota: 40ms, period: 200ms, burst: "${burst}", deferred: true}}
    jobs: {work: {run: cpuburner -t 4, background: true}}
    steps:
      - sleep: 100ms
      - {signal: work, with: STOP}
      # Finds the start of a period, so that the window lies inside one.
      - create: limited
      - {until: limited/cpu.stat, key: nr_periods, is: ">= 1"}
      - sleep: 610ms
      - {move: work, to: limited}
      - {signal: work, with: CONT}
      - {window: first, for: 150ms}
      - sleep: 200ms
      - {window: later, for: 1s}
    accept:
      - check: always 0 <= first.limited.cpu_time - (40ms + ${burst}) + 1ms <= 1ms + ${vcpus} * 2ms
        why: each CPU may overdraw by a tick, and finish the instruction that it is at
      - later.limited.cpu_time == 200ms +- 3%
      - always limited.burst_time == ${burst} +- 1ms
      - limited.nr_bursts == min(1, ${burst} / 1ms)

  burst-is-earned:
    title: a group that uses a little less than its quota saves the difference
    promise: sched-bwc.rst, the burst borrows only against earlier underruns
    tags: [burst]
    arms:
      without: {cgroups: {limited: {burst: 0}}}
      with: {}
    cgroups: {limited: {quota: 30ms, period: 100ms, burst: 30ms}}
    jobs:
      work: {cgroup: limited, start: 300ms..400ms, run: cpuburner --run 40ms --every 230ms --time 2500ms}
    given: [without.limited.nr_throttled > 0]
    accept:
      - with.limited.nr_throttled == 0
      - with.limited.nr_bursts > 0

  burst-within-quota:
    title: a burst above the quota is refused
    promise: cgroup-v2.rst, cpu.max.burst is in the range [0, $MAX]
    tags: [burst, quick]
    cgroups: {limited: {quota: 40ms, period: 100ms}}
    steps:
      - {write: limited/cpu.max.burst, value: 40001, errno: EINVAL}
      - {write: limited/cpu.max.burst, value: 40000}
      - {write: limited/cpu.max, value: 39999, errno: EINVAL}
