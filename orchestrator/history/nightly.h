// One night: every branch and incoming series, within a budget, into the history.
#pragma once

#include <functional>

#include "history/history.h"
#include "history/waivers.h"
#include "review/testbed.h"

namespace kverdict {

struct NightlyRequest {
  std::vector<Source> branches;    // Git refs. None: the matrix as it is written.
  std::string against;             // A ref to judge them against, in place of the last good commit.
  std::filesystem::path incoming;  // Each entry is a series.
  std::vector<std::filesystem::path> incoming_matrices;
  KernelSpec incoming_base;
  std::vector<Waiver> waivers;
  Seconds budget{};   // Zero: none.
  Seconds explore{};  // For each branch; zero: not at all.
  int keep = 0;       // Nights whose run directories are kept.
  // Given each run, once it is saved. Returns its summary.
  std::function<std::string(const Results&, const std::filesystem::path& run)> publish;
};

// testbed.run.out is the nights' folder. Throws InputError if another night is running there.
void RunNight(const NightlyRequest& request, const Testbed& testbed);

}  // namespace kverdict
