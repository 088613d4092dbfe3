// Cutting a scenario down to what it takes to show a fault. Pure.
#pragma once

#include <functional>
#include <span>

#include "explore/sketch.h"

namespace kverdict {

// Whether each shows the fault, for at least the first. They have the same guest, and share a boot.
using ShrinkTest = std::function<std::vector<bool>(std::span<const Sketch>)>;

// The versions of `sketch` on the way, each of which showed the fault; the smallest is last. It
// ends when no cut works, or when `enough` says so of the smallest and the number of tests so far.
std::vector<Sketch> Shrink(const Sketch& sketch, const ShrinkTest& test,
                           const std::function<bool(const Sketch&, int tests)>& enough);

}  // namespace kverdict
