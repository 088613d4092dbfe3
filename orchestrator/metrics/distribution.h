// The metrics that describe a distribution of times, and when a percentile means anything.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/output.h"

namespace kverdict {

struct Percentile {
  std::string_view name;
  int per_mille;
};

inline constexpr std::array<Percentile, 7> kPercentiles = {{{"p50", 500},
                                                            {"p75", 750},
                                                            {"p90", 900},
                                                            {"p95", 950},
                                                            {"p99", 990},
                                                            {"p99_5", 995},
                                                            {"p99_9", 999}}};

inline constexpr std::int64_t kFewestSamplesBeyond = 10;

// Keeps sums of untrusted counts, and their products with a per mille, within 64 bits.
inline constexpr std::int64_t kMostSamples = 1'000'000'000'000'000;

struct Distribution {
  std::vector<Bucket> buckets;  // Ascending; none empty.
  std::int64_t overflows = 0;   // Samples above the last bucket.
  double min = 0, max = 0, mean = 0;
};

Distribution DistributionOf(std::vector<double> samples);

// "latency.p50" to "latency.p99_9", "latency.min", "latency.max" and "latency.mean".
std::vector<std::string> DistributionMetrics(const std::string& name);

std::string MetricName(const std::string& distribution, const Percentile& percentile);

// By nearest rank.
std::int64_t SamplesBeyond(const Percentile& percentile, std::int64_t samples);

// Gives the percentile its value, or withholds it if `samples` cannot support it.
void AddPercentile(const std::string& name, const Percentile& percentile, double value,
                   std::int64_t samples, Measurements& to);

// Gives or withholds each of DistributionMetrics(name), and keeps the histogram.
void AddDistribution(const std::string& name, const Distribution& distribution, Measurements& to);

}  // namespace kverdict
