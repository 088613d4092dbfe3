# The body of the test that bench/rules runs for each slip: a little of everything.
isolate: true
trials: 1
guest: {vcpus: 4, resolution: coarse, topology: {threads: 2}, agent_cpu: 0}
cgroups:
  outer: {quota: 5ms, period: 20ms}
  outer/inner: {}
  free: {}
  free/below: {}
  fenced: {cpus: 2-3}
  spare: {}
  spare/part: {}
jobs:
  limited: {run: "taskmix --do run=1ms..4ms,sleep=100us..1ms", background: true, count: 2, cpus: 1, cgroup: outer/inner}
  mixed: {run: "taskmix --do run=100us..4ms,sleep=100us..3ms", background: true, count: 3, cpus: 1, cgroup: free/below, nice: 1, util_min: 100}
  confined: {run: cpuburner --run 100us --every 20ms, background: true, cgroup: fenced}
  hog: {run: cpuburner -t 2, background: true, cpus: 2, start: manual}
  realtime: {run: cpuburner, background: true, cpus: 2, policy: fifo, start: manual}
  pushed: {run: cpuburner --run 3ms --every 7ms, background: true, count: 3, cpus: 2-3, policy: fifo, start: manual}
  deadline: {run: cpuburner, background: true, policy: deadline, runtime: 2ms, period: 50ms, start: manual}
  holder: {run: "taskmix --first cookie --do lock=0,run=100ms,unlock=0", background: true, cpus: 3, start: manual}
  waiter: {run: "taskmix --first sleep=5ms --do lock=0,unlock=0,sleep=1ms", background: true, policy: fifo, start: manual}
steps:
  - sleep: 20ms
  - {write: /sys/module/core/parameters/slip, value: "${rule}"}
  - set: {outer: {quota: 4ms}, fenced: {cpus: 3}}
  - {tune: mixed.0, nice: 3}
  - {move: mixed.1, to: fenced}
  - {tune: mixed.2, cpus: 3}
  - start: [pushed, deadline, holder, waiter]
  - sleep: 60ms
  - {stop: [pushed, deadline, holder, waiter]}
  - set: {spare: {cpuset.cpus.exclusive: 2}}
  - {set: {free: {cpuset.cpus.exclusive: 2}}, may_fail: true}
  - set: {spare: {cpuset.cpus.partition: isolated}}
  - {offline: 3, may_fail: true}
  - online: 3
  - set: {spare: {cpuset.cpus.partition: member}, spare/part: {cpuset.cpus.partition: root}}
  - start: hog
  - sleep: 100ms
  - start: realtime
  # Only the rules about what goes on for long need time.
  - {write: /sys/kernel/debug/sched/fair_server/cpu2/period, value: 150000000, may_fail: true}
  - sleep: 600ms
  - stop: realtime
  - sleep: 250ms
  - {tune: hog, cpus: 1}
  - {tune: hog, cpus: "1,3"}
  - {stop: [mixed, confined]}
  - sleep: 1s
accept: [kernel.splats == 0]
