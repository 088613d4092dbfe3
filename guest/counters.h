// The kernel's counters, from text to types with units. What cannot be read is left unset.
#pragma once

#include <optional>
#include <string_view>

#include "guest/protocol.h"

namespace kverdict::guest {

// A file or word that holds one count of `unit`. Unset for "max" and -1, which mean no limit.
std::optional<Nanos> ParseTime(std::string_view text, Nanos unit);

// cpu.stat, of either cgroup version.
CgroupSample ParseCpuStat(std::string_view text);

// Sets the quota and the period from cpu.max.
void ParseCpuMax(std::string_view text, CgroupSample& sample);

// Sets the CPUs and the context switches from /proc/stat.
void ParseProcStat(std::string_view text, Sample& sample);

// From a thread's files schedstat and sched in /proc. The second may be empty.
std::optional<Waits> ParseWaits(std::string_view schedstat, std::string_view sched);

// From /proc/schedstat, in its versions 15 to 17.
std::optional<Balancing> ParseBalancing(std::string_view text);

}  // namespace kverdict::guest
