// The figures of a cell, arm beside arm.
#pragma once

#include "judge/evidence.h"

namespace kverdict {

// What the cell measures, and then the metrics that its criteria name.
std::vector<Row> Tabulate(const Cell& cell, const CellEvidence& evidence);

}  // namespace kverdict
