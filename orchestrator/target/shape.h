// How a guest runs, and what machine it is.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kverdict {

enum class Mode { kKvm, kTcg, kVirtual };

inline constexpr std::array<std::string_view, 3> kModeNames = {"kvm", "tcg", "virtual"};

inline std::string ToString(Mode mode) { return std::string(kModeNames[static_cast<int>(mode)]); }

enum class Architecture { kX86 };

inline constexpr std::array<std::string_view, 1> kArchitectureNames = {"x86_64"};

inline std::string ToString(Architecture architecture) {
  return std::string(kArchitectureNames[static_cast<int>(architecture)]);
}

// In virtual time: how fast instructions run and how short the vCPUs' turns are.
// Finer costs more host time for each guest second.
enum class Resolution { kCoarse, kMedium, kFine };

// vCPUs are divided evenly among nodes, and a node's among its last-level caches.
struct Topology {
  int nodes = 1;
  int caches = 1;   // In all.
  int threads = 1;  // For each core.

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
