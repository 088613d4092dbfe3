#include "history/waivers.h"

#include <fmt/core.h>

#include <chrono>
#include <cstdio>

#include "matrix/value.h"
#include "util/text.h"

namespace kverdict {
namespace {

std::string ReadDay(const Value& value) {
  using namespace std::chrono;
  const std::string text(Trim(value.Text()));
  int y = 0;
  unsigned m = 0, d = 0;
  char rest = 0;
  if (std::sscanf(text.c_str(), "%4d-%2u-%2u%c", &y, &m, &d, &rest) != 3 || y < 2000 ||
      !(year(y) / month(m) / day(d)).ok()) {
    value.Fail(fmt::format("'{}' is not a date", InertLine(text)), "write it as 2030-01-31");
  }
  return fmt::format("{}-{:02}-{:02}", y, m, d);
}

}  // namespace

std::vector<Waiver> ReadWaivers(const std::filesystem::path& file) {
  std::vector<Waiver> waivers;
  const Fields top(Value(ReadYaml(file), {}), "a file of waivers", {"waivers"});
  for (const Value& item : top.Items("waivers")) {
    const Fields fields(item, "a waiver", {"test", "target", "reason", "expires"});
    waivers.push_back({fields.Need("test").Text(), fields.Text("target"),
                       fields.Need("reason").Text(), ReadDay(fields.Need("expires"))});
  }
  return waivers;
}

void Waive(const std::vector<Waiver>& waivers, const std::string& target, Results& results) {
  const std::string today = results.provenance.started.substr(0, 10);
  int waived = 0;
  for (CellResult& cell : results.cells) {
    for (const Waiver& waiver : waivers) {
      if (cell.verdict != Verdict::kFail || (waiver.test != cell.test && waiver.test != cell.id) ||
          (!waiver.target.empty() && waiver.target != target)) {
        continue;
      }
      if (waiver.expires < today) {
        cell.reason += "; its waiver expired on " + waiver.expires;
        continue;
      }
      cell.verdict = Verdict::kXfail;
      cell.reason =
          fmt::format("waived until {}: {}; {}", waiver.expires, waiver.reason, cell.reason);
      ++waived;
    }
  }
  if (waived == 0) return;
  results.caveats.push_back(fmt::format("{} waived", waived));
  results.verdict = Overall(results.cells);
  if (!results.complete && results.verdict == Verdict::kPass)
    results.verdict = Verdict::kInconclusive;
}

}  // namespace kverdict
