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

# At a phone's width and a desktop's: nothing sticks out, no cell of a table is broken into pieces, a
# link opens its test, and the filter hides the others.
cat >frames.html <<'PAGE'
<body><script>
for (const width of [390, 1280]) {
  const frame = Object.assign(document.createElement("iframe"), {width, height: 800});
  frame.src = "report.html#runtime-kept-under-hotplug";
  frame.onload = () => {
    const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
    const linked = page.getElementById("runtime-kept-under-hotplug").open;
    for (const part of all("details")) part.open = true;
    const fits = page.documentElement.scrollWidth <= width;
    const whole = all("td").every(cell => cell.offsetWidth >= Math.min(8 * cell.innerText.length, 60) / 2);
    Object.assign(page.getElementById("filter"), {value: "threads=64"}).dispatchEvent(new Event("input"));
    document.body.append(`[${[width, linked, fits, whole, all(".cell:not([hidden])").length]}]`);
  };
  document.body.append(frame);
}
</script>
PAGE
chromium "${flags[@]}" --allow-file-access-from-files --dump-dom "file://$PWD/frames.html" >out 2>/dev/null
says "[390,true,true,true,1]"
says "[1280,true,true,true,1]"
