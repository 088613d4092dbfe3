version: 1
title: hotplug-unthrottle
source: linux-source-6.12
kernels:
  base: {}
  subject: {patches: [../patches/hotplug-unthrottle]}
guest: {vcpus: 8, memory: 256M, resolution: coarse}

tests:
  quota-under-hotplug:
    axes: {threads: [8, 64]}
    arms:
      calm: {kernel: base, jobs: {churn: null}}
      before: {kernel: base}
      after: {kernel: subject}
    cgroups:
      limited: {cpu.max: 50000 100000}
    jobs:
      work: {cgroup: limited, run: "ebizzy -t ${threads} -S 4"}
      churn: {run: hotplug-loop --cpu last, background: true}
    measure: [churn.cycles, churn.cycle_time.mean, system.elapsed, limited.overrun, work.real]
    given:
      - before.limited.quota_ratio > 1.15
      - after.churn.cycles >= 20
    accept:
      - after.limited.quota_ratio <= 1.10
