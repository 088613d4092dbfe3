#include "judge/criteria.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/statistics.h"
#include "results/format.h"

namespace kverdict {
namespace {

using CriterionKind = CriterionResult::Kind;

// Nothing here is measured to better than a part in a thousand, and a count hides the spread of
// what was rounded to it, which is that of a uniform unit interval.
constexpr double kLeastRelativeDeviation = 0.001;
constexpr double kRoundingDeviation = 0.29;

bool Applies(const Criterion& criterion, const Cell& cell) {
  return criterion.modes.empty() || std::ranges::count(criterion.modes, cell.mode) > 0;
}

Estimate SummariseBy(const std::vector<Observation>& observations, auto project,
                     double risk = 0.005, double least_deviation = 0) {
  std::vector<double> samples;
  samples.reserve(observations.size());
  for (const Observation& seen : observations) samples.push_back(project(seen));
  return Summarise(samples, risk, least_deviation);
}

// Each bound must hold for itself, so the one that is less sure to decides.
void DecideEstimate(const std::vector<Observation>& observations, double risk,
                    CriterionResult& result) {
  const Estimate size =
      SummariseBy(observations, [](const Observation& seen) { return std::abs(seen.value); });
  const double least_deviation = std::max(kLeastRelativeDeviation * size.mean,
                                          result.unit == Unit::kCount ? kRoundingDeviation : 0);
  for (const bool above : {false, true}) {
    if (!(above ? result.upper : result.lower)) continue;
    const Estimate margin = SummariseBy(
        observations, [&](const Observation& seen) { return seen.Margin(above); }, risk,
        least_deviation);
    const auto worst = [](const Estimate& one) { return one.mean - one.half_width.value_or(0); };
    const bool worse = !result.margin || (margin.mean < 0 || result.margin->mean < 0
                                              ? margin.mean < result.margin->mean
                                              : worst(margin) < worst(*result.margin));
    if (!worse) continue;
    result.margin = margin;
    result.held = int(std::ranges::count_if(
        observations, [&](const Observation& seen) { return seen.Margin(above) >= 0; }));
  }
  const Estimate& margin = *result.margin;
  if (margin.n < 3) return;
  if (margin.mean > *margin.half_width) result.outcome = Outcome::kHeld;
  if (margin.mean < -*margin.half_width) result.outcome = Outcome::kBroken;
  if (margin.min == 0 && margin.max == 0) {
    result.reason = "every trial lies exactly on the bound; if that is meant, start with 'always'";
  }
}

// Of the arms that the criterion names, one that can be blamed if there is any.
const Trial& Witness(const Comparison& comparison, const Evidence& evidence, const Round& round) {
  const std::vector<const Expression*> metrics = MetricsIn(comparison);
  const auto blamable = std::ranges::find_if(metrics, [&](const Expression* metric) {
    return !evidence.ControlOf(round[metric->arm]->kernel).empty();
  });
  return *round[(blamable == metrics.end() ? metrics.front() : *blamable)->arm];
}

// Which tests of a job's TAP are behind its count of failures.
std::string FailedTapTests(const Comparison& comparison, const Trial& trial) {
  constexpr std::string_view kFailed = "failed";
  constexpr std::size_t kMostNamed = 3;
  const std::string& count = comparison.value.metric;
  if (!count.ends_with(kFailed)) return {};
  const std::string prefix = count.substr(0, count.size() - kFailed.size()) + "test.";
  std::vector<std::string> names;
  for (const auto& [name, passed] : trial.metrics) {
    if (name.starts_with(prefix) && passed == 0) names.push_back(name.substr(prefix.size()));
  }
  if (names.empty()) return {};
  const bool more = names.size() > kMostNamed;
  if (more) names.resize(kMostNamed);
  return fmt::format(": {}{}", fmt::join(names, ", "), more ? " and more" : "");
}

}  // namespace

Weighed Weigh(const Criterion& criterion, const Cell& cell, const Evidence& evidence,
              std::span<const Round> rounds, double risk) {
  constexpr std::array kKinds = {CriterionKind::kEstimate, CriterionKind::kInvariant,
                                 CriterionKind::kSometimes};
  const Comparison& comparison = criterion.comparison;
  CriterionResult result{.text = criterion.text,
                         .why = criterion.why,
                         .clause = criterion.given ? CriterionResult::Clause::kGiven
                                                   : CriterionResult::Clause::kAccept,
                         .kind = kKinds.at(static_cast<std::size_t>(comparison.quantifier)),
                         .unit = comparison.value.unit};
  if (!Applies(criterion, cell)) {
    result.outcome = Outcome::kSkipped;
    result.reason = "it needs " + ToString(criterion.modes.front());
    return {result};
  }
  std::string gap;
  std::vector<Observation> observations;
  for (const Round& round : rounds) {
    Observed observed = Observe(comparison, round);
    if (observed.seen) observations.push_back(*observed.seen);
    if (gap.empty()) gap = std::move(observed.gap);
  }
  result.reason = gap;
  if (observations.empty()) return {result, !gap.empty()};

  result.trials = static_cast<int>(observations.size());
  result.held = int(std::ranges::count(observations, true, &Observation::within));
  result.value = SummariseBy(observations, [](const Observation& seen) { return seen.value; });
  if (comparison.lower)
    result.lower = SummariseBy(observations, [](auto& o) { return *o.lower; }).mean;
  if (comparison.upper)
    result.upper = SummariseBy(observations, [](auto& o) { return *o.upper; }).mean;
  const Observation& worst = *std::ranges::min_element(
      observations, {}, [](auto& seen) { return std::pair(seen.within, seen.Margin()); });
  const Trial& witness = Witness(comparison, evidence, *worst.round);
  if (!worst.within) result.trial = witness.id;

  if (result.kind == CriterionKind::kSometimes) {
    if (result.held > 0) result.outcome = Outcome::kHeld;
    result.reason.clear();
    return {result};
  }
  if (result.kind == CriterionKind::kInvariant && result.held < result.trials) {
    result.outcome = Outcome::kBroken;
    result.reason = fmt::format("it was {} in {}, seed {}{}", FormatValue(worst.value, result.unit),
                                witness.id, witness.seed, FailedTapTests(comparison, witness));
    return {result};
  }
  // The rounds that lack a metric may be the bad ones.
  if (!gap.empty()) return {result, true};
  if (result.kind == CriterionKind::kInvariant) {
    result.outcome = Outcome::kHeld;
  } else {
    DecideEstimate(observations, risk, result);
  }
  return {result};
}

bool Confirmed(const CriterionResult& result, double risk) {
  return result.outcome == Outcome::kBroken &&
         SignTest(result.trials - result.held, result.trials) <= risk;
}

std::vector<CriterionResult> WeighChecks(const Cell& cell, std::span<const Round> rounds) {
  std::vector<CriterionResult> results;
  std::map<std::string, std::size_t> places;
  for (std::size_t arm = 0; arm < cell.arms.size(); ++arm) {
    for (const Round& round : rounds) {
      const Trial* trial = round[arm];
      if (trial == nullptr || Spoiler(*trial) != nullptr) continue;
      for (const Check& check : trial->checks) {
        const std::string text =
            (cell.arms.size() > 1 ? cell.arms[arm].name + ": " : "") + check.text;
        const auto [place, fresh] = places.emplace(text, results.size());
        if (fresh) {
          results.push_back(
              {.text = text, .kind = CriterionKind::kExact, .outcome = Outcome::kHeld});
        }
        CriterionResult& result = results[place->second];
        ++result.trials;
        result.held += check.held ? 1 : 0;
        if (check.held || result.outcome == Outcome::kBroken) continue;
        result.outcome = Outcome::kBroken;
        result.reason = check.observed;
        result.trial = trial->id;
      }
    }
  }
  return results;
}

bool MeetsGivens(const Cell& cell, const Round& round) {
  return std::ranges::all_of(cell.criteria, [&](const Criterion& criterion) {
    if (!criterion.given || !Applies(criterion, cell) ||
        criterion.comparison.quantifier != Comparison::Quantifier::kAlways) {
      return true;
    }
    const auto seen = Observe(criterion.comparison, round).seen;
    return seen && seen->within;
  });
}

}  // namespace kverdict
