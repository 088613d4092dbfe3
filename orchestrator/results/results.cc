#include "results/results.h"

#include <algorithm>
#include <array>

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

}  // namespace kverdict
