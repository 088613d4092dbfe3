#include "metrics/output.h"

#include <fmt/core.h>

#include <cctype>
#include <cmath>
#include <initializer_list>

#include "metrics/distribution.h"
#include "metrics/parsers.h"
#include "util/text.h"

namespace kverdict {
namespace {

using MetricTable = std::map<std::string, Unit>;

MetricTable WithDistributions(std::initializer_list<const char*> distributions, MetricTable table) {
  for (const char* distribution : distributions) {
    for (const std::string& name : DistributionMetrics(distribution)) table[name] = Unit::kSeconds;
  }
  return table;
}

std::set<std::string> SpeedsWith(std::initializer_list<const char*> distributions,
                                 std::set<std::string> names) {
  for (const auto& entry : WithDistributions(distributions, {})) names.insert(entry.first);
  return names;
}

}  // namespace

const std::vector<OutputFormat>& OutputFormats() {
  using enum Unit;
  static const std::map<std::string, Unit> tap = {
      {"passed", kCount}, {"failed", kCount}, {"skipped", kCount}, {"test.*", kCount}};
  static const std::vector<OutputFormat> formats = {
      {"cpuburner",
       WithDistributions({"wakeup"}, {{"operations", kCount},
                                      {"operations_per_second", kNumber},
                                      {"migrations", kCount},
                                      {"cpus_seen", kCount},
                                      {"cpu_mask", kCount},
                                      {"max_gap", kSeconds},
                                      {"periods", kCount},
                                      {"missed", kCount},
                                      {"thread_cpu_time.min", kSeconds},
                                      {"thread_cpu_time.max", kSeconds},
                                      {"thread_cpu_time.spread", kSeconds},
                                      {"finish_time.min", kSeconds},
                                      {"finish_time.max", kSeconds},
                                      {"finish_time.spread", kSeconds}}),
       [](const JobOutput& output) { return ParseWorkload("cpuburner", output.metrics); },
       {"operations", "operations_per_second"}},
      {"cyclictest", WithDistributions({"latency"}, {{"cycles", kCount}, {"threads", kCount}}),
       ParseCyclictest},
      {"ebizzy",
       {{"records_per_second", kNumber}, {"real", kSeconds}, {"user", kSeconds}, {"sys", kSeconds}},
       ParseEbizzy,
       {"records_per_second"}},
      {"forkbuild",
       WithDistributions({"job_time"}, {{"jobs", kCount},
                                        {"work", kSeconds},
                                        {"build_time", kSeconds},
                                        {"parallelism", kNumber}}),
       [](const JobOutput& output) { return ParseWorkload("forkbuild", output.metrics); },
       {"build_time"}},
      {"hackbench", {{"time", kSeconds}}, ParseHackbench, {"time", "wall_time", "cpu_time"}},
      {"hotpath",
       {{"operations", kCount}, {"time", kSeconds}},
       [](const JobOutput& output) { return ParseWorkload("hotpath", output.metrics); },
       {"time"}},
      {"hotplug-loop",
       WithDistributions({"cycle_time", "offline_time", "online_time"}, {{"cycles", kCount}}),
       [](const JobOutput& output) { return ParseWorkload("hotplug-loop", output.metrics); },
       SpeedsWith({"cycle_time", "offline_time", "online_time"}, {})},
      {"ktap", tap, ParseKtap},
      {"ping-pong",
       WithDistributions({"latency"}, {{"round_trips", kCount},
                                       {"round_trips_per_second", kNumber},
                                       {"migrations", kCount},
                                       {"cpus_seen", kCount},
                                       {"cpu_mask", kCount}}),
       [](const JobOutput& output) { return ParseWorkload("ping-pong", output.metrics); },
       SpeedsWith({"latency"}, {"round_trips", "round_trips_per_second"})},
      {"rt-app-log", WithDistributions({"run", "wakeup"}, {{"phases", kCount}, {"missed", kCount}}),
       ParseRtAppLogs},
      {"schbench",
       WithDistributions({"latency", "wakeup", "wall", "cpu", "delay"},
                         {{"rps", kNumber}, {"requests", kCount}, {"unfinished", kCount}}),
       ParseSchbench,
       {"rps", "requests"}},
      {"schedcalls", tap, ParseKtap},
      {"stress-ng",
       {{"*.bogo_ops", kCount},
        {"*.real", kSeconds},
        {"*.user", kSeconds},
        {"*.sys", kSeconds},
        {"*.ops_per_second", kNumber},
        {"*.ops_per_cpu_second", kNumber}},
       ParseStressNg,
       {"*.bogo_ops", "*.ops_per_second", "*.ops_per_cpu_second"}},
      {"taskmix",
       WithDistributions({"wakeup", "lock_wait"},
                         {{"loops", kCount}, {"events", kCount}, {"max_gap", kSeconds}}),
       [](const JobOutput& output) { return ParseWorkload("taskmix", output.metrics); }},
  };
  return formats;
}

const OutputFormat* FindOutputFormat(std::string_view name) {
  for (const OutputFormat& format : OutputFormats()) {
    if (format.name == name) return &format;
  }
  return nullptr;
}

void AddValue(const std::string& name, double value, Measurements& to) {
  if (!std::isfinite(value)) Withhold(name, "it is not a finite number", to);
  if (to.withheld.contains(name)) return;
  const auto [last, fresh] = to.values.emplace(name, value);
  if (fresh) return;
  std::vector<double>& all = to.repeats[name];
  if (all.empty()) all.push_back(last->second);
  all.push_back(last->second = value);
}

void Withhold(const std::string& name, const std::string& why, Measurements& to) {
  to.values.erase(name);
  to.repeats.erase(name);
  to.withheld.emplace(name, why);
}

Measurements JoinRuns(const std::vector<Measurements>& runs) {
  Measurements all;
  for (const Measurements& run : runs) {
    for (const auto& [name, why] : run.withheld) Withhold(name, why, all);
    for (const auto& [name, value] : run.values) AddValue(name, value, all);
    for (const auto& [name, buckets] : run.histograms) all.histograms[name] = buckets;
  }
  return all;
}

OutputError UnreadableLine(std::string_view whole, std::string_view line) {
  OutputError error(
      fmt::format("cannot read this line of {}: '{}'", whole, InertLine(line.substr(0, 200))));
  return error;
}

std::string MetricWord(std::string_view text) {
  std::string word;
  for (const char c : text) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_') {
      word += c;
    } else if (!word.empty() && word.back() != '_') {
      word += '_';
    }
  }
  while (word.ends_with('_')) word.pop_back();
  return word;
}

}  // namespace kverdict
