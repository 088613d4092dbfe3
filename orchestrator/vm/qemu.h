// The QEMU that this host has for an architecture.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "target/shape.h"

namespace kverdict {

struct Qemu {
  std::filesystem::path program;
  std::optional<std::filesystem::path> firmware;  // Its folder, if this QEMU was fetched.
  // Libraries to preload in virtual time. Each has a source file of its name here.
  std::filesystem::path main_loop_lock, liveness_export;
  std::optional<std::filesystem::path> whole_turns;  // If this QEMU needs it.
  std::filesystem::path counter, tracer;             // Plugins.
  // Of all that can change a result: the program, those libraries but for liveness_export, and the
  // firmware, which moves the guest's clock before the kernel starts.
  std::string digest;
};

// Throws HostError if there is none.
Qemu ProbeQemu(Architecture architecture, const std::filesystem::path& cache);

}  // namespace kverdict
