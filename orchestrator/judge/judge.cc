#include "judge/judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

#include "judge/blame.h"
#include "judge/looks.h"
#include "judge/statistics.h"
#include "judge/table.h"

namespace kverdict {
namespace {

struct Case {
  const Cell* cell;
  Blame blame;
  Standing standing;

  bool open() const { return cell->obstacle.empty() && blame.consequence <= Consequence::kDoubt; }
};

void Conclude(CellResult& result, Verdict verdict, std::string reason, std::string witness = {}) {
  result.verdict = verdict;
  result.reason = std::move(reason);
  result.witness = std::move(witness);
}

void ConcludeFromCriteria(const Standing& standing, const Evidence& evidence, CellResult& result) {
  const auto accepts = [&](Outcome outcome) {
    return std::ranges::find_if(standing.criteria, [&](const CriterionResult& one) {
      return one.clause == CriterionResult::Clause::kAccept && one.outcome == outcome;
    });
  };
  if (standing.state == Standing::State::kHeld) {
    if (accepts(Outcome::kHeld) != standing.criteria.end())
      return Conclude(result, Verdict::kPass, "");
    if (const auto skipped = accepts(Outcome::kSkipped); skipped != standing.criteria.end()) {
      return Conclude(result, Verdict::kSkip, "nothing was judged: " + skipped->reason);
    }
    return Conclude(result, Verdict::kInconclusive, "measured only: the test has no criteria");
  }
  if (standing.state == Standing::State::kWanting || standing.state == Standing::State::kSuspect) {
    return Conclude(result, Verdict::kInconclusive, "the trials that it needs have not all run");
  }
  const CriterionResult& culprit = standing.criteria.at(standing.culprit);
  if (standing.state == Standing::State::kUnmet) {
    return Conclude(result, Verdict::kInconclusive,
                    "the test did not show what it exists to show: " + culprit.text);
  }
  if (standing.state == Standing::State::kUndecided) {
    return Conclude(result, Verdict::kInconclusive, "undecided: " + culprit.text);
  }
  const Trial* witness = evidence.Find(culprit.trial);
  const bool bases_check =
      culprit.kind == CriterionResult::Kind::kExact && evidence.ControlOf(witness->kernel).empty();
  Conclude(result, bases_check ? Verdict::kError : Verdict::kFail,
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
  if (evidence.disturbed > 0) {
    result.notes.push_back(fmt::format("attempts that the host disturbed, and that ran again: {}",
                                       evidence.disturbed));
  }
  return result;
}

CellResult Decide(Case& trial, const Evidence& evidence) {
  const Cell& cell = *trial.cell;
  const Blame& blame = trial.blame;
  CellResult result = Describe(cell, evidence.of(cell));
  if (!cell.obstacle.empty()) {
    Conclude(result, Verdict::kSkip, cell.obstacle);
    return result;
  }
  if (trial.open()) {
    ConcludeFromCriteria(trial.standing, evidence, result);
    const bool noisy = std::ranges::any_of(
        blame.findings, [](const Finding& one) { return one.fault.kind == Fault::Kind::kNoise; });
    if (blame.consequence == Consequence::kDoubt && (noisy || result.verdict != Verdict::kFail)) {
      Conclude(result, Verdict::kInconclusive, blame.reason, blame.witness);
    }
  } else {
    const std::map<Consequence, Verdict> verdicts = {
        {Consequence::kSkip, Verdict::kSkip},
        {Consequence::kPending, Verdict::kInconclusive},
        {Consequence::kError, Verdict::kError},
        {Consequence::kFail, Verdict::kFail}};
    Conclude(result, verdicts.at(blame.consequence), blame.reason, blame.witness);
    // Beside the fault, a list of what could not be judged would only distract.
    std::erase_if(trial.standing.criteria,
                  [](const CriterionResult& one) { return one.trials == 0; });
  }
  result.criteria = std::move(trial.standing.criteria);
  result.findings = blame.findings;
  if (cell.xfail.empty()) return result;
  if (result.verdict == Verdict::kFail && blame.excusable) {
    Conclude(result, Verdict::kXfail, cell.xfail);
  } else if (result.verdict == Verdict::kPass) {
    result.reason = "it passes, though it is marked xfail: " + cell.xfail;
  }
  return result;
}

std::vector<std::string> CaveatsOf(const Matrix& matrix, const std::vector<CellResult>& results) {
  const auto wants_kvm = [](const std::vector<Mode>& modes) {
    return modes == std::vector{Mode::kKvm};
  };
  bool unmeasured = false;
  int surprises = 0;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Cell& cell = matrix.cells[i];
    const bool on_hardware = cell.mode == Mode::kKvm && cell.obstacle.empty();
    unmeasured |=
        !on_hardware &&
        (wants_kvm(cell.modes) || std::ranges::any_of(cell.criteria, wants_kvm, &Criterion::modes));
    surprises += !cell.xfail.empty() && results[i].verdict == Verdict::kPass ? 1 : 0;
  }
  std::vector<std::string> caveats;
  if (unmeasured) caveats.emplace_back("performance was not measured (it needs kvm)");
  if (surprises > 0) caveats.push_back(fmt::format("{} marked xfail passed", surprises));
  return caveats;
}

}  // namespace

Judgement Judge(const Matrix& matrix, std::uint64_t seed, const std::vector<Trial>& trials) {
  const Evidence evidence(matrix, seed, trials);
  Judgement judgement;
  std::vector<WantedTrial>& wanted = judgement.wanted;
  std::vector<Case> cases;
  cases.reserve(matrix.cells.size());
  judgement.cells.reserve(matrix.cells.size());
  int suspects = 0;
  for (const Cell& cell : matrix.cells) {
    Case& one = cases.emplace_back(Case{&cell});
    if (!cell.obstacle.empty()) continue;
    one.blame = BlameFaults(cell, evidence, wanted);
    one.standing = Explore(cell, evidence);
    const Standing::State state = one.standing.state;
    if (one.open() && state == Standing::State::kWanting) {
      evidence.WantRounds(cell, Purpose::kRound, one.standing.rounds, wanted);
    }
    const bool suspect = one.open() && state == Standing::State::kSuspect;
    suspects += suspect || !evidence.of(cell).confirmations.empty() ? 1 : 0;
  }
  // Each suspect's share of the risk is known only when all of them are.
  const bool explored = wanted.empty();
  for (Case& one : cases) {
    const bool begun = !evidence.of(*one.cell).confirmations.empty();
    if (one.open() && one.standing.state == Standing::State::kSuspect && (explored || begun)) {
      one.standing = Confirm(std::move(one.standing), *one.cell, evidence, suspects);
      if (one.standing.state == Standing::State::kWanting) {
        evidence.WantRounds(*one.cell, Purpose::kConfirm, one.standing.rounds, wanted);
      }
    }
    judgement.cells.push_back(Decide(one, evidence));
  }
  boost::unordered_flat_set<std::string> seen(wanted.size());
  std::erase_if(wanted, [&](const WantedTrial& one) { return !seen.insert(one.id).second; });
  judgement.verdict = Overall(judgement.cells);
  judgement.caveats = CaveatsOf(matrix, judgement.cells);
  return judgement;
}

std::vector<WantedTrial> SoakRound(const Matrix& matrix, std::uint64_t seed,
                                   const Judgement& judgement, const std::vector<Trial>& trials) {
  const Evidence evidence(matrix, seed, trials);
  std::vector<WantedTrial> wanted;
  for (std::size_t i = 0; i < matrix.cells.size(); ++i) {
    const Verdict verdict = judgement.cells[i].verdict;
    if (verdict != Verdict::kPass && verdict != Verdict::kInconclusive) continue;
    const Cell& cell = matrix.cells[i];
    evidence.WantRounds(cell, Purpose::kRound, int(evidence.of(cell).rounds.size()) + 1, wanted);
  }
  return wanted;
}

}  // namespace kverdict
