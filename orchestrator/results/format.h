// Numbers as people read them.
#pragma once

#include <string>

#include "results/results.h"

namespace kverdict {

// Three significant digits, with the unit: "12.5 ms", "30.2%", "1.02". Whole counts are exact.
std::string FormatValue(double value, Unit unit);

// "12.5 ±0.3 ms", or as FormatValue where there is no interval.
std::string FormatEstimate(const Estimate& estimate, Unit unit);

}  // namespace kverdict
