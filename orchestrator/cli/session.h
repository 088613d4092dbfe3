// What the verbs that plan or run a matrix have in common.
#pragma once

#include <cstdio>

#include "cli/commands.h"
#include "run/engine.h"

namespace kverdict {

MatrixSettings MatrixSettingsOf(const RunOptions& options);
BuildSettings BuildSettingsOf(const RunOptions& options);
std::optional<Mode> ModeOf(const RunOptions& options);
Plan PlanOf(const RunOptions& options);

// `name` begins the run directory's, unless the options give one.
RunSettings RunSettingsOf(const RunOptions& options, const Plan& plan, const std::string& name);

// With progress on standard error. Prunes the cache afterwards.
Results RunWithProgress(const Plan& plan, Hypervisor& hypervisor, RunSettings settings);

// Prints the report and where the run is, and gives the exit status.
int Announce(const Results& results, const std::filesystem::path& run, bool verbose);

// $KVERDICT_CACHE_LIMIT, or the default.
std::uintmax_t CacheLimit();

bool UseColour(std::FILE* stream);

}  // namespace kverdict
