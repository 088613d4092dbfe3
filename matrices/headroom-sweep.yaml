# Where cpu.headroom serves a main job better than cpu.idle does, if anywhere. See docs/series.md.
version: 1
title: headroom-sweep
source: linux-source-6.12
adds: cpu.headroom
kernels:
  subject:
    patches:
      if: {source: kernel/sched/fair.c, has: throttle_cfs_rq_work}   # Throttling is done per task.
      then: ../patches/headroom/7.3
      else: ../patches/headroom

tests:
  against-idle:
    title: the main job's wall time and the side job's share, under cpu.idle and under headroom
    axes:
      # The load in percent of four CPUs, and the size of a request.
      load:
        20-short: {request: 2000, rate: 400, seconds: 1}
        20-long: {request: 20000, rate: 40, seconds: 2}
        60-short: {request: 2000, rate: 1200, seconds: 1}
        60-long: {request: 20000, rate: 120, seconds: 2}
      smt: [1, 2]
    guest: {vcpus: 4, resolution: medium, topology: {threads: "${smt}"}}
    trials: 4
    sample: 0
    cgroups: {main: {}, side: {cpu.idle: 1}}
    jobs:
      # A claim counts only while its group has a task, and must have settled when the server starts.
      keeper: {cgroup: main, run: cpuburner --run 100us --every 1s, background: true}
      server:
        cgroup: main
        start: 300ms..400ms
        run: >
          schbench -m 1 -t 16 -c ${load.request} --batch 1 --arrivals poisson --spin cpu
          -r ${load.seconds} -R ${load.rate}
      hogs: {cgroup: side, run: cpuburner -t 4, background: true}
    steps: [{at: 500ms}, {window: loaded, for: 800ms}]
    arms:
      cpu-idle: {}
      headroom: {cgroups: {main: {cpu.headroom: 30.00 5.00}, side: {cpu.idle: null, weight: 1}}}
      both: {cgroups: {main: {cpu.headroom: 30.00 5.00}}}
    measure:
      wall: server.wall.mean
      side job: loaded.side.share
