# What the three series add to the hot paths while their features are unused. See docs/series.md.
version: 1
title: series-cost
source: linux-source-6.12
anchors:
  per-task: &per-task {source: kernel/sched/fair.c, has: throttle_cfs_rq_work}
  hotplug: &hotplug
    if: {source: kernel/sched/fair.c, lacks: 'unthrottle_offline_cfs_rqs\(struct rq \*rq\)\n[^}]*cpu_active'}
    then: ../patches/hotplug-unthrottle
  burst: &burst {if: *per-task, then: ../patches/burst/7.3, else: ../patches/burst}
  headroom: &headroom {if: *per-task, then: ../patches/headroom/7.3, else: ../patches/headroom}
# To count one series alone, add --kernel subject=burst, for example.
kernels:
  base: {}
  subject: {patches: [*hotplug, *burst, *headroom]}
  hotplug: {patches: [*hotplug]}
  burst: {patches: [*burst]}
  headroom: {patches: [*headroom]}
include: [cost.yaml]
