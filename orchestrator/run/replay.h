// Running a stored trial's boot again.
#pragma once

#include <filesystem>
#include <functional>

#include "kernel/kernel.h"
#include "results/results.h"
#include "vm/hypervisor.h"

namespace kverdict {

struct ReplaySettings {
  std::filesystem::path run, cache;
  bool trace = false;
  // If set, the guest waits for a debugger on this socket. It is called before the boot.
  std::function<void(const std::filesystem::path& socket, const Kernel& kernel)> debug;
};

struct Replayed {
  std::filesystem::path folder;  // Holds the new console, and the trace.
  Mode mode = Mode::kVirtual;
  std::vector<std::string> differences;  // Empty if every sample, byte of output and splat matched.
  std::vector<std::string> splats;
  bool traced = false;
};

// Throws InputError.
const Trial& FindTrial(const Results& results, const std::string& id);

// One that the run booted. Throws HostError.
Kernel CachedKernel(const KernelRecord& record, const Results& results,
                    const std::filesystem::path& cache);

// Throws InputError, HostError and Interrupted.
Replayed Replay(const std::string& id, Hypervisor& hypervisor, const ReplaySettings& settings);

}  // namespace kverdict
