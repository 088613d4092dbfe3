// Metrics of programs that have no format.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "metrics/distribution.h"
#include "metrics/json_stream.h"
#include "metrics/parsers.h"
#include "util/text.h"

namespace kverdict {
namespace {

void AddMatches(const RE2& pattern, std::string_view output, std::vector<std::string>& matches) {
  std::string text;  // With plain line endings, so that "$" matches before a CRLF too.
  for (const std::string_view line : Lines(WithoutByteOrderMark(output))) {
    text.append(line).push_back('\n');
  }
  re2::StringPiece groups[2];
  for (std::size_t from = 0;
       from < text.size() && pattern.Match(text, from, text.size(), RE2::UNANCHORED, groups, 2);) {
    if (!groups[1].empty()) matches.emplace_back(groups[1]);
    const auto start = static_cast<std::size_t>(groups[0].data() - text.data());
    from = start + std::max<std::size_t>(groups[0].size(), 1);
  }
}

std::vector<std::string> TextsByPattern(const std::string& pattern, const JobOutput& output) {
  if (const auto problem = PatternProblem(pattern, 1)) throw OutputError(*problem);
  const RE2 by_line("(?m)" + pattern, RE2::Quiet);
  std::vector<std::string> matches;
  for (const std::string_view text : {output.err, output.out}) AddMatches(by_line, text, matches);
  if (matches.empty()) {
    throw OutputError(fmt::format("nothing in the output matches '{}'", InertLine(pattern)));
  }
  return matches;
}

std::vector<std::string> TextsFromJson(const std::string& path, const JobOutput& output) {
  const bool from_file = !Trim(output.metrics).empty();
  const std::string source = from_file ? "the metrics file" : "standard output";
  std::vector<std::string> texts;
  for (const auto& value : JsonValuesAt(from_file ? output.metrics : output.out, source, path)) {
    if (!value.is_number() && !value.is_string()) {
      throw OutputError(fmt::format("'{}' in {} is of type {}, not a number", InertLine(path),
                                    source, value.type_name()));
    }
    texts.push_back(value.is_string() ? value.get<std::string>() : value.dump());
  }
  if (texts.empty()) throw OutputError(fmt::format("{} has no '{}'", source, InertLine(path)));
  return texts;
}

// Not finite for "nan", "inf" and a number that no double holds.
double NumberIn(std::string_view text) {
  text = Trim(text);
  const char* const last = text.data() + text.size();
  double value = 0;
  const auto [end, error] =
      std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), last, value);
  if (error == std::errc::invalid_argument || end != last) {
    throw OutputError(fmt::format("'{}' is not a number", InertLine(text.substr(0, 80))));
  }
  return error == std::errc() ? value : NAN;
}

double Picked(Pick pick, const std::vector<double>& values) {
  if (pick == Pick::kMin) return std::ranges::min(values);
  if (pick == Pick::kMax) return std::ranges::max(values);
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  return pick == Pick::kMean ? sum / static_cast<double>(values.size()) : sum;
}

Measurements PercentilesOf(const Extraction& extraction, const std::vector<double>& samples,
                           const Measurements& read) {
  Measurements result;
  if (const auto why = read.withheld.find(extraction.name); why != read.withheld.end()) {
    for (const std::string& name : DistributionMetrics(extraction.name))
      result.withheld[name] = why->second;
  } else {
    AddDistribution(extraction.name, DistributionOf(samples), result);
  }
  return result;
}

}  // namespace

Measurements Extract(const Extraction& extraction, const JobOutput& output) {
  std::vector<std::string> texts = extraction.pattern.empty()
                                       ? TextsFromJson(extraction.json, output)
                                       : TextsByPattern(extraction.pattern, output);
  if (extraction.pick == Pick::kFirst) texts = {texts.front()};
  if (extraction.pick == Pick::kLast) texts = {texts.back()};
  Measurements result;
  std::vector<double> values;
  for (const std::string& text : texts) {
    values.push_back(extraction.scale * NumberIn(text));
    if (std::isfinite(values.back())) continue;
    Withhold(extraction.name,
             fmt::format("the job printed '{}', which gives no finite number",
                         InertLine(text.substr(0, 80))),
             result);
  }
  if (extraction.pick == Pick::kPercentiles) return PercentilesOf(extraction, values, result);
  if (extraction.pick) values = {Picked(*extraction.pick, values)};
  for (const double value : values) AddValue(extraction.name, value, result);
  return result;
}

std::optional<std::string> PatternProblem(const std::string& pattern, std::optional<int> groups) {
  const RE2 compiled(pattern, RE2::Quiet);
  if (!compiled.ok()) return "the pattern is not valid: " + InertLine(compiled.error());
  if (groups && compiled.NumberOfCapturingGroups() != *groups) {
    return fmt::format("the pattern must have {} group{} in parentheses, but has {}", *groups,
                       *groups == 1 ? "" : "s", compiled.NumberOfCapturingGroups());
  }
  return std::nullopt;
}

}  // namespace kverdict
