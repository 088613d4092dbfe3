// Which functions, lines and variables a change in cost comes from.
#pragma once

#include <filesystem>

#include "kernel/kernel.h"
#include "results/results.h"

namespace kverdict {

// What a count comes to at each source line, by its function and then by its text. Those stay the
// same where lines move, and where the compiler inlines otherwise.
struct LineCost {
  std::string place;  // "FILE:LINE".
  double amount = 0;
};
using CostsBySource = std::map<std::string, std::map<std::string, LineCost>>;

// The few functions that changed most in the direction of the whole, each with such a line. One
// that was only renamed is not among them.
std::vector<CostCause> BlameFunctions(CostsBySource base, const CostsBySource& subject);

// For each of the run's costs that changed. `run` is its directory.
std::vector<CostBlame> BlameCosts(const Results& results, const Kernel& base, const Kernel& subject,
                                  const std::filesystem::path& run);

}  // namespace kverdict
