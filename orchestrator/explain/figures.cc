#include "explain/figures.h"

#include <fmt/format.h>

#include <algorithm>

namespace kverdict {
namespace {

// Values by owner and by what they are of.
class Tally {
 public:
  void Sum(const std::string& owner, std::string_view what, double value, Unit unit) {
    At(owner, what, unit).value += value;
  }

  void Most(const std::string& owner, std::string_view what, double value, Unit unit) {
    Figure& figure = At(owner, what, unit);
    figure.value = std::max(figure.value, value);
  }

  void Mean(const std::string& owner, std::string_view what, double value, Unit unit,
            double weight = 1) {
    if (weight <= 0) return;
    Figure& figure = At(owner, what, unit);
    figure.value += (value - figure.value) * weight / (weights_[&figure] += weight);
  }

  Figures Take() && { return std::move(figures_); }

 private:
  Figure& At(const std::string& owner, std::string_view what, Unit unit) {
    return figures_.try_emplace(fmt::format("{}: {}", owner, what), Figure{0, unit}).first->second;
  }

  Figures figures_;
  std::map<const Figure*, double> weights_;
};

void AddWait(Tally& tally, const std::string& job, double wait) {
  tally.Sum(job, "time runnable but not running", wait, Unit::kSeconds);
  tally.Most(job, "longest wait for a CPU", wait, Unit::kSeconds);
}

void AddTurn(Tally& tally, const std::string& job, const Timeline::Turn& turn) {
  constexpr int kFirstFairPriority = 100;
  const double length = turn.to - turn.from;
  tally.Sum(job, "CPU time", length, Unit::kSeconds);
  tally.Sum(job, fmt::format("time on CPU {}", turn.cpu), length, Unit::kSeconds);
  tally.Mean(job, "mean turn on a CPU", length, Unit::kSeconds);
  tally.Most(job, "longest turn on a CPU", length, Unit::kSeconds);
  tally.Sum(job, "preemptions", turn.preempted ? 1 : 0, Unit::kCount);
  tally.Sum(job, "wake-ups", turn.woken ? 1 : 0, Unit::kCount);
  if (turn.woken) tally.Mean(job, "mean wait after a wake-up", turn.waited, Unit::kSeconds);
  AddWait(tally, job, turn.waited);
  if (turn.priority < kFirstFairPriority) {
    tally.Sum(job, "time as a real-time or deadline task", length, Unit::kSeconds);
    return;
  }
  tally.Mean(job, "weight of its tasks", turn.weight, Unit::kNumber, length);
  tally.Mean(job, "weight of its group on a CPU", turn.group_weight, Unit::kNumber, length);
  tally.Mean(job, "slice", turn.slice, Unit::kSeconds, length);
}

void AddStop(Tally& tally, const Timeline::Stop& stop, double end) {
  const double length = stop.to - stop.from;
  if (stop.group.empty())
    return tally.Sum(fmt::format("CPU {}", stop.cpu), "time offline", length, Unit::kSeconds);
  const std::string owner = "group " + stop.group;
  tally.Sum(owner, "throttles", 1, Unit::kCount);
  tally.Sum(owner, "time throttled, over all CPUs", length, Unit::kSeconds);
  tally.Sum(owner, fmt::format("time throttled on CPU {}", stop.cpu), length, Unit::kSeconds);
  tally.Most(owner, "longest throttle", length, Unit::kSeconds);
  if (stop.to == end) tally.Most(owner, "throttled up to the end for", length, Unit::kSeconds);
}

}  // namespace

Figures BehaviourOf(const Timeline& timeline) {
  Tally tally;
  std::vector<double> used(timeline.tasks.size()), idle(timeline.cpus, timeline.end);
  for (const Timeline::Turn& turn : timeline.turns) {
    used[turn.task] += turn.to - turn.from;
    idle[turn.cpu] -= turn.to - turn.from;
    if (const std::string& job = timeline.tasks[turn.task].job; !job.empty())
      AddTurn(tally, job, turn);
  }
  for (const auto& [task, wait] : timeline.last_waits) {
    if (const std::string& job = timeline.tasks[task].job; !job.empty()) AddWait(tally, job, wait);
  }
  for (const Timeline::Migration& migration : timeline.migrations) {
    if (const std::string& job = timeline.tasks[migration.task].job; !job.empty())
      tally.Sum(job, "migrations by " + migration.by + "()", 1, Unit::kCount);
  }
  for (std::size_t task = 0; task < used.size(); ++task) {
    if (const std::string& job = timeline.tasks[task].job; !job.empty()) {
      tally.Sum(job, "tasks", 1, Unit::kCount);
      tally.Most(job, "CPU time of its busiest task", used[task], Unit::kSeconds);
    }
  }
  for (const Timeline::Stop& stop : timeline.stops) AddStop(tally, stop, timeline.end);
  for (int cpu = 0; cpu < timeline.cpus; ++cpu)
    tally.Sum(fmt::format("CPU {}", cpu), "time idle", std::max(idle[cpu], 0.0), Unit::kSeconds);
  tally.Sum("the trial", "length", timeline.end, Unit::kSeconds);
  return std::move(tally).Take();
}

}  // namespace kverdict
