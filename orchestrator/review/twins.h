// Running each cell with and without a series, and saying what the series did to it. Pure.
#pragma once

#include "judge/judge.h"

namespace kverdict {

// `with` and `without` are one matrix, loaded with and without the series on its subject. The
// result has the cells of `with`, and then a twin of each from `without` that has the same seeds.
Matrix WithTwins(Matrix with, Matrix without);

// An invariant that broke only now and then may do so without the series too, so that twin is
// given more rounds.
std::vector<WantedTrial> FollowUpTwins(const Matrix& matrix, std::uint64_t seed,
                                       const Judgement& judgement,
                                       const std::vector<Trial>& trials);

// Leaves one cell for each pair, with its `change`. Only what the series broke is a failure.
void MergeTwins(const Matrix& matrix, Results& results);

}  // namespace kverdict
