// Intervals and tests on a handful of samples.
#pragma once

#include <span>

#include "results/results.h"

namespace kverdict {

// `risk` is that of each end of the interval. The samples' deviation is taken to be at least
// `least_deviation`, since equal samples do not prove zero variance.
Estimate Summarise(std::span<const double> samples, double risk = 0.005,
                   double least_deviation = 0);

// How likely samples with a true mean of zero are to have a mean this far from it, by Student's
// test.
double StudentTest(std::span<const double> samples, double least_deviation);

// How many of the tests, from the first, are discoveries if `rate` of those may be false.
// `chances` are in rising order.
std::size_t BenjaminiHochberg(std::span<const double> chances, double rate);

// How likely a fair coin is to give `hits` or more in `tosses`.
double SignTest(int hits, int tosses);

// How likely chance is to put `hits` or more of all the hits among `trials`, and not the controls.
double FisherTest(int hits, int trials, int control_hits, int controls);

// `b` less `a` with Welch's 99% interval, since they need share neither seeds nor spread.
Estimate WelchDifference(const Estimate& a, const Estimate& b);

// The nearest number that JSON can hold, for the result of arithmetic that may overflow.
double Finite(double value);

// The rate at which a fault would still miss all of `trials` one time in twenty.
double MissableRate(int trials);

}  // namespace kverdict
