// From a boot's output to trials.
#pragma once

#include <functional>

#include "results/results.h"
#include "run/packing.h"

namespace kverdict {

struct BootOutput {
  BootRecord record;
  std::string console, report;
};

struct Interpreted {
  Trial trial;
  TrialDetail detail;
  bool certain_splat = false;  // One that no busy host could have caused.
};

// Adds file and line to a splat's trace.
using TraceDecoder = std::function<std::string(const std::string& excerpt)>;

// Never empty. A trial that never began, because an earlier one ended the boot, is left out.
std::vector<Interpreted> Interpret(const BootPlan& plan, const std::vector<Scenario>& scenarios,
                                   const BootOutput& output, const TraceDecoder& decode);

// The trials of a boot that did not take place.
std::vector<Interpreted> Unbooted(const BootPlan& plan, const std::vector<Scenario>& scenarios,
                                  const Fault& fault);

}  // namespace kverdict
