#include "results/results.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace kverdict {

std::string ToString(Verdict verdict) {
  return std::string(kVerdictNames.at(static_cast<std::size_t>(verdict)));
}

Verdict Gravest(const std::vector<Verdict>& verdicts) {
  for (const Verdict verdict :
       {Verdict::kFail, Verdict::kError, Verdict::kInconclusive, Verdict::kPass}) {
    if (std::ranges::count(verdicts, verdict) > 0) return verdict;
  }
  return Verdict::kInconclusive;
}

double ShareMoved(const Move& move) {
  const double larger = std::max(std::abs(move.base), std::abs(move.subject));
  return larger == 0 ? 0 : std::abs(move.subject / larger - move.base / larger);
}

}  // namespace kverdict
