// Which charts explain a cell.
#pragma once

#include <filesystem>
#include <vector>

#include "reports/chart.h"

namespace kverdict {

// `trials` are the cell's. Reads their details from the run directory.
std::vector<Chart> ChartsOf(const CellResult& cell, const std::vector<const Trial*>& trials,
                            const std::filesystem::path& run);

}  // namespace kverdict
