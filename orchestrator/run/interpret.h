// From a boot's output to trials.
#pragma once

#include "results/results.h"
#include "run/packing.h"
#include "run/splat_reading.h"

namespace kverdict {

struct BootOutput {
  BootRecord record;
  std::string console, report;
  std::string counts;  // Of a guest that is counted.
};

// Of a trial on an audited kernel: guest::Audit::blocks. No matrix can give an artifact this name.
inline constexpr const char* kBlocksArtifact = "@blocks";

struct Interpreted {
  Trial trial;
  TrialDetail detail;
  std::map<std::string, std::string> artifacts;  // Their bytes, by name.
};

// All but the splats and costs, which are in the boot's other output.
void ReadResult(const Scenario& scenario, guest::TrialResult result, const WantedTrial& wanted,
                Interpreted& out);

// Never empty. A trial that never began, because an earlier one ended the boot, is left out.
// So is one that began after lockdep or KASAN had stopped.
std::vector<Interpreted> Interpret(const BootPlan& plan, const std::vector<Scenario>& scenarios,
                                   const BootOutput& output, const KernelLookup& kernel);

// The trials of a boot that did not take place.
std::vector<Interpreted> Unbooted(const BootPlan& plan, const std::vector<Scenario>& scenarios,
                                  const Fault& fault);

}  // namespace kverdict
