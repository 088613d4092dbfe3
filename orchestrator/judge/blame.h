// Whose a fault is: the subject's, the base's or the host's.
#pragma once

#include "judge/evidence.h"

namespace kverdict {

// From the mildest.
enum class Consequence {
  kNone,
  kDoubt,  // The cell can still fail, but not pass.
  kSkip,
  kPending,  // More trials will tell.
  kError,
  kFail,
};

struct Blame {
  std::vector<Finding> findings;
  Consequence consequence = Consequence::kNone;  // The gravest, with its reason and trial.
  std::string reason, witness;
  bool excusable = true;  // An xfail covers no splat and no build failure.
};

Blame BlameFaults(const Cell& cell, const Evidence& evidence, std::vector<WantedTrial>& wanted);

}  // namespace kverdict
