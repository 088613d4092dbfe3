// Taking a run directory, new or unfinished.
#pragma once

#include "run/plan.h"
#include "util/lock.h"

namespace kverdict {

// What a run is made from, in parts that can be named when one has changed.
using RunInputs = std::map<std::string, std::string>;

RunInputs InputsOf(const Plan& plan, std::uint64_t seed, const BuildSettings& build,
                   const std::filesystem::path& programs);

// Throws InputError if `run` holds anything and `resume` is false, or the reverse.
void CheckRunDirectory(const std::filesystem::path& run, bool resume);

// Also throws InputError if it is in use, or was begun with other inputs.
FileLock TakeRunDirectory(const std::filesystem::path& run, const RunInputs& inputs, bool resume);

}  // namespace kverdict
