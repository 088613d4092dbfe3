#include "judge/judge.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

#include "judge/base_comparison.h"
#include "judge/base_copies.h"
#include "judge/caveats.h"
#include "judge/cell_verdict.h"
#include "judge/checks.h"
#include "judge/costs.h"
#include "judge/discoveries.h"
#include "judge/excuses.h"
#include "judge/series_checks.h"

namespace kverdict {
namespace {

// Whether the cell may come to fail by an estimate, and so takes a share of that risk.
bool IsSuspect(const Assessment& one, const Evidence& evidence) {
  using enum Standing::State;
  if (!evidence.of(*one.cell).confirmations.empty()) return true;
  const bool compared_by_size = evidence.plan().review && evidence.plan().tests_rates;
  return one.Measurable() &&
         (one.standing.state == kSuspect || (one.standing.state == kBroken && compared_by_size));
}

CellResult Decide(Assessment one, const Evidence& evidence, const RiskShare& share,
                  std::vector<WantedTrial>& wanted) {
  const Cell& cell = *one.cell;
  const std::size_t wanted_before = wanted.size();
  const Blame blame = one.blame;
  CellResult result = evidence.BaseCopyOf(cell) != nullptr
                          ? CompareWithBase(std::move(one), evidence, share, wanted)
                          : JudgeAlone(std::move(one), evidence, share, wanted);
  if (evidence.plan().review && result.verdict == Verdict::kFail) result.change = Change::kBroken;
  ApplyExcuses(cell, blame, evidence, result);
  if (result.verdict != Verdict::kPass && result.verdict != Verdict::kXfail) return result;
  evidence.WantMissingRounds(cell, wanted);
  if (wanted.size() > wanted_before) AwaitTrials(result);
  return result;
}

std::size_t CountLostTrials(const Results& run) {
  boost::unordered_flat_set<std::string_view> stored(run.trials.size());
  for (const Trial& trial : run.trials) stored.insert(trial.id);
  std::size_t lost = 0;
  for (const BootRecord& boot : run.boots) {
    lost += std::ranges::count_if(boot.trials, [&](auto& id) { return !stored.contains(id); });
  }
  return lost;
}

Judgement JudgeRun(const Matrix& matrix, const Results& run, bool confirms_early) {
  const Evidence evidence(matrix, run);
  Judgement judgement;
  std::vector<WantedTrial>& wanted = judgement.wanted;
  FaultJudge faults(evidence, wanted);
  std::vector<Assessment> assessments;
  assessments.reserve(matrix.cells.size());
  RiskShare share;
  for (const Cell& cell : matrix.cells) {
    if (IsBaseCopy(cell)) continue;
    assessments.push_back(Assess(cell, evidence, faults, wanted));
    share.suspects += IsSuspect(assessments.back(), evidence) ? 1 : 0;
  }
  share.known = wanted.empty() || confirms_early;
  // A cell that has yet to run may turn out a suspect too.
  share.suspects += int(std::ranges::count_if(assessments, [&](const Assessment& one) {
    return !wanted.empty() && one.cell->obstacle.empty() && one.Measurable() &&
           one.standing.state == Standing::State::kWanting && !IsSuspect(one, evidence);
  }));
  judgement.cells.reserve(assessments.size());
  for (Assessment& one : assessments) {
    judgement.cells.push_back(Decide(std::move(one), evidence, share, wanted));
  }
  boost::unordered_flat_set<std::string> seen(wanted.size());
  std::erase_if(wanted, [&](const WantedTrial& one) { return !seen.insert(one.id).second; });

  const std::size_t lost = CountLostTrials(run);
  judgement.caveats = CaveatsOf(matrix, run.plan, judgement.cells, lost);
  std::ranges::move(CaveatsOfChecks(run), std::back_inserter(judgement.caveats));
  JudgeFlavourChecks(evidence, judgement);
  if (run.plan.review) JudgeSeries(matrix, run, judgement);
  if (run.plan.explores) JudgeExploration(run, judgement);
  JudgeCoverage(run, judgement);
  judgement.costs = CompareCosts(matrix, evidence);
  judgement.verdict = Overall(judgement.cells);
  const bool whole =
      run.complete && wanted.empty() && lost == 0 && (!run.plan.review || run.series.done);
  if (judgement.verdict == Verdict::kPass && !whole) judgement.verdict = Verdict::kInconclusive;
  return judgement;
}

}  // namespace

Trial BlankTrial(const WantedTrial& wanted) {
  const Cell& cell = *wanted.cell;
  return {.id = wanted.id,
          .cell = OriginalId(cell),
          .test = cell.test,
          .arm = ShownName(cell, cell.arms[wanted.arm]),
          .kernel = wanted.kernel,
          .mode = cell.mode,
          .seed = wanted.seed,
          .purpose = wanted.purpose,
          .round = wanted.round};
}

Judgement Judge(const Matrix& matrix, const Results& run) { return JudgeRun(matrix, run, false); }

std::vector<WantedTrial> WantedAhead(const Matrix& matrix, const Results& run) {
  return JudgeRun(matrix, run, true).wanted;
}

std::vector<WantedTrial> JudgeInPlace(const Matrix& matrix, Results& run) {
  Judgement judgement = Judge(matrix, run);
  run.verdict = judgement.verdict;
  run.cells = std::move(judgement.cells);
  run.costs = std::move(judgement.costs);
  run.caveats = std::move(judgement.caveats);
  return std::move(judgement.wanted);
}

std::vector<WantedTrial> SoakRound(const Matrix& matrix, const Results& judged) {
  const Evidence evidence(matrix, judged);
  std::vector<WantedTrial> wanted;
  for (std::size_t i = 0; i < matrix.cells.size() && !IsBaseCopy(matrix.cells[i]); ++i) {
    const Verdict verdict = judged.cells[i].verdict;
    if (verdict != Verdict::kPass && verdict != Verdict::kInconclusive) continue;
    const Cell& cell = matrix.cells[i];
    const int next = int(evidence.of(cell).rounds.size()) + 1;
    evidence.WantRounds(cell, Purpose::kRound, next, wanted);
    if (const Cell* copy = evidence.BaseCopyOf(cell))
      evidence.WantRounds(*copy, Purpose::kRound, next, wanted);
  }
  return wanted;
}

}  // namespace kverdict
