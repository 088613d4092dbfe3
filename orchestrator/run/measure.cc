// Gives values to the metrics that matrix/catalog.cc names.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <utility>

#include "run/reading.h"
#include "util/text.h"

namespace kverdict {
namespace {

using guest::CgroupSample;
using guest::Nanos;
using guest::Sample;

double AsDouble(Nanos time) { return InSeconds(time); }
double AsDouble(std::int64_t count) { return static_cast<double>(count); }

const CgroupSample* GroupIn(const Sample& sample, const std::string& name) {
  const auto found = sample.cgroups.find(name);
  return found == sample.cgroups.end() ? nullptr : &found->second;
}

// Whether both samples have the group, and it was not removed and made anew between them.
bool SameGroup(const CgroupSample* before, const CgroupSample* after) {
  return before != nullptr && after != nullptr && before->generation == after->generation;
}

// The agent samples a group as a step removes it. When a job does, its last counts are lost.
bool RemovedUnsampled(std::span<const Sample> samples, const std::string& name) {
  for (std::size_t i = 1; i < samples.size(); ++i) {
    const CgroupSample* before = GroupIn(samples[i - 1], name);
    if (before != nullptr && !SameGroup(before, GroupIn(samples[i], name)) &&
        samples[i - 1].mark != guest::RemovalMark(name)) {
      return true;
    }
  }
  return false;
}

// The whole trial, or one window.
class SpanMeter {
 public:
  SpanMeter(const Scenario& scenario, const guest::TrialResult& result,
            std::span<const Sample> samples, std::string prefix, Trial& trial)
      : scenario_(scenario),
        result_(result),
        samples_(samples),
        prefix_(std::move(prefix)),
        trial_(trial),
        elapsed_(InSeconds(samples.back().at - samples.front().at)),
        sparse_(IntervalWasDoubled() || SamplesWereMissed()) {
    for (std::size_t i = 1; i < samples.size(); ++i) {
      const Idleness part = IdlenessBetween(samples[i - 1], samples[i]);
      machine_.idle += part.idle;
      machine_.total += part.total;
    }
  }

  void Measure() {
    MeasureSystem();
    for (const guest::Cgroup& cgroup : scenario_.trial.cgroups) MeasureCgroup(cgroup);
    for (const guest::JobResult& job : result_.jobs) MeasureJob(job);
    for (std::size_t i = 0; i < scenario_.probes.size(); ++i) MeasureProbe(i);
  }

 private:
  static constexpr const char* kSparse = "samples were missed or thinned out; make 'sample' longer";

  void Put(const std::string& name, std::optional<double> value, const char* otherwise) {
    if (value && std::isfinite(*value)) {
      trial_.metrics[prefix_ + name] = *value;
    } else {
      trial_.withheld[prefix_ + name] = otherwise;
    }
  }

  bool IntervalWasDoubled() const {
    return std::cmp_greater(&samples_.back() - result_.samples.data(),
                            guest::kSamplesPerInterval) &&
           scenario_.trial.sample_interval > Nanos();
  }

  // One sample may be skipped because the agent woke late. Two in a row mean that it was held up.
  bool SamplesWereMissed() const {
    const Nanos interval = scenario_.trial.sample_interval;
    Nanos last = samples_.front().at;
    for (const Sample& sample : samples_) {
      if (interval > Nanos() && sample.at - last >= 3 * interval - interval / 2) return true;
      if (sample.mark.empty()) last = sample.at;
    }
    return false;
  }

  // Of a rate, over the intervals between periodic samples. A longer interval would hide a stall.
  void PutSpread(const std::string& name, auto rate) {
    std::vector<double> rates;
    const Sample* last = nullptr;
    for (const Sample& sample : samples_) {
      if (!sample.mark.empty()) continue;
      if (const auto one = last ? rate(*last, sample) : std::nullopt) rates.push_back(*one);
      last = &sample;
    }
    const auto count = static_cast<double>(rates.size());
    double mean = 0, variance = 0;
    for (const double one : rates) mean += one / count;
    for (const double one : rates) variance += (one - mean) * (one - mean) / (count - 1);
    const auto put = [&](const char* part, auto value) {
      Put(name + part, sparse_ || count < 2 ? std::nullopt : std::optional(value()),
          sparse_ ? kSparse : "it takes three periodic samples; see 'sample'");
    };
    put(".min", [&] { return std::ranges::min(rates); });
    put(".max", [&] { return std::ranges::max(rates); });
    put(".sd", [&] { return std::sqrt(variance); });
  }

