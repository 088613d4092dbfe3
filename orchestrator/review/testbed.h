// Matrices, a host and the settings of a run; and plans on kernels that the caller chooses.
#pragma once

#include "run/engine.h"

namespace kverdict {

struct Testbed {
  std::vector<std::filesystem::path> matrices;
  MatrixSettings matrix;
  std::optional<Mode> mode;
  Host host;
  std::shared_ptr<Hypervisor> hypervisor;
  RunSettings run;
  std::vector<Excuse> waivers;
  std::vector<std::string> checks;  // Of every cell.
  bool audits = true;               // A review adds that check.
};

// A kernel whose patches have been read already.
struct Candidate {
  KernelSpec spec;  // Without patches.
  std::vector<Patch> patches;
};

// `matrix` was loaded with the testbed's settings, and `written` is what it said of its kernels.
Plan PlanOn(const Testbed& testbed, Matrix matrix, std::map<std::string, WrittenKernel> written,
            const KnownSeries& series = {});

// The matrices as they are written.
Plan PlanOn(const Testbed& testbed);

// With these two in place of the matrices' own base and subject.
Plan PlanWith(const Testbed& testbed, const Candidate& base, const Candidate& subject);

// The same, with a base copy of each cell.
Plan PlanReview(const Testbed& testbed, const Candidate& base, const Candidate& subject);

// One step of a bisection, in `out`. Each cell gets at least `rounds`. Throws Interrupted.
Results Probe(const Testbed& testbed, Plan plan, int rounds, const std::filesystem::path& out);

}  // namespace kverdict
