// Failures that the user knows of, and excuses for a while.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "results/results.h"

namespace kverdict {

struct Waiver {
  std::string test;    // Or a cell.
  std::string target;  // Empty: every branch and series.
  std::string reason;
  std::string expires;  // The last day that it holds, as 2030-01-31.
};

// Throws InputError.
std::vector<Waiver> ReadWaivers(const std::filesystem::path& file);

// A failed cell that a waiver covers on the run's day becomes an xfail. One that has expired is
// noted.
void Waive(const std::vector<Waiver>& waivers, const std::string& target, Results& results);

}  // namespace kverdict
