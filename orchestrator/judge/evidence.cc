#include "judge/evidence.h"

#include <fmt/core.h>

#include <algorithm>

#include "judge/base_copies.h"
#include "judge/checks.h"
#include "matrix/chance.h"

namespace kverdict {
namespace {

// A stored run may come from anyone, and its numbers must not size our loops.
constexpr int kMostMissingRounds = 1000;

std::string RoundName(Purpose purpose, int round) {
  constexpr std::array kPrefixes = {"", "confirm-", "control-", "replay-"};
  return kPrefixes.at(static_cast<std::size_t>(purpose)) + std::to_string(round);
}

std::string TrialId(const Cell& cell, const Arm& arm, Purpose purpose, int round) {
  return fmt::format("{}/{}/{}", cell.id, arm.name, RoundName(purpose, round));
}

}  // namespace

Evidence::Evidence(const Matrix& matrix, const Results& run)
    : matrix_(matrix), run_(run), cells_(matrix.cells.size()) {
  by_id_.reserve(run.trials.size());
  for (const Cell& cell : matrix.cells) by_cell_[cell.id] = &cell;
  for (const Trial& trial : run.trials) {
    const Cell* cell = CellOf(trial);
    if (cell == nullptr) continue;
    by_id_[trial.id] = &trial;
    CellEvidence& of_cell = cells_[cell - matrix.cells.data()];
    const int round = std::min(trial.round, int(run.trials.size()) + kMostMissingRounds);
    if (trial.purpose == Purpose::kDisturbed) of_cell.disturbed.push_back(&trial);
    if (trial.purpose == Purpose::kRound) of_cell.last_round = std::max(of_cell.last_round, round);
    if (trial.purpose == Purpose::kConfirm)
      of_cell.last_confirmation = std::max(of_cell.last_confirmation, round);
  }
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    const Cell& cell = matrix.cells[i];
    CellEvidence& of_cell = cells_[i];
    std::ranges::sort(of_cell.disturbed, {}, &Trial::id);
    of_cell.by_arm.resize(cell.arms.size());
    of_cell.rounds = Gather(cell, Purpose::kRound, of_cell.last_round, of_cell);
    of_cell.confirmations = Gather(cell, Purpose::kConfirm, of_cell.last_confirmation, of_cell);
    for (const WantedTrial& check : ChecksOf(cell)) {
      if (const Trial* trial = Find(check.id)) of_cell.checks.push_back(trial);
    }
  }
}

std::vector<WantedTrial> Evidence::ChecksOf(const Cell& cell) const {
  std::vector<WantedTrial> checks;
  for (const std::string& check : cell.checks) {
    const std::uint64_t seed =
        cell.seed.value_or(DeriveSeed(run_.provenance.seed, cell.id + " " + check));
    for (std::size_t arm = 0; arm < cell.arms.size(); ++arm) {
      const std::string kernel = CheckKernel(cell.arms[arm].kernel, check);
      if (!matrix_.kernels.contains(kernel) || ControlOf(kernel).empty()) continue;
      checks.push_back({fmt::format("{}/{}/{}", cell.id, cell.arms[arm].name, check), &cell, arm,
                        Purpose::kCheck, 1, kernel, seed});
    }
  }
  return checks;
}

void Evidence::WantChecks(const Cell& cell, std::vector<WantedTrial>& wanted) const {
  for (WantedTrial& check : ChecksOf(cell)) {
    if (Find(check.id) == nullptr) wanted.push_back(std::move(check));
  }
}

std::vector<Round> Evidence::Gather(const Cell& cell, Purpose purpose, int last,
                                    CellEvidence& evidence) const {
  std::vector<Round> whole;
  for (int number = 1; number <= last; ++number) {
    Round round;
    for (std::size_t arm = 0; arm < cell.arms.size(); ++arm) {
      round.push_back(Find(TrialId(cell, cell.arms[arm], purpose, number)));
      if (round.back() != nullptr) evidence.by_arm[arm].push_back(round.back());
    }
    if (std::ssize(whole) == number - 1 && std::ranges::count(round, nullptr) == 0)
      whole.push_back(round);
    evidence.all.push_back(std::move(round));
  }
  return whole;
}

