// Several things at the same moment, from different CPUs.
#pragma once

#include <cstddef>
#include <functional>

namespace kverdict::guest {

// Calls `work` for each number below `count`, each on a real-time thread of its own. The threads
// take the caller's CPUs in turn. Returns when all have ended.
void AtOnce(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace kverdict::guest
