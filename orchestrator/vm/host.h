// What this host can run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "matrix/shape.h"

namespace kverdict {

struct HostCpu {
  int id = 0;
  int core = 0;   // Shared by SMT siblings; unique across packages.
  int cache = 0;  // Shared by the CPUs of one last-level cache.
  int node = 0;
  bool isolated = false;
  bool allowed = true;  // In this process's affinity mask.
};

struct Host {
  std::vector<HostCpu> cpus;  // All that are online.
  std::string model;
  std::optional<std::string> kvm_obstacle;  // Why KVM cannot run a kernel here.
};

Host ProbeHost();

// Why `mode` cannot run a guest of this shape here, if it cannot.
std::optional<std::string> Obstacle(const Host& host, const GuestShape& shape, Mode mode);

// How many such guests fit side by side.
int Capacity(const Host& host, const GuestShape& shape, Mode mode);

// What would disturb kvm and tcg trials now: frequency governors, busy SMT siblings.
std::vector<std::string> NoiseWarnings(const Host& host);

}  // namespace kverdict
