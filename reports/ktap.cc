// KTAP version 1, one test for each cell.

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "reports/formats.h"
#include "reports/wording.h"
#include "util/text.h"

namespace kverdict {
namespace {

// kunit.py acts on these wherever they stand, even in a diagnostic line.
std::string Defanged(std::string_view text) {
  std::string line = InertLine(text);
  for (const auto& [active, idle] : std::initializer_list<std::pair<const char*, const char*>>{
           {"#", "_"},
           {"TAP version", "TAP-version"},
           {"Subtest:", "Subtest;"},
           {"not syncing: VFS:", "not syncing; VFS;"},
           {"System halted", "System-halted"},
           {"all partitions:", "all partitions;"},
           {"kunit executor:", "kunit executor;"}}) {
    boost::replace_all(line, active, idle);
  }
  return line;
}

}  // namespace

std::string RenderKtap(const Results& results, const ReportSettings& settings) {
  // By Verdict. kunit.py reads "not ok # XFAIL" as a failure, and "ok # ERROR" as a pass.
  constexpr std::array<std::pair<const char*, const char*>, 6> kForms = {
      {{"ok", nullptr},
       {"not ok", nullptr},
       {"not ok", "ERROR inconclusive:"},
       {"not ok", "ERROR"},
       {"ok", "SKIP"},
       {"ok", "XFAIL"}}};
  const std::vector<CellResult> cells = CellsForMachines(results);
  std::string text = fmt::format("KTAP version 1\n1..{}\n# {} {}\n", cells.size(),
                                 VerdictWord(results.verdict), Defanged(Headline(results)));
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const CellResult& cell = cells[i];
    if (cell.verdict != Verdict::kPass || settings.verbose) {
      const std::string details = CellDetails(cell, settings);
      for (const std::string_view line : Lines(details)) {
        if (!line.empty()) text += fmt::format("# {}\n", Defanged(line));
      }
    }
    const auto [status, directive] = kForms.at(static_cast<std::size_t>(cell.verdict));
    text += fmt::format("{} {} {}", status, i + 1, Defanged(cell.id));
    if (directive != nullptr) text += fmt::format(" # {} {}", directive, Defanged(cell.reason));
    text += '\n';
  }
  return text;
}

}  // namespace kverdict
