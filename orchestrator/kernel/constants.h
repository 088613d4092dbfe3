// Asking the compiler for sizes and offsets, as they are in a built kernel's scheduler.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kernel/workspace.h"

namespace kverdict {

// The value of each constant expression in C, such as "sizeof(struct rq)". One that this kernel
// does not compile is left out.
std::map<std::string, std::int64_t> SchedulerConstants(Workspace& workspace,
                                                       const std::vector<std::string>& expressions);

}  // namespace kverdict
