// What sets two traced runs apart. Pure.
#pragma once

#include "explain/figures.h"

namespace kverdict {

// The largest first. `base_again` is the base with another seed for the machine: what differs there
// too is chance, and is left out. A figure that a run lacks counts as 0.
std::vector<Difference> LargestDifferences(const Figures& subject, const Figures& base,
                                           const Figures& base_again);

// It prefers a CPU on which the two runs of the base still agree.
std::optional<Parting> FirstParting(const Timeline& subject, const Timeline& base,
                                    const Timeline& base_again);

}  // namespace kverdict
