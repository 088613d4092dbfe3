#include "judge/statistics.h"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/hypergeometric.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>
#include <map>

namespace kverdict {
namespace {

// Large runs ask for the same few values again and again.
double StudentQuantile(int freedom, double risk) {
  thread_local std::map<std::pair<int, double>, double> known;
  const auto [entry, fresh] = known.try_emplace({freedom, risk});
  if (fresh) entry->second = quantile(complement(boost::math::students_t(freedom), risk));
  return entry->second;
}

}  // namespace

Estimate Summarise(std::span<const double> samples, double risk, double least_deviation) {
  if (samples.empty()) return {};
  const auto [least, most] = std::ranges::minmax(samples);
  // Scaled by a power of two, which loses nothing, so that no sum or square overflows.
  const int exponent = std::ilogb(std::max({std::abs(least), std::abs(most), 1.0}));
  std::vector<double> scaled(samples.begin(), samples.end());
  for (double& sample : scaled) sample = std::ldexp(sample, -exponent);
  const double mean = std::ldexp(boost::math::statistics::mean(scaled), exponent);
  Estimate estimate{int(samples.size()), std::clamp(mean, least, most), least, most};
  if (estimate.n < 2) return estimate;
  const double deviation =
      std::ldexp(std::sqrt(boost::math::statistics::sample_variance(scaled)), exponent);
  estimate.half_width = Finite(StudentQuantile(estimate.n - 1, risk) *
                               std::max(deviation, least_deviation) / std::sqrt(estimate.n));
  return estimate;
}

double StudentTest(std::span<const double> samples, double least_deviation) {
  constexpr double kAnyRisk = 0.25;
  const Estimate estimate = Summarise(samples, kAnyRisk, least_deviation);
  if (!estimate.half_width || estimate.mean == 0) return 1;
  const double error = *estimate.half_width / StudentQuantile(estimate.n - 1, kAnyRisk);
  return 2 * cdf(complement(boost::math::students_t(estimate.n - 1),
                            Finite(std::abs(estimate.mean) / error)));
}

std::size_t BenjaminiHochberg(std::span<const double> chances, double rate) {
  std::size_t count = chances.size();
  while (count > 0 && chances[count - 1] > rate * double(count) / double(chances.size())) --count;
  return count;
}

double SignTest(int hits, int tosses) {
  return cdf(boost::math::binomial(tosses, 0.5), tosses - hits);
}

double FisherTest(int hits, int trials, int control_hits, int controls) {
  const int all_hits = hits + control_hits;
  const boost::math::hypergeometric chance(all_hits, trials, trials + controls);
  double tail = 0;
  for (int among = hits; among <= std::min(all_hits, trials); ++among) tail += pdf(chance, among);
  return tail;
}

Estimate WelchDifference(const Estimate& a, const Estimate& b) {
  constexpr double kRisk = 0.005;
  Estimate difference{.n = std::min(a.n, b.n), .mean = Finite(b.mean - a.mean)};
  if (!a.half_width || !b.half_width || difference.n < 2) return difference;
  const double error_a = *a.half_width / StudentQuantile(a.n - 1, kRisk);
  const double error_b = *b.half_width / StudentQuantile(b.n - 1, kRisk);
  const double error = Finite(std::hypot(error_a, error_b));
  difference.half_width = 0;
  if (error == 0) return difference;
  const double freedom =
      1 / (std::pow(error_a / error, 4) / (a.n - 1) + std::pow(error_b / error, 4) / (b.n - 1));
  difference.half_width =
      Finite(quantile(complement(boost::math::students_t(freedom), kRisk)) * error);
  return difference;
}

double Finite(double value) {
  using Limits = std::numeric_limits<double>;
  return std::clamp(value, Limits::lowest(), Limits::max());
}

double MissableRate(int trials) {
  return boost::math::binomial::find_upper_bound_on_p(trials, 0, 0.05);
}

}  // namespace kverdict
