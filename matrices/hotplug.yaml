# CPU hotplug must neither let a group past its quota nor cost it runtime. See docs/series.md.
version: 1
title: hotplug-unthrottle
source: linux-source-6.12
anchors:
  # 6.1 and 6.12 have the bug, and the subject gets the fix. 7.3 has the fix already: the subject is
  # then the stock kernel, and the tests guard that fix.
  unfixed: &unfixed {source: kernel/sched/fair.c, lacks: 'unthrottle_offline_cfs_rqs\(struct rq \*rq\)\n[^}]*cpu_active'}
  hotplug-fix: &hotplug-fix
    if: *unfixed
    then:
      if: {source: kernel/sched/fair.c, has: rq_clock_start_loop_update}
      then: ../patches/hotplug-unthrottle
      else: ../patches/hotplug-unthrottle/6.1
kernels:
  base: {}
  subject: {patches: *hotplug-fix}
guest:
  vcpus: 8
  memory: 256M
  resolution: coarse
  topology: {if: {arch: ppc64le}, then: {threads: 4}}   # The bug was found on POWER, with SMT.

tests:
  quota-under-hotplug:
    title: {if: *unfixed, then: quota under hotplug, else: quota under hotplug (this tree has the fix already)}
    promise: a group uses no more than its quota (Documentation/scheduler/sched-bwc.rst)
    axes: {threads: [8, 64]}
    arms:
      stock: {kernel: base, jobs: {churn: null}}
      stock-hotplug: {kernel: base}
      patched: {kernel: subject, jobs: {churn: null}}
      patched-hotplug: {kernel: subject}
    cgroups:
      limited: {cpu.max: 50000 100000}
    jobs:
      work: {cgroup: limited, run: "ebizzy -t ${threads} -S 4"}
      churn: {run: hotplug-loop --cpu last, background: true}
    measure: [limited.quota_ratio, limited.cpu_time]
    given:
      - if: *unfixed
        then:
          check: stock-hotplug.limited.quota_ratio > 1.15
          why: the bug must show, by more than the patched kernel is allowed
      - check: patched-hotplug.churn.cycles >= 20
        why: the patched kernel must have met hotplug too
    accept:
      - check: always patched-hotplug.limited.quota_ratio <= 1.10
        why: >
          40 periods, part of one more and a 5 ms slice on each CPU make 1.045. The rest is for the
          CPU that goes down, whose debt is forgiven on purpose.
      - check: always patched.limited.quota_ratio <= 1.05
        why: the same without hotplug
      - check: patched-hotplug.limited.quota_ratio >= 0.95
        why: the fix must not cure the overrun by starving the group

  runtime-kept-under-hotplug:
    title: {if: *unfixed, then: runtime kept under hotplug, else: runtime kept under hotplug (this tree has the fix already)}
    promise: a group that stays under its quota is not throttled (sched-bwc.rst)
    arms:
      stock: {kernel: base}
      patched: {kernel: subject}
    # Four CPUs' worth, a slice for each, and 10 ms to spare. On POWER, hotplug keeps the group off
    # its CPUs for longer than slices of 5 ms are worth, so the bug is given larger ones to lose.
    sysctls: {if: {arch: ppc64le}, then: {kernel.sched_cfs_bandwidth_slice_us: 50000}}
    cgroups:
      limited: {cpu.max: {if: {arch: ppc64le}, then: 1810000 400000, else: 430000 100000}}
    jobs:
      work: {cgroup: limited, count: 4, cpus: "${index}", run: cpuburner --time 3s}
      churn: {run: hotplug-loop --cpu last, background: true}
    measure: [limited.nr_throttled, limited.throttled_time, limited.quota_ratio]
    given:
      - {if: *unfixed, then: {check: stock.limited.nr_throttled > 0, why: the bug must show}}
      - patched.churn.cycles >= 20
    accept:
      - check: patched.limited.nr_throttled == 0
        why: four pinned threads cannot use more than four periods' worth in one
