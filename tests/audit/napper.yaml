guest: {vcpus: 2, resolution: coarse}
tests:
  napper:
    trials: 1
    jobs: {work: {nice: 7, run: cpuburner --run 1ms --every 5ms --time 30ms}}
    accept: [always work.cpu_time > 1ms]
