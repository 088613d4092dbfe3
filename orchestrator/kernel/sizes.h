// How large the scheduler's code and its main structures are.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "kernel/kernel.h"

namespace kverdict {

// In bytes, by names such as "text" and "struct rq". What cannot be found is left out.
std::map<std::string, std::int64_t> SchedulerSizes(const Kernel& kernel, const Recipe& recipe,
                                                   const BuildSettings& settings);

}  // namespace kverdict
