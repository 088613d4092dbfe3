#include "judge/looks.h"

#include <algorithm>

#include "judge/statistics.h"

namespace kverdict {
namespace {

using State = Standing::State;
using enum CriterionResult::Outcome;

// The risks of a false pass add up to 1%: the first look, all later ones, and the two looks at
// which a suspect can be cleared.
constexpr double kFirstLookRisk = 0.005;
constexpr double kLaterLooksRisk = 0.003;
constexpr double kClearingRisk = 0.001;

// So do those of a false failure. The second look forgives two rounds on the right side.
struct ConfirmingLook {
  double risk;
  int forgiven;
};
constexpr std::array kConfirmingLooks = {ConfirmingLook{0.008, 0}, ConfirmingLook{0.002, 2}};

std::vector<int> LooksOf(const Cell& cell) {
  std::vector<int> looks = {cell.fewest_rounds};
  while (looks.back() < cell.most_rounds) {
    looks.push_back(std::min(cell.most_rounds, std::max(3, (looks.back() * 3 + 1) / 2)));
  }
  return looks;
}

std::vector<Round> AllRounds(const CellEvidence& evidence) {
  std::vector<Round> all = evidence.rounds;
  all.insert(all.end(), evidence.confirmations.begin(), evidence.confirmations.end());
  return all;
}

bool IsEstimate(const CriterionResult& result) {
  return result.kind == CriterionResult::Kind::kEstimate;
}

// How many half-widths the margin lies inside its bound.
double Depth(const CriterionResult& result) {
  if (!IsEstimate(result) || !result.margin || result.margin->half_width.value_or(0) == 0) return 0;
  return result.margin->mean / *result.margin->half_width;
}

// Estimates are judged on `rounds`. Any round that has run can break an invariant.
Standing Look(const Cell& cell, const Evidence& evidence, std::span<const Round> rounds,
              double risk, bool last) {
  const std::vector<Round> all = AllRounds(evidence.of(cell));
  Standing standing;
  std::vector<CriterionResult>& criteria = standing.criteria;
  std::vector<bool> hopeless;
  for (const Criterion& criterion : cell.criteria) {
    const bool estimate = criterion.comparison.quantifier == Comparison::Quantifier::kOnAverage;
    Weighed weighed = Weigh(criterion, cell, evidence, estimate ? rounds : all, risk);
    criteria.push_back(std::move(weighed.result));
    hopeless.push_back(weighed.hopeless);
  }
  std::ranges::move(WeighChecks(cell, evidence.of(cell)), std::back_inserter(criteria));
  hopeless.resize(criteria.size());

  const auto any = [&](State state, bool given, auto holds) {
    bool found = false;
    for (std::size_t i = 0; i < criteria.size(); ++i) {
      const bool is_given = criteria[i].clause == CriterionResult::Clause::kGiven;
      if (is_given != given || !holds(criteria[i], hopeless[i])) continue;
      if (!found || Depth(criteria[i]) < Depth(criteria[standing.culprit])) standing.culprit = i;
      found = true;
    }
    if (found) standing.state = state;
    return found;
  };
  const auto undecided = [](const CriterionResult& one, bool) { return one.outcome == kUndecided; };
  const auto broken = [](const CriterionResult& one, bool) { return one.outcome == kBroken; };
  const auto lost = [](const CriterionResult&, bool missing) { return missing; };
  const auto settled = [](auto& one, bool) { return one.outcome == kBroken && !IsEstimate(one); };
  const auto leaning = [&](auto& one, bool) {
    return last && one.outcome == kUndecided && Depth(one) < 0;
  };
  const State open = last ? State::kUndecided : State::kWanting;

  if (!any(State::kUnmet, true, broken) && !any(State::kUndecided, true, lost) &&
      !any(open, true, undecided) && !any(State::kBroken, false, settled) &&
      !any(State::kSuspect, false, broken) && !any(State::kSuspect, false, leaning) &&
      !any(State::kUndecided, false, lost) && !any(open, false, undecided)) {
    standing.state = State::kHeld;
  }
  return standing;
}

// An estimate that no fresh seed has confirmed is not shown as broken.
void Unconfirm(Standing& standing) {
  for (CriterionResult& result : standing.criteria) {
    if (!IsEstimate(result) || result.outcome != kBroken) continue;
    if (result.clause == CriterionResult::Clause::kGiven) continue;
    result.outcome = kUndecided;
    result.reason = "it looks broken, but that is not confirmed on fresh seeds";
  }
}

}  // namespace

Standing Explore(const Cell& cell, const Evidence& evidence) {
  const std::span rounds(evidence.of(cell).rounds);
  const std::vector<int> looks = LooksOf(cell);
  Standing standing;
  for (const int count : looks) {
    const double risk =
        count == looks.front() ? kFirstLookRisk : kLaterLooksRisk / double(looks.size() - 1);
    const bool reached = std::ssize(rounds) >= count;
    standing = Look(cell, evidence, reached ? rounds.first(count) : rounds, risk,
                    reached && count == looks.back());
    standing.rounds = count;
    if (!reached) standing.state = State::kWanting;
    if (!reached || standing.state != State::kWanting) break;
  }
  Unconfirm(standing);
  return standing;
}

Standing Confirm(Standing standing, const Cell& cell, const Evidence& evidence, int suspects) {
  const CellEvidence& rounds = evidence.of(cell);
  const std::size_t suspect = standing.culprit;
  std::vector<Round> pooled(rounds.rounds.begin(), rounds.rounds.begin() + standing.rounds);
  const std::size_t explored = pooled.size();
  for (const ConfirmingLook& look : kConfirmingLooks) {
    const double risk = look.risk / suspects;
    int count = look.forgiven + 1;
    while (SignTest(count - look.forgiven, count) > risk) ++count;
    if (std::ssize(rounds.confirmations) < count) {
      standing.state = State::kWanting;
      standing.rounds = count;
      return standing;
    }
    const auto fresh = std::span(rounds.confirmations).first(count);
    pooled.resize(explored);
    pooled.insert(pooled.end(), fresh.begin(), fresh.end());
    standing = Look(cell, evidence, pooled, kClearingRisk, true);
    Unconfirm(standing);
    if (standing.state == State::kHeld || standing.state == State::kUnmet) return standing;

    const auto on_fresh = [&](std::size_t i) {
      return Weigh(cell.criteria[i], cell, evidence, fresh, risk).result;
    };
    const CriterionResult verdict = on_fresh(suspect);
    standing.culprit = suspect;
    standing.state = Confirmed(verdict, risk) ? State::kBroken : State::kUndecided;
    for (std::size_t i = 0; standing.state == State::kBroken && i < cell.criteria.size(); ++i) {
      if (cell.criteria[i].given || !IsEstimate(standing.criteria[i])) continue;
      if (CriterionResult result = on_fresh(i); Confirmed(result, risk)) {
        standing.criteria[i] = std::move(result);
        standing.criteria[i].reason = "confirmed on " + std::to_string(count) + " fresh seeds";
      }
    }
    if (standing.state == State::kBroken) return standing;
    if (Depth(verdict) >= 0) break;
  }
  const auto open = std::ranges::find(standing.criteria, kUndecided, &CriterionResult::outcome);
  if (standing.criteria[suspect].outcome != kUndecided && open != standing.criteria.end()) {
    standing.culprit = open - standing.criteria.begin();
  }
  return standing;
}

}  // namespace kverdict
