#!/usr/bin/env bash
# Ctrl-C and kill -9 leave no guest, and lose no finished trial.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/lib.sh"

set -m # Or a job in the background would ignore SIGINT.
run=("$KVERDICT" run "$root/tests/brief.yaml" --mode virtual --fresh --jobs 1)
for signal in INT KILL; do
  : >out # Or the last run's lines could be read before this one has opened it.
  "${run[@]}" --out $signal >out 2>&1 &
  pid=$!
  within 900 grep -q '^boot 1 of' out
  within 60 guests_of $pid
  kill -$signal $pid
  wait $pid && fail "an interrupted run passed"
  within 20 no_guests_of $pid
  exits 0 "$KVERDICT" report $signal
  says INCONCLUSIVE
  finished=$(stat -c '%n %y' $signal/boots/*/seal)

  exits 2 "${run[@]}" --out $signal --resume --seed 2
  says "the seed changed"
  exits 0 "${run[@]}" --out $signal --resume
  [[ $(stat -c '%n %y' $signal/boots/*/seal) == *"$finished"* ]] || fail "a finished boot ran again"
done
same_metrics INT KILL || fail "one seed gave two results"
