#include "review/twins.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "judge/criteria.h"
#include "judge/table.h"

namespace kverdict {
namespace {

using enum Verdict;

constexpr const char* kTwinSuffix = "@base";
constexpr int kRoundsForRareBreak = 12;

bool Fails(const CellResult& cell) { return cell.verdict == kFail || cell.verdict == kXfail; }

bool IsBlamedFor(const CellResult& cell, std::initializer_list<Fault::Kind> kinds) {
  return std::ranges::any_of(cell.findings, [&](const Finding& finding) {
    return finding.blamed && std::ranges::count(kinds, finding.fault.kind) > 0;
  });
}

// A cell that fails on both sides may still do so for a new reason.
const CriterionResult* NewlyBroken(const CellResult& after, const CellResult& before) {
  for (const CriterionResult& now : after.criteria) {
    const auto then = std::ranges::find(before.criteria, now.text, &CriterionResult::text);
    if (now.outcome == Outcome::kBroken && now.clause == CriterionResult::Clause::kAccept &&
        then != before.criteria.end() && then->outcome == Outcome::kHeld) {
      return &now;
    }
  }
  return nullptr;
}

bool BaseCrashed(const CellResult& before) {
  return before.verdict == kError &&
         std::ranges::all_of(before.findings, [](const Finding& finding) {
           return finding.fault.kind == Fault::Kind::kSplat;
         });
}

void Classify(CellResult& after, const CellResult& before) {
  const auto settle = [&](const char* change, Verdict verdict, std::string reason) {
    after.change = change;
    after.verdict = verdict;
    after.reason = std::move(reason);
  };
  if (after.verdict == kSkip) return;
  if (after.verdict == kPass) {
    if (Fails(before) || BaseCrashed(before))
      return settle("fixed", kPass, "fixed by the series; before it: " + before.reason);
    if (before.verdict == kPass) return settle("passes", kPass, after.reason);
    return settle(
        "passes", kPass,
        fmt::format("without the series it is {}: {}", ToString(before.verdict), before.reason));
  }
  if (after.verdict == kXfail) {
    return settle(before.verdict == kPass ? "changed-on-purpose" : "already-failing", kXfail,
                  after.reason);
  }
  if (after.verdict != kFail) return settle("undecided", after.verdict, after.reason);
  const bool new_fault = IsBlamedFor(after, {Fault::Kind::kSplat, Fault::Kind::kBuild,
                                             Fault::Kind::kJob, Fault::Kind::kLacking}) ||
                         (IsBlamedFor(after, {Fault::Kind::kRefusal}) &&
                          !IsBlamedFor(before, {Fault::Kind::kRefusal}) && Fails(before));
  if (new_fault || before.verdict == kPass) return settle("broken", kFail, after.reason);
  if (const CriterionResult* criterion = NewlyBroken(after, before);
      criterion != nullptr && Fails(before)) {
    return settle("broken", kFail, "broken: " + criterion->text);
  }
  if (Fails(before)) {
    for (Finding& finding : after.findings) finding.blamed = false;
    return settle("already-failing", kXfail, "it fails without the series too; " + after.reason);
  }
  settle("undecided", before.verdict == kError ? kError : kInconclusive,
         fmt::format("{}; but without the series it is {}: {}", after.reason,
                     ToString(before.verdict), before.reason));
}

// A cell with one arm gets the twin's as a second, so that its table shows before and after.
void SetSideBySide(const Cell& cell, const Cell& twin, const Evidence& evidence,
                   CellResult& result) {
  if (cell.arms.size() != 1 || cell.arms[0].name == kBase) return;
  const std::vector<Round>& before = evidence.of(twin).rounds;
  const std::vector<Round>& after = evidence.of(cell).rounds;
  Cell both = cell;
  both.arms.insert(both.arms.begin(), {.name = kBase});
  CellEvidence pairs;
  for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
    pairs.rounds.push_back({before[i].front(), after[i].front()});
  }
  if (pairs.rounds.empty()) return;
  result.rows = Tabulate(both, pairs);
  result.arms.insert(result.arms.begin(), {kBase, kBase});
}

void AddCaveat(Results& results, const char* change, const char* verb) {
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> names;
  for (const CellResult& cell : results.cells) {
    std::string name = cell.test;
    std::ranges::replace(name, '-', ' ');
    if (cell.change == change && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  if (names.empty()) return;
  const std::size_t more = names.size() - std::min(names.size(), kMostNamed);
  names.resize(names.size() - more);
  results.caveats.insert(results.caveats.begin(),
                         fmt::format("{}: {}{}", verb, fmt::join(names, ", "),
                                     more > 0 ? fmt::format(" and {} more", more) : ""));
}

}  // namespace

Matrix WithTwins(Matrix with, Matrix without) {
  for (Cell& twin : without.cells) {
    twin.seed_name = twin.id;
    twin.id += kTwinSuffix;
    twin.xfail.clear();
    for (Arm& arm : twin.arms) {
      const KernelSpec& spec = without.kernels.at(arm.kernel);
      if (spec.control.empty()) continue;
      arm.kernel += kTwinSuffix;
      with.kernels.emplace(arm.kernel, spec);
    }
    with.cells.push_back(std::move(twin));
  }
  return with;
}

std::vector<WantedTrial> FollowUpTwins(const Matrix& matrix, std::uint64_t seed,
                                       const Judgement& judgement,
                                       const std::vector<Trial>& trials) {
  const Evidence evidence(matrix, seed, trials);
  const std::size_t pairs = matrix.cells.size() / 2;
  std::vector<WantedTrial> wanted;
  for (std::size_t i = 0; i < pairs; ++i) {
    const auto& criteria = judgement.cells[i].criteria;
    const auto steadily = [](const CriterionResult& one) {
      return one.outcome == Outcome::kBroken &&
             (one.held == 0 || one.kind == CriterionResult::Kind::kEstimate);
    };
    if (judgement.cells[i].verdict == kFail && judgement.cells[pairs + i].verdict == kPass &&
        judgement.cells[i].findings.empty() && std::ranges::none_of(criteria, steadily)) {
      evidence.WantRounds(matrix.cells[pairs + i], Purpose::kRound, kRoundsForRareBreak, wanted);
    }
  }
  return wanted;
}

void MergeTwins(const Matrix& matrix, Results& results) {
  const Evidence evidence(matrix, results.provenance.seed, results.trials);
  const std::size_t pairs = matrix.cells.size() / 2;
  for (std::size_t i = 0; i < pairs; ++i) {
    Classify(results.cells[i], results.cells[pairs + i]);
    SetSideBySide(matrix.cells[i], matrix.cells[pairs + i], evidence, results.cells[i]);
  }
  results.cells.resize(pairs);
  for (Trial& trial : results.trials) {
    if (!trial.cell.ends_with(kTwinSuffix)) continue;
    trial.cell.resize(trial.cell.size() - std::strlen(kTwinSuffix));
    trial.arm = trial.arm == kSubject ? kBase : trial.arm + kTwinSuffix;
  }
  // The twins' subject is the base under another name.
  std::erase_if(results.kernels,
                [](const KernelRecord& kernel) { return kernel.name.ends_with(kTwinSuffix); });
  AddCaveat(results, "fixed", "fixes");
  AddCaveat(results, "broken", "breaks");
  results.verdict = Overall(results.cells);
}

}  // namespace kverdict
