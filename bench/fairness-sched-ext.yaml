# fairness.yaml under two of the kernel's example schedulers. Its arms named cfs run EEVDF here.
version: 1
title: fairness under sched_ext
config: [sched-ext]
kernels:
  base: {}
  simple: {like: base, scheduler: scx_simple}
  qmap: {like: base, scheduler: scx_qmap}
include:
  - {file: ../matrices/fairness.yaml, prefix: simple, kernels: {cfs: base, subject: simple}}
  - {file: ../matrices/fairness.yaml, prefix: qmap, kernels: {cfs: base, subject: qmap}}
