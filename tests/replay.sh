#!/usr/bin/env bash
# A stored trial comes out the same again, however the host times QEMU's threads, and can be
# traced, judged anew and compared.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/lib.sh"

cp -r ../hotplug/fixed ../hotplug/stock .
exits 0 "$KVERDICT" replay fixed runtime-kept-under-hotplug/patched/1
says "matched: every sample"

sed "s|\.\./patches|$root/patches|; s/quota_ratio <= 1.10/quota_ratio <= 0.5/" "$root/matrices/hotplug.yaml" >edited.yaml
exits 1 "$KVERDICT" judge fixed edited.yaml
says "judged again from stored trials"

exits 0 "$KVERDICT" compare fixed stock
says "3 verdicts changed"

exits 0 "$KVERDICT" run "$root/tests/brief.yaml" --mode virtual --out brief
mkdir unlucky
cat >unlucky/qemu-system-x86_64 <<EOF
#!/bin/sh
LD_PRELOAD=\$LD_PRELOAD:$(dirname "$KVERDICT")/../lib/kverdict/ill_timed.so exec $(type -P qemu-system-x86_64) "\$@"
EOF
chmod +x unlucky/*
for round in 1 2 3; do
  exits 0 env PATH="$PWD/unlucky:$PATH" "$KVERDICT" replay brief brief/subject/$round
  says "matched: every sample"
done

exits 0 "$KVERDICT" explain brief brief --event throttle_cfs_rq
says "the traced run is the stored one"
for shown in ">work<" "limited throttled on" "throttle_cfs_rq on CPU"; do
  grep -q "$shown" brief/explained/trial-1/timelines.html || fail "the timelines lack: $shown"
done
exits 2 "$KVERDICT" explain brief
says "no trial of this run failed"

exits 0 "$KVERDICT" replay brief brief/subject/1 --trace
grep -q sched_switch brief/replays/4/trace.txt || fail "the trace has no context switch"

exits 7 "$KVERDICT" shell -- 'cpuburner --ops 10; exit 7'
says "10 operations"
