#include "reports/cell_charts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "metrics/distribution.h"
#include "results/store.h"

namespace kverdict {
namespace {

using Look = Trace::Look;
using Points = std::vector<std::pair<double, double>>;
using ArmDetails = std::vector<std::vector<TrialDetail>>;  // By arm, and then by round.

constexpr std::size_t kMostChartsOfAKind = 2;
constexpr std::size_t kMostRoundsPooled = 12;

// The base and the subject have one colour each in every cell.
std::size_t ColourOf(const CellResult& cell, std::size_t arm) {
  const std::string& name = cell.arms[arm].name;
  if (name == "base" || name == "subject") return name == "base" ? 0 : 1;
  const auto is_kernel = [](const ArmRecord& one) {
    return one.name == "base" || one.name == "subject";
  };
  return 2 + arm - std::ranges::count_if(std::span(cell.arms).first(arm), is_kernel);
}

// The first that is about that metric, or any that begins so. Broken ones come before the others.
const CriterionResult* CriterionOn(const CellResult& cell, const std::string& metric) {
  const CriterionResult* found = nullptr;
  for (const CriterionResult& criterion : cell.criteria) {
    if (criterion.text.find(metric) == std::string::npos) continue;
    if (criterion.outcome == CriterionResult::Outcome::kBroken) return &criterion;
    if (found == nullptr) found = &criterion;
  }
  return found;
}

bool Broke(const CellResult& cell, const std::string& metric) {
  const CriterionResult* criterion = CriterionOn(cell, metric);
  return criterion != nullptr && criterion->outcome == CriterionResult::Outcome::kBroken;
}

// Means over whole multiples of 200 ms, since use within a bandwidth period only swings.
Points Smoothed(const Curve& curve, double factor = 1) {
  if (curve.time.empty() || curve.time.size() != curve.value.size()) return {};
  const double width = 0.2 * std::max(1.0, std::ceil(curve.time.back() / 40 / 0.2));
  Points points;
  double start = 0, area = 0;
  for (std::size_t i = 0; i < curve.time.size(); ++i) {
    area += curve.value[i] * (curve.time[i] - (i == 0 ? 0 : curve.time[i - 1]));
    if (curve.time[i] - start < 0.95 * width) continue;
    points.emplace_back(curve.time[i], factor * area / (curve.time[i] - start));
    start = curve.time[i];
    area = 0;
  }
  return points;
}

const Curve& CurveOf(const std::vector<TrialDetail>& arm, const std::string& name) {
  static const Curve kNone;
  return arm.empty() || !arm[0].curves.contains(name) ? kNone : arm[0].curves.at(name);
}

// Along the foot of a chart: when any arm had a CPU away.
Trace HotplugMarks(const ArmDetails& arms) {
  Trace marks{"hotplug", Look::kCrosses};
  for (const auto& arm : arms) {
    const Curve& online = CurveOf(arm, "system.online");
    for (const auto& [time, cpus] : Smoothed(online)) {
      if (cpus < std::ranges::max(online.value) - 1e-6) marks.points.emplace_back(time, 0);
    }
    if (!marks.points.empty()) break;
  }
  return marks;
}

void AddUseCharts(const CellResult& cell, const ArmDetails& arms, std::vector<Chart>& charts) {
  std::set<std::string> groups;
  for (const auto& arm : arms) {
    if (arm.empty()) continue;
    for (const auto& [name, curve] : arm[0].curves) {
      const bool held_back = name.ends_with(".quota") ||
                             (name.ends_with(".throttled") &&
                              std::ranges::any_of(curve.value, [](double n) { return n > 0; }));
      if (held_back && groups.size() < kMostChartsOfAKind)
        groups.insert(name.substr(0, name.rfind('.')));
    }
  }
  for (const std::string& group : groups) {
    Chart chart{fmt::format("CPU use of {} in the first round; filled where throttled", group),
                "guest seconds", "CPUs"};
    std::set<long> quotas;
    for (std::size_t i = 0; i < arms.size(); ++i) {
      const Points use = Smoothed(CurveOf(arms[i], group + ".cpus"));
      const Points throttled = Smoothed(CurveOf(arms[i], group + ".throttled"));
      Trace marks{"", Look::kDots, ColourOf(cell, i)};
      for (std::size_t j = 0; j < std::min(use.size(), throttled.size()); ++j) {
        if (throttled[j].second > 0) marks.points.push_back(use[j]);
      }
      marks.label = cell.arms[i].name + ", throttled";
      chart.traces.insert(chart.traces.end(),
                          {marks, {cell.arms[i].name, Look::kLine, ColourOf(cell, i), use}});
      const Points quota = Smoothed(CurveOf(arms[i], group + ".quota"));
      if (!quota.empty() && quotas.insert(std::lround(100 * quota.back().second)).second) {
        chart.traces.push_back({"quota", Look::kLimit, 0, quota});
      }
    }
    chart.traces.push_back(HotplugMarks(arms));
    charts.push_back(std::move(chart));
  }
}

// The target is the middle of the bounds that a criterion puts on idleness.
void AddIdleChart(const CellResult& cell, const ArmDetails& arms, std::vector<Chart>& charts) {
  const auto aim = std::ranges::find_if(cell.criteria, [](const CriterionResult& criterion) {
    return criterion.lower && criterion.upper &&
           criterion.text.find("system.idle ") != std::string::npos;
  });
  if (aim == cell.criteria.end()) return;
  Chart chart{"Idleness in the first round", "guest seconds", "% of the machine"};
  double end = 0;
  for (std::size_t i = 0; i < arms.size(); ++i) {
    const Points idle = Smoothed(CurveOf(arms[i], "system.idle"), 100);
    if (!idle.empty()) end = std::max(end, idle.back().first);
    chart.traces.push_back({cell.arms[i].name, Look::kLine, ColourOf(cell, i), idle});
  }
  const double target = 50 * (aim->lower.value_or(0) + aim->upper.value_or(0));
  chart.traces.push_back({"target", Look::kLimit, 0, {{0, target}, {end, target}}});
  chart.traces.push_back(HotplugMarks(arms));
  charts.push_back(std::move(chart));
}

Points PercentilesOf(const std::vector<TrialDetail>& arm, const std::string& name) {
  std::map<double, double> counts;
  double samples = 0;
  for (const TrialDetail& detail : arm) {
    if (!detail.histograms.contains(name)) continue;
    for (const Bucket& bucket : detail.histograms.at(name)) {
      counts[bucket.value] += double(bucket.count);
      samples += double(bucket.count);
    }
  }
  Points points;
  double below = 0;
  auto bucket = counts.begin();
  for (const Percentile& percentile : kPercentiles) {
    const double rank = samples * percentile.per_mille / 1000;
    if (samples - rank < kFewestSamplesBeyond) break;
    while (below + bucket->second < rank) below += bucket++->second;
    // A log axis has no zero.
    points.emplace_back(points.size(), std::max(1e3 * bucket->first, 1e-3));
  }
  return points;
}

// Those that the cell's table or criteria speak of; or else a job's latency and wake-ups.
void AddLatencyCharts(const CellResult& cell, const ArmDetails& arms, std::vector<Chart>& charts) {
  std::set<std::string> named, usual;
  for (const auto& arm : arms) {
    if (arm.empty()) continue;
    for (const auto& entry : arm[0].histograms) {
      const std::string& name = entry.first;
      if (std::ranges::any_of(cell.rows,
                              [&](auto& row) { return row.name.starts_with(name + "."); })) {
        named.insert(name);
      }
      if (name.ends_with(".wakeup") && !entry.second.empty()) usual.insert(name);
    }
  }
  if (named.size() < kMostChartsOfAKind && arms.size() > 1) named.merge(usual);
  std::vector<std::string> ordered(named.begin(), named.end());
  std::stable_partition(ordered.begin(), ordered.end(),
                        [&](auto& name) { return Broke(cell, name + "."); });
  std::size_t drawn = 0;
  for (const std::string& name : ordered) {
    Chart chart{name + ", all rounds together", "percentile", "ms", {}, {}, true};
    for (const Percentile& percentile : kPercentiles) {
      chart.categories.push_back(fmt::format("p{}", percentile.per_mille / 10.0));
    }
    for (std::size_t i = 0; i < arms.size(); ++i) {
      Points points = PercentilesOf(arms[i], name);
      if (!points.empty())
        chart.traces.push_back(
            {cell.arms[i].name, Look::kLine, ColourOf(cell, i), std::move(points)});
    }
    if (!chart.traces.empty() && drawn++ < kMostChartsOfAKind) charts.push_back(std::move(chart));
  }
}

void AddTrialsChart(const CellResult& cell, std::vector<Chart>& charts) {
  if (cell.rows.empty() || cell.arms.size() < 2) return;
  const auto broken =
      std::ranges::find_if(cell.rows, [&](auto& one) { return Broke(cell, one.name); });
  const Row& row = broken == cell.rows.end() ? cell.rows[0] : *broken;
  if (row.arms.empty()) return;
  const auto [factor, unit] = AxisUnit(row.unit, row.arms.begin()->second.max);
  Chart chart{row.name + " in each trial", "", unit};
  for (std::size_t i = 0; i < cell.arms.size(); ++i) {
    const std::string& arm = chart.categories.emplace_back(cell.arms[i].name);
    Trace& dots = chart.traces.emplace_back(Trace{arm, Look::kDots, ColourOf(cell, i)});
    if (!row.values.contains(arm)) continue;
    for (const double value : row.values.at(arm)) dots.points.emplace_back(i, factor * value);
  }
  // Only a criterion on the metric itself has bounds in its terms.
  const CriterionResult* criterion = CriterionOn(cell, row.name);
  const auto is_its_value = [&](const auto& arm) {
    return criterion->value->min >= arm.second.min && criterion->value->max <= arm.second.max;
  };
  if (criterion != nullptr && criterion->value && std::ranges::any_of(row.arms, is_its_value)) {
    for (const auto& bound : {criterion->lower, criterion->upper}) {
      if (!bound) continue;
      chart.traces.push_back(
          {"limit",
           Look::kLimit,
           0,
           {{0, factor * *bound}, {double(cell.arms.size() - 1), factor * *bound}}});
    }
  }
  charts.push_back(std::move(chart));
}

}  // namespace

std::vector<Chart> ChartsOf(const CellResult& cell, const std::vector<const Trial*>& trials,
                            const std::filesystem::path& run) {
  ArmDetails arms(cell.arms.size());
  for (std::size_t i = 0; i < arms.size(); ++i) {
    for (const Trial* trial : trials) {
      const bool wanted = trial->arm == cell.arms[i].name && trial->purpose == Purpose::kRound;
      if (wanted && arms[i].size() < kMostRoundsPooled) arms[i].push_back(LoadDetail(run, *trial));
    }
  }
  std::vector<Chart> charts;
  AddLatencyCharts(cell, arms, charts);
  AddIdleChart(cell, arms, charts);
  AddUseCharts(cell, arms, charts);
  AddTrialsChart(cell, charts);
  return charts;
}

}  // namespace kverdict
