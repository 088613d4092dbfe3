# shellcheck shell=bash
# What black-box tests and benchmarks share. Leaves them in an empty folder of their own.
set -euo pipefail

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
KVERDICT=${KVERDICT:-$root/build/bin/kverdict}
WORK=${WORK:-$root/build/work/$(basename "$0" .sh)}
cache=${KVERDICT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kverdict}
rm -rf "$WORK"
mkdir -p "$WORK"
cd "$WORK"

fail() {
  echo "FAILED: $*" >&2
  tail -n 60 out >&2 || true
  exit 1
}

# exits STATUS COMMAND...: runs it, with all that it prints in the file "out".
exits() {
  local status=0
  "${@:2}" >out 2>&1 || status=$?
  ((status == $1)) || fail "${*:2} exited with $status, not $1"
}

# Text is found wherever a report broke its line.
says() { [[ $(tr -s '[:space:]' ' ' <out) == *"$1"* ]] || fail "it does not say: $1"; }

# holds RUN FILTER: of the run's results.json.
holds() { jq -e "$2" "$1/results.json" >/dev/null || fail "$1/results.json does not satisfy: $2"; }

# same_metrics RUN RUN: with what differs in the file "out".
same_metrics() {
  local filter='.trials[] | {id, metrics}'
  diff <(jq "$filter" "$1/results.json") <(jq "$filter" "$2/results.json") >out
}

# entry_of RUN KERNEL: its folder in the cache.
entry_of() { echo "$cache/kernels/$(jq -r --arg name "$2" '.kernels[] | select(.name == $name).key' "$1/results.json")"; }

# within SECONDS COMMAND...: waits for it to succeed.
within() {
  local end=$((SECONDS + $1))
  until "${@:2}" >/dev/null 2>&1; do
    ((SECONDS < end)) || fail "waited in vain for: ${*:2}"
    sleep 0.1
  done
}

guests_of() { pgrep -f "guest=kverdict-$1-"; }
no_guests_of() { ! guests_of "$1"; }

# mail_of SUBJECT PATCH: the patch's diff as a mail.
mail_of() {
  printf 'From x Thu Jan  1 00:00:00 1970\nFrom: Test <test@example.org>\nSubject: %s\n' "$1"
  printf 'Message-ID: <%s@example.org>\n\n---\n' "$(cksum <<<"$1" | cut -d' ' -f1)"
  sed -n '/^diff --git/,$p' "$2"
}

# Each test's title is "VERDICT" or "VERDICT: what its report must name".
verdicts_match_titles() {
  jq -r '.cells[] | (.title | capture("^(?<verdict>\\w+)(: (?<text>.*))?")) as $wanted
    | ([.reason, (.findings[] | .fault.title, .reason)] | join(" ")) as $told
    | [if .verdict == $wanted.verdict and ($told | contains($wanted.text // "")) then "ok" else "WRONG" end,
       .id, .verdict, (.findings[0].fault.title // "")] | @tsv' "$1/results.json" | tee verdicts.tsv
  ! grep -q ^WRONG verdicts.tsv || fail "a fault got the wrong verdict"
}

# A git repository, "linux", with Debian's 6.12 as its first commit.
make_repository() {
  mkdir linux
  tar -C linux --strip-components=1 -xf /usr/src/linux-source-6.12.tar.xz
  git -C linux init -qb master
  git -C linux config user.name Test
  git -C linux config user.email test@example.org
  git -C linux config gc.auto 0
  git -C linux -c core.compression=0 -c core.fsync=none add -Af
  git -C linux commit -qm "Linux 6.12"
}

commit() { git -C linux apply --index "$1" && git -C linux commit -qm "$(sed -n 's/^Subject: \[.*\] //p' "$1")"; }
