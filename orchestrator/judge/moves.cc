#include "judge/moves.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "judge/base_copies.h"
#include "judge/evidence.h"
#include "judge/statistics.h"

namespace kverdict {
namespace {

constexpr double kFalseDiscoveryRate = 0.05, kChanceOfASuspect = 0.02;
constexpr double kLeastShareMoved = 0.1;
constexpr std::size_t kMostSuspectCells = 5;

struct TestedMove {
  Move move;
  double chance = 1;  // Of so large a difference between equal kernels.
};

// Nobody would ask about less.
double LeastAmountMoved(Unit unit) {
  return unit == Unit::kSeconds ? 10e-6 : unit == Unit::kCount ? 2 : 0.02;
}

// These are names, or restate another metric.
bool IsWorthComparing(const std::string& metric) {
  static const RE2 kDull(R"(^(kernel|cost)\.|\.(cpu_mask|exit_code|started|ended|share|sd)$)");
  return !RE2::PartialMatch(metric, kDull);
}

// Every metric that both kernels gave in each round.
std::vector<TestedMove> CompareMetrics(const Cell& cell, const Evidence& evidence) {
  std::vector<TestedMove> tested;
  const Cell* copy = IsBaseCopy(cell) ? nullptr : evidence.BaseCopyOf(cell);
  if (copy == nullptr) return tested;
  const std::vector<Round>&before = evidence.of(*copy).rounds, &after = evidence.of(cell).rounds;
  const std::size_t rounds = std::min(before.size(), after.size());
  for (std::size_t arm = 0; rounds >= 3 && arm < cell.arms.size(); ++arm) {
    if (cell.arms[arm].machine.shape.counted) continue;
    const Catalog units = MetricsOf(cell.arms[arm]);
    for (const auto& entry : after[0][arm]->metrics) {
      const std::string& metric = entry.first;
      Move move{cell.id, cell.arms.size() == 1 ? metric : cell.arms[arm].name + "." + metric,
                units.contains(metric) ? units.at(metric) : Unit::kNumber};
      std::vector<double> changes;
      for (std::size_t i = 0; i < rounds; ++i) {
        const auto &base = before[i][arm]->metrics, &subject = after[i][arm]->metrics;
        if (!base.contains(metric) || !subject.contains(metric)) break;
        move.base += base.at(metric) / double(rounds);
        move.subject += subject.at(metric) / double(rounds);
        changes.push_back(Finite(subject.at(metric) - base.at(metric)));
      }
      if (changes.size() < rounds || !IsWorthComparing(metric)) continue;
      const double least = LeastAmountMoved(move.unit);
      const bool large =
          ShareMoved(move) >= kLeastShareMoved && std::abs(move.subject - move.base) >= least;
      tested.push_back({move, large ? StudentTest(changes, least / 4) : 1});
    }
  }
  return tested;
}

std::vector<Move> Discoveries(std::vector<TestedMove> tested) {
  std::ranges::stable_sort(tested, {}, &TestedMove::chance);
  std::vector<double> chances;
  std::ranges::transform(tested, std::back_inserter(chances), &TestedMove::chance);
  tested.resize(BenjaminiHochberg(chances, kFalseDiscoveryRate));
  std::vector<Move> moves;
  std::ranges::transform(tested, std::back_inserter(moves), &TestedMove::move);
  return moves;
}

std::vector<TestedMove> CompareCells(const Matrix& matrix, const Results& run, auto is_wanted) {
  const Evidence evidence(matrix, run);
  std::vector<TestedMove> tested;
  for (const Cell& cell : matrix.cells) {
    const auto result = std::ranges::find(run.cells, cell.id, &CellResult::id);
    if (result != run.cells.end() && is_wanted(result->change))
      std::ranges::move(CompareMetrics(cell, evidence), std::back_inserter(tested));
  }
  return tested;
}

}  // namespace

std::vector<Move> SuspectMoves(const Matrix& matrix, const Results& review) {
  std::vector<TestedMove> tested =
      CompareCells(matrix, review, [](Change change) { return change == Change::kPasses; });
  std::ranges::stable_sort(tested, {}, &TestedMove::chance);
  std::set<std::string> cells;
  std::vector<Move> suspects;
  for (const auto& [move, chance] : tested) {
    if (chance > kChanceOfASuspect) break;
    if (cells.size() < kMostSuspectCells) cells.insert(move.cell);
    if (cells.contains(move.cell)) suspects.push_back(move);
  }
  return suspects;
}

std::vector<Move> ConfirmMoves(const std::vector<Move>& suspects, const Matrix& matrix,
                               const Results& fresh) {
  std::vector<TestedMove> tested;
  for (TestedMove& one : CompareCells(matrix, fresh, [](Change) { return true; })) {
    const auto suspect = std::ranges::find_if(suspects, [&](const Move& other) {
      return other.cell == one.move.cell && other.metric == one.move.metric;
    });
    if (suspect == suspects.end()) continue;
    if ((suspect->subject > suspect->base) != (one.move.subject > one.move.base)) one.chance = 1;
    tested.push_back(std::move(one));
  }
  return Discoveries(std::move(tested));
}

std::vector<Move> MovesInChangedCells(const Matrix& matrix, const Results& review) {
  return Discoveries(CompareCells(matrix, review, [](Change change) {
    return change == Change::kBroken || change == Change::kFixed;
  }));
}

}  // namespace kverdict
