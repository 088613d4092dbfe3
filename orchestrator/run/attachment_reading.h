// Whether a trial really ran under its BPF scheduler.
#pragma once

#include "run/interpret.h"

namespace kverdict {

// After the steps' results.
void ReadAttachment(const guest::TrialResult& result, Interpreted& out);

// After the splats.
void AddDumpToEjection(Interpreted& out);

}  // namespace kverdict
