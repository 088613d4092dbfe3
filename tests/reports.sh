#!/usr/bin/env bash
# Each format of the hotplug runs, read by the program that it is meant for.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/lib.sh"

kunit=$cache/sources/$(jq -r .source "$(entry_of ../hotplug/fixed base)/record.json")/tree/tools/testing/kunit
for outcome in fixed:0 stock:1; do
  run=../hotplug/${outcome%:*} failed=${outcome#*:}
  for format in html mail ktap junit kcidb; do "$KVERDICT" report "$run" --format $format >report.$format; done
  exits 0 /usr/bin/jsonschema -i "$run/results.json" "$root/schemas/results.schema.json"
  exits "$failed" /usr/bin/python3 -B "$kunit/kunit.py" parse "$PWD/report.ktap"
  says "Ran 3 tests"
  exits 0 xmllint --xpath 'count(//failure)' report.junit
  says $((3 * failed))
  jq -e '[.builds[].id] as $builds | all(.tests[]; .build_id | IN($builds[])) and all(..; . != null)' report.kcidb >/dev/null
  exits 0 git mailinfo body patch <report.mail
  says "Subject: hotplug-unthrottle"
  [[ ! -s patch ]] || fail "git takes part of the mail for a patch"
done

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --user-data-dir="$PWD/browser")
((EUID != 0)) || flags+=(--no-sandbox)
chromium "${flags[@]}" --dump-dom "file://$PWD/report.html" >out 2>/dev/null
# Chart.js sets a canvas's size when it has drawn there.
charts=$(grep -c '<canvas role' report.html)
((charts >= 6 && $(grep -c '<canvas role.* height="' out) == charts)) || fail "not every chart was drawn"
