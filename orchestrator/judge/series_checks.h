// What a review concludes of the series as a whole: whether each patch builds, and whether its code
// was compiled and booted at all.
#pragma once

#include "judge/judge.h"

namespace kverdict {

inline constexpr const char* kEachPatchBuilds = "each-patch-builds";

// Adds cells and caveats.
void JudgeSeries(const Matrix& matrix, const Results& run, Judgement& judgement);

// A series whose changed lines have instructions, none of which ran, has not been tested.
void JudgeCoverage(const Results& run, Judgement& judgement);

}  // namespace kverdict
