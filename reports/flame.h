// Where a path's instructions are spent, on two kernels.
#pragma once

#include "reports/page.h"
#include "reports/report.h"

namespace kverdict {

// A differential flame graph for each test that has costs, of the cell that changed most.
PageList FlameGraphs(const Results& results, const ReportSettings& settings);

}  // namespace kverdict
