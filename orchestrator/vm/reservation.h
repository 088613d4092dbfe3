// Keeping host CPUs from every other guest on the machine.
#pragma once

#include <vector>

#include "util/lock.h"
#include "vm/placement.h"

namespace kverdict {

struct Reservation {
  Placement placement;
  std::vector<FileLock> locks;
};

// Waits until the guest fits. Throws HostError if it never could, and Interrupted.
Reservation Reserve(const Host& host, const GuestShape& shape, Mode mode);

}  // namespace kverdict
