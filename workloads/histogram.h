// A distribution of times, for one thread to record into. No bucket is wider than 0.4% of its
// value.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "workloads/timing.h"

namespace workload {

class Histogram {
 public:
  Histogram() : counts_(IndexOf(kLongest) + 1) {}

  // Allocates nothing and takes no lock. A negative time counts as zero.
  void Record(Nanos time) {
    const std::int64_t value = std::clamp<std::int64_t>(time.count(), 0, kLongest);
    ++counts_[IndexOf(value)];
    ++samples_;
    sum_ += static_cast<double>(value);
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
  }

  void Merge(const Histogram& other);

  std::int64_t samples() const { return samples_; }
  Nanos min() const { return Nanos(samples_ == 0 ? 0 : min_); }
  Nanos max() const { return Nanos(max_); }
  double mean_seconds() const { return samples_ == 0 ? 0 : sum_ / 1e9 / double(samples_); }

  // By nearest rank.
  Nanos Percentile(double percent) const;

  // The middle and the count of each bucket that has samples, ascending.
  std::vector<std::pair<Nanos, std::int64_t>> Buckets() const;

 private:
  static constexpr int kBits = 8;
  static constexpr std::int64_t kLongest = (std::int64_t{1} << 42) - 1;  // Over an hour.

  static std::size_t IndexOf(std::int64_t value) {
    const int shift = std::max(0, 63 - std::countl_zero(std::uint64_t(value)) - kBits);
    return (std::size_t(shift) << kBits) + (value >> shift);
  }

  std::vector<std::int64_t> counts_;
  std::int64_t samples_ = 0, min_ = kLongest, max_ = 0;
  double sum_ = 0;
};

}  // namespace workload
