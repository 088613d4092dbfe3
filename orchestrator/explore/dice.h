// Random choices that are the same on every host.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace kverdict {

// The order in which a call's arguments are evaluated is the compiler's, so make at most one choice
// in a call, or use braces.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  int Below(std::size_t limit) { return int(engine_() % limit); }
  int Between(int least, int most) { return least + Below(most - least + 1); }
  bool Percent(int chance) { return Below(100) < chance; }
  std::uint64_t Seed() { return engine_() >> 24; }

  template <typename T>
  T Among(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }
  template <typename T>
  const T& Among(const std::vector<T>& choices) {
    return choices[Below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace kverdict
