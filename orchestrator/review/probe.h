// Matrices whose base and subject are chosen by the caller, and one run of them.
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
};

// A kernel whose patches have been read already.
struct Candidate {
  KernelSpec spec;  // Without patches.
  std::vector<Patch> patches;
};

// The cells of all the testbed's matrices. `series` gets what the kernels' patches stand for.
Matrix LoadWith(const Testbed& testbed, const Candidate& base, const Candidate& subject,
                KnownSeries& series);

// Whether `subject` passes the tests or cells of `only`. The run goes to `out`.
Results Probe(Testbed testbed, const Candidate& base, const Candidate& subject,
              const std::vector<std::string>& only, const std::filesystem::path& out);

bool FailedToBuild(const Results& results);

}  // namespace kverdict
