// A kernel with the auditor: a layer over the same kernel without it.
#pragma once

#include "kernel/kernel.h"

namespace kverdict {

// As ForecastBuild and BuildKernel, for a recipe that is `audited`.
BuildForecast ForecastAudited(const Recipe& recipe, const BuildSettings& settings);
std::variant<Kernel, BuildFailure> BuildAudited(const Recipe& recipe,
                                                const BuildSettings& settings);

// Whether an audited kernel whose patches change this file counts all the blocks that come from it.
bool BlocksAreCounted(const std::string& file);

// Of an audited kernel: the functions whose blocks are counted.
std::vector<std::string> CountedFunctions(const Kernel& kernel);

}  // namespace kverdict
