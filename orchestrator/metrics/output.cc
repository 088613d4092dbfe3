#include "metrics/output.h"

#include <cctype>
#include <initializer_list>

#include "metrics/distribution.h"
#include "metrics/parsers.h"

namespace kverdict {
namespace {

using MetricTable = std::map<std::string, Unit>;

MetricTable WithDistributions(std::initializer_list<const char*> distributions, MetricTable table) {
  for (const char* distribution : distributions) {
    for (const std::string& name : DistributionMetrics(distribution)) table[name] = Unit::kSeconds;
  }
  return table;
}

}  // namespace

const std::vector<OutputFormat>& OutputFormats() {
  using enum Unit;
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
       [](const JobOutput& output) { return ParseWorkload("cpuburner", output.metrics); }},
      {"cyclictest", WithDistributions({"latency"}, {{"cycles", kCount}, {"threads", kCount}}),
       ParseCyclictest},
      {"ebizzy",
       {{"records_per_second", kNumber}, {"real", kSeconds}, {"user", kSeconds}, {"sys", kSeconds}},
       ParseEbizzy},
      {"forkbuild",
       WithDistributions({"job_time"}, {{"jobs", kCount},
                                        {"work", kSeconds},
                                        {"build_time", kSeconds},
                                        {"parallelism", kNumber}}),
       [](const JobOutput& output) { return ParseWorkload("forkbuild", output.metrics); }},
      {"hackbench", {{"time", kSeconds}}, ParseHackbench},
      {"hotplug-loop",
       WithDistributions({"cycle_time", "offline_time", "online_time"}, {{"cycles", kCount}}),
       [](const JobOutput& output) { return ParseWorkload("hotplug-loop", output.metrics); }},
      {"ktap",
       {{"passed", kCount}, {"failed", kCount}, {"skipped", kCount}, {"test.*", kCount}},
       ParseKtap},
      {"ping-pong",
       WithDistributions({"latency"}, {{"round_trips", kCount},
                                       {"round_trips_per_second", kNumber},
                                       {"migrations", kCount},
                                       {"cpus_seen", kCount},
                                       {"cpu_mask", kCount}}),
       [](const JobOutput& output) { return ParseWorkload("ping-pong", output.metrics); }},
      {"schbench",
       WithDistributions({"latency", "wakeup", "wall", "cpu", "delay"},
                         {{"rps", kNumber}, {"requests", kCount}, {"unfinished", kCount}}),
       ParseSchbench},
      {"stress-ng",
       {{"*.bogo_ops", kCount},
        {"*.real", kSeconds},
        {"*.user", kSeconds},
        {"*.sys", kSeconds},
        {"*.ops_per_second", kNumber},
        {"*.ops_per_cpu_second", kNumber}},
       ParseStressNg},
  };
  return formats;
}

const OutputFormat* FindOutputFormat(std::string_view name) {
  for (const OutputFormat& format : OutputFormats()) {
    if (format.name == name) return &format;
  }
  return nullptr;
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
