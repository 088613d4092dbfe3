// A chart as plain data, and Chart.js's description of it. A page has no other script of ours.
#pragma once

#include <string>
#include <vector>

#include "results/results.h"

namespace kverdict {

struct Trace {
  enum class Look { kLine, kLimit, kDots, kCrosses };

  std::string label;
  Look look = Look::kLine;
  std::size_t colour = 0;  // Also picks a marker's shape, so that colour is never all that differs.
  std::vector<std::pair<double, double>> points;
};

struct Chart {
  std::string title, x_title, y_title;
  std::vector<Trace> traces;
  std::vector<std::string> categories;  // If there are any, x is an index into them.
  bool logarithmic = false;
};

// The factor from our unit to one that suits values up to `largest`, and that unit's name.
std::pair<double, std::string> AxisUnit(Unit unit, double largest);

std::string ChartConfig(const Chart& chart);

}  // namespace kverdict
