// The top level of KTAP or TAP. Subtests are indented or behind "# ", and their parent sums them
// up.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <optional>

#include "metrics/parsers.h"
#include "util/text.h"

namespace kverdict {
namespace {

// Of tests that share a name, the greatest outcome stands.
enum class TapOutcome { kSkipped, kPassed, kFailed };

struct TapResult {
  std::string name;
  TapOutcome outcome;
};

std::optional<TapResult> ReadTapResult(std::string_view line) {
  static const RE2 pattern(R"((not )?ok +(\d+)\b([^#]*)(?:#\s*(\w*)(.*))?)", RE2::Latin1);
  std::string negation, number, description, directive, remark;
  if (!RE2::FullMatch(line, pattern, &negation, &number, &description, &directive, &remark)) {
    return std::nullopt;
  }
  directive = Lower(directive);
  TapResult result{MetricWord(description), TapOutcome::kPassed};
  if (directive.starts_with("skip") || directive == "xfail" || directive == "todo") {
    result.outcome = TapOutcome::kSkipped;
  } else if (!negation.empty() || directive == "timeout" || directive == "error") {
    result.outcome = TapOutcome::kFailed;
  }
  // kselftest.h prints "ok 3 # SKIP name".
  if (result.name.empty()) result.name = MetricWord(remark);
  if (result.name.empty()) result.name = number;
  return result;
}

}  // namespace

Measurements ParseKtap(const JobOutput& output) {
  static const RE2 plan(R"(1\.\.(\d{1,9})\s*(?:#.*)?)", RE2::Latin1);
  std::optional<std::int64_t> planned;  // A script may run several programs, each with its plan.
  std::int64_t reported = 0;
  std::map<TapOutcome, double> counts;
  std::map<std::string, TapOutcome> tests;
  for (const std::string_view line : Lines(WithoutByteOrderMark(output.out))) {
    if (line.starts_with("Bail out!")) {
      throw OutputError(fmt::format("the tests gave up: {}", InertLine(line.substr(0, 200))));
    }
    if (std::int64_t count = 0; RE2::FullMatch(line, plan, &count)) {
      planned = planned.value_or(0) + count;
    } else if (const std::optional<TapResult> test = ReadTapResult(line)) {
      ++reported;
      ++counts[test->outcome];
      tests[test->name] = std::max(tests[test->name], test->outcome);
    }
  }
  if (!planned && reported == 0) throw OutputError("the output has no KTAP plan or result");
  if (planned && *planned != reported) {
    throw OutputError(fmt::format("{} tests were planned, but {} reported", *planned, reported));
  }

  Measurements result{.values = {{"passed", counts[TapOutcome::kPassed]},
                                 {"skipped", counts[TapOutcome::kSkipped]}}};
  if (counts[TapOutcome::kPassed] + counts[TapOutcome::kFailed] > 0) {
    result.values["failed"] = counts[TapOutcome::kFailed];
  } else {
    result.withheld["failed"] = "every test was skipped";  // Or "failed == 0" would pass.
  }
  for (const auto& [name, outcome] : tests) {
    if (outcome == TapOutcome::kSkipped) {
      result.withheld["test." + name] = "the test was skipped, or is expected to fail";
    } else {
      result.values["test." + name] = outcome == TapOutcome::kPassed ? 1 : 0;
    }
  }
  return result;
}

}  // namespace kverdict
