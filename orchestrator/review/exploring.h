// Exploring as a run of its own: of one kernel, or of a series against its base.
#pragma once

#include "explore/explorer.h"
#include "review/review.h"

namespace kverdict {

// Has no cells. Without a base, nothing is compared.
Plan PlanExploring(const Testbed& testbed, const Candidate& subject,
                   const std::optional<Candidate>& base);

// Puts what exploring gave into the results of a run.
void RecordExploration(const Explored& explored, Results& results);

// As RunPlan. `review` may have a series of no patches.
Results RunExploration(const ReviewRequest& review, ExploreRequest request, const Testbed& testbed);

}  // namespace kverdict
