// A timeline as a Perfetto trace, which ui.perfetto.dev opens.
#pragma once

#include "results/explanation.h"

namespace kverdict {

std::string PerfettoTrace(const Timeline& timeline);

}  // namespace kverdict
