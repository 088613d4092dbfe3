# What the scheduler promises, as tests for any patch. See docs/regression.md.
#
# A promise names its source: a file of the kernel's Documentation/, or a manual page.
# An invariant fails on one trial, so it is kept for bounds that a sound kernel can never cross.
# Bounds assume the shipped flavours' tick of 1 ms, and the default bandwidth slice of 5 ms.
version: 1
title: regression
source: linux-source-6.12
kernels:
  base: {}
  subject:   # With the fix of hotplug.yaml, where the tree lacks it.
    patches:
      if: {source: kernel/sched/fair.c, lacks: 'unthrottle_offline_cfs_rqs\(struct rq \*rq\)\n[^}]*cpu_active'}
      then:
        if: {source: kernel/sched/fair.c, has: rq_clock_start_loop_update}
        then: ../patches/hotplug-unthrottle
        else: ../patches/hotplug-unthrottle/6.1
audit: true
splats:
  allow:   # Rules that a kernel with these bugs breaks in any test. See docs/findings.md.
    - {if: {source: kernel/sched/fair.c, has: 'max_t\(u32, cfs_rq->avg.load_sum'}, then: rule pelt-heavy-load}
    - {if: {source: kernel/sched/fair.c, lacks: min_vruntime_copy\b.*min_vruntime_update}, then: rule timeline-min-slice}
guest: {vcpus: 4, resolution: coarse}
include:
  - regression/quota.yaml
  - regression/hotplug.yaml
  - regression/burst.yaml
  - regression/interface.yaml
  - regression/syscalls.yaml
  - regression/shares.yaml
  - regression/classes.yaml
  - regression/accounting.yaml
  - regression/placement.yaml
  - regression/slices.yaml
  - regression/server.yaml
  - regression/deadline.yaml
  - regression/cpusets.yaml
  - regression/features.yaml
  - regression/races.yaml
