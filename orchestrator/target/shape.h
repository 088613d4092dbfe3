// How a guest runs, and what machine it is.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "target/architecture.h"

namespace kverdict {

enum class Mode { kKvm, kTcg, kVirtual };

inline constexpr std::array<std::string_view, 3> kModeNames = {"kvm", "tcg", "virtual"};

inline std::string ToString(Mode mode) { return std::string(kModeNames[static_cast<int>(mode)]); }

// In virtual time: how fast instructions run and how short the vCPUs' turns are.
// Finer costs more host time for each guest second.
enum class Resolution { kCoarse, kMedium, kFine };

// vCPUs are divided evenly among nodes, and a node's among its last-level caches.
struct Topology {
  int nodes = 1;
  int caches = 1;   // In all.
  int threads = 1;  // For each core.
  // Only on arm64.
  int clusters = 0;             // In all. Zero: one for each cache.
  std::vector<int> capacities;  // Of each vCPU, where the largest is 1024. Empty: all alike.

  bool operator==(const Topology&) const = default;
};

struct GuestShape {
  int vcpus = 4;
  std::uint64_t memory_bytes = 256 << 20;
  Resolution resolution = Resolution::kMedium;
  std::vector<std::string> cmdline;  // Follows our own boot arguments, so it overrides them.
  std::optional<Topology> topology;  // Unset: one cache, or in kvm what the host cores have.
  Architecture architecture = Architecture::kX86;
  bool counted = false;  // QEMU counts what its kernel does. Only in virtual time.

  bool operator==(const GuestShape&) const = default;
};

}  // namespace kverdict
