// Records the scheduler's tracepoints.
#pragma once

#include <string>

namespace kverdict::guest {

// Throws Refused.
void StartTrace();

void PauseTrace();

// The latest events as text, a few megabytes at most. Turns the tracepoints off.
std::string TakeTrace();

}  // namespace kverdict::guest
