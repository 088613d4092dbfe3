#include "workloads/histogram.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>

namespace workload {
namespace {

TEST(Histogram, APercentileIsWithinHalfAPercentOfTheSample) {
  EXPECT_TRUE(rc::check([] {
    std::vector<std::int64_t> times(*rc::gen::inRange(1, 200));
    Histogram first, second;
    for (std::int64_t& time : times) {
      time = *rc::gen::inRange<std::int64_t>(0, 4000) << *rc::gen::inRange(0, 30);
      (time % 3 == 0 ? first : second).Record(Nanos(time));
    }
    first.Merge(second);
    std::ranges::sort(times);
    for (const std::size_t percent : {50, 75, 100}) {
      const auto exact = static_cast<double>(times[(times.size() * percent + 99) / 100 - 1]);
      RC_ASSERT(std::abs(double(first.Percentile(double(percent)).count()) - exact) <=
                0.005 * exact);
    }
    RC_ASSERT(first.max() == Nanos(times.back()));
  }));
}

}  // namespace
}  // namespace workload
