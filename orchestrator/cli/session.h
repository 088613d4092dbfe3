// What the verbs that plan or run a matrix have in common.
#pragma once

#include <cstdio>

#include "cli/commands.h"
#include "review/testbed.h"

namespace kverdict {

MatrixSettings MatrixSettingsOf(const RunOptions& options);
BuildSettings BuildSettingsOf(const RunOptions& options);
std::optional<Mode> ModeOf(const RunOptions& options);
Plan PlanOf(const RunOptions& options, const Host& host);

// `name` begins the run directory's, unless the options give one.
RunSettings RunSettingsOf(const RunOptions& options, const std::string& name);

// The matrices' base, with the source and config that the options or the current folder give.
KernelSpec KernelSpecOf(const KernelOptions& options,
                        const std::vector<std::filesystem::path>& matrices,
                        std::optional<Architecture> architecture);

// With the regression suite, unless the options name matrices.
Testbed TestbedOf(RunOptions options, const std::string& name);

// Shows the events of `settings` on standard error meanwhile. Prunes the cache afterwards.
Results WithProgress(RunSettings& settings, const std::function<Results()>& work);

// Prints the report and where the run is, and gives the exit status.
int Announce(const Results& results, const std::filesystem::path& run, bool verbose);

// $KVERDICT_CACHE_LIMIT, or the default.
std::uintmax_t CacheLimit();

bool UseColour(std::FILE* stream);

}  // namespace kverdict
