// Counts the load balancer's work in one trial.
#pragma once

#include "guest/protocol.h"

namespace kverdict::guest {

// Turns the kernel's schedstats on, unless its work is being counted. Before the trial's settings,
// which may turn them off again.
void EnableSchedstats(const Trial& trial);

// Unset while schedstats are off.
std::optional<Balancing> ReadBalancing();

std::optional<Balancing> BalancingSince(const std::optional<Balancing>& before);

}  // namespace kverdict::guest
