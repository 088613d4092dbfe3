// Holds an audited trial against the model of cpusets, step by step.
#pragma once

#include "guest/protocol.h"
#include "results/results.h"

namespace kverdict {

// The first rule that is broken, as a splat, unless one of the RE2 patterns allows its title.
std::optional<Fault> CheckCpusets(const guest::Trial& trial, const guest::TrialResult& result,
                                  const std::vector<std::string>& allowed);

}  // namespace kverdict
