#!/usr/bin/env bash
# The counter against a known number of instructions and against the guest's clock, and its blame.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/lib.sh"

switch=cost-switch/groups=flat/size=small
wake=cost-wake/groups=flat/size=small
review() { exits "$1" "$KVERDICT" review --mode virtual --only $switch --only $wake "${@:2}"; }
change() { echo ".costs[] | select(.cell == \"$1\" and .count == \"$2\")"; }

# A round trip has two switches, and each gains 50 instructions.
dearer=$root/bench/kernel-patches/costs/dearer-switch.patch
review 0 "$dearer" --out dearer
holds dearer "$(change $switch instructions) | .changed and (.subject - .base - 100 | fabs) < 0.002 * .base"
holds dearer "$(change $wake line_moves) | .changed"
holds dearer "$(change $switch line_moves) | .changed | not"
says "in finish_task_switch(), most at kernel/sched/core.c"
says "of the variable switches_of_all_cpus"
! grep -q 'activate_woken_task\|ttwu_do_activate' out || fail "a function is blamed for its new name"
exits 0 "$KVERDICT" report dearer --format folded
says "__schedule;finish_task_switch"

review 0 "$root/bench/kernel-patches/harmless/comment.patch" --out comment
holds comment '(.costs | length) > 0 and all(.costs[]; .base == .subject)'

# An instruction takes 8 ns. The rest of the time is the program's own.
cat >clock.yaml <<'YAML'
tests:
  clock:
    guest: {vcpus: 1, resolution: coarse}
    sample: 0
    trials: 1
    jobs: {work: {run: hotpath --do getppid --times 50000 --warm-up 0}}
    cost: true
    accept: [always 0.75 * work.time < cost.instructions * 8ns < work.time]
YAML
exits 0 "$KVERDICT" run clock.yaml
