#!/usr/bin/env bash
# The hotplug fix passes, and the stock kernel fails the same matrix.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/lib.sh"

exits 0 "$KVERDICT" run "$root/matrices/hotplug.yaml" --mode virtual --fresh --out fixed
says "PASS hotplug-unthrottle: 3 of 3 cells"
holds fixed '.format == 1 and .verdict == "pass" and all(.boots[]; (.reused | not) and (.pins | length) == 9)'
holds fixed '[.trials[] | select(.arm == "stock-hotplug").metrics["limited.quota_ratio"]] | min > 1.5'
holds fixed '[.trials[] | select(.arm == "patched-hotplug").metrics["limited.quota_ratio"]] | max < 1.1'

exits 1 "$KVERDICT" run "$root/matrices/hotplug.yaml" --mode virtual --kernel subject=base --out stock
says "FAIL hotplug-unthrottle: 0 of 3 cells"
says "kverdict replay stock quota-under-hotplug/threads=8/patched-hotplug/"

exits 2 "$KVERDICT" run "$root/matrices/hotplug.yaml" --out stock
says "is not overwritten"
