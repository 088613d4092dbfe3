// What a reader sees first, what is cut to a line, and what is said once for many cells.
#pragma once

#include <cstddef>
#include <string>
#include <unordered_set>
#include <vector>

#include "results/results.h"

namespace kverdict {

// One fault of one kernel that several cells met, such as a build that failed.
struct SharedFinding {
  Finding finding;  // The first, with the counts of all, and no arm.
  std::size_t cells = 0;
};

struct Entry {
  enum class Form {
    kFull,
    kLine,   // A pass.
    kGroup,  // Cells that have nothing to show but the same verdict and reason.
  };

  Form form = Form::kFull;
  std::vector<const CellResult*> cells;  // One, unless a group.
};

// Points into the Results that it was made from.
struct Outline {
  std::vector<SharedFinding> findings;
  std::unordered_set<const Finding*> shared;  // The cells' own findings that those stand for.
  std::vector<Entry> entries;                 // Cells that did not pass come first.
};

// In a run of more cells than this, a pass gets one line.
inline constexpr std::size_t kMostFullPasses = 40;

Outline MakeOutline(const Results& results, bool verbose);

// The ids of a group's cells, or of the first few of a large one.
std::string GroupMembers(const Entry& group);

}  // namespace kverdict
