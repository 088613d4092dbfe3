# Placement on big and little CPUs. See docs/architectures.md.
#
# CPUs 0 and 1 are little. Only the scheduler is told so: all vCPUs run equally fast.
# Idle time comes in steps of 10 ms, and the agent takes up to 5% of one CPU.
version: 1
title: capacity
source: linux-source-6.12
arch: arm64
kernels:
  base: {}
  subject: {}
guest: {vcpus: 4, resolution: coarse, topology: {clusters: 2, capacities: [446, 1024]}}
covers: [capacity, misfit, asym, uclamp, util_fits]

anchors:
  hog: &hog {run: cpuburner, background: true, cpus: 0-1}
  # Utilisation is within 1% of its limit after 250 ms.
  released: &released [{sleep: 50ms..100ms}, {tune: work, cpus: 0-3}, {sleep: 500ms}, {window: steady, for: 1s}]

tests:
  heavy-task-moves-up:
    title: a task that outgrows a little CPU moves to a big one
    promise: sched-capacity.rst, misfit task migration
    axes: {tasks: [1, 2]}
    jobs: {work: {<<: *hog, count: "${tasks}"}}
    steps: *released
    accept:
      - check: steady.system.cpu.0.idle + steady.system.cpu.1.idle > 1.8
        why: a hog that stays behind makes it 1

  misfit-takes-a-freed-big-cpu:
    title: no big CPU idles beside a misfit
    promise: sched-capacity.rst, misfit task migration
    jobs:
      holder: {cpus: 2-3, run: cpuburner -t 2 --time 600ms}
      work: {<<: *hog, count: 2}
    steps: [{sleep: 100ms}, {tune: work, cpus: 0-3}, {wait: holder}, {sleep: 100ms}, {window: steady, for: 1s}]
    accept:
      - check: steady.system.cpu.2.idle + steady.system.cpu.3.idle < 0.2
        why: a hog that stays behind makes it 1

  minimum-clamp-asks-for-a-big-cpu:
    title: a light task with a high util_min wakes on a big CPU
    promise: sched-util-clamp.rst and sched-capacity.rst, wake-up placement uses the clamped utilisation
    arms:
      plain: {}
      clamped: {jobs: {work: {util_min: 800}}}
    jobs: {work: {<<: *hog, run: cpuburner --run 3ms --every 10ms}}
    steps: *released
    given:
      - check: plain.steady.system.cpu.0.idle + plain.steady.system.cpu.1.idle < 1.85
        why: without the clamp the task stays, and makes it 1.7
    accept:
      - check: clamped.steady.system.cpu.0.idle + clamped.steady.system.cpu.1.idle > 1.85
        why: halfway between gone and stayed

  maximum-clamp-fits-a-little-cpu:
    title: a hog with a low util_max is no misfit
    promise: sched-capacity.rst, a CPU-bound task fits any CPU if it is given a low enough uclamp.max
    jobs: {work: {<<: *hog, util_max: 300}}
    steps: *released
    accept:
      - check: steady.system.cpu.2.idle + steady.system.cpu.3.idle > 1.8
        why: a hog that moves up makes it 1
