#include "reports/costs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/wording.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr std::string_view kMainCount = kCostCounts[0];

std::string AmountText(double amount) {
  return fmt::format("{:.{}f}", amount, std::abs(amount) < 100 ? 1 : 0);
}

std::string SignedAmount(double amount) { return (amount < 0 ? "" : "+") + AmountText(amount); }

double ShareChanged(const Cost& cost) {
  return std::abs(cost.subject - cost.base) / std::max(cost.base, 1.0);
}

std::string CostChangeText(const Cost& cost) {
  if (!cost.changed) return "=";
  if (cost.base < 1) return SignedAmount(cost.subject - cost.base);
  return fmt::format("{:+.1f}%", 100 * (cost.subject / cost.base - 1));
}

// "cost-wake/groups=flat/size=small" is "wake", and "flat small".
std::pair<std::string, std::string> PathAndVariant(const std::string& cell) {
  std::vector<std::string> parts = Split(cell, '/');
  for (std::string& part : parts) part.erase(0, part.find('=') + 1);
  if (parts[0].starts_with("cost-")) parts[0].erase(0, 5);
  return {parts[0], fmt::format("{}", fmt::join(parts.begin() + 1, parts.end(), " "))};
}

std::string PathText(const std::string& cell) {
  const auto [path, variant] = PathAndVariant(cell);
  return variant.empty() ? path : fmt::format("{} ({})", path, variant);
}

std::string CountWords(const std::string& count) {
  static const std::map<std::string, std::string> kWords = {
      {"all_instructions", "instructions with the rare ones"},
      {"atomics", "atomic operations"},
      {"lines", "cache lines touched"},
      {"line_moves", "cache lines moved between CPUs"},
      {"ipis", "IPIs"},
      {"irqs_off", "instructions in a row with interrupts off"},
      {"spinning", "instructions spent spinning"}};
  return kWords.contains(count) ? kWords.at(count) : count;
}

std::vector<std::string> CausesOf(const CostBlame& blame) {
  std::vector<std::string> causes;
  for (const CostCause& cause : blame.variables)
    causes.push_back(fmt::format("{} of the variable {}", SignedAmount(cause.change), cause.name));
  for (const CostCause& cause : blame.functions) {
    causes.push_back(fmt::format("{} in {}(), most at {}: {}", SignedAmount(cause.change),
                                 cause.name, cause.place, cause.text));
  }
  return causes;
}

}  // namespace

bool HasCosts(const CellResult& cell, const Results& results) {
  return std::ranges::count(results.costs, cell.id, &Cost::cell) > 0;
}

Grid CostGrid(const Results& results) {
  Grid grid = {{"instructions", "base", "subject"}};
  for (const Cost& cost : results.costs) {
    if (cost.count != kMainCount) continue;
    // It stands in where only the rare instructions changed.
    const auto all = std::ranges::find_if(results.costs, [&](const Cost& other) {
      return other.cell == cost.cell && other.count == kCostCounts[1] && other.changed;
    });
    const auto [path, variant] = PathAndVariant(cost.cell);
    const std::string heading = variant.empty() ? "change" : variant;
    const std::size_t column = std::ranges::find(grid[0], heading) - grid[0].begin();
    if (column == grid[0].size()) grid[0].push_back(heading);
    if (grid.size() == 1 || grid.back()[0] != path)
      grid.push_back({path, AmountText(cost.base), AmountText(cost.subject)});
    grid.back().resize(grid[0].size());
    grid.back()[column] = CostChangeText(cost.changed || all == results.costs.end() ? cost : *all);
  }
  for (auto& line : grid) line.resize(grid[0].size());
  return grid;
}

Grid FullCostGrid(const Results& results) {
  Grid grid = {{""}};
  grid[0].insert(grid[0].end(), kCostCounts.begin(), kCostCounts.end());
  for (const Cost& cost : results.costs) {
    if (cost.count == kMainCount || grid.size() == 1) grid.push_back({PathText(cost.cell)});
    grid.back().push_back(fmt::format("{} -> {} {}", AmountText(cost.base),
                                      AmountText(cost.subject), CostChangeText(cost)));
  }
  for (auto& line : grid) line.resize(grid[0].size());
  return grid;
}

std::vector<CostStory> CostStories(const Results& results) {
  std::vector<const Cost*> changed;
  for (const Cost& cost : results.costs) {
    if (cost.changed) changed.push_back(&cost);
  }
  const auto rank = [](const Cost* cost) {
    return std::pair(std::ranges::find(kCostCounts, cost->count), -ShareChanged(*cost));
  };
  std::ranges::stable_sort(changed, {}, rank);
  std::vector<CostStory> stories;
  std::vector<int> others;
  std::map<std::pair<std::string, std::string>, std::size_t> told;
  for (const Cost* cost : changed) {
    const std::vector<CostBlame>& blames = results.series.cost_blames;
    const auto blame = std::ranges::find_if(blames, [&](const CostBlame& one) {
      return one.cell == cost->cell && one.count == cost->count;
    });
    const bool blamed = blame != blames.end() && !blame->functions.empty();
    const std::string cause = !blamed                    ? ""
                              : blame->variables.empty() ? blame->functions.front().name
                                                         : blame->variables.front().name;
    if (cost->count == kCostCounts[1] && told.contains({std::string(kMainCount), cause})) continue;
    const auto [story, fresh] = told.try_emplace({cost->count, cause}, stories.size());
    if (!fresh) {
      ++others[story->second];
      continue;
    }
    others.push_back(0);
    stories.push_back(
        {fmt::format("{}: {} to {} {} ({})", PathText(cost->cell), AmountText(cost->base),
                     AmountText(cost->subject), CountWords(cost->count), CostChangeText(*cost)),
         blamed ? CausesOf(*blame) : std::vector<std::string>()});
  }
  for (std::size_t i = 0; i < stories.size(); ++i) {
    if (others[i] > 0) stories[i].summary += ", and less in " + Counted(others[i], "other case");
  }
  return stories;
}

std::string SizesSentence(const Results& results) {
  std::vector<std::string> changes;
  for (const Size& size : results.series.sizes) {
    if (size.base != size.subject)
      changes.push_back(fmt::format("{} {} to {}", size.name, size.base, size.subject));
  }
  if (results.series.sizes.empty()) return {};
  if (changes.empty()) return "The scheduler's text and main structures keep their sizes.";
  return fmt::format("The scheduler's sizes, in bytes: {}.", fmt::join(changes, "; "));
}

}  // namespace kverdict
