#include "matrix/expression.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "matrix/quantity.h"
#include "util/error.h"

namespace kverdict {
namespace {

const Catalog kCatalog = {{"a.0.n", Unit::kCount},
                          {"a.1.n", Unit::kCount},
                          {"my-job.time", Unit::kSeconds},
                          {"idle", Unit::kRatio}};

Comparison Compared(const std::string& text) { return ParseComparison(text, {{"x", &kCatalog}}); }

std::optional<double> ValueOf(const Expression& expression) {
  const std::map<std::string, double> values = {{"a.0.n", 2}, {"a.1.n", 6}, {"my-job.time", 0.5}};
  return Evaluate(expression, [&](const Expression& metric) {
    return values.contains(metric.metric) ? std::optional(values.at(metric.metric)) : std::nullopt;
  });
}

std::optional<double> Calculated(const std::string& text) {
  return ValueOf(ParseExpression(text, {{"x", &kCatalog}}));
}

TEST(Expression, FollowsArithmetic) {
  EXPECT_EQ(Calculated("1 + x.a.0.n * 3 - -1"), 8);
  EXPECT_EQ(Calculated("12 / (6 / 2) / 2"), 2);
  EXPECT_EQ(Calculated("mean(a.*.n) + max(a.*.n, 1) + abs(1 - a.1.n)"), 15);
  EXPECT_EQ(Calculated("my-job.time / 250 ms"), 2);
}

TEST(Expression, AMissingMetricIsNeverZero) {
  EXPECT_EQ(Calculated("0 * idle"), std::nullopt);
  EXPECT_EQ(Calculated("max(1, idle)"), std::nullopt);
  EXPECT_EQ(Calculated("1 / (a.0.n - 2)"), std::nullopt);
}

TEST(Expression, BoundsLandOnTheRightSide) {
  EXPECT_EQ(ValueOf(Compared("5 > a.0.n").upper->limit), 5);
  EXPECT_FALSE(Compared("5 > a.0.n").lower);
  const Comparison chain = Compared("always 9 >= a.0.n > 1");
  EXPECT_EQ(ValueOf(chain.upper->limit), 9);
  EXPECT_FALSE(chain.upper->strict);
  EXPECT_TRUE(chain.lower->strict);
  EXPECT_EQ(Compared("a.0.n == 0").quantifier, Comparison::Quantifier::kAlways);
}

TEST(Expression, APercentageIsInPointsOnlyBesideAPercentage) {
  EXPECT_DOUBLE_EQ(*ValueOf(Compared("idle == 30% +- 5%").upper->limit), 0.35);
  EXPECT_DOUBLE_EQ(*ValueOf(Compared("my-job.time == 2s +- 5%").upper->limit), 2.1);
}

TEST(Expression, RefusesNonsense) {
  for (const char* text : {"", "idle", "1 < 2", "idle != 1", "idle < 1 > 0", "a.*.n < 1",
                           "idle < 5ms", "my-job.time + 1 < 2s", "mix(idle) < 1", "(idle < 1"}) {
    EXPECT_THROW(Compared(text), InputError) << text;
  }
}

TEST(Expression, AgreesWithTheCompiler) {
  EXPECT_TRUE(rc::check([](std::int8_t a, std::int8_t b, std::int8_t c) {
    RC_ASSERT(Calculated(fmt::format("{0} - {1} * {2} - ({0} - {2})", a, b, c)) ==
              std::optional<double>(a - b * c - (a - c)));
  }));
}

TEST(Quantity, DurationsComeBackExactly) {
  EXPECT_TRUE(rc::check([](std::uint32_t count) {
    RC_ASSERT(ParseDuration(fmt::format("{}us", count)).count() == count * 1000LL);
  }));
  EXPECT_EQ(ParseSize("1.5 GiB"), 3U << 29);
  for (const char* text : {"5", "-1s", "5%", "s", "1e99h"}) {
    EXPECT_THROW(ParseDuration(text), InputError) << text;
  }
}

}  // namespace
}  // namespace kverdict
