// Whether a series applies, builds, boots, breaks anything or fixes anything.
#pragma once

#include "review/testbed.h"

namespace kverdict {

// As many as leave a review of a one-file patch within 15 minutes on two cores.
inline constexpr int kScenariosInAReview = 300;

struct ReviewRequest {
  Series series;
  Candidate base;       // With any prerequisite.
  bool revert = false;  // The source has the series already, so the base is what gets patched.
  std::vector<std::string> notes, caveats;
  bool seeks_moves = true;
  std::string input;  // How the command line named the series.
  int scenarios = 0;  // To explore, unless the tests have already failed.
};

// As RunPlan. A series that does not apply is an InputError.
Results Review(ReviewRequest request, Testbed testbed);

}  // namespace kverdict
