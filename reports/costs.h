// What the hot paths cost with and without a change, in words and tables.
#pragma once

#include "reports/text_layout.h"
#include "results/results.h"

namespace kverdict {

bool HasCosts(const CellResult& cell, const Results& results);

// A line for each test: its first cell's instructions on both kernels, and each cell's change.
Grid CostGrid(const Results& results);

// A line for each cell, with every count on both kernels.
Grid FullCostGrid(const Results& results);

// The changes of one count that have the same main cause.
struct CostStory {
  std::string summary;
  std::vector<std::string> causes;
};

// The largest first.
std::vector<CostStory> CostStories(const Results& results);

// Empty if sizes were not measured.
std::string SizesSentence(const Results& results);

inline constexpr const char* kCostsAreNotTime =
    "These are counts from an emulator, for one operation, and not times. '=' is no change beyond "
    "noise.";

}  // namespace kverdict
