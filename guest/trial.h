// One trial, from setting the guest up to putting it back.
#pragma once

#include <vector>

#include "guest/protocol.h"

namespace kverdict::guest {

// `boot_cpus` is where the agent could run at boot.
TrialResult RunTrial(const Plan& plan, const Trial& trial, const std::vector<int>& boot_cpus);

// The result of a trial none of whose jobs started.
TrialResult Unrun(const Trial& trial);

}  // namespace kverdict::guest
