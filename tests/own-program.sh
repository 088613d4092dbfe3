#!/usr/bin/env bash
# A user's dynamically linked program, script and file give a table, which is no pass.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/lib.sh"

cp /usr/bin/sha1sum my-bench
seq 1000 >input
echo '{"tasks": {"tick": {"runtime": 1000, "timer": {"ref": "t", "period": 10000}}},
  "global": {"duration": 1, "calibration": 100}}' >tasks.json
cat >own.yaml <<'EOF'
guest: {vcpus: 2, resolution: coarse}
trials: 1
tests:
  own:
    files: [input]
    cgroups: {group: {count: 2}}
    sched_features: [NO_WAKEUP_PREEMPTION]
    jobs:
      bench: {run: ./my-bench input, metrics: {digit: {pattern: '^(\d)'}}}
      script:
        script: echo "{\"off\":$(grep -c NO_WAKEUP_PREEMPTION /sys/kernel/debug/sched/features)}"
        metrics: {off: {json: "off"}}
      hackbench: {run: hackbench -g 1 -f 2 -l 10, cgroup: group.1}
      periodic: {rt-app: tasks.json}
      samples:
        script: ping -c 1 127.0.0.1 >/dev/null; true </dev/ptmx; seq 100
        metrics: {wait: {pattern: '(\d+)', unit: ms, pick: percentiles}}
    measure: [bench.digit, script.off, hackbench.time, periodic.wakeup.p50, samples.wait.p90]
EOF
exits 3 "$KVERDICT" run own.yaml --mode virtual --fresh --out run
says "measured only"
holds run ".trials[0].metrics | .\"bench.digit\" == $(sha1sum input | cut -c1) and .\"script.off\" == 1 and .\"hackbench.time\" > 0"
holds run '.trials[0].metrics | ."periodic.phases" > 50 and (."samples.wait.p90" - 0.09 | fabs) < 1e-9'
