// Which metrics a series moved, whether or not a criterion is about them.
//
// A review has thousands of metrics and three rounds of each, so chance alone sets many apart.
// Those rounds therefore only name suspects, which are then tested on fresh seeds.
#pragma once

#include "matrix/matrix.h"
#include "results/results.h"

namespace kverdict {

// In the few cells that pass and in which the kernels seem to differ most.
std::vector<Move> SuspectMoves(const Matrix& matrix, const Results& review);

// Those that `fresh` bears out, with its figures. At most 1 in 20 of them is expected to be chance.
std::vector<Move> ConfirmMoves(const std::vector<Move>& suspects, const Matrix& matrix,
                               const Results& fresh);

// A cell that was broken or fixed has had enough rounds, and is known to differ.
std::vector<Move> MovesInChangedCells(const Matrix& matrix, const Results& review);

inline constexpr int kRoundsToConfirmAMove = 6;

}  // namespace kverdict
