// An explanation in words and tables.
#pragma once

#include "results/explanation.h"

namespace kverdict {

// Whether it still fails, and whether that is the stored run.
std::string ExplanationHeadline(const Explanation& explanation);

std::string PartingWords(const Explanation& explanation);

std::string RenderExplanation(const Explanation& explanation);

}  // namespace kverdict
