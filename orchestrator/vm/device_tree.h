// What an arm64 kernel is told of QEMU's machine "virt". QEMU's own device tree cannot give
// capacities, nor leave spare vCPUs out. Pure.
#pragma once

#include <cstdint>
#include <string>

#include "target/shape.h"

namespace kverdict {

// The guest's CPU i is QEMU's CPU i * stride. QEMU adds memory, PSCI and the command line.
std::string DeviceTree(const GuestShape& shape, int stride, std::uint64_t seed);

}  // namespace kverdict
