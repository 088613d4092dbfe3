#include "review/urgency.h"

#include <algorithm>
#include <map>

#include "util/text.h"

namespace kverdict {
namespace {

// The changed function's name says the most, and the lines around a change the least.
int WeightOfLine(std::string_view line) {
  if (line.starts_with("@@") || line.starts_with("+++ ")) return 3;
  return line.starts_with('+') || line.starts_with('-') ? 2 : 1;
}

int WeightOfWord(const std::string& word, const std::vector<std::string_view>& lines) {
  int weight = 0;
  for (const std::string_view line : lines) {
    if (line.find(word) != std::string_view::npos) weight = std::max(weight, WeightOfLine(line));
  }
  return weight;
}

}  // namespace

void SetUrgency(std::vector<Cell>& cells, const std::vector<Patch>& patches) {
  std::string diffs;
  for (const Patch& patch : patches) diffs += Lower(patch.diff);
  const std::vector<std::string_view> lines = Lines(diffs);
  std::map<std::string, int> weights;
  std::vector<int> scores;
  int best = 0;
  for (const Cell& cell : cells) {
    int& score = scores.emplace_back(0);
    for (const std::string& word : cell.covers) {
      if (!weights.contains(word)) weights[word] = WeightOfWord(Lower(word), lines);
      score += weights.at(word);
    }
    best = std::max(best, score);
  }
  for (std::size_t i = 0; i < cells.size() && best > 0; ++i)
    cells[i].urgency = scores[i] == best ? 2 : 3 * scores[i] >= best ? 1 : 0;
}

}  // namespace kverdict
