// Programs that end with a few lines of totals: ebizzy, hackbench and stress-ng.
#include <fmt/core.h>
#include <re2/re2.h>

#include <optional>

#include "metrics/parsers.h"
#include "util/text.h"

namespace kverdict {
namespace {

// The number in the last line of `text` that is `before`, a number and `after`.
double Total(const char* program, std::string_view text, const std::string& before,
             const std::string& after) {
  const RE2 pattern(fmt::format(R"({}\s*(\d{{1,18}}(?:\.\d+)?)\s*{})", before, after));
  std::optional<double> total;
  for (const std::string_view line : Lines(text)) {
    if (double value = 0; RE2::FullMatch(Trim(line), pattern, &value)) total = value;
  }
  if (!total) {
    throw OutputError(
        fmt::format("{} printed no line '{}'", program, Trim(before + " N " + after)));
  }
  return *total;
}

}  // namespace

Measurements ParseEbizzy(const JobOutput& output) {
  Measurements result;
  result.values["records_per_second"] = Total("ebizzy", output.out, "", "records/s");
  for (const char* time : {"real", "user", "sys"}) {
    result.values[time] = Total("ebizzy", output.out, time, "s");
  }
  return result;
}

Measurements ParseHackbench(const JobOutput& output) {
  return {.values = {{"time", Total("hackbench", output.out, "Time:", "")}}};
}

Measurements ParseStressNg(const JobOutput& output) {
  // Releases differ in the stream, in the tag, and in how many columns follow these.
  static const RE2 row(R"(stress-ng: (?:metrc|info): +\[\d+\] ([\w-]+) +(\d{1,20}))"
                       R"(((?: +\d{1,20}\.\d+){5})(?: +[\d.]+)*)");
  Measurements result;
  for (const std::string_view text : {output.err, output.out}) {
    for (const std::string_view line : Lines(text)) {
      std::string stressor, columns;
      double operations = 0;
      if (!RE2::FullMatch(Trim(line), row, &stressor, &operations, &columns)) continue;
      const std::string prefix = MetricWord(stressor) + ".";
      result.values[prefix + "bogo_ops"] = operations;
      const std::vector<std::string> numbers = Words(columns);
      auto number = numbers.begin();
      for (const char* name : {"real", "user", "sys", "ops_per_second", "ops_per_cpu_second"}) {
        if (const auto value = ParseNumber(*number++)) result.values[prefix + name] = *value;
      }
    }
  }
  if (result.values.empty()) {
    throw OutputError("stress-ng printed no table of metrics; it needs --metrics-brief");
  }
  return result;
}

}  // namespace kverdict
