#include "explain/symptoms.h"

#include <algorithm>

#include "judge/observation.h"
#include "results/format.h"

namespace kverdict {
namespace {

std::string OutcomeOf(const Observed& observed, Unit unit) {
  if (!observed.seen) return "not measured";
  const Observation& seen = *observed.seen;
  const std::string value = FormatValue(seen.value, unit);
  if (seen.within) return value + ", as it should";
  if (seen.lower && seen.lower == seen.upper)
    return value + ", and not " + FormatValue(*seen.lower, unit);
  return seen.lower && seen.value <= *seen.lower
             ? value + ", below " + FormatValue(*seen.lower, unit)
             : value + ", above " + FormatValue(seen.upper.value_or(0), unit);
}

void AddCriteria(const Cell& cell, Round round, std::size_t arm, const std::vector<Trial>& traced,
                 std::vector<Symptom>& symptoms) {
  for (const Criterion& criterion : cell.criteria) {
    if (!criterion.modes.empty() && std::ranges::count(criterion.modes, Mode::kVirtual) == 0)
      continue;
    Symptom symptom{criterion.text, criterion.why};
    for (const Trial& trial : traced) {
      round[arm] = &trial;
      const Observed observed = Observe(criterion.comparison, round);
      if (symptom.outcomes.empty() && (!observed.seen || observed.seen->within)) break;
      symptom.outcomes.push_back(OutcomeOf(observed, criterion.comparison.value.unit));
    }
    if (!symptom.outcomes.empty()) symptoms.push_back(std::move(symptom));
  }
}

}  // namespace

std::vector<Symptom> SymptomsOf(const Cell& cell, Round round, std::size_t arm,
                                const std::vector<Trial>& traced) {
  std::vector<Symptom> symptoms;
  for (const Fault& fault : traced.front().faults) {
    Symptom& symptom = symptoms.emplace_back(Symptom{fault.title});
    for (const Trial& trial : traced) {
      const bool seen = std::ranges::count(trial.faults, fault.title, &Fault::title) > 0;
      symptom.outcomes.emplace_back(seen ? "happens" : "does not happen");
    }
  }
  for (std::size_t i = 0; i < traced.front().checks.size(); ++i) {
    const Check& check = traced.front().checks[i];
    if (check.held) continue;
    Symptom& symptom = symptoms.emplace_back(Symptom{check.text});
    for (const Trial& trial : traced) {
      const bool made = i < trial.checks.size() && trial.checks[i].text == check.text;
      symptom.outcomes.push_back(!made                  ? "not checked"
                                 : trial.checks[i].held ? "as it should"
                                                        : trial.checks[i].observed);
    }
  }
  AddCriteria(cell, std::move(round), arm, traced, symptoms);
  return symptoms;
}

}  // namespace kverdict
