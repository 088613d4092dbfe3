#include "judge/observation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "judge/statistics.h"

namespace kverdict {
namespace {

constexpr double kArithmeticError = 1e-12;

// `index` picks among the values of a metric that has several.
Observed ObserveAt(const Comparison& comparison, const Round& round, std::size_t index) {
  std::string cause;
  const MetricLookup lookup = [&](const Expression& metric) -> std::optional<double> {
    const Trial& trial = *round[metric.arm];
    if (const auto all = trial.repeats.find(metric.metric); all != trial.repeats.end()) {
      return all->second.at(index);
    }
    if (const auto found = trial.metrics.find(metric.metric); found != trial.metrics.end()) {
      return found->second;
    }
    const auto withheld = trial.withheld.find(metric.metric);
    cause = withheld == trial.withheld.end()
                ? fmt::format("{} has no {}", trial.id, metric.metric)
                : fmt::format("{} is not judged: {}", metric.metric, withheld->second);
    return std::nullopt;
  };
  const auto limit = [&](const std::optional<Bound>& bound) {
    return bound ? Evaluate(bound->limit, lookup) : std::nullopt;
  };
  const std::optional<double> value = Evaluate(comparison.value, lookup);
  Observation seen{&round, value.value_or(0), limit(comparison.lower), limit(comparison.upper)};
  if (!value || seen.lower.has_value() != comparison.lower.has_value() ||
      seen.upper.has_value() != comparison.upper.has_value()) {
    const Trial& trial = *round[MetricsIn(comparison).back()->arm];
    return {.gap = cause.empty() ? "it divides by zero in " + trial.id : cause};
  }
  const double slack = kArithmeticError * std::abs(seen.value);
  const auto within = [&](const std::optional<Bound>& bound, bool above) {
    return !bound || (bound->strict ? seen.Margin(above) > slack : seen.Margin(above) >= -slack);
  };
  seen.within = within(comparison.lower, false) && within(comparison.upper, true);
  return {seen};
}

Observed SeveralValues(const Expression& metric, const Round& round) {
  return {.gap = fmt::format("{} has several values in {}; say which counts, with 'pick'",
                             metric.metric, round[metric.arm]->id)};
}

// The values of metrics that were repeated equally often are taken side by side.
Observed ObserveRepeated(const Comparison& comparison, const Round& round, std::size_t count,
                         const Expression& repeated) {
  std::vector<Observation> all;
  for (std::size_t index = 0; index < count; ++index) {
    Observed one = ObserveAt(comparison, round, index);
    if (!one.seen) return one;
    all.push_back(*one.seen);
  }
  const auto [worst, best] = std::ranges::minmax(
      all, {}, [](const Observation& seen) { return std::pair(seen.within, seen.Margin()); });
  if (comparison.quantifier == Comparison::Quantifier::kAlways) return {worst};
  if (comparison.quantifier == Comparison::Quantifier::kSometimes) return {best};
  return worst.within || !all.back().within ? Observed{all.back()} : SeveralValues(repeated, round);
}

}  // namespace

double Observation::Margin(bool above) const {
  return Finite(above ? upper.value() - value : value - lower.value());
}

double Observation::Margin() const {
  return std::min(lower ? Margin(false) : HUGE_VAL, upper ? Margin(true) : HUGE_VAL);
}

Observed Observe(const Comparison& comparison, const Round& round) {
  const Expression* repeated = nullptr;
  std::size_t count = 1;
  for (const Expression* metric : MetricsIn(comparison)) {
    const Trial* trial = round[metric->arm];
    if (trial == nullptr) return {};
    const Fault* fault = Spoiler(*trial);
    if (fault == nullptr) fault = FaultOfKind(*trial, {Fault::Kind::kRefusal});
    // A splat is one, whatever became of the jobs.
    if (metric->metric == "kernel.splats" && trial->metrics.contains(metric->metric) &&
        trial->metrics.at(metric->metric) > 0 &&
        FaultOfKind(*trial, {Fault::Kind::kNoise}) == nullptr) {
      fault = nullptr;
    }
    if (fault != nullptr) return {.gap = fmt::format("{}: {}", trial->id, fault->title)};
    const auto all = trial->repeats.find(metric->metric);
    if (all == trial->repeats.end()) continue;
    if (all->second.empty() || (repeated != nullptr && all->second.size() != count))
      return SeveralValues(*metric, round);
    repeated = metric;
    count = all->second.size();
  }
  return repeated == nullptr ? ObserveAt(comparison, round, 0)
                             : ObserveRepeated(comparison, round, count, *repeated);
}

const Fault* Spoiler(const Trial& trial) {
  using enum Fault::Kind;
  return FaultOfKind(trial, {kHost, kBuild, kLacking, kJob, kNoise, kNoLoad});
}

}  // namespace kverdict
