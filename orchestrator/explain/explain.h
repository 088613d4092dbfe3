// Running a stored trial again on the subject and on the base, traced, and comparing the two.
#pragma once

#include "kernel/kernel.h"
#include "matrix/matrix.h"
#include "results/explanation.h"
#include "vm/hypervisor.h"

namespace kverdict {

struct ExplainSettings {
  std::filesystem::path run;
  std::string chosen;               // A cell or a trial. Empty: the first that failed.
  std::vector<std::string> events;  // Beside those of the test.
  MatrixSettings matrix;
  BuildSettings build;
  std::function<void(const std::string&)> tell;  // What is taking time.
};

// Leaves the consoles in a new folder of the run. Throws InputError, HostError and Interrupted.
Explanation Explain(const ExplainSettings& settings, Hypervisor& hypervisor);

}  // namespace kverdict
