// When a cell's rounds are looked at, at what risk, and what follows. docs/verdicts.md has the why.
#pragma once

#include "judge/criteria.h"

namespace kverdict {

struct Standing {
  enum class State {
    kHeld,       // Every criterion, with the stated confidence.
    kBroken,     // `culprit`.
    kUnmet,      // `culprit` is a given that does not hold.
    kUndecided,  // `culprit`, and the trials ran out.
    kSuspect,    // `culprit` looks broken; fresh seeds must say.
    kWanting,    // It takes `rounds` rounds, or confirmations if it is a suspect's.
  };

  State state = State::kWanting;
  std::vector<CriterionResult> criteria;  // The cell's, and then its checks.
  std::size_t culprit = 0;
  int rounds = 0;
};

// From the ordinary rounds.
Standing Explore(const Cell& cell, const Evidence& evidence);

// Takes a suspect further. All `suspects` of the run share its risk of a false failure.
Standing Confirm(Standing standing, const Cell& cell, const Evidence& evidence, int suspects);

}  // namespace kverdict
