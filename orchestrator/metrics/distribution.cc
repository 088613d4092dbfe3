#include "metrics/distribution.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace kverdict {
namespace {

std::optional<double> ValueAtRank(const std::vector<Bucket>& buckets, std::int64_t rank) {
  for (const Bucket& bucket : buckets) {
    rank -= bucket.count;
    if (rank <= 0) return bucket.value;
  }
  return std::nullopt;
}

}  // namespace

std::string MetricName(const std::string& distribution, const Percentile& percentile) {
  return fmt::format("{}.{}", distribution, percentile.name);
}

std::vector<std::string> DistributionMetrics(const std::string& name) {
  std::vector<std::string> names = {name + ".min", name + ".max", name + ".mean"};
  for (const Percentile& percentile : kPercentiles) names.push_back(MetricName(name, percentile));
  return names;
}

std::int64_t SamplesBeyond(const Percentile& percentile, std::int64_t samples) {
  return samples * (1000 - percentile.per_mille) / 1000;
}

Distribution DistributionOf(std::vector<double> samples) {
  if (samples.empty()) return {};
  std::ranges::sort(samples);
  Distribution distribution{.min = samples.front(), .max = samples.back()};
  for (const double sample : samples) {
    if (distribution.buckets.empty() || distribution.buckets.back().value != sample)
      distribution.buckets.push_back({sample});
    ++distribution.buckets.back().count;
    distribution.mean += sample / double(samples.size());
  }
  return distribution;
}

void AddPercentile(const std::string& name, const Percentile& percentile, double value,
                   std::int64_t samples, Measurements& to) {
  const std::int64_t beyond = SamplesBeyond(percentile, samples);
  if (beyond >= kFewestSamplesBeyond) {
    to.values[MetricName(name, percentile)] = value;
    return;
  }
  to.withheld[MetricName(name, percentile)] = fmt::format(
      "only {} of {} samples lie beyond it; it takes {}, so {} samples in all", beyond, samples,
      kFewestSamplesBeyond, kFewestSamplesBeyond * 1000 / (1000 - percentile.per_mille));
}

void AddDistribution(const std::string& name, const Distribution& distribution, Measurements& to) {
  std::int64_t samples = distribution.overflows;
  for (const Bucket& bucket : distribution.buckets) {
    if (bucket.count > kMostSamples - samples) {
      throw OutputError(fmt::format("'{}' has an impossible number of samples", name));
    }
    samples += bucket.count;
  }
  if (samples == 0) {
    for (const std::string& metric : DistributionMetrics(name)) {
      to.withheld[metric] = "there are no samples";
    }
    return;
  }
  if (distribution.min > distribution.max) {
    throw OutputError(fmt::format("the minimum of '{}' is above its maximum", name));
  }

  to.values[name + ".min"] = distribution.min;
  to.values[name + ".max"] = distribution.max;
  to.values[name + ".mean"] = distribution.mean;
  to.histograms[name] = distribution.buckets;
  for (const Percentile& percentile : kPercentiles) {
    const std::int64_t rank = samples - SamplesBeyond(percentile, samples);
    if (const std::optional<double> value = ValueAtRank(distribution.buckets, rank)) {
      // The middle of a bucket may lie outside the range of the samples.
      AddPercentile(name, percentile, std::clamp(*value, distribution.min, distribution.max),
                    samples, to);
    } else {
      to.withheld[MetricName(name, percentile)] = "it lies above the histogram's last bucket";
    }
  }
}

}  // namespace kverdict
