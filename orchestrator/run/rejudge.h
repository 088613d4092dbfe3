// Judging stored trials under a matrix whose criteria have been edited.
#pragma once

#include "results/results.h"
#include "run/plan.h"

namespace kverdict {

// Boots nothing. Throws InputError if the matrix no longer describes those trials.
Results Rejudge(Results stored, Plan plan);

}  // namespace kverdict
