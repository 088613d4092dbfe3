// Reads what workloads/report.h writes.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "metrics/distribution.h"
#include "metrics/parsers.h"
#include "util/text.h"

namespace kverdict {
namespace {

const nlohmann::json::object_t& Members(const nlohmann::json& report, const char* key) {
  return report.at(key).get_ref<const nlohmann::json::object_t&>();
}

Distribution ReadHistogram(const nlohmann::json& histogram) {
  Distribution distribution{
      .min = histogram.at("min"), .max = histogram.at("max"), .mean = histogram.at("mean")};
  std::vector<Bucket>& buckets = distribution.buckets;
  for (const nlohmann::json& pair : histogram.at("buckets")) {
    if (!pair.at(1).is_number_unsigned()) throw OutputError("a bucket's count is not a count");
    const Bucket bucket{.value = pair.at(0), .count = pair.at(1)};
    if (bucket.count <= 0 || (!buckets.empty() && bucket.value <= buckets.back().value)) {
      throw OutputError("a histogram has a bucket that is empty or out of order");
    }
    buckets.push_back(bucket);
  }
  return distribution;
}

}  // namespace

Measurements ParseWorkload(const std::string& program, std::string_view json) {
  if (Trim(json).empty()) throw OutputError(program + " ended without writing its metrics");
  // A guest must not be able to pass off a number as one that the harness measured.
  const auto known = [&](const std::string& name) {
    if (FindOutputFormat(program)->metrics.contains(name)) return name;
    throw OutputError(fmt::format("{} has no metric '{}'", program, InertLine(name.substr(0, 80))));
  };
  try {
    const nlohmann::json report = nlohmann::json::parse(json);
    if (report.at("workload").get<std::string>() != program) {
      throw OutputError(fmt::format("the metrics file was not written by {}", program));
    }
    Measurements result;
    for (const auto& [name, value] : Members(report, "values")) result.values[known(name)] = value;
    for (const auto& [name, reason] : Members(report, "withheld")) {
      result.withheld[known(name)] = InertLine(reason.get<std::string>());
    }
    for (const auto& [name, histogram] : Members(report, "histograms")) {
      known(name + ".mean");
      AddDistribution(name, ReadHistogram(histogram), result);
    }
    return result;
  } catch (const nlohmann::json::exception& error) {
    throw OutputError(fmt::format("the metrics file of {} is malformed: {}", program,
                                  InertLine(std::string_view(error.what()).substr(0, 200))));
  }
}

}  // namespace kverdict
