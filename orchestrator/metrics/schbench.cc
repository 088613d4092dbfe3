// Our schbench, and the three generations of upstream's.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

#include "metrics/distribution.h"
#include "metrics/parsers.h"
#include "util/text.h"

namespace kverdict {
namespace {

// One table of percentiles, in microseconds.
struct LatencyTable {
  std::optional<std::int64_t> samples;
  std::map<int, double> by_per_mille;
  std::optional<double> min, max;
};

struct UpstreamReport {
  std::map<std::string, LatencyTable> tables;
  std::optional<double> rps;
};

// Tables are printed at intervals, so a later one replaces an earlier one of its kind.
void ReadUpstreamText(std::string_view text, UpstreamReport& report) {
  static const RE2 heading(R"((Latency|Wakeup Latencies|Request Latencies) percentiles \(usec\))"
                           R"((?: runtime \d+ \(s\))?(?: \((\d{1,15}) total samples\))?)");
  static const RE2 row(R"(\*?\s*(\d{1,2}\.\d+)th: +(\d{1,15})(?: +\(\d+ samples\))?)");
  static const RE2 range(R"((?:over=\d+, )?min=(\d{1,15}), max=(\d{1,15}))");
  static const RE2 rate(R"((?:average )?rps: (\d{1,15}\.\d+)(?: p95 .*)?)");

  LatencyTable* table = nullptr;
  for (const std::string_view untrimmed : Lines(text)) {
    const std::string_view line = Trim(untrimmed);
    std::string kind, samples;
    double first = 0, second = 0;
    if (RE2::FullMatch(line, heading, &kind, &samples)) {
      table = &report.tables[kind.starts_with("Wakeup") ? "wakeup" : "latency"];
      *table = {};
      if (!samples.empty()) table->samples = std::stoll(samples);
    } else if (table != nullptr && RE2::FullMatch(line, row, &first, &second)) {
      table->by_per_mille[static_cast<int>(std::lround(first * 10))] = second;
    } else if (table != nullptr && RE2::FullMatch(line, range, &first, &second)) {
      table->min = first;
      table->max = second;
      table = nullptr;
    } else if (RE2::FullMatch(line, rate, &first)) {
      report.rps = first;
    } else if (!line.empty()) {
      table = nullptr;  // Above all at "RPS percentiles", whose rows look the same.
    }
  }
}

void ReadUpstreamJson(std::string_view text, UpstreamReport& report) {
  const nlohmann::json json = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.contains("int")) return;
  const auto number = [&](const std::string& key) -> std::optional<double> {
    const auto found = json["int"].find(key);
    if (found == json["int"].end() || !found->is_number()) return std::nullopt;
    return found->get<double>();
  };
  for (const auto& [name, label] :
       {std::pair("wakeup", "wakeup_latency"), std::pair("latency", "request_latency")}) {
    LatencyTable table{.min = number(fmt::format("{}_min", label)),
                       .max = number(fmt::format("{}_max", label))};
    for (const Percentile& percentile : kPercentiles) {
      if (const auto value =
              number(fmt::format("{}_pct{:.1f}", label, percentile.per_mille / 10.0))) {
        table.by_per_mille[percentile.per_mille] = *value;
      }
    }
    if (!table.by_per_mille.empty()) report.tables[name] = table;
  }
  report.rps = number("rps_pct50.0");
}

// Where no count is printed, the table still proves one: a percentile that is below the maximum
// has a sample beyond it, which for the 99.9th takes 1000 samples.
std::int64_t ProvenSamples(const LatencyTable& table, double max) {
  constexpr double kBucketWidth = 1.004;
  std::int64_t samples = 1;
  for (const auto& [per_mille, value] : table.by_per_mille) {
    if (per_mille < 1000 && value * kBucketWidth < max) samples = 1000 / (1000 - per_mille);
  }
  return samples;
}

void AddLatencyTable(const std::string& name, const LatencyTable& table, Measurements& to) {
  if (table.samples == 0) {
    AddDistribution(name, {}, to);
    return;
  }
  if (table.by_per_mille.empty() || !table.min || !table.max) {
    throw OutputError(fmt::format("schbench's last table of {} percentiles is incomplete", name));
  }
  to.values[name + ".min"] = *table.min / 1e6;
  to.values[name + ".max"] = *table.max / 1e6;
  const std::int64_t samples = table.samples.value_or(ProvenSamples(table, *table.max));
  for (const Percentile& percentile : kPercentiles) {
    const auto row = table.by_per_mille.find(percentile.per_mille);
    if (row == table.by_per_mille.end()) continue;
    if (table.samples || SamplesBeyond(percentile, samples) >= kFewestSamplesBeyond) {
      AddPercentile(name, percentile, row->second / 1e6, samples, to);
    } else {
      to.withheld[MetricName(name, percentile)] = fmt::format(
          "this schbench does not count its samples, and its output does not prove that {} lie "
          "beyond this percentile",
          kFewestSamplesBeyond);
    }
  }
}

}  // namespace

Measurements ParseSchbench(const JobOutput& output) {
  // Upstream writes there only if told to, and its JSON has a member "int".
  if (!Trim(output.metrics).empty() && output.metrics.find("\"int\"") == std::string_view::npos) {
    return ParseWorkload("schbench", output.metrics);
  }

  // The text comes first, since only it has the number of samples.
  UpstreamReport report;
  ReadUpstreamText(output.err, report);
  ReadUpstreamText(output.out, report);
  if (report.tables.empty()) {
    ReadUpstreamJson(Trim(output.metrics).empty() ? output.out : output.metrics, report);
  }
  if (report.tables.empty()) throw OutputError("schbench printed no table of percentiles");

  Measurements result;
  for (const auto& [name, table] : report.tables) {
    AddLatencyTable(name, table, result);
    if (name == "latency" && table.samples) {
      result.values["requests"] = static_cast<double>(*table.samples);
    }
  }
  if (report.rps) result.values["rps"] = *report.rps;
  return result;
}

}  // namespace kverdict