  void PutUse(const std::string& owner, std::optional<double> cpu_time, double wall_time,
              auto used_between) {
    constexpr const char* kUnread = "it did not exist or run in that time";
    Put(owner + ".cpu_time", cpu_time, kUnread);
    Put(owner + ".cpus", cpu_time.value_or(NAN) / wall_time, kUnread);
    Put(owner + ".share", cpu_time.value_or(NAN) / machine_.total, kUnread);
    PutSpread(owner + ".cpus", [&](const Sample& from, const Sample& to) -> std::optional<double> {
      const std::optional<Nanos> used = used_between(from, to);
      return used ? std::optional(InSeconds(*used) / InSeconds(to.at - from.at)) : std::nullopt;
    });
  }

  void MeasureSystem() {
    constexpr const char* kNoTime = "no time passed with it online";
    Put("system.elapsed", elapsed_, "");
    Put("system.context_switches",
        AsDouble(samples_.back().context_switches - samples_.front().context_switches), "");
    // Idle time is rounded to 10 ms, which a short span can show as more than all of it.
    Put("system.idle", std::min(machine_.idle / machine_.total, 1.0), kNoTime);
    PutSpread("system.idle", [](const Sample& from, const Sample& to) {
      const Idleness part = IdlenessBetween(from, to);
      return std::optional(part.idle / part.total);
    });
    for (const guest::CpuSample& cpu : result_.samples.front().cpus) {
      Idleness sum;
      for (std::size_t i = 1; i < samples_.size(); ++i) {
        const Idleness part = IdlenessBetween(samples_[i - 1], samples_[i], cpu.cpu);
        sum = {sum.idle + part.idle, sum.total + part.total};
      }
      Put(fmt::format("system.cpu.{}.idle", cpu.cpu), std::min(sum.idle / sum.total, 1.0), kNoTime);
    }
  }

  // A group that is made anew counts from zero. Otherwise a counter that falls is shown to.
  template <typename T>
  std::optional<double> Growth(const std::string& name,
                               std::optional<T> CgroupSample::*counter) const {
    std::optional<T> growth;
    for (std::size_t i = 1; i < samples_.size(); ++i) {
      const CgroupSample* before = GroupIn(samples_[i - 1], name);
      const CgroupSample* after = GroupIn(samples_[i], name);
      if (after == nullptr || !(after->*counter)) continue;
      const T from = SameGroup(before, after) ? (before->*counter).value_or(T{}) : T{};
      growth = growth.value_or(T{}) + *(after->*counter) - from;
    }
    return growth ? std::optional(AsDouble(*growth)) : std::nullopt;
  }

  std::optional<double> Allowed(const std::string& name) const {
    double allowed = 0;
    for (std::size_t i = 1; i < samples_.size(); ++i) {
      const CgroupSample* group = GroupIn(samples_[i - 1], name);
      if (group == nullptr || !group->quota || !group->period) return std::nullopt;
      allowed += InSeconds(samples_[i].at - samples_[i - 1].at) * InSeconds(*group->quota) /
                 InSeconds(*group->period);
    }
    return allowed;
  }

  // When steps gave the group, or may have given it, a new pool.
  std::vector<Nanos> Writes(const std::string& name) const {
    const std::string files = fmt::format("{}/{}/cpu.", guest::kCgroupRoot, name);
    std::vector<Nanos> writes;
    for (std::size_t i = 0; i < result_.steps.size(); ++i) {
      const guest::Step& step = scenario_.trial.steps[i];
      const bool made = step.action == guest::Action::kCreate && step.cgroup == name;
      const bool bandwidth =
          step.path.starts_with(files + "max") || step.path.starts_with(files + "cfs_");
      if (made || (step.action == guest::Action::kWrite && bandwidth))
        writes.push_back(result_.steps[i].at);
    }
    return writes;
  }

