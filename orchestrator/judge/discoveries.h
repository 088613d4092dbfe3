// The verdict on what exploring found.
#pragma once

#include "judge/judge.h"
#include "judge/rates.h"

namespace kverdict {

// Whether the series is to blame for it, or how many boots of each kernel would tell.
RateTest WeighDiscovery(const Discovery& discovery);

// Adds a cell for the exploration, and one for each finding.
void JudgeExploration(const Results& run, Judgement& judgement);

}  // namespace kverdict
