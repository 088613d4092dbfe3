#include "workloads/histogram.h"

#include <cmath>

namespace workload {

void Histogram::Merge(const Histogram& other) {
  for (auto i = IndexOf(other.min_); i <= IndexOf(other.max_); ++i) counts_[i] += other.counts_[i];
  samples_ += other.samples_;
  sum_ += other.sum_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
}

Nanos Histogram::Percentile(double percent) const {
  auto rank = static_cast<std::int64_t>(std::ceil(percent / 100 * double(samples_) - 1e-9));
  for (const auto& [middle, count] : Buckets()) {
    rank -= count;
    if (rank <= 0) return std::clamp(middle, min(), max());
  }
  return max();
}

std::vector<std::pair<Nanos, std::int64_t>> Histogram::Buckets() const {
  std::vector<std::pair<Nanos, std::int64_t>> buckets;
  for (auto i = IndexOf(min_); i <= IndexOf(max_); ++i) {
    if (counts_[i] == 0) continue;
    const auto shift = std::max<std::size_t>(i >> kBits, 1) - 1;
    const std::size_t low = (i - (shift << kBits)) << shift;
    buckets.emplace_back(Nanos(low + (std::size_t{1} << shift) / 2), counts_[i]);
  }
  return buckets;
}

}  // namespace workload
