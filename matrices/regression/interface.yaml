covers: [_write, _show, cftype, tg_set_, schedulable]
anchors:
  v1: &v1 {tags: [interface, quick], guest: {cgroup: v1}, cgroups: {group: {}}}
  v2: &v2 {tags: [interface, quick], cgroups: {group: {}}}

tests:
  defaults-v2:
    <<: *v2
    title: a new group has no limit and the usual weight
    promise: cgroup-v2.rst, CPU interface files
    steps:
      - {read: group/cpu.max, expect: max 100000}
      - {read: group/cpu.max.burst, expect: 0}
      - {read: group/cpu.weight, expect: 100}
      - {read: group/cpu.weight.nice, expect: 0}
      - {read: group/cpu.idle, expect: 0}
      - each: {key: [usage_usec, user_usec, system_usec, nr_periods, nr_throttled, throttled_usec, nr_bursts, burst_usec]}
        steps: {read: group/cpu.stat, key: "${key}", expect: 0}
      - {read: /sys/fs/cgroup/cpu.max, errno: ENOENT}
      - {read: /sys/fs/cgroup/cpu.weight, errno: ENOENT}

  defaults-v1:
    <<: *v1
    title: a new group has no limit and the usual shares
    promise: sched-bwc.rst, management
    steps:
      - {read: group/cpu.cfs_quota_us, expect: -1}
      - {read: group/cpu.cfs_period_us, expect: 100000}
      - {read: group/cpu.cfs_burst_us, expect: 0}
      - {read: group/cpu.shares, expect: 1024}
      - each: {key: [nr_periods, nr_throttled, throttled_time, nr_bursts, burst_time]}
        steps: {read: group/cpu.stat, key: "${key}", expect: 0}
      - {write: /sys/fs/cgroup/cpu.cfs_quota_us, value: 50000, errno: EINVAL}
      - {write: /sys/fs/cgroup/cpu.shares, value: 512, errno: EINVAL}

  bandwidth-ranges-v2:
    <<: *v2
    title: cpu.max takes 1 ms and up, periods to 1 s, and reads back
    promise: sched-bwc.rst, the minimum is 1 ms and the longest period 1 s
    steps:
      - each: {good: [1000 1000, 1000 1000000, 17592186044415 100000, max 250000, 12345 67890]}
        steps: [{write: group/cpu.max, value: "${good}"}, {read: group/cpu.max, expect: "${good}"}]
      - each: {bad: [999 100000, 0 100000, 5000 999, 5000 1000001, 5000 0, 17592186044416 100000, -5 100000, none]}
        steps: {write: group/cpu.max, value: "${bad}", errno: EINVAL}
      - {read: group/cpu.max, expect: 12345 67890}

  bandwidth-ranges-v1:
    <<: *v1
    title: quota and period take the same ranges, and any negative quota lifts the limit
    promise: sched-bwc.rst, management
    steps:
      - each: {good: [1000, 1000000, 70000]}
        steps:
          - {write: group/cpu.cfs_period_us, value: "${good}"}
          - {read: group/cpu.cfs_period_us, expect: "${good}"}
          - {write: group/cpu.cfs_quota_us, value: "${good}"}
          - {read: group/cpu.cfs_quota_us, expect: "${good}"}
      - each: {bad: [0, 999, 1000001, 18446744073710552]}
        steps: {write: group/cpu.cfs_period_us, value: "${bad}", errno: EINVAL}
      - each: {bad: [0, 999, 17592186044416, 18446744073710552]}
        steps: {write: group/cpu.cfs_quota_us, value: "${bad}", errno: EINVAL}
      - {write: group/cpu.cfs_burst_us, value: 18446744073710552, errno: EINVAL}
      - {read: group/cpu.cfs_quota_us, expect: 70000}
      - {write: group/cpu.cfs_quota_us, value: -7}
      - {read: group/cpu.cfs_quota_us, expect: -1}

  bandwidth-overflow-v2:
    <<: *v2
    title: a quota or period that overflows in nanoseconds is refused
    promise: sched-bwc.rst; v1 refuses the same values
    xfail:
      if: {source: kernel/sched/core.c, lacks: 'quota_us > max_usec'}
      then: cpu.max is multiplied by 1000 unchecked, so 18446744073710552 us wraps round to 1 ms
    steps:
      - {write: group/cpu.max, value: 18446744073710552 100000, errno: EINVAL}
      - {write: group/cpu.max, value: 50000 18446744073710552, errno: EINVAL}

  bandwidth-files-are-independent:
    <<: *v2
    title: writing one of quota, period and burst keeps the others
    promise: cgroup-v2.rst, if only one number is written, $MAX is updated
    steps:
      - {write: group/cpu.max, value: 40000 250000}
      - {write: group/cpu.max.burst, value: 15000}
      - {read: group/cpu.max, expect: 40000 250000}
      - {write: group/cpu.max, value: 30000}
      - {read: group/cpu.max, expect: 30000 250000}
      - {read: group/cpu.max.burst, expect: 15000}
      - {write: group/cpu.max, value: max}
      - {read: group/cpu.max, expect: max 250000}
      - {read: group/cpu.max.burst, expect: 15000}

  bandwidth-files-are-independent-v1:
    <<: *v1
    title: writing one of quota, period and burst keeps the others
    promise: sched-bwc.rst, management
    steps:
      - {write: group/cpu.cfs_quota_us, value: 40000}
      - {write: group/cpu.cfs_burst_us, value: 15000}
      - {write: group/cpu.cfs_period_us, value: 250000}
      - {read: group/cpu.cfs_quota_us, expect: 40000}
      - {write: group/cpu.cfs_quota_us, value: 30000}
      - {read: group/cpu.cfs_period_us, expect: 250000}
      - {read: group/cpu.cfs_burst_us, expect: 15000}

  hierarchy-is-feasible-v1:
    <<: *v1
    title: a child may not have a higher rate than its parent
    promise: sched-bwc.rst, max(c_i) <= C is enforced
    cgroups: {outer: {quota: 50ms, period: 100ms}, outer/middle: {}, outer/middle/inner: {}}
    steps:
      - {write: outer/middle/inner/cpu.cfs_quota_us, value: 50100, errno: EINVAL}
      - {write: outer/middle/inner/cpu.cfs_quota_us, value: 50000}
      - {write: outer/middle/inner/cpu.cfs_period_us, value: 50000, errno: EINVAL}
      - {write: outer/cpu.cfs_quota_us, value: 40000, errno: EINVAL}
      - {write: outer/middle/inner/cpu.cfs_period_us, value: 200000}
      - {write: outer/cpu.cfs_quota_us, value: 25000}

  weight-ranges:
    <<: *v2
    title: cpu.weight takes 1 to 10000, and cpu.weight.nice is the same knob
    promise: cgroup-v2.rst, cpu.weight and cpu.weight.nice
    steps:
      - each: {good: [1, 2, 7, 99, 101, 333, 9999, 10000]}
        steps: [{write: group/cpu.weight, value: "${good}"}, {read: group/cpu.weight, expect: "${good}"}]
      - each: {bad: [0, 10001, 4294967396]}
        steps: {write: group/cpu.weight, value: "${bad}", errno: ERANGE}
      - each: {bad: [-21, 20]}
        steps: {write: group/cpu.weight.nice, value: "${bad}", errno: ERANGE}
      - each: {pair: [{nice: -20, weight: 8668}, {nice: -5, weight: 305}, {nice: 1, weight: 80}, {nice: 19, weight: 1}]}
        steps:
          - {write: group/cpu.weight.nice, value: "${pair.nice}"}
          - {read: group/cpu.weight.nice, expect: "${pair.nice}"}
          - {read: group/cpu.weight, expect: "${pair.weight}"}
      - {write: group/cpu.weight, value: 120}
      - {read: group/cpu.weight.nice, expect: -1}

  shares-are-clamped-v1:
    <<: *v1
    title: cpu.shares reads back, within 2 and 2^18
    promise: sched-design-CFS.rst, group scheduler extensions
    steps:
      - each: {pair: [{in: 0, out: 2}, {in: 3, out: 3}, {in: 2048, out: 2048}, {in: 262145, out: 262144},
                      {in: 18446744073709551615, out: 262144}]}
        steps: [{write: group/cpu.shares, value: "${pair.in}"}, {read: group/cpu.shares, expect: "${pair.out}"}]

  idle-overrides-weight:
    <<: *v2
    title: an idle group's weight cannot be written
    promise: cgroup-v2.rst, cpu.idle
    steps:
      - each: {bad: [2, -1]}
        steps: {write: group/cpu.idle, value: "${bad}", errno: EINVAL}
      - {write: group/cpu.idle, value: 1}
      - {read: group/cpu.idle, expect: 1}
      - {write: group/cpu.weight, value: 50, errno: EINVAL}
      - {write: group/cpu.idle, value: 0}
      - {read: group/cpu.weight, expect: 100}

  idle-weight-reads-zero:
    <<: *v2
    title: an idle group's weight reads 0
    promise: cgroup-v2.rst, cpu.weight shows 0 if cpu.idle is 1
    xfail:
      if: {source: kernel/sched/sched.h, has: 'sched_weight_to_cgroup\([^}]*clamp'}
      then: the value is clamped to the least weight on its way out, and reads 1
    steps: [{write: group/cpu.idle, value: 1}, {read: group/cpu.weight, expect: 0}]

  uclamp-values:
    <<: *v2
    title: utilisation clamps are percentages that read back
    promise: cgroup-v2.rst, cpu.uclamp.min and cpu.uclamp.max
    needs: {files: [group/cpu.uclamp.min]}
    steps:
      - {read: group/cpu.uclamp.min, expect: "0.00"}
      - {read: group/cpu.uclamp.max, expect: max}
      - {write: group/cpu.uclamp.min, value: 12.34}
      - {write: group/cpu.uclamp.max, value: 98.76}
      - {read: group/cpu.uclamp.min, expect: 12.34}
      - {read: group/cpu.uclamp.max, expect: 98.76}
      - {write: group/cpu.uclamp.max, value: 100.01, errno: ERANGE}

  scheduler-sysctls:
    title: the scheduler's sysctls have their defaults and ranges
    promise: sched-bwc.rst and sched-rt-group.rst, system wide settings
    tags: [interface, quick]
    steps:
      - {read: /proc/sys/kernel/sched_cfs_bandwidth_slice_us, expect: 5000}
      - {write: /proc/sys/kernel/sched_cfs_bandwidth_slice_us, value: 0, errno: EINVAL}
      - {read: /proc/sys/kernel/sched_rt_period_us, expect: 1000000}
      # In 7.3 the default is the whole period (kernel/sched/rt.c), though sched-rt-group.rst
      # still says 950000. The fair server keeps 5% for fair tasks: see realtime-beats-fair.
      - read: /proc/sys/kernel/sched_rt_runtime_us
        expect: {if: {source: kernel/sched/rt.c, has: 'sysctl_sched_rt_runtime = 1000000;'}, then: 1000000, else: 950000}
      - {write: /proc/sys/kernel/sched_rt_runtime_us, value: 1000001, errno: EINVAL}
      - {write: /proc/sys/kernel/sched_rt_period_us, value: 0, errno: EINVAL}
      - {read: /proc/sys/kernel/sched_rr_timeslice_ms, expect: 100}

  cpuset-files:
    title: a cpuset's effective CPUs are those that its parent has and that are online
    promise: cgroup-v2.rst, cpuset.cpus and cpuset.cpus.effective
    tags: [interface, quick]
    needs: {files: [outer/cpuset.cpus]}
    cgroups: {outer: {cpus: 1-3}, outer/inner: {cpus: "0,2,3"}}
    steps:
      - {read: outer/inner/cpuset.cpus, expect: "0,2-3"}
      - {read: outer/inner/cpuset.cpus.effective, expect: 2-3}
      - {write: outer/cpuset.cpus, value: 3-1, errno: EINVAL}
      - offline: 3
      - {until: outer/inner/cpuset.cpus.effective, is: 2, timeout: 1s}
      - {read: outer/inner/cpuset.cpus, expect: "0,2-3"}
      - online: 3
      - {until: outer/inner/cpuset.cpus.effective, is: 2-3, timeout: 1s}
