// A timeline in numbers. Pure.
#pragma once

#include "results/explanation.h"

namespace kverdict {

using Figures = std::map<std::string, Figure>;

// For each job, group and CPU, under names such as "work: longest wait".
Figures BehaviourOf(const Timeline& timeline);

}  // namespace kverdict