const Trial* Evidence::Find(const std::string& id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

const Cell* Evidence::Named(std::string_view id) const {
  const auto found = by_cell_.find(id);
  return found == by_cell_.end() ? nullptr : found->second;
}

// A copy's trials bear the name of the original, so that reports show them beside it.
const Cell* Evidence::CellOf(const Trial& trial) const {
  const std::string_view id = trial.id;
  const bool copy =
      id.size() > trial.cell.size() && id.substr(trial.cell.size()).starts_with(kBaseCopySuffix);
  return Named(copy ? id.substr(0, trial.cell.size() + kBaseCopySuffix.size()) : trial.cell);
}

const Cell* Evidence::BaseCopyOf(const Cell& cell) const {
  return plan().review ? Named(cell.id + std::string(kBaseCopySuffix)) : nullptr;
}

const std::string& Evidence::ControlOf(const std::string& kernel) const {
  return matrix_.kernels.at(kernel).control;
}

std::size_t Evidence::ArmOf(const Trial& trial) const {
  const Cell& cell = *CellOf(trial);
  const auto shown = [&](const Arm& arm) { return ShownName(cell, arm); };
  return std::ranges::find(cell.arms, trial.arm, shown) - cell.arms.begin();
}

void Evidence::WantRounds(const Cell& cell, Purpose purpose, int count,
                          std::vector<WantedTrial>& wanted) const {
  const auto& whole = purpose == Purpose::kRound ? of(cell).rounds : of(cell).confirmations;
  for (int round = int(whole.size()) + 1; round <= count; ++round) {
    const std::uint64_t seed = cell.seed.value_or(
        DeriveSeed(run_.provenance.seed, OriginalId(cell) + " " + RoundName(purpose, round)));
    for (std::size_t arm = 0; arm < cell.arms.size(); ++arm) {
      std::string id = TrialId(cell, cell.arms[arm], purpose, round);
      if (Find(id) != nullptr) continue;
      wanted.push_back({std::move(id), &cell, arm, purpose, round, cell.arms[arm].kernel, seed});
    }
  }
}

void Evidence::WantMissingRounds(const Cell& cell, std::vector<WantedTrial>& wanted) const {
  WantRounds(cell, Purpose::kRound, std::max(cell.fewest_rounds, of(cell).last_round), wanted);
  WantRounds(cell, Purpose::kConfirm, of(cell).last_confirmation, wanted);
  WantChecks(cell, wanted);
}

std::vector<const Trial*> Evidence::WantRepeats(const Trial& trial, const Repeats& repeats,
                                                std::vector<WantedTrial>& wanted) const {
  const Purpose purpose = repeats.purpose;
  std::vector<const Trial*> done;
  for (int round = 1; round <= repeats.count; ++round) {
    const std::string id = trial.id + "/" + RoundName(purpose, round);
    if (const Trial* repeat = Find(id)) {
      if (std::ssize(done) == round - 1) done.push_back(repeat);
      continue;
    }
    wanted.push_back({id, CellOf(trial), ArmOf(trial), purpose, round,
                      purpose == Purpose::kControl ? ControlOf(trial.kernel) : trial.kernel,
                      round == 1 ? trial.seed : DeriveSeed(run_.provenance.seed, id),
                      repeats.whole_boot ? trial.id : ""});
  }
  return done;
}

const Fault* FaultOfKind(const Trial& trial, std::initializer_list<Fault::Kind> kinds) {
  const auto fault = std::ranges::find_first_of(trial.faults, kinds, {}, &Fault::kind);
  return fault == trial.faults.end() ? nullptr : &*fault;
}

bool Crashed(const Trial& trial) {
  const auto crashed = trial.metrics.find("kernel.crashed");
  return crashed != trial.metrics.end() && crashed->second != 0;
}

}  // namespace kverdict
