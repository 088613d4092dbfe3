// What QEMU got from the host's scheduler, and what other work took from it.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <optional>
#include <vector>

#include "vm/placement.h"
#include "vm/procfs.h"

namespace kverdict {

struct Usage {
  std::chrono::steady_clock::time_point at;
  std::chrono::nanoseconds cpu_time{};  // Of the whole process.
  std::vector<ThreadTimes> vcpus;
  ThreadTimes emulator;                          // The main thread.
  std::map<int, std::chrono::nanoseconds> idle;  // Of each host CPU.
};

// Unset once QEMU has begun to exit.
std::optional<Usage> ReadUsage(pid_t qemu, const std::vector<pid_t>& vcpu_threads);

// The largest share of the time between two readings that a vCPU lost to work other than QEMU's.
double Disturbance(const Usage& from, const Usage& to, const Placement& placement);

}  // namespace kverdict
