#include "judge/evidence.h"

#include <fmt/core.h>

#include <algorithm>

#include "matrix/chance.h"

namespace kverdict {
namespace {

std::string RoundName(Purpose purpose, int round) {
  constexpr std::array kPrefixes = {"", "confirm-", "control-", "replay-"};
  return kPrefixes.at(static_cast<std::size_t>(purpose)) + std::to_string(round);
}

std::string TrialId(const Cell& cell, const Arm& arm, Purpose purpose, int round) {
  return fmt::format("{}/{}/{}", cell.id, arm.name, RoundName(purpose, round));
}

}  // namespace

Evidence::Evidence(const Matrix& matrix, std::uint64_t seed, const std::vector<Trial>& trials)
    : matrix_(matrix), seed_(seed), cells_(matrix.cells.size()) {
  by_id_.reserve(trials.size());
  for (const Cell& cell : matrix.cells) by_cell_[cell.id] = &cell;
  for (const Trial& trial : trials) {
    if (!by_cell_.contains(trial.cell)) continue;
    if (trial.purpose == Purpose::kDisturbed) {
      ++cells_[&CellOf(trial) - matrix.cells.data()].disturbed;
      continue;
    }
    by_id_[trial.id] = &trial;
    for (const Fault& fault : trial.faults) {
      if (fault.kind == Fault::Kind::kSplat) splats_.emplace(trial.kernel, fault.title);
    }
  }
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    cells_[i].by_arm.resize(matrix.cells[i].arms.size());
    cells_[i].rounds = Gather(matrix.cells[i], Purpose::kRound, cells_[i]);
    cells_[i].confirmations = Gather(matrix.cells[i], Purpose::kConfirm, cells_[i]);
  }
  // One that is being followed up stays first; otherwise the matrix's order decides.
  for (const bool followed_up : {true, false}) {
    for (const CellEvidence& cell : cells_) {
      for (const auto& arm : cell.by_arm) {
        for (const Trial* trial : arm) {
          if (trial->faults.empty()) continue;
          if (followed_up && Find(trial->id + "/" + RoundName(Purpose::kControl, 1)) == nullptr) {
            continue;
          }
          for (const Fault& fault : trial->faults)
            first_.try_emplace({trial->kernel, fault.title}, trial);
        }
      }
    }
  }
}

std::vector<Round> Evidence::Gather(const Cell& cell, Purpose purpose,
                                    CellEvidence& evidence) const {
  std::vector<Round> rounds;
  for (int number = 1;; ++number) {
    Round round;
    for (std::size_t arm = 0; arm < cell.arms.size(); ++arm) {
      const Trial* trial = Find(TrialId(cell, cell.arms[arm], purpose, number));
      if (trial == nullptr) continue;
      round.push_back(trial);
      evidence.by_arm[arm].push_back(trial);
    }
    if (round.size() < cell.arms.size()) return rounds;
    rounds.push_back(std::move(round));
  }
}

const Trial* Evidence::Find(const std::string& id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

const std::string& Evidence::ControlOf(const std::string& kernel) const {
  return matrix_.kernels.at(kernel).control;
}

bool Evidence::Showed(const std::string& kernel, const std::string& splat) const {
  return splats_.contains({kernel, splat});
}

const Trial& Evidence::FirstToShow(const std::string& kernel, const std::string& splat) const {
  return *first_.at({kernel, splat});
}

std::size_t Evidence::ArmOf(const Trial& trial) const {
  const std::vector<Arm>& arms = CellOf(trial).arms;
  return std::ranges::find(arms, trial.arm, &Arm::name) - arms.begin();
}

void Evidence::WantRounds(const Cell& cell, Purpose purpose, int count,
                          std::vector<WantedTrial>& wanted) const {
  for (int round = 1; round <= count; ++round) {
    for (std::size_t arm = 0; arm < cell.arms.size(); ++arm) {
      std::string id = TrialId(cell, cell.arms[arm], purpose, round);
      if (Find(id) != nullptr) continue;
      wanted.push_back({std::move(id), &cell, arm, purpose, round, cell.arms[arm].kernel,
                        DeriveSeed(seed_, (cell.seed_name.empty() ? cell.id : cell.seed_name) +
                                              " " + RoundName(purpose, round))});
    }
  }
}

std::vector<const Trial*> Evidence::WantRepeats(const Trial& trial, Purpose purpose, int count,
                                                std::vector<WantedTrial>& wanted) const {
  std::vector<const Trial*> done;
  for (int round = 1; round <= count; ++round) {
    std::string id = trial.id + "/" + RoundName(purpose, round);
    if (const Trial* repeat = Find(id)) {
      done.push_back(repeat);
      continue;
    }
    wanted.push_back({id, &CellOf(trial), ArmOf(trial), purpose, round,
                      purpose == Purpose::kControl ? ControlOf(trial.kernel) : trial.kernel,
                      round == 1 ? trial.seed : DeriveSeed(seed_, id), trial.id});
  }
  return done;
}

bool HasFault(const Trial& trial, Fault::Kind kind, const std::string& title) {
  return std::ranges::any_of(trial.faults, [&](const Fault& fault) {
    return fault.kind == kind && (title.empty() || fault.title == title);
  });
}

bool Crashed(const Trial& trial) {
  const auto crashed = trial.metrics.find("kernel.crashed");
  return crashed != trial.metrics.end() && crashed->second != 0;
}

}  // namespace kverdict
