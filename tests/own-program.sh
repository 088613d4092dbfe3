#!/usr/bin/env bash
# A user's dynamically linked program, script and file give a table, which is no pass.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/lib.sh"

cp /usr/bin/sha1sum my-bench
seq 1000 >input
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
    measure: [bench.digit, script.off, hackbench.time]
EOF
exits 3 "$KVERDICT" run own.yaml --mode virtual --fresh --out run
says "measured only"
holds run ".trials[0].metrics | .\"bench.digit\" == $(sha1sum input | cut -c1) and .\"script.off\" == 1 and .\"hackbench.time\" > 0"
