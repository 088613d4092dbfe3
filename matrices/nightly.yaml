# Each series alone, the three together, and the regression suite, also under lockdep.
version: 1
title: nightly
source: linux-source-6.12
kernels:
  base: {}
  subject: {patches: [../patches/hotplug-unthrottle, ../patches/burst, ../patches/headroom]}
  lockdep: {like: subject, config: [debug]}
include:
  - {file: hotplug.yaml, prefix: hotplug}
  - {file: burst.yaml, prefix: burst}
  - {file: headroom.yaml, prefix: headroom}
  - {file: hotplug.yaml, prefix: together-hotplug, kernels: {subject: subject}}
  - {file: burst.yaml, prefix: together-burst, kernels: {subject: subject}, only: [safety, idle-credit, onset]}
  - {file: headroom.yaml, prefix: together-headroom, kernels: {subject: subject}, only: [staircase, with-cpu-max]}
  - {file: regression.yaml, prefix: together, kernels: {subject: subject}}
  - {file: regression.yaml, prefix: lockdep, kernels: {subject: lockdep}, only: [interface]}
