#include "guest/condition.h"

#include <cmath>
#include <compare>

#include "guest/words.h"

namespace kverdict::guest {
namespace {

std::partial_ordering Order(std::string_view left, std::string_view right) {
  // A long double holds every 64-bit counter exactly.
  const auto a = ToNumber<long double>(left);
  const auto b = ToNumber<long double>(right);
  if (a && b && std::isfinite(*a) && std::isfinite(*b)) return *a <=> *b;
  return left <=> right;
}

}  // namespace

std::optional<std::string_view> Observe(const Condition& condition, std::string_view content) {
  if (condition.key.empty()) return Trimmed(content);
  for (auto word = TakeWord(content); !word.empty(); word = TakeWord(content)) {
    if (word != condition.key) continue;
    if (const auto value = TakeWord(content); !value.empty()) return value;
  }
  return std::nullopt;
}

bool Holds(const Condition& condition, std::string_view observed) {
  const auto order = Order(observed, Trimmed(condition.value));
  const std::string& relation = condition.relation;
  if (std::is_lt(order)) return relation == "<" || relation == "<=" || relation == "!=";
  if (std::is_gt(order)) return relation == ">" || relation == ">=" || relation == "!=";
  return relation == "==" || relation == "<=" || relation == ">=";
}

}  // namespace kverdict::guest
