# In virtual time vCPUs must take short turns, even under a program that never executes PAUSE.
version: 1
guest: {vcpus: 8}
trials: 1
tests:
  duty-cycle:
    axes: {load: [3, 8]}
    jobs:
      work: {count: 8, cpus: "${index}", start: 0..10ms, run: "cpuburner --plain --run ${load}ms --every 10ms --time 1s"}
    accept:
      - check: always system.idle == 1 - ${load} / 10 +- 0.1
        why: waking and the tick run on the shared clock too; without turns, idleness is off by 0.2 to 0.4
  wake-up-beside-seven:
    jobs:
      spinner: {count: 7, cpus: "${index}", background: true, run: cpuburner --plain}
      waker: {cpus: 7, start: 200ms, run: cpuburner --plain --run 50us --every 3300us --time 1s}
    accept: [always waker.wakeup.p95 < 2ms]
  wake-up-beside-one:
    jobs:
      spinner: {cpus: 1, background: true, run: cpuburner --plain}
      waker: {cpus: 2, start: 200ms, run: cpuburner --plain --run 50us --every 3300us --time 1s}
    measure: [waker.wakeup.max, waker.missed]
    accept: [always waker.wakeup.max < 2ms]
  # The measured differences are at most 1% on QEMU 7.2, and 2% on QEMU 10.
  equal-turns:
    sample: 0   # Beside eight busy vCPUs, sampling takes a sixth of the CPU that the agent is on.
    jobs:
      cpu0: {cpus: 0, run: cpuburner --plain --time 500ms}
      cpu1: {cpus: 1, run: cpuburner --plain --time 500ms}
      cpu2: {cpus: 2, run: cpuburner --plain --time 500ms}
      cpu3: {cpus: 3, run: cpuburner --plain --time 500ms}
      cpu4: {cpus: 4, run: cpuburner --plain --time 500ms}
      cpu5: {cpus: 5, run: cpuburner --plain --time 500ms}
      cpu6: {cpus: 6, run: cpuburner --plain --time 500ms}
      cpu7: {cpus: 7, run: cpuburner --plain --time 500ms}
    accept:
      - always cpu1.operations_per_second / cpu0.operations_per_second == 1 +- 0.05
      - always cpu2.operations_per_second / cpu0.operations_per_second == 1 +- 0.05
      - always cpu4.operations_per_second / cpu0.operations_per_second == 1 +- 0.05
      - always cpu7.operations_per_second / cpu0.operations_per_second == 1 +- 0.05
