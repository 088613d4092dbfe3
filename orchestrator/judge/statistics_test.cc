#include "judge/statistics.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cmath>
#include <random>

#include "judge/rates.h"

namespace kverdict {
namespace {

TEST(Statistics, HugeSamplesStayFinite) {
  for (const double other : {1.7e308, -1.7e308, 0.0}) {
    const Estimate estimate = Summarise(std::vector{1.7e308, 1.7e308, other});
    EXPECT_TRUE(std::isfinite(estimate.mean) && std::isfinite(estimate.half_width.value()));
  }
}

TEST(Statistics, WelchsIntervalOfTwoEqualSpreads) {
  const Estimate a = Summarise(std::vector<double>{1, 2, 3}),
                 b = Summarise(std::vector<double>{5, 6, 7});
  EXPECT_EQ(WelchDifference(a, b).mean, 4);
  EXPECT_NEAR(WelchDifference(a, b).half_width.value(), 4.604 * std::sqrt(2.0 / 3), 0.001);
}

// The subject has just shown it, which is the worst case: the first occurrence costs nothing.
int BlamedOf(int runs, double subject_rate, double base_rate) {
  std::mt19937 random(1);
  int blamed = 0;
  for (int run = 0; run < runs; ++run) {
    Occurrences subject = {true}, base;
    RateTest test;
    while ((test = CompareRates(subject, base)).outcome == RateTest::Outcome::kWanting) {
      while (std::ssize(subject) < test.subject_trials)
        subject.emplace_back(std::bernoulli_distribution(subject_rate)(random));
      while (std::ssize(base) < test.base_trials)
        base.emplace_back(std::bernoulli_distribution(base_rate)(random));
    }
    blamed += test.outcome == RateTest::Outcome::kHigher ? 1 : 0;
  }
  return blamed;
}

TEST(Rates, AnEqualRateIsBlamedAtMostOnceInAHundred) {
  for (const double rate : {0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9})
    EXPECT_LE(BlamedOf(3000, rate, rate), 30) << rate;
}

TEST(Rates, ANewAndFrequentEventIsBlamed) {
  EXPECT_EQ(BlamedOf(100, 1, 0), 100);
  EXPECT_GE(BlamedOf(100, 0.4, 0), 95);
}

TEST(Statistics, MatchesPublishedTables) {
  EXPECT_NEAR(*Summarise(std::vector<double>{1, 2, 3}).half_width, 9.925 / std::sqrt(3), 0.001);
  EXPECT_NEAR(SignTest(7, 7), 1.0 / 128, 1e-12);
  EXPECT_NEAR(SignTest(9, 10), 11.0 / 1024, 1e-12);
  EXPECT_NEAR(FisherTest(3, 3, 0, 7), 1.0 / 120, 1e-12);
  EXPECT_NEAR(FisherTest(3, 4, 1, 4), 17.0 / 70, 1e-12);
  EXPECT_NEAR(StudentTest(std::vector<double>{1, 2, 3}, 0), 0.0742, 0.0001);
  EXPECT_EQ(BenjaminiHochberg(std::vector{0.001, 0.03, 0.035, 0.5}, 0.05), 3U);
  EXPECT_NEAR(MissableRate(3), 1 - std::cbrt(0.05), 1e-9);
}

TEST(Statistics, AnIntervalFollowsShiftAndScale) {
  EXPECT_TRUE(rc::check([](std::vector<std::int16_t> numbers, std::int16_t shift) {
    numbers.insert(numbers.end(), {0, 1});
    std::vector<double> plain(numbers.begin(), numbers.end()), moved = plain;
    for (double& one : moved) one = shift - 3 * one;
    const Estimate before = Summarise(plain), after = Summarise(moved);
    RC_ASSERT(std::abs(after.mean - (shift - 3 * before.mean)) < 1e-6);
    RC_ASSERT(std::abs(*after.half_width - 3 * *before.half_width) < 1e-6);
  }));
}

}  // namespace
}  // namespace kverdict
