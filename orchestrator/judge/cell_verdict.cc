#include "judge/cell_verdict.h"

#include <fmt/core.h>

#include <algorithm>

#include "judge/statistics.h"
#include "judge/table.h"

namespace kverdict {
namespace {

void ConcludeFromHeld(const std::vector<CriterionResult>& criteria, CellResult& result) {
  using Clause = CriterionResult::Clause;
  const auto first = [&](Clause clause, Outcome outcome) {
    const auto found = std::ranges::find_if(criteria, [&](const CriterionResult& one) {
      return one.clause == clause && one.outcome == outcome;
    });
    return found == criteria.end() ? nullptr : &*found;
  };
  if (const CriterionResult* given = first(Clause::kGiven, Outcome::kSkipped)) {
    return SetVerdict(
        result, Verdict::kSkip,
        fmt::format("its given was not checked, since {}: {}", given->reason, given->text));
  }
  if (first(Clause::kAccept, Outcome::kHeld)) return SetVerdict(result, Verdict::kPass, "");
  if (const CriterionResult* skipped = first(Clause::kAccept, Outcome::kSkipped)) {
    return SetVerdict(result, Verdict::kSkip, "nothing was judged: " + skipped->reason);
  }
  SetVerdict(result, Verdict::kInconclusive, "measured only: the test has no criteria");
}

void ConcludeFromCriteria(const Standing& standing, const Evidence& evidence, CellResult& result) {
  using enum Standing::State;
  if (standing.state == kHeld) return ConcludeFromHeld(standing.criteria, result);
  if (standing.state == kWanting || standing.state == kSuspect) return AwaitTrials(result);
  const CriterionResult& culprit = standing.criteria.at(standing.culprit);
  if (standing.state == kUnmet) {
    return SetVerdict(result, Verdict::kInconclusive,
                      "the test did not show what it exists to show: " + culprit.text);
  }
  if (standing.state == kUndecided) {
    return SetVerdict(result, Verdict::kInconclusive, "undecided: " + culprit.text);
  }
  const Trial* witness = evidence.Find(culprit.trial);
  const bool bases_check =
      culprit.kind == CriterionResult::Kind::kExact && evidence.ControlOf(witness->kernel).empty();
  SetVerdict(result, bases_check ? Verdict::kError : Verdict::kFail,
             (bases_check ? witness->kernel + " breaks: " : "broken: ") + culprit.text,
             culprit.trial);
}

CellResult Describe(const Cell& cell, const CellEvidence& evidence) {
  CellResult result{.id = cell.id,
                    .test = cell.test,
                    .axes = cell.axes,
                    .title = cell.title,
                    .promise = cell.promise,
                    .mode = cell.mode,
                    .rounds = int(evidence.rounds.size() + evidence.confirmations.size()),
                    .rows = Tabulate(cell, evidence)};
  for (const Arm& arm : cell.arms) {
    result.arms.push_back({arm.name, arm.kernel});
    result.vcpus = std::max(result.vcpus, arm.machine.shape.vcpus);
  }
  if (result.rounds > 0 && !cell.criteria.empty())
    result.missable_rate = MissableRate(result.rounds);
  if (!evidence.disturbed.empty()) {
    result.notes.push_back(fmt::format("attempts that the host disturbed, and that ran again: {}",
                                       evidence.disturbed.size()));
  }
  return result;
}

Verdict VerdictFor(Consequence consequence) {
  if (consequence == Consequence::kFail) return Verdict::kFail;
  if (consequence == Consequence::kSkip) return Verdict::kSkip;
  if (consequence == Consequence::kError || consequence == Consequence::kRefusedByBoth)
    return Verdict::kError;
  return Verdict::kInconclusive;
}

}  // namespace

Assessment Assess(const Cell& cell, const Evidence& evidence, FaultJudge& faults,
                  std::vector<WantedTrial>& wanted) {
  Assessment one{&cell};
  if (!cell.obstacle.empty()) return one;
  one.blame = faults.OnCell(cell);
  std::vector<WantedTrial> unwanted;
  one.standing = WeighRounds(cell, evidence, one.Measurable() ? wanted : unwanted);
  if (one.Measurable()) evidence.WantChecks(cell, wanted);
  if (const Cell* copy = evidence.BaseCopyOf(cell); copy != nullptr && one.Measurable()) {
    evidence.WantRounds(*copy, Purpose::kRound, cell.fewest_rounds, wanted);
  }
  return one;
}

CellResult JudgeAlone(Assessment assessment, const Evidence& evidence, const RiskShare& share,
                      std::vector<WantedTrial>& wanted) {
  if (assessment.Measurable()) {
    assessment.standing =
        Confirm(std::move(assessment.standing), *assessment.cell, evidence, share, wanted);
  }
  return Conclude(std::move(assessment), evidence);
}

CellResult Conclude(Assessment assessment, const Evidence& evidence) {
  const Cell& cell = *assessment.cell;
  Blame& blame = assessment.blame;
  CellResult result = Describe(cell, evidence.of(cell));
  if (!cell.obstacle.empty()) {
    const bool unbuildable = std::ranges::any_of(cell.arms, [&](const Arm& arm) {
      return evidence.plan().unbuildable.contains(arm.kernel);
    });
    SetVerdict(result, unbuildable ? Verdict::kError : Verdict::kSkip, cell.obstacle);
    return result;
  }
  ConcludeFromCriteria(assessment.standing, evidence, result);
  // Trouble in one trial does not take back what another showed to be broken.
  const bool broken = result.verdict == Verdict::kFail && blame.consequence != Consequence::kFail &&
                      blame.consequence != Consequence::kSkip;
  if (blame.consequence != Consequence::kNone && !broken) {
    SetVerdict(result, VerdictFor(blame.consequence), blame.reason, blame.witness);
  }
  result.criteria = std::move(assessment.standing.criteria);
  result.findings = std::move(blame.findings);
  // Beside a fault, a list of what could not be judged would only distract.
  if (!assessment.Measurable())
    std::erase_if(result.criteria, [](const CriterionResult& one) { return one.trials == 0; });
  return result;
}

void SetVerdict(CellResult& result, Verdict verdict, std::string reason, std::string witness) {
  result.verdict = verdict;
  result.reason = std::move(reason);
  result.witness = std::move(witness);
}

void AwaitTrials(CellResult& result) {
  SetVerdict(result, Verdict::kInconclusive, "the trials that it needs have not all run");
  if (result.change != Change::kNotCompared) result.change = Change::kUndecided;
  result.waived = false;
}

}  // namespace kverdict
