// An explanation as a page, with the timelines of both kernels.
#pragma once

#include "results/explanation.h"

namespace kverdict {

// `pages` is the folder of the templates.
std::string RenderTimelines(const Explanation& explanation, const std::filesystem::path& pages);

}  // namespace kverdict
