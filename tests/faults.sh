#!/usr/bin/env bash
# A kernel's faults get their verdicts, and a trace its file and line. bench/faults has them all.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/lib.sh"

exits 1 "$KVERDICT" run "$root/tests/faults/kernel.yaml" --only quick --mode virtual --fresh --out run
verdicts_match_titles run
says "kernel/sched/core.c:"
says "last words"
