// Everything random in a trial, as a function of its seed.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

#include "matrix/value.h"

namespace kverdict {

// The same on every machine, and below 2^53 so that any JSON reader keeps it whole.
std::uint64_t DeriveSeed(std::uint64_t seed, const std::string& purpose);

// Each purpose has a stream of its own, so two arms draw alike where they are alike.
class Chance {
 public:
  explicit Chance(std::uint64_t seed) : seed_(seed) {}

  std::uint64_t Below(std::uint64_t limit, const std::string& purpose);

  // "20ms", or a range such as "0..100ms".
  std::chrono::nanoseconds Duration(const Value& value, const std::string& purpose);

  // Binds each name in `choices` to an item of its list, or to a point of its range.
  ScopePtr Draw(const Value& choices);

  bool used() const { return !draws_.empty(); }

 private:
  std::uint64_t seed_;
  std::map<std::string, int> draws_;
};

}  // namespace kverdict
