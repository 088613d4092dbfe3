// From what the counter in QEMU wrote (see vm/counter.cc) to a trial's costs. Pure.
#pragma once

#include "kernel/symbols.h"
#include "matrix/scenario.h"
#include "results/results.h"

namespace kverdict {

// Adds the metrics "cost.*" or says why they are withheld, and returns the trial's profiles as
// artifacts. `counts` is the whole boot's.
std::map<std::string, std::string> ReadCost(const CostReading& reading, std::string_view counts,
                                            const SymbolTable& symbols, Trial& trial);

}  // namespace kverdict
