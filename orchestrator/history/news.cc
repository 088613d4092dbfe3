#include "history/news.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "judge/statistics.h"
#include "results/format.h"

namespace kverdict {
namespace {

constexpr int kNightsLookedBack = 20;
constexpr std::size_t kFewestNightsForDrift = 5;
constexpr int kFlipsOfAFlake = 3;     // To break and be fixed is two.
constexpr double kLeastDrift = 0.05;  // Less is not worth a maintainer's morning.

std::string ReasonWithFigure(const CellResult& cell) {
  for (const CriterionResult& one : cell.criteria) {
    if (one.outcome == CriterionResult::Outcome::kBroken && one.value &&
        cell.reason.ends_with(one.text))
      return fmt::format("{}; it is {}", cell.reason, FormatEstimate(*one.value, one.unit));
  }
  return cell.reason;
}

std::optional<News> ChangeOfVerdict(const CellResult& cell, const std::string& revision,
                                    const std::string& setup,
                                    const std::vector<Precedent>& precedents) {
  const bool passed = cell.verdict == Verdict::kPass;
  if (!passed && cell.verdict != Verdict::kFail) return std::nullopt;
  if (precedents.empty())
    return passed ? std::nullopt
                  : std::optional(News{News::Kind::kFailing, cell.id, ReasonWithFigure(cell)});
  const Precedent& last = precedents.front();
  if (last.passed == passed) return std::nullopt;
  // A verdict that changes with the matrix, a patch, the config or the source is no flake.
  const auto alike =
      std::ranges::find_if(precedents, [&](const Precedent& one) { return one.setup != setup; }) -
      precedents.begin();
  if (alike > 0 && last.revision == revision) {
    return News{News::Kind::kFlaky, cell.id,
                fmt::format("the same revision {} on night {}", last.passed ? "passed" : "failed",
                            last.night)};
  }
  int flips = 1;
  for (int i = 1; i < alike; ++i) flips += precedents[i].passed != precedents[i - 1].passed ? 1 : 0;
  if (flips >= kFlipsOfAFlake) {
    return News{News::Kind::kFlaky, cell.id,
                fmt::format("its verdict changed {} times in {} nights", flips, alike + 1)};
  }
  return passed
             ? News{News::Kind::kFixed, cell.id, fmt::format("it failed on night {}", last.night)}
             : News{News::Kind::kBroken, cell.id, ReasonWithFigure(cell)};
}

// Outside the interval that earlier nights predict for one more. All `figures` share a risk of 1%.
std::optional<News> Drift(const Trend& trend, const CellResult& cell, std::size_t figures) {
  const auto row = std::ranges::find(cell.rows, trend.row, &Row::name);
  if (trend.means.size() < kFewestNightsForDrift || row == cell.rows.end() ||
      !row->arms.contains(trend.arm)) {
    return std::nullopt;
  }
  std::vector<double> means;
  means.reserve(trend.means.size());
  for (const auto& entry : trend.means) means.push_back(entry.second);
  const Estimate& now = row->arms.at(trend.arm);
  const Estimate then = Summarise(means, 0.005 / static_cast<double>(figures));
  const double room = std::max({then.half_width.value_or(0) * std::sqrt(then.n + 1),
                                now.half_width.value_or(0), kLeastDrift * std::abs(then.mean)});
  if (std::abs(now.mean - then.mean) <= room) return std::nullopt;
  return News{
      News::Kind::kDrifting, cell.id,
      fmt::format("{} of {} is {}, against {} over {} nights", trend.row, trend.arm,
                  FormatEstimate(now, trend.unit), FormatValue(then.mean, trend.unit), then.n)};
}

}  // namespace

std::vector<News> FindNews(const History& history, const NightRun& run,
                           const std::vector<CellResult>& cells, const Setups& setups) {
  std::vector<News> news;
  std::map<std::string_view, const CellResult*> steady;
  for (const CellResult& cell : cells) {
    const std::string setup = setups.contains(cell.id) ? setups.at(cell.id) : run.revision;
    if (auto change =
            ChangeOfVerdict(cell, run.revision, setup, history.Precedents(run.target, cell))) {
      news.push_back(std::move(*change));
    } else if (cell.verdict != Verdict::kFail) {
      steady[cell.id] = &cell;
    }
  }
  std::vector<Trend> trends = history.Trends(kNightsLookedBack);
  std::erase_if(trends, [&](const Trend& trend) {
    return trend.target != run.target || !steady.contains(trend.cell) ||
           steady.at(trend.cell)->mode != trend.mode;
  });
  for (const Trend& trend : trends) {
    if (auto drift = Drift(trend, *steady.at(trend.cell), trends.size()))
      news.push_back(std::move(*drift));
  }
  return news;
}

}  // namespace kverdict
