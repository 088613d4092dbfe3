#include "matrix/chance.h"

#include <fmt/core.h>

#include "matrix/quantity.h"
#include "util/sha256.h"

namespace kverdict {
namespace {

std::optional<std::pair<Value, Value>> EndsOfRange(const Value& value) {
  const std::string text = value.Text();
  const std::size_t dots = text.find("..");
  if (dots == std::string::npos) return std::nullopt;
  const auto end = [&](const std::string& part) {
    return Value(MakeScalar(part, value.where()), {});
  };
  return std::pair(end(text.substr(0, dots)), end(text.substr(dots + 2)));
}

}  // namespace

std::uint64_t DeriveSeed(std::uint64_t seed, const std::string& purpose) {
  return std::stoull(Sha256(fmt::format("{} {}", seed, purpose)).substr(0, 13), nullptr, 16);
}

std::uint64_t Chance::Below(std::uint64_t limit, const std::string& purpose) {
  return DeriveSeed(seed_, fmt::format("{} {}", purpose, draws_[purpose]++)) % limit;
}

std::chrono::nanoseconds Chance::Duration(const Value& value, const std::string& purpose) {
  const auto ends = EndsOfRange(value);
  if (!ends) return value.Duration();
  const auto low = ends->first.Duration(), high = ends->second.Duration();
  if (high < low) value.Fail("the range runs backwards");
  return low + std::chrono::nanoseconds(Below((high - low).count() + 1, purpose));
}

ScopePtr Chance::Draw(const Value& choices) {
  constexpr std::int64_t kLargest = 1'000'000'000'000;
  std::map<std::string, NodePtr> variables;
  for (const auto& [key, choice] : choices.Entries()) {
    const std::string name = key.Name();
    if (choice.is(Node::Kind::kList)) {
      const std::vector<NodePtr>& items = choice.node()->items;
      if (items.empty()) choice.Fail("there is nothing to choose from");
      variables[name] = items[Below(items.size(), name)];
      continue;
    }
    const auto ends = EndsOfRange(choice);
    if (!ends) choice.Fail("expected a list, or a range such as 1..8 or 0..100ms");
    if (ends->second.Parsed(ParseQuantity).unit == Unit::kSeconds) {
      variables[name] =
          MakeScalar(fmt::format("{}us", Duration(choice, name).count() / 1000), choice.where());
    } else {
      const std::int64_t low = ends->first.Integer(-kLargest, kLargest);
      const std::int64_t high = ends->second.Integer(low, kLargest);
      const auto drawn = low + static_cast<std::int64_t>(Below(high - low + 1, name));
      variables[name] = MakeScalar(std::to_string(drawn), choice.where());
    }
  }
  return Nest(choices.scope(), std::move(variables));
}

}  // namespace kverdict
