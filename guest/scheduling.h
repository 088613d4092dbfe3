// Gives a thread its policy, nice level and CPUs.
#pragma once

#include <sys/types.h>

#include <vector>

#include "guest/protocol.h"

namespace kverdict::guest {

// These return errno, or 0.
int SetCpus(pid_t thread, const std::vector<int>& cpus);
int SetScheduling(pid_t thread, const Scheduling& scheduling);

// Where the caller may run.
// Those of its mask that are active. Thread 0 is the caller.
std::vector<int> CpusOf(pid_t thread);

}  // namespace kverdict::guest
