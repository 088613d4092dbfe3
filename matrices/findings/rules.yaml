# Faults of 6.12 and 7.3 that only the auditor can see. Choose a kernel with --source. See docs/findings.md.
title: findings in both kernels
source: linux-source-6.12
kernels:
  base: {auditor: true}
  subject: {like: base}
tests:
  fork-races-with-a-change-of-priority:
    title: "broken rule inherited-priority"
    trials: 12   # About one change in six comes during the stall.
    guest: {vcpus: 2, resolution: coarse, agent_cpu: 0}
    stalls: {in: [sched_fork], one_in: 1, for: 10ms}
    jobs:
      work: {run: "taskmix --first sleep=50ms --do thread=200ms,sleep=100ms", background: true, cpus: 1}
    steps: [{sleep: 50ms..80ms}, {tune: work, policy: fifo, priority: 50}, {sleep: 100ms}]
    accept: [kernel.splats == 0]
    needs: {mode: virtual}
