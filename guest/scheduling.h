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
std::vector<int> OwnCpus();

}  // namespace kverdict::guest
