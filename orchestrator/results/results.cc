#include "results/results.h"

#include <array>

namespace kverdict {

std::string ToString(Verdict verdict) {
  constexpr std::array kNames = {"pass", "fail", "inconclusive", "error", "skip", "xfail"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

}  // namespace kverdict