  // The most by which use between two samples, with no write between them, exceeds the burst plus
  // a quota for each period that a stretch of that length can touch.
  std::optional<double> Overrun(const std::string& name) const {
    const std::vector<Nanos> writes = Writes(name);
    std::vector<const CgroupSample*> groups;
    for (const Sample& sample : samples_) groups.push_back(GroupIn(sample, name));
    std::optional<Nanos> worst;
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      const CgroupSample* from = groups[i];
      if (from == nullptr || !from->usage || !from->quota || from->period <= Nanos()) continue;
      const auto write = std::ranges::upper_bound(writes, samples_[i].at);
      for (std::size_t j = i + 1; j < samples_.size(); ++j) {
        if ((write != writes.end() && *write <= samples_[j].at) || !SameGroup(from, groups[j]) ||
            !groups[j]->usage || groups[j]->quota != from->quota) {
          break;
        }
        const Nanos length = samples_[j].at + samples_[j].duration - samples_[i].at;
        const auto periods = (length + *from->period - Nanos(1)) / *from->period + 1;
        const Nanos excess = *groups[j]->usage - *from->usage - from->burst.value_or(Nanos()) -
                             periods * *from->quota;
        worst = std::max(worst.value_or(excess), excess);
      }
    }
    return worst ? std::optional(InSeconds(*worst)) : std::nullopt;
  }

  void MeasureCgroup(const guest::Cgroup& cgroup) {
    constexpr const char* kUncounted = "the kernel does not count it for this group";
    const std::string& name = cgroup.name;
    const std::string owner = OwnerOf(cgroup);
    if (RemovedUnsampled(samples_, name)) return;
    const std::optional<double> used = Growth(name, &CgroupSample::usage);
    PutUse(owner, used, elapsed_,
           [&](const Sample& from, const Sample& to) -> std::optional<Nanos> {
             const CgroupSample *before = GroupIn(from, name), *after = GroupIn(to, name);
             if (!SameGroup(before, after) || !before->usage || !after->usage) return std::nullopt;
             return *after->usage - *before->usage;
           });
    Put(owner + ".user", Growth(name, &CgroupSample::user), kUncounted);
    Put(owner + ".system", Growth(name, &CgroupSample::system), kUncounted);
    Put(owner + ".nr_periods", Growth(name, &CgroupSample::nr_periods), kUncounted);
    Put(owner + ".nr_throttled", Growth(name, &CgroupSample::nr_throttled), kUncounted);
    Put(owner + ".throttled_time", Growth(name, &CgroupSample::throttled_time), kUncounted);
    Put(owner + ".nr_bursts", Growth(name, &CgroupSample::nr_bursts), kUncounted);
    Put(owner + ".burst_time", Growth(name, &CgroupSample::burst_time), kUncounted);
    Put(owner + ".quota_ratio", used.value_or(NAN) / Allowed(name).value_or(NAN),
        "the group did not have a quota all the time");
    const bool thinned = IntervalWasDoubled();
    Put(owner + ".overrun", thinned ? std::nullopt : Overrun(name),
        thinned ? kSparse : "the group had no quota");
  }

  void MeasureJob(const guest::JobResult& job) {
    const auto used_between = [&](const Sample& from, const Sample& to) -> std::optional<Nanos> {
      const auto before = from.job_cpu_time.find(job.name), after = to.job_cpu_time.find(job.name);
      if (before == from.job_cpu_time.end() || after == to.job_cpu_time.end()) return std::nullopt;
      return after->second - before->second;
    };
    const std::optional<Nanos> used = used_between(samples_.front(), samples_.back());
    const double lifetime = InSeconds(std::min(job.ended, samples_.back().at) - job.started);
    PutUse(job.name, used ? std::optional(InSeconds(*used)) : std::nullopt,
           prefix_.empty() ? lifetime : elapsed_, used_between);
  }

  // Then the file at the end is not the one that was read at the start.
  bool InRemovedGroup(const std::string& path) const {
    return std::ranges::any_of(samples_.front().cgroups, [&](const auto& group) {
      return path.starts_with(fmt::format("{}/{}/", guest::kCgroupRoot, group.first)) &&
             !SameGroup(&group.second, GroupIn(samples_.back(), group.first));
    });
  }

