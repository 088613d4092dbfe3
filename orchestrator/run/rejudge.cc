#include "run/rejudge.h"

#include <fmt/core.h>

#include <algorithm>

#include "judge/judge.h"
#include "util/text.h"

namespace kverdict {

Results Rejudge(Results stored, Plan plan) {
  std::map<std::string, Cell*> cells;
  for (Cell& cell : plan.matrix.cells) cells[cell.id] = &cell;
  for (const CellResult& result : stored.cells) {
    if (!cells.contains(result.id)) continue;
    Cell& cell = *cells.at(result.id);
    cell.mode = result.mode;
    cell.obstacle = result.verdict == Verdict::kSkip && result.rounds == 0 ? result.reason : "";
  }
  for (const Trial& trial : stored.trials) {
    if (!cells.contains(trial.cell)) continue;
    const Cell& cell = *cells.at(trial.cell);
    const auto arm = std::ranges::find(cell.arms, trial.arm, &Arm::name);
    if (arm == cell.arms.end()) continue;
    const bool same_kernel = trial.kernel == arm->kernel || trial.purpose == Purpose::kControl ||
                             trial.purpose == Purpose::kDisturbed;
    if (same_kernel && trial.input == InputDigest(cell, *arm, Instantiate(*arm, trial.seed)))
      continue;
    throw InputError(
        fmt::format("the matrix no longer describes the trial {}", InertLine(trial.id)),
        "only given, accept, measure, trials and xfail can change without running again");
  }
  Judgement judgement = Judge(plan.matrix, stored.provenance.seed, stored.trials);
  stored.verdict = judgement.verdict;
  stored.cells = std::move(judgement.cells);
  stored.caveats = std::move(judgement.caveats);
  stored.caveats.insert(stored.caveats.end(), plan.caveats.begin(), plan.caveats.end());
  // Criteria that were chosen after seeing the numbers do not have the stated confidence.
  stored.caveats.emplace_back("judged again from stored trials");
  return stored;
}

}  // namespace kverdict
