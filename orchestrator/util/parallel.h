// A loop on several threads.
#pragma once

#include <cstddef>
#include <functional>

namespace kverdict {

// Begins the items in order. After an exception it begins no more, waits, and throws that.
void InParallel(std::size_t count, int threads, const std::function<void(std::size_t)>& work);

}  // namespace kverdict
