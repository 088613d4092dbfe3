#include "judge/costs.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "judge/base_copies.h"

namespace kverdict {
namespace {

// The least change that is reported: both a share of the count, and an amount. docs/cost.md has
// what a change of nothing but layout does to each.
struct Floor {
  double share, amount;
};

Floor FloorOf(std::string_view count) {
  if (count.ends_with("instructions")) return {0.003, 5};
  if (count == "atomics") return {0.01, 0.5};
  if (count == "lines") return {0.05, 4};
  if (count == "line_moves") return {0.01, 1.5};
  if (count == "ipis") return {0.05, 0.25};
  return {0.25, 200};  // Spinning, and the longest stretch with interrupts off.
}

// A review makes hundreds of these comparisons on three rounds each.
constexpr double kDeviationsOfAChange = 6;
constexpr std::size_t kFewestRoundsOfAChange = 3;

std::vector<double> ValuesOf(const std::string& metric, const CellEvidence& evidence,
                             std::size_t arm) {
  std::vector<double> values;
  for (const Round& round : evidence.rounds) {
    if (!round[arm]->metrics.contains(metric)) return {};
    values.push_back(round[arm]->metrics.at(metric));
  }
  return values;
}

double MeanOf(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / double(values.size());
}

double PooledDeviation(const std::vector<double>& a, const std::vector<double>& b) {
  double squares = 0;
  for (const auto* values : {&a, &b}) {
    const double mean = MeanOf(*values);
    for (const double value : *values) squares += (value - mean) * (value - mean);
  }
  return std::sqrt(squares / std::max(1.0, double(a.size() + b.size()) - 2));
}

std::size_t ArmOn(const Cell& cell, const std::string& kernel) {
  return std::ranges::find(cell.arms, kernel, &Arm::kernel) - cell.arms.begin();
}

}  // namespace

std::vector<Cost> CompareCosts(const Matrix& matrix, const Evidence& evidence) {
  std::vector<Cost> costs;
  for (const Cell& cell : matrix.cells) {
    const std::size_t arm = ArmOn(cell, kSubject);
    if (IsBaseCopy(cell) || arm == cell.arms.size() || !cell.arms[arm].machine.shape.counted)
      continue;
    const Cell* copy = evidence.BaseCopyOf(cell);
    const bool by_copy = ArmOn(cell, kBase) == cell.arms.size();
    if (by_copy && copy == nullptr) continue;
    for (const std::string_view count : kCostCounts) {
      const std::string metric = CostMetric(count);
      const std::vector<double> subject = ValuesOf(metric, evidence.of(cell), arm);
      const std::vector<double> base =
          by_copy ? ValuesOf(metric, evidence.of(*copy), arm)
                  : ValuesOf(metric, evidence.of(cell), ArmOn(cell, kBase));
      if (base.empty() || subject.empty()) continue;
      Cost cost{cell.id, std::string(count), MeanOf(base), MeanOf(subject)};
      const Floor floor = FloorOf(count);
      cost.resolution = std::max({floor.share * cost.base, floor.amount,
                                  kDeviationsOfAChange * PooledDeviation(base, subject)});
      cost.changed = std::min(base.size(), subject.size()) >= kFewestRoundsOfAChange &&
                     std::abs(cost.subject - cost.base) > cost.resolution;
      costs.push_back(std::move(cost));
    }
  }
  return costs;
}

}  // namespace kverdict
