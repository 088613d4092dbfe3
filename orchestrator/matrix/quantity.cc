#include "matrix/quantity.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <map>

#include "util/error.h"
#include "util/text.h"

namespace kverdict {
namespace {

// Leaves the unit in `text`.
double TakeNumber(std::string_view& text) {
  text = Trim(text);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || !std::isfinite(value)) {
    throw InputError(fmt::format("'{}' is not a number", InertLine(text)));
  }
  text = Trim(text.substr(end - text.data()));
  return value;
}

template <typename T>
T LookUpUnit(const std::map<std::string, T>& units, std::string_view name) {
  if (const auto found = units.find(Lower(name)); found != units.end()) return found->second;
  std::vector<std::string> names;
  for (const auto& unit : units) {
    if (!unit.first.empty()) names.push_back(unit.first);
  }
  // The nearest name may well be of another size.
  throw InputError(fmt::format("unknown unit '{}'", InertLine(name)),
                   fmt::format("the units are {}", fmt::join(names, ", ")));
}

const std::map<std::string, Quantity>& UnitsByName() {
  static const std::map<std::string, Quantity> kUnits = {{"", {1, Unit::kNumber}},
                                                         {"%", {0.01, Unit::kRatio}},
                                                         {"ns", {1e-9, Unit::kSeconds}},
                                                         {"us", {1e-6, Unit::kSeconds}},
                                                         {"\u00b5s", {1e-6, Unit::kSeconds}},
                                                         {"\u03bcs", {1e-6, Unit::kSeconds}},
                                                         {"ms", {1e-3, Unit::kSeconds}},
                                                         {"s", {1, Unit::kSeconds}},
                                                         {"min", {60, Unit::kSeconds}},
                                                         {"h", {3600, Unit::kSeconds}}};
  return kUnits;
}

}  // namespace

Quantity ParseUnit(std::string_view name) { return LookUpUnit(UnitsByName(), name); }

Quantity ParseQuantity(std::string_view text) {
  const double number = TakeNumber(text);
  const Quantity unit = ParseUnit(text);
  // Dividing gives the double that is nearest to 20ms or 7%; multiplying does not always.
  return {unit.value < 1 ? number / std::round(1 / unit.value) : number * unit.value, unit.unit};
}

std::chrono::nanoseconds ParseDuration(std::string_view text) {
  constexpr double kLongest = 30 * 24 * 3600;
  const Quantity time = ParseQuantity(text);
  if (time.unit != Unit::kSeconds && time.value != 0) {
    throw InputError(fmt::format("'{}' is not a time", InertLine(text)),
                     "give it a unit: ns, us, ms, s, min or h");
  }
  if (time.value < 0 || time.value > kLongest) {
    throw InputError(fmt::format("'{}' is not between 0 and 30 days", InertLine(text)));
  }
  return std::chrono::nanoseconds(std::llround(time.value * 1e9));
}

std::uint64_t ParseSize(std::string_view text) {
  static const std::map<std::string, int> kShifts = {
      {"k", 10}, {"kb", 10}, {"kib", 10}, {"m", 20}, {"mb", 20}, {"mib", 20},
      {"g", 30}, {"gb", 30}, {"gib", 30}, {"t", 40}, {"tb", 40}, {"tib", 40}};
  const std::string shown = InertLine(text);
  const double number = TakeNumber(text);
  if (number == 0 && text.empty()) return 0;
  if (text.empty()) throw InputError(fmt::format("'{}' has no unit", shown), "add K, M, G or T");
  const double bytes = std::ldexp(number, LookUpUnit(kShifts, text));
  if (bytes < 0 || bytes > 1e18) throw InputError(fmt::format("'{}' is out of range", shown));
  return static_cast<std::uint64_t>(bytes);
}

std::string UnitText(const Quantity& unit) {
  for (const auto& [name, known] : UnitsByName()) {
    if (known.value == unit.value && known.unit == unit.unit) return name;
  }
  throw InputError(fmt::format("no unit is {} of ours", unit.value));
}

std::string DurationText(std::chrono::nanoseconds time) {
  std::int64_t count = time.count();
  for (const char* unit : {"ns", "us", "ms"}) {
    if (count % 1000 != 0) return fmt::format("{}{}", count, unit);
    count /= 1000;
  }
  return fmt::format("{}s", count);
}

std::string SizeText(std::uint64_t bytes) {
  return fmt::format("{}M", std::ldexp(static_cast<double>(bytes), -20));
}

}  // namespace kverdict
