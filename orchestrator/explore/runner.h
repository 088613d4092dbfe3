// Scenarios to what they showed. They go the way of any matrix: from YAML to a boot, and back.
#pragma once

#include <atomic>
#include <span>

#include "explore/sketch.h"
#include "kernel/blocks.h"
#include "run/boots.h"
#include "run/engine.h"
#include "run/interpret.h"
#include "run/kernels.h"

namespace kverdict {

struct ScenarioOutcome {
  std::vector<Fault> faults;  // What the kernel did wrong.
  std::vector<Block> blocks;  // Those that its boot had not run before.
  bool valid = true;          // Otherwise it is no matrix, and did not run.
  bool ended_boot = false;    // Before the others of its boot had run.

  const Fault* Find(const Fault& fault) const;
};

class ScenarioRunner {
 public:
  // `kernels` has built those that are asked for here.
  ScenarioRunner(Kernels& kernels, Hypervisor& hypervisor, const RunSettings& settings);

  // In one boot, with the same guest. The outcomes end where a scenario ended the boot. These are
  // safe to call from several threads, and throw HostError and Interrupted.
  std::vector<ScenarioOutcome> RunInOneBoot(const std::string& kernel,
                                            std::span<const Sketch> sketches);
  // In as many boots as it takes.
  std::vector<ScenarioOutcome> Run(const std::string& kernel, std::span<const Sketch> sketches);

  // From now on, whatever needs another boot throws Interrupted.
  void Abandon() { abandoned_ = true; }

 private:
  std::optional<Cell> Load(const Sketch& sketch, const std::string& name) const;
  std::vector<Interpreted> Boot(const BootPlan& plan);

  Kernels& kernels_;
  const RunSettings& settings_;
  Boots boots_;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace kverdict
