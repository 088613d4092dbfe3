// Getting a boot's output into the run directory: found there, taken from the cache, or made.
#pragma once

#include <map>
#include <mutex>

#include "kernel/kernel.h"
#include "results/results.h"
#include "run/boot_input.h"
#include "run/events.h"
#include "run/interpret.h"

namespace kverdict {

struct BootSettings {
  std::filesystem::path run;
  std::filesystem::path programs;  // The folder of our guest programs.
  BuildSettings build;
  bool fresh = false;  // Take nothing from the cache.
  std::function<void(const FaultSeen&)> on_splat = [](const FaultSeen&) {};  // While a guest runs.
};

class Boots {
 public:
  Boots(Hypervisor& hypervisor, BootSettings settings)
      : hypervisor_(hypervisor), settings_(std::move(settings)) {}

  // `scenarios` are those of the plan's trials. Safe to call from several threads.
  // Throws HostError, InputError and Interrupted.
  BootRecord Obtain(const BootPlan& plan, const std::vector<Scenario>& scenarios,
                    const Kernel& kernel, int attempt);

  BootOutput OutputOf(const BootRecord& boot) const;

 private:
  std::string PayloadFor(const std::vector<Scenario>& scenarios, const Kernel& kernel);
  BootRecord Execute(const BootInput& input, const Kernel& kernel, const BootPlan& plan,
                     const std::filesystem::path& output);

  Hypervisor& hypervisor_;
  const BootSettings settings_;
  std::mutex mutex_;
  std::map<std::string, std::string> payloads_;  // From what one holds to its archive's name.
};

}  // namespace kverdict
