// From a scenario that showed a fault to a finding: tried on the base, shrunk, and written out.
#pragma once

#include "explore/runner.h"

namespace kverdict {

// The kernels that exploring boots.
inline const std::string kExploredSubject = "subject+audit", kExploredBase = "base+audit";

struct Lead {
  Discovery discovery;
  Sketch sketch;
  std::vector<Fault> shown_alone;  // All that the sketch shows in a boot of its own, once known.
};

// Those that the subject shows at each of two more seeds, and the base at neither. This is for
// faults that the base has shown elsewhere, most of which it merely missed by its timing.
std::vector<Lead> SteadyLeads(std::vector<Lead> leads, ScenarioRunner& runner);

// Runs it on fresh seeds of both kernels, until the judge can say whose the fault is.
void TryOnBothKernels(Lead& lead, ScenarioRunner& runner);

// Makes it as small as it can, and finds out whether it then shows the fault in a boot of its own.
// With `compared`, it must not come to show a fault that the base has too.
// Past the `deadline` it goes on only to get down to 15 steps.
void ShrinkLead(Lead& lead, bool compared, std::chrono::steady_clock::time_point deadline,
                ScenarioRunner& runner);

// From its title, as in "warning-in-pick-task".
std::string NameOfFinding(const Fault& fault);

// Writes findings/NAME.yaml under `run`, and beside it the patches of the plan's kernels.
void WriteFinding(const Lead& lead, const Plan& plan, const RunSettings& settings);

}  // namespace kverdict
