#include "run/packing.h"

#include <algorithm>
#include <array>

namespace kverdict {
namespace {

// Long enough to make the boot itself a small part, short enough to keep all cores busy to the end.
constexpr Seconds kLongestBoot{20};
constexpr Seconds kLongestRepeat{6};
constexpr std::size_t kMostTrialsInBoot = 64;

// Host seconds for a second of virtual time, by Resolution.
constexpr std::array kSlowdowns = {0.3, 0.7, 1.5};

const Arm& ArmOf(const WantedTrial& trial) { return trial.cell->arms[trial.arm]; }

Seconds CostOfTrial(const WantedTrial& trial) {
  const GuestShape& shape = ArmOf(trial).machine.shape;
  const Seconds guest_time = ArmOf(trial).estimate + Seconds(0.2);
  if (trial.cell->mode != Mode::kVirtual) return guest_time;
  return guest_time * kSlowdowns.at(static_cast<std::size_t>(shape.resolution)) *
         (0.8 + shape.vcpus / 20.0);
}

bool Fits(const BootPlan& boot, const WantedTrial& trial) {
  const WantedTrial& lead = boot.lead();
  return boot.kernel == trial.kernel && boot.mode() == trial.cell->mode &&
         boot.machine() == ArmOf(trial).machine &&
         lead.cell->denied_splats.empty() == trial.cell->denied_splats.empty() &&
         ArmOf(lead).payload_id == ArmOf(trial).payload_id;
}

}  // namespace

std::vector<BootPlan> Pack(std::vector<WantedTrial> wanted) {
  const auto turn = [](const WantedTrial& trial) {
    const std::size_t arms = trial.cell->arms.size();
    return std::tuple(trial.purpose, trial.round, trial.cell,
                      (trial.arm + arms - (trial.round - 1) % arms) % arms);
  };
  std::ranges::sort(wanted, {}, turn);
  std::vector<BootPlan> boots;
  std::vector<std::size_t> open;
  for (WantedTrial& trial : wanted) {
    if (!boots.empty() && (boots.back().lead().round != trial.round ||
                           boots.back().lead().purpose != trial.purpose)) {
      open.clear();
    }
    auto fitting = std::ranges::find_if(open, [&](std::size_t i) { return Fits(boots[i], trial); });
    if (fitting != open.end() && (boots[*fitting].trials.size() == kMostTrialsInBoot ||
                                  CostOf(boots[*fitting]) + CostOfTrial(trial) > kLongestBoot)) {
      open.erase(fitting);
      fitting = open.end();
    }
    if (fitting != open.end() && !trial.cell->isolated) {
      boots[*fitting].trials.push_back(std::move(trial));
      continue;
    }
    if (!trial.cell->isolated) open.push_back(boots.size());
    boots.push_back({trial.kernel, trial.seed, {trial}});
  }
  return boots;
}

BootPlan Repeat(const BootPlan& original, const WantedTrial& wanted) {
  BootPlan boot = original;
  boot.kernel = wanted.kernel;
  boot.target = std::ranges::find(boot.trials, wanted.like, &WantedTrial::id) - boot.trials.begin();
  if (std::exchange(boot.trials[*boot.target], wanted).seed != wanted.seed) {
    boot.seed = wanted.seed;
    boot.trials.resize(*boot.target + 1);
    // There may be dozens of these boots, so they keep only the trials just before it.
    while (*boot.target > 1 && CostOf(boot) > kLongestRepeat) {
      boot.trials.erase(boot.trials.begin());
      --*boot.target;
    }
  }
  return boot;
}

Seconds CostOf(const BootPlan& boot) {
  Seconds cost(2.3 + 0.25 * boot.machine().shape.vcpus);
  for (const WantedTrial& trial : boot.trials) cost += CostOfTrial(trial);
  return cost;
}

}  // namespace kverdict
