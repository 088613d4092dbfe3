// Which of the counted costs differ between the base and the subject.
#pragma once

#include "judge/evidence.h"

namespace kverdict {

std::vector<Cost> CompareCosts(const Matrix& matrix, const Evidence& evidence);

}  // namespace kverdict
