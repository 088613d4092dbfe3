#include "explore/fault_groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "judge/discoveries.h"
#include "judge/same_fault.h"
#include "kernel/audited.h"

namespace kverdict {

bool IsBlamed(const Discovery& discovery) {
  return WeighDiscovery(discovery).outcome == RateTest::Outcome::kHigher;
}

FaultGroups::Group* FaultGroups::GroupOf(const Fault& fault) {
  const auto same = std::ranges::find_if(
      groups_, [&](const Group& one) { return SameFault(one.first, fault, true); });
  return same == groups_.end() ? nullptr : &*same;
}

FaultGroups::Group* FaultGroups::Named(const std::string& name) {
  const auto named =
      std::ranges::find_if(groups_, [&](const Group& one) { return one.discovery.name == name; });
  return named == groups_.end() ? nullptr : &*named;
}

bool FaultGroups::Count(const Fault& fault) {
  if (Group* known = GroupOf(fault)) {
    ++known->discovery.scenarios;
    return false;
  }
  const std::string stem = NameOfFinding(fault);
  Discovery discovery{.name = stem, .fault = fault};
  for (int number = 2; Named(discovery.name) != nullptr; ++number)
    discovery.name = fmt::format("{}-{}", stem, number);
  discovery.scenarios = 1;
  discovery.on_base = BaseHasShown(fault);
  groups_.push_back({fault, std::move(discovery)});
  return true;
}

void FaultGroups::CountOnBase(const Fault& fault) {
  of_base_.faults.push_back(fault);
  for (Group& group : groups_) group.discovery.on_base |= SameFault(group.first, fault, true);
}

void FaultGroups::Queue(const Lead& lead) {
  Group* group = GroupOf(lead.discovery.fault);
  if (group == nullptr) return;
  std::vector<Lead>& queue = group->queue;
  queue.push_back(lead);
  std::ranges::stable_sort(queue, {}, [](const Lead& one) { return CountSteps(one.sketch); });
  queue.resize(std::min<std::size_t>(queue.size(), kMostLeads));
}

std::vector<Lead> FaultGroups::TakeLeads(int most_leads) {
  std::vector<Group*> open;
  for (Group& group : groups_) {
    const bool settled = compared_ ? IsBlamed(group.discovery) : group.discovery.repeats;
    if (!settled && !group.queue.empty() && group.concluded < most_leads && !group.taken)
      open.push_back(&group);
  }
  // What the base has never shown is the most likely to be the series' doing, and what the kernel
  // says of itself matters more than a rule.
  std::ranges::stable_sort(open, {}, [](const Group* group) {
    return std::pair(group->discovery.on_base, group->first.title.starts_with(TitleOfRule("")));
  });
  std::vector<Lead> leads;
  for (Group* group : open) {
    const std::optional sketch = group->queue.front().sketch;
    if (!compared_ && std::ranges::count(groups_, sketch, &Group::taken) > 0) continue;
    group->taken = sketch;
    Discovery& discovery = leads.emplace_back(std::move(group->queue.front())).discovery;
    group->queue.erase(group->queue.begin());
    discovery.name = group->discovery.name;
    discovery.scenarios = group->discovery.scenarios;
    discovery.on_base = group->discovery.on_base;
  }
  return leads;
}

void FaultGroups::Conclude(const Lead& followed_up) {
  Group& group = *Named(followed_up.discovery.name);
  ++group.concluded;
  group.taken.reset();
  const Discovery before = std::exchange(group.discovery, followed_up.discovery);
  group.discovery.scenarios = before.scenarios;
  group.discovery.on_base |= before.on_base;
  if (compared_) return;
  for (const Fault& fault : followed_up.shown_alone) Queue({{.fault = fault}, followed_up.sketch});
}

void FaultGroups::ForgetUntried() {
  std::erase_if(groups_,
                [](const Group& one) { return one.concluded == 0 && !one.discovery.on_base; });
}

int FaultGroups::unconcluded() const {
  return int(std::ranges::count(groups_, 0, &Group::concluded));
}

std::vector<Discovery> FaultGroups::discoveries() const {
  std::vector<Discovery> all;
  std::ranges::transform(groups_, std::back_inserter(all), &Group::discovery);
  return all;
}

}  // namespace kverdict
