// Which tests are likeliest to exercise what a series changes. Pure.
#pragma once

#include "matrix/matrix.h"
#include "series/series.h"

namespace kverdict {

// Gives urgency 2 to the cells whose `covers` match the diffs best, and 1 to those that come near.
// Each level makes the run wait for its last boot, so there are no more.
void SetUrgency(std::vector<Cell>& cells, const std::vector<Patch>& patches);

}  // namespace kverdict
