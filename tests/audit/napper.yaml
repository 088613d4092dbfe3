guest: {vcpus: 2, agent_cpu: 0, resolution: coarse}
tests:
  napper:
    trials: 1
    jobs: {work: {nice: 7, cpus: 1, run: cpuburner --run 1ms --every 5ms --time 60ms}}
    cgroups: {late: {}}
    steps: [{sleep: 10ms}, {remove: late}, {create: late}]
    accept: [always work.cpu_time > 1ms]
