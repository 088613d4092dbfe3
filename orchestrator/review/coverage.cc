#include "review/coverage.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/audited.h"
#include "results/store.h"
#include "run/interpret.h"
#include "util/files.h"

namespace kverdict {

ChangeCoverage::ChangeCoverage(const Kernel& audited, const std::vector<CodeChange>& changes) {
  // Where lines were only removed, or only declare something, their neighbours are aimed at.
  constexpr int kNeighbours = 3;
  const auto counted = [](const CodeChange& change) {
    return change.compiled && BlocksAreCounted(change.path);
  };
  for (const CodeChange& change : changes) aim_.files.push_back(change.path);
  if (std::ranges::none_of(changes, counted)) return;
  const BlockMap map(audited);
  auto blocks_of = map.BlocksOfLines();
  std::set<std::string> functions;
  for (const CodeChange& change : changes) {
    if (!counted(change)) continue;
    for (int line = change.first_line - kNeighbours; line <= change.last_line + kNeighbours;
         ++line) {
      const std::string place = fmt::format("{}:{}", change.path, line);
      const std::set<Block>& blocks = blocks_of[place];
      if (!blocks.empty() && line >= change.first_line && line <= change.last_line)
        lines_.emplace_back(place, blocks);
      aim_.blocks.insert(blocks.begin(), blocks.end());
      for (const Block block : blocks) functions.insert(map.FunctionOf(block));
    }
  }
  aim_.functions.assign(functions.begin(), functions.end());
}

void ChangeCoverage::Add(const Results& results, const std::string& kernel, const fs::path& run) {
  for (const Trial& trial : results.trials) {
    if (trial.kernel != kernel) continue;
    const TrialDetail detail = LoadDetail(run, trial);
    const auto artifact = detail.artifacts.find(kBlocksArtifact);
    if (artifact == detail.artifacts.end()) continue;
    for (const Block block : DecodeBlocks(ReadFile(run / artifact->second))) ran_.insert(block);
  }
}

void ChangeCoverage::Record(SeriesChecks& series) const {
  series.lines = ran_.empty() ? 0 : int(lines_.size());
  series.unreached.clear();
  for (const auto& [place, blocks] : lines_) {
    const auto has_run = [&](Block block) { return ran_.contains(block); };
    if (!ran_.empty() && std::ranges::none_of(blocks, has_run)) series.unreached.push_back(place);
  }
}

}  // namespace kverdict
