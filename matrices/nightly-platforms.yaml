# A night of arm64, POWER and sched_ext. It takes three more cold kernels, and their tools.
version: 1
title: nightly platforms
source: linux-source-6.12
anchors:
  hotplug-fix: &hotplug-fix
    if: {source: kernel/sched/fair.c, lacks: 'unthrottle_offline_cfs_rqs\(struct rq \*rq\)\n[^}]*cpu_active'}
    then: ../patches/hotplug-unthrottle
kernels:
  stock-arm: {arch: arm64}
  arm: {like: stock-arm, base: stock-arm, patches: *hotplug-fix}
  stock-power: {arch: ppc64le}
  power: {like: stock-power, base: stock-power, patches: *hotplug-fix}
  eevdf: {config: [sched-ext]}
  qmap: {like: eevdf, base: eevdf, scheduler: scx_qmap}
include:
  - {file: hotplug.yaml, prefix: arm64-hotplug, kernels: {base: stock-arm, subject: arm}}
  - {file: regression.yaml, prefix: arm64, kernels: {base: stock-arm, subject: arm}}
  - {file: capacity.yaml, prefix: arm64, kernels: {base: stock-arm, subject: arm}}
  - {file: hotplug.yaml, prefix: power-hotplug, kernels: {base: stock-power, subject: power}}
  - {file: sched-ext.yaml, prefix: ext, kernels: {base: eevdf, subject: qmap, bare: eevdf}}
