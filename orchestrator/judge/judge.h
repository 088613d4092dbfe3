// From trials to verdicts, and to the trials that are still needed. Pure.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "matrix/matrix.h"
#include "results/results.h"

namespace kverdict {

struct WantedTrial {
  std::string id;
  const Cell* cell = nullptr;
  std::size_t arm = 0;
  Purpose purpose = Purpose::kRound;
  int round = 1;
  std::string kernel;
  std::uint64_t seed = 0;
  std::string like;  // For a control or a replay: the trial whose boot it repeats.
};

struct Judgement {
  Verdict verdict = Verdict::kInconclusive;
  std::vector<CellResult> cells;  // One that still wants trials is inconclusive.
  std::vector<std::string> caveats;
  std::vector<WantedTrial> wanted;
};

// `trials` may be in any order.
Judgement Judge(const Matrix& matrix, std::uint64_t seed, const std::vector<Trial>& trials);

// One more round of each cell that has run and not failed, to look for rare faults.
std::vector<WantedTrial> SoakRound(const Matrix& matrix, std::uint64_t seed,
                                   const Judgement& judgement, const std::vector<Trial>& trials);

}  // namespace kverdict
