// Which of a series' changed lines have run, by the blocks that the audited kernel counts.
#pragma once

#include "explore/explorer.h"
#include "kernel/inspect.h"

namespace kverdict {

class ChangeCoverage {
 public:
  ChangeCoverage(const Kernel& audited, const std::vector<CodeChange>& changes);

  const Aim& aim() const { return aim_; }

  void Add(const std::set<Block>& blocks) { ran_.insert(blocks.begin(), blocks.end()); }
  // Those that ran in the trials of that kernel.
  void Add(const Results& results, const std::string& kernel, const std::filesystem::path& run);

  // If no block at all has run, nothing is known, and nothing is recorded.
  void Record(SeriesChecks& series) const;

 private:
  std::vector<std::pair<std::string, std::set<Block>>> lines_;  // Those that have instructions.
  Aim aim_;
  std::set<Block> ran_;
};

}  // namespace kverdict
