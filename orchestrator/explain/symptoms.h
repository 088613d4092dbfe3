// What is wrong in a traced trial, and what became of that on the other kernel. Pure.
#pragma once

#include "judge/evidence.h"
#include "results/explanation.h"

namespace kverdict {

// `traced` are runs of the round's arm `arm`, the subject's first. Empty if nothing is wrong there.
std::vector<Symptom> SymptomsOf(const Cell& cell, Round round, std::size_t arm,
                                const std::vector<Trial>& traced);

}  // namespace kverdict
