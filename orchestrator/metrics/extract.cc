// Metrics of programs that have no format.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "metrics/output.h"
#include "util/text.h"

namespace kverdict {
namespace {

std::optional<std::string> LastMatch(const RE2& pattern, std::string_view output) {
  std::string text;  // With plain line endings, so that "$" matches before a CRLF too.
  for (const std::string_view line : Lines(WithoutByteOrderMark(output))) {
    text.append(line).push_back('\n');
  }
  std::optional<std::string> last;
  re2::StringPiece groups[2];
  for (std::size_t from = 0;
       from < text.size() && pattern.Match(text, from, text.size(), RE2::UNANCHORED, groups, 2);) {
    if (!groups[1].empty()) last = std::string(groups[1]);
    const auto start = static_cast<std::size_t>(groups[0].data() - text.data());
    from = start + std::max<std::size_t>(groups[0].size(), 1);
  }
  return last;
}

double NumberIn(std::string_view text) {
  text = Trim(text);
  if (const auto value = ParseNumber(text.starts_with('+') ? text.substr(1) : text)) return *value;
  throw OutputError(fmt::format("'{}' is not a number", InertLine(text.substr(0, 80))));
}

double ExtractByPattern(const std::string& pattern, const JobOutput& output) {
  if (const auto problem = PatternProblem(pattern, 1)) throw OutputError(*problem);
  const RE2 by_line("(?m)" + pattern, RE2::Quiet);
  for (const std::string_view text : {output.out, output.err}) {
    if (const auto match = LastMatch(by_line, text)) return NumberIn(*match);
  }
  throw OutputError(fmt::format("nothing in the output matches '{}'", InertLine(pattern)));
}

const nlohmann::json* Child(const nlohmann::json& parent, const std::string& key) {
  if (parent.contains(key)) return &parent[key];
  const std::optional<double> index = ParseNumber(key);
  if (!parent.is_array() || !index || key.find_first_not_of("0123456789") != std::string::npos ||
      *index >= static_cast<double>(parent.size())) {
    return nullptr;
  }
  return &parent[static_cast<std::size_t>(*index)];
}

// Keys may hold dots themselves, as fio's "99.000000" does, so each dot is tried as the separator.
const nlohmann::json* Follow(const nlohmann::json& from, const std::string& path) {
  for (auto dot = path.find('.'); dot != std::string::npos; dot = path.find('.', dot + 1)) {
    const nlohmann::json* child = Child(from, path.substr(0, dot));
    if (child == nullptr) continue;
    if (const nlohmann::json* found = Follow(*child, path.substr(dot + 1))) return found;
  }
  return Child(from, path);
}

double ExtractFromJson(const std::string& path, const JobOutput& output) {
  const bool from_file = !Trim(output.metrics).empty();
  const char* const source = from_file ? "the metrics file" : "standard output";
  const nlohmann::json json = nlohmann::json::parse(from_file ? output.metrics : output.out,
                                                    nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded()) throw OutputError(fmt::format("{} is not JSON", source));
  const nlohmann::json* found = Follow(json, path);
  if (found == nullptr) throw OutputError(fmt::format("{} has no '{}'", source, InertLine(path)));
  if (found->is_number()) return found->get<double>();
  if (found->is_string()) return NumberIn(found->get<std::string>());
  throw OutputError(fmt::format("'{}' in {} is of type {}, not a number", InertLine(path), source,
                                found->type_name()));
}

}  // namespace

double Extract(const Extraction& extraction, const JobOutput& output) {
  const double value = extraction.scale * (extraction.pattern.empty()
                                               ? ExtractFromJson(extraction.json, output)
                                               : ExtractByPattern(extraction.pattern, output));
  if (!std::isfinite(value)) throw OutputError("the value is too large once scaled");
  return value;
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
