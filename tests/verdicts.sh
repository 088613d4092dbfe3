#!/usr/bin/env bash
# Runs and reviews that invite a wrong verdict, and `judge` on each of them.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/lib.sh"

cases=$root/tests/verdicts
judged_alike() {
  exits "$1" "$KVERDICT" judge "$2" --out "$2-again"
  diff <(jq .cells "$2/results.json") <(jq .cells "$2-again/results.json") >out ||
    fail "judge gave another answer than $2 did"
}

exits 1 "$KVERDICT" run "$cases/run.yaml" --mode virtual --out run
says "not hardware's"
verdicts_match_titles run
judged_alike 1 run
exits 0 "$KVERDICT" compare run run-again
"$KVERDICT" replay run printed-twice/subject/1 --yaml >alone.yaml
exits 1 "$KVERDICT" run alone.yaml --mode virtual
echo "kernels: {subject: {patches: $cases/old-faults.patch}}" | cat - "$cases/run.yaml" >patched.yaml
exits 2 "$KVERDICT" judge run patched.yaml
says "kernel 'subject' is not the one that ran"

exits 1 "$KVERDICT" review "$cases/new-faults.patch" --after "$cases/old-faults.patch" \
  --matrix "$cases/review.yaml" --mode virtual --no-audit --out review
verdicts_match_titles review
judged_alike 1 review
exits 0 /usr/bin/jsonschema -i review/results.json "$root/schemas/results.schema.json"

exits 1 "$KVERDICT" review "$cases/first-patch-does-not-build.mbox" --matrix "$root/tests/stored/0.1/matrix.yaml" \
  --mode virtual --out half-way
says "it does not build at patch 1 of 2"
judged_alike 1 half-way

sed 's/^  rare:/&\n    kernel: base/' "$cases/rare-failure.yaml" >on-base.yaml
exits 3 "$KVERDICT" review "$cases/old-faults.patch" --matrix on-base.yaml --mode virtual
says "the series was never booted"

exits 1 "$KVERDICT" run "$cases/rare-failure.yaml" --mode virtual --soak 10min --out soak
exits 1 "$KVERDICT" run "$cases/rare-failure.yaml" --mode virtual --resume --out soak
