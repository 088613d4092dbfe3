#include "judge/sightings.h"

#include <algorithm>

#include "judge/checks.h"
#include "judge/same_fault.h"

namespace kverdict {
namespace {

bool Identical(const Fault& a, const Fault& b) {
  return a.title == b.title && a.origin == b.origin;
}

bool IsOwnSplat(const Fault& fault, const Trial& trial) {
  return fault.kind == Fault::Kind::kSplat && !HostMayHaveCaused(fault, trial);
}

}  // namespace

Sightings::Sightings(const Evidence& evidence) : evidence_(evidence) {
  const auto add = [&](const std::vector<const Trial*>& trials) {
    for (const Trial* trial : trials) {
      for (const Fault& fault : trial->faults) {
        if (IsOwnSplat(fault, *trial)) GroupOf(trial->kernel, fault).trials.push_back(trial);
      }
    }
  };
  for (const Cell& cell : evidence.matrix().cells) {
    std::ranges::for_each(evidence.of(cell).by_arm, add);
    add(evidence.of(cell).checks);
  }
  for (const Trial& trial : evidence.run().trials) {
    for (const Fault& fault : trial.faults) {
      if (!IsOwnSplat(fault, trial)) continue;
      Group& group = GroupOf(trial.kernel, fault);
      group.cells.insert(trial.cell);
      group.boots.insert(trial.boot);
    }
  }
}

Sightings::Group& Sightings::GroupOf(const std::string& kernel, const Fault& splat) {
  std::deque<Group>& groups = by_kernel_[kernel];
  const auto group =
      std::ranges::find_if(groups, [&](const Group& one) { return Identical(*one.splat, splat); });
  return group != groups.end() ? *group : groups.emplace_back(Group{&splat});
}

std::vector<const Sightings::Group*> Sightings::Alike(const std::string& kernel,
                                                      const Fault& splat) const {
  std::vector<const Group*> alike;
  if (!by_kernel_.contains(kernel)) return alike;
  for (const Group& group : by_kernel_.at(kernel)) {
    if (SameFault(*group.splat, splat, true)) alike.push_back(&group);
  }
  return alike;
}

bool Sightings::Showed(const std::string& kernel, const Fault& splat,
                       const std::string& cell) const {
  return std::ranges::any_of(Alike(kernel, splat), [&](const Group* group) {
    return SameFault(*group->splat, splat, group->cells.contains(cell));
  });
}

const std::string* Sightings::BuildThatShowed(const std::string& kernel, const Fault& splat,
                                              const std::string& cell) const {
  for (const auto& [build, groups] : by_kernel_) {
    if (PlainKernel(build) == PlainKernel(kernel) && Showed(build, splat, cell)) return &build;
  }
  return nullptr;
}

const Trial& Sightings::Representative(const Trial& trial, const Fault& splat) const {
  const std::vector<const Group*> groups = Alike(trial.kernel, splat);
  const Group* own =
      *std::ranges::find_if(groups, [&](auto* one) { return Identical(*one->splat, splat); });
  const Trial*& chosen = representatives_[own];
  if (chosen != nullptr) return *chosen;
  const std::string& base = evidence_.ControlOf(trial.kernel);
  for (const Group* group : groups) {
    for (const Trial* candidate : group->trials) {
      if (Showed(base, *group->splat, candidate->cell)) continue;
      std::vector<WantedTrial> unwanted;
      const bool followed_up =
          !evidence_.WantRepeats(*candidate, {Purpose::kControl, 1, true}, unwanted).empty();
      if (followed_up) return *(chosen = candidate);
      if (chosen == nullptr) chosen = candidate;
    }
  }
  return *chosen;
}

bool Sightings::InBootOf(const Trial& trial, const Fault& splat) const {
  return std::ranges::any_of(Alike(trial.kernel, splat),
                             [&](const Group* group) { return group->boots.contains(trial.boot); });
}

bool HostMayHaveCaused(const Fault& fault, const Trial& trial) {
  if (FaultOfKind(trial, {Fault::Kind::kNoise}) == nullptr) return false;
  return fault.kind != Fault::Kind::kSplat || (fault.origin && DependsOnTime(fault.origin->kind));
}

}  // namespace kverdict
