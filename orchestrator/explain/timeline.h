// From what the tracer saw to who ran where and when. Pure.
#pragma once

#include "explain/probes.h"
#include "results/explanation.h"

namespace kverdict {

// What the agent says of a trial, in its own time.
struct TrialOutline {
  int cpus = 0;
  std::vector<Event> jobs;    // The starts, in order.
  std::optional<double> end;  // Unset if the kernel did not get that far.
};

Timeline DrawTimeline(const std::vector<Sighting>& sightings, const TrialOutline& outline);

}  // namespace kverdict
