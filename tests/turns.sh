#!/usr/bin/env bash
# Virtual time shares the clock fairly among vCPUs.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/lib.sh"

exits 0 "$KVERDICT" run "$root/tests/turns.yaml" --mode virtual --fresh --out run
