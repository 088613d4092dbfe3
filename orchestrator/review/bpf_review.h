// Reviews in which the thing under test is a sched_ext scheduler, or the class that runs it.
#pragma once

#include "review/review.h"

namespace kverdict {

// If the patches change no code but sched_ext's: the example that exercises them best.
std::optional<BpfScheduler> SchedulerFor(const std::vector<Patch>& patches);

// One kernel with its scheduler, against the same without it. As RunPlan.
Results ReviewScheduler(const Candidate& subject, const Testbed& testbed);

}  // namespace kverdict