  void MeasureProbe(std::size_t index) {
    const std::string& name = scenario_.trial.probes[index].name;
    const ProbeReading& probe = scenario_.probes[index];
    if (!probe.level && InRemovedGroup(scenario_.trial.probes[index].path)) {
      return Put(name, std::nullopt, "its cgroup was removed in that time");
    }
    const auto read = [&](const Sample& sample) {
      const auto text =
          sample.probes.contains(name) ? PartOf(sample.probes.at(name), probe.part) : std::nullopt;
      return ParseNumber(text.value_or("")).value_or(NAN) * probe.part.scale;
    };
    Put(name, read(samples_.back()) - (probe.level ? 0 : read(samples_.front())),
        "its file could not be read, or has no such number");
  }

  const Scenario& scenario_;
  const guest::TrialResult& result_;
  std::span<const Sample> samples_;
  std::string prefix_;
  Trial& trial_;
  double elapsed_;
  bool sparse_;
  Idleness machine_;
};

}  // namespace

Idleness IdlenessBetween(const Sample& from, const Sample& to, std::optional<int> cpu) {
  Idleness idleness;
  for (const guest::CpuSample& after : to.cpus) {
    const auto before = std::ranges::find(from.cpus, after.cpu, &guest::CpuSample::cpu);
    if (before == from.cpus.end() || cpu.value_or(after.cpu) != after.cpu) continue;
    idleness.idle += InSeconds(after.idle - before->idle);
    idleness.total += InSeconds(to.at - from.at);
  }
  return idleness;
}

void MeasureSamples(const Scenario& scenario, const guest::TrialResult& result, Trial& trial) {
  const std::vector<Sample>& samples = result.samples;
  const auto find = [&](std::string_view mark) {
    return std::ranges::find(samples, mark, &Sample::mark);
  };
  const auto end = find(guest::kEndMark);
  const auto measure = [&](auto first, auto last, const std::string& prefix) {
    if (last == samples.end() || first >= last) return;
    SpanMeter(scenario, result, {first, last + 1}, prefix, trial).Measure();
  };
  const auto lose = [&](const std::string& title, const std::string& excerpt = {}) {
    trial.faults.push_back({Fault::Kind::kLost, title, excerpt});
  };
  measure(find(guest::kBeginMark), end, "");
  if (end == samples.end()) return;  // What cut it short is a fault already.
  if (const auto& balancing = result.balancing) {
    trial.metrics["system.balance_attempts"] = AsDouble(balancing->attempts);
    trial.metrics["system.balance_pulls"] = AsDouble(balancing->pulled);
    trial.metrics["system.balance_pushes"] = AsDouble(balancing->pushed);
  }

  const std::set<std::string> windows(scenario.windows.begin(), scenario.windows.end());
  for (const std::string& window : windows) {
    const auto times = std::ranges::count(samples, BeginOf(window), &Sample::mark);
    if (times == 1) {
      measure(find(BeginOf(window)), std::min(find(EndOf(window)), end), window + ".");
    } else {
      lose(fmt::format("window '{}' {}", window,
                       times == 0 ? "never began" : "began more than once"));
    }
  }
  for (const guest::Cgroup& cgroup : scenario.trial.cgroups) {
    if (!RemovedUnsampled(samples, cgroup.name)) continue;
    lose(fmt::format("a job removed cgroup '{}', and its counters with it", cgroup.name),
         "A 'remove' step reads them first.\n");
  }
  for (const guest::Probe& probe : scenario.trial.probes) {
    // A probe of a process or a group that comes and goes is only meant for some window.
    const auto measured = [&](const std::string& window) {
      return trial.metrics.contains(window + "." + probe.name);
    };
    if (trial.metrics.contains(probe.name) || std::ranges::any_of(windows, measured)) continue;
    lose(fmt::format("probe '{}' gave no value", probe.name),
         fmt::format("{}: {}\n", probe.path, trial.withheld[probe.name]));
  }
}

}  // namespace kverdict
