// Intervals and tests on a handful of samples.
#pragma once

#include <span>

#include "results/results.h"

namespace kverdict {

// `risk` is that of each end of the interval. The samples' deviation is taken to be at least
// `least_deviation`, since equal samples do not prove zero variance.
Estimate Summarise(std::span<const double> samples, double risk = 0.005,
                   double least_deviation = 0);

// How likely a fair coin is to give `hits` or more in `tosses`.
double SignTest(int hits, int tosses);

// How likely all `hits` are to fall among `trials`, and none among `controls`, by chance.
double FisherTest(int hits, int trials, int controls);

// The rate at which a fault would still miss all of `trials` one time in twenty.
double MissableRate(int trials);

}  // namespace kverdict
