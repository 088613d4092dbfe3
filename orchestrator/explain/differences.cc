#include "explain/differences.h"

#include <algorithm>
#include <cmath>

namespace kverdict {
namespace {

// What a difference is measured against, beside the figures themselves, so that 1 against 0 is not
// the largest there is.
double SmallIn(Unit unit) {
  switch (unit) {
    case Unit::kSeconds:
      return 0.001;
    case Unit::kCount:
      return 10;
    case Unit::kRatio:
      return 0.05;
    case Unit::kNumber:
      break;
  }
  return 0.05;
}

double SizeOf(const Difference& difference) {
  return std::abs(difference.subject - difference.base) /
         (std::max(std::abs(difference.subject), std::abs(difference.base)) +
          SmallIn(difference.unit));
}

double ValueIn(const Figures& figures, const std::string& name) {
  return figures.contains(name) ? figures.at(name).value : 0;
}

// Who has a CPU from each moment on. The kernel's threads, the agent and turns too short to have
// been a decision about the jobs are left out.
std::vector<Event> OwnersOf(const Timeline& timeline, int cpu) {
  constexpr double kBrief = 0.0005;
  const std::string nobody = "nothing";
  std::vector<Event> owners = {{0, nobody}};
  double free_since = 0;
  const auto add = [&](double from, double to, const std::string& name) {
    if (to - from > kBrief && owners.back().text != name) owners.push_back({from, name});
  };
  for (const Timeline::Turn& turn : timeline.turns) {
    const Timeline::Task& task = timeline.tasks[turn.task];
    if (turn.cpu != cpu) continue;
    add(free_since, turn.from, nobody);
    if (!task.job.empty()) add(turn.from, turn.to, task.name);
    free_since = turn.to;
  }
  add(free_since, timeline.end, nobody);
  owners.push_back({timeline.end, "the trial's end"});
  return owners;
}

// Two kernels take unequally long to boot, so their ticks fall differently.
constexpr double kSameMoment = 0.0015;

std::optional<Parting> PartingOn(int cpu, const Timeline& subject, const Timeline& base) {
  const std::vector<Event> with = OwnersOf(subject, cpu), without = OwnersOf(base, cpu);
  const auto [a, b] = std::ranges::mismatch(with, without, [](const Event& x, const Event& y) {
    return x.text == y.text && std::abs(x.time - y.time) <= kSameMoment;
  });
  if (a == with.end() || b == without.end()) return std::nullopt;
  const Event& before = *std::prev(a);
  return Parting{std::min(a->time, b->time),
                 cpu,
                 before.text,
                 before.time,
                 a->text,
                 b->text,
                 a->time,
                 b->time};
}

}  // namespace

std::vector<Difference> LargestDifferences(const Figures& subject, const Figures& base,
                                           const Figures& base_again) {
  constexpr double kSmallest = 0.05, kTimesChance = 3;
  Figures all = subject;
  all.insert(base.begin(), base.end());
  std::vector<Difference> differences;
  for (const auto& [name, figure] : all) {
    const Difference one{name, figure.unit, ValueIn(subject, name), ValueIn(base, name)};
    const double chance = std::abs(one.base - ValueIn(base_again, name));
    if (SizeOf(one) >= kSmallest && std::abs(one.subject - one.base) > kTimesChance * chance)
      differences.push_back(one);
  }
  std::ranges::stable_sort(differences, std::greater(), SizeOf);
  return differences;
}

std::optional<Parting> FirstParting(const Timeline& subject, const Timeline& base,
                                    const Timeline& base_again) {
  std::optional<Parting> first;
  for (int cpu = 0; cpu < base.cpus; ++cpu) {
    std::optional<Parting> here = PartingOn(cpu, subject, base);
    if (!here) continue;
    const std::optional<Parting> chance = PartingOn(cpu, base_again, base);
    here->by_chance = chance && chance->time <= here->time + kSameMoment;
    if (!first || std::tie(here->by_chance, here->time) < std::tie(first->by_chance, first->time))
      first = here;
  }
  return first;
}

}  // namespace kverdict
