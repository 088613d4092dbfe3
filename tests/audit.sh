#!/usr/bin/env bash
# A bug that only the auditor can see, in a series that renames what a rule reads; and exploring.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/lib.sh"

exits 1 "$KVERDICT" review "$root/tests/audit/silent.patch" --matrix "$root/tests/audit/napper.yaml" \
  --mode virtual --out silent
says "broken rule fair-idle-count"
says "1 of the auditor's rules was dropped"
holds silent '[.kernels[].dropped_rules[]] == ["rt-queue"]'
holds silent 'all(.cells[].criteria[]; .outcome == "held")'
holds silent '.series.lines > (.series.unreached | length)'
holds silent 'all(.cells[].findings[]; .fault.title | startswith("broken rule"))'
exits 1 "$KVERDICT" judge silent

"$KVERDICT" report silent --format mail >reply
(($(wc -l <reply) <= 40)) || fail "the reply has more than 40 lines"

# Stock 6.12 may well show a fault.
"$KVERDICT" explore --source linux-source-6.12 --scenarios 3 --out explored >out 2>&1 || (($? == 1)) ||
  fail "exploring went wrong"
holds explored '.exploration | .done and .scenarios == 3 and .blocks > 1000'
