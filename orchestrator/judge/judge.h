// From a plan and its trials to every verdict, and to the trials that are still needed. Pure.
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
  std::string like;  // The trial whose whole boot it repeats, if it does.
};

// With no measurements yet.
Trial BlankTrial(const WantedTrial& wanted);

struct Judgement {
  Verdict verdict = Verdict::kInconclusive;
  std::vector<CellResult> cells;  // None that still wants trials passes.
  std::vector<std::string> caveats;
  std::vector<Cost> costs;
  std::vector<WantedTrial> wanted;
};

// Of `run` it reads the plan, the seed, the day, the series' checks, the exploration, the kernels'
// dropped rules, the boots, the trials (in any order) and whether it is complete. It reads no
// earlier verdict.
Judgement Judge(const Matrix& matrix, const Results& run);

// What Judge wants, and also what would confirm a suspect before the other cells have run. That
// takes more seeds, since each of them has to be counted as a suspect.
std::vector<WantedTrial> WantedAhead(const Matrix& matrix, const Results& run);

// Puts the judgement of `run` into it, and returns the trials that are wanted.
std::vector<WantedTrial> JudgeInPlace(const Matrix& matrix, Results& run);

// One more round of each cell that has run and not failed, to look for rare faults.
std::vector<WantedTrial> SoakRound(const Matrix& matrix, const Results& judged);

}  // namespace kverdict
