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
  Estimate estimate{int(samples.size()), boost::math::statistics::mean(samples), least, most};
  if (estimate.n < 2) return estimate;
  const double deviation = std::sqrt(boost::math::statistics::sample_variance(samples));
  estimate.half_width = StudentQuantile(estimate.n - 1, risk) *
                        std::max(deviation, least_deviation) / std::sqrt(estimate.n);
  return estimate;
}

double SignTest(int hits, int tosses) {
  return cdf(boost::math::binomial(tosses, 0.5), tosses - hits);
}

double FisherTest(int hits, int trials, int controls) {
  return pdf(boost::math::hypergeometric(hits, trials, trials + controls), hits);
}

double MissableRate(int trials) {
  return boost::math::binomial::find_upper_bound_on_p(trials, 0, 0.05);
}

}  // namespace kverdict
