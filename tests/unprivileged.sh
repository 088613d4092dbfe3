#!/usr/bin/env bash
# An ordinary user can boot guests. A user namespace makes one of whoever runs the test.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/lib.sh"

exits 0 unshare --map-user=65534 --map-group=65534 \
  "$KVERDICT" run "$root/tests/brief.yaml" --mode virtual --fresh --out brief
says "3 trials in 3 boots, 0 reused"
