#include "judge/series_checks.h"

#include <fmt/core.h>

#include <algorithm>

#include "judge/base_copies.h"
#include "judge/excuses.h"

namespace kverdict {

void JudgeCoverage(const Results& run, Judgement& judgement) {
  const SeriesChecks& series = run.series;
  const auto reached = series.lines - std::ssize(series.unreached);
  if (series.lines == 0) return;
  judgement.caveats.push_back(
      fmt::format("the tests reach {} of {} changed lines", reached, series.lines));
  if (reached > 0) return;
  judgement.cells.push_back({.id = "changed-code-runs",
                             .test = "changed-code-runs",
                             .verdict = Verdict::kInconclusive,
                             .reason = "none of the changed lines ran"});
}

void JudgeSeries(const Matrix& matrix, const Results& run, Judgement& judgement) {
  const SeriesChecks& series = run.series;
  std::vector<std::string>& caveats = judgement.caveats;
  const auto add = [&](const char* name, Verdict verdict, const std::string& reason,
                       const std::string& caveat) -> CellResult& {
    caveats.insert(caveats.begin(), caveat);
    return judgement.cells.emplace_back(CellResult{.id = name,
                                                   .test = name,
                                                   .verdict = verdict,
                                                   .reason = reason,
                                                   .mode = matrix.cells.at(0).mode});
  };
  const auto bisected = std::ranges::find(judgement.cells, series.bisected_cell, &CellResult::id);
  if (bisected != judgement.cells.end() && bisected->verdict == Verdict::kFail) {
    bisected->notes.push_back(series.bisection);
    caveats.push_back(series.bisection);
  }
  const auto is_counted = [](const Cell& cell) {
    return cell.arms[0].machine.shape.counted && cell.obstacle.empty();
  };
  if (std::ranges::none_of(matrix.cells, IsBaseCopy) &&
      std::ranges::none_of(matrix.cells, is_counted)) {
    add("series-is-booted", Verdict::kInconclusive,
        "no test has an arm on 'subject', or on a kernel like it", "the series was never booted");
  }
  if (series.changes > 0 && series.uncompiled == series.changes) {
    add("changed-code-is-compiled", Verdict::kInconclusive, series.first_uncompiled,
        "none of the changed code is compiled in this config");
  } else if (series.uncompiled > 0) {
    caveats.push_back(
        fmt::format("{} of {} changes are not compiled", series.uncompiled, series.changes));
  }
  if (!series.later_faults.empty()) {
    const SeriesChecks::LaterFault& first = series.later_faults.front();
    const std::string reason =
        fmt::format("{} on further seeds: {}", first.cell, first.fault.title);
    CellResult& cell = add("further-seeds", Verdict::kFail, reason, reason);
    cell.change = Change::kBroken;
    cell.notes.emplace_back("its trials are in the run moves/");
    for (const auto& later : series.later_faults) {
      cell.findings.push_back(
          {.fault = later.fault, .kernel = kSubject, .blamed = true, .reason = later.reason});
    }
  }
  if (series.broken_build) {
    const std::string reason = "it does not build at " + series.broken_build->patch;
    CellResult& cell = add(kEachPatchBuilds, Verdict::kFail, reason, reason);
    cell.change = Change::kBroken;
    cell.findings.push_back(
        {.fault = series.broken_build->fault, .kernel = kSubject, .blamed = true});
    ApplyWaivers(run, cell);
  }
}

}  // namespace kverdict
