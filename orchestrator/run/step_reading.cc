// What the steps met, against what they expected.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstring>

#include "run/reading.h"
#include "util/text.h"

namespace kverdict {
namespace {

std::string ErrorName(int error) {
  const char* name = strerrorname_np(error);
  return name != nullptr ? name : fmt::format("error {}", error);
}

Check Checked(const StepReading& reading, const guest::StepResult& outcome,
              const std::optional<std::string>& text) {
  if (reading.error != 0) {
    return {reading.check, outcome.error == reading.error,
            outcome.error == 0 ? "it succeeded" : "it gave " + ErrorName(outcome.error)};
  }
  if (!text)
    return {reading.check, false, "there is no such part in '" + outcome.text.substr(0, 200) + "'"};
  const bool held = reading.equals ? *text == Trim(*reading.equals)
                                   : RE2::PartialMatch(*text, RE2(*reading.matches));
  return {reading.check, held, "it reads '" + text->substr(0, 200) + "'"};
}

}  // namespace

std::optional<std::string> PartOf(const std::string& text, const Excerption& part) {
  if (!part.pattern.empty()) {
    std::string group;
    if (!RE2::PartialMatch(text, RE2("(?m)" + part.pattern), &group)) return std::nullopt;
    return group;
  }
  if (part.key.empty()) return std::string(Trim(text));
  const std::vector<std::string> words = Words(text);
  const auto key = std::ranges::find(words, part.key);
  return words.end() - key < 2 ? std::nullopt : std::optional(key[1]);
}

void ReadStepResults(const Scenario& scenario, const guest::TrialResult& result, Trial& trial,
                     TrialDetail& detail) {
  std::optional<guest::Refusal> refusal = result.refusal;
  for (std::size_t i = 0; i < result.steps.size(); ++i) {
    const guest::StepResult& outcome = result.steps[i];
    const StepReading& reading = scenario.steps[i];
    if (!reading.event.empty() && outcome.error == 0) {
      detail.events.push_back({InSeconds(outcome.at), reading.event});
    }
    if (outcome.error != 0 && reading.error == 0) continue;
    if (outcome.error == ENOENT && reading.error != ENOENT) {
      if (!refusal) refusal = {"open " + scenario.trial.steps[i].path, ENOENT};
      continue;
    }
    const std::optional<std::string> text = PartOf(outcome.text, reading.part);
    if (!reading.check.empty()) trial.checks.push_back(Checked(reading, outcome, text));
    if (reading.metric.empty()) continue;
    if (const auto number = ParseNumber(text.value_or(""))) {
      trial.metrics[reading.metric] = *number * reading.part.scale;
    } else {
      trial.withheld[reading.metric] = "there is no such number in " + scenario.trial.steps[i].path;
    }
  }
  if (refusal) {
    trial.faults.push_back(
        {refusal->by_kernel ? Fault::Kind::kRefusal : Fault::Kind::kHost,
         fmt::format("cannot {}: {}", refusal->action, std::strerror(refusal->error))});
  }
}

}  // namespace kverdict
