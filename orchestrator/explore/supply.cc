#include "explore/supply.h"

#include <re2/re2.h>

#include <algorithm>

namespace kverdict {

bool IsPlainSymbol(const std::string& name) {
  static const RE2 kPlain(R"([A-Za-z_][\w.]{0,100})");
  return RE2::FullMatch(name, kPlain);
}

ScenarioSupply::ScenarioSupply(Guidance guidance, std::set<Block> aimed_blocks,
                               std::vector<Sketch> corpus, FunctionOf function_of)
    : guidance_(std::move(guidance)),
      aimed_blocks_(std::move(aimed_blocks)),
      corpus_(std::move(corpus)),
      function_of_(std::move(function_of)) {}

std::vector<Sketch> ScenarioSupply::Draw(int count, std::uint64_t seed) const {
  Dice dice(seed);
  const SketchGuest guest =
      !aimed_.empty() && dice.Percent(30) ? dice.Among(aimed_).guest : DrawGuest(dice);
  // A scenario can move to any guest that has its CPUs and its cgroup version.
  const auto fitting = [&](const std::vector<Sketch>& pool) {
    std::vector<Sketch> fit;
    std::ranges::copy_if(pool, std::back_inserter(fit), [&](const Sketch& one) {
      return one.guest.vcpus == guest.vcpus && one.guest.v1 == guest.v1;
    });
    return fit;
  };
  const std::vector<Sketch> aimed = fitting(aimed_), kept = fitting(corpus_);
  std::vector<Sketch> sketches;
  while (std::ssize(sketches) < count) {
    const std::vector<Sketch>& parents = !aimed.empty() && dice.Percent(50) ? aimed : kept;
    sketches.push_back(!parents.empty() && dice.Percent(45)
                           ? Mutate(dice.Among(parents), guidance_, dice)
                           : DrawSketch(guest, guidance_, dice));
    sketches.back().guest = guest;
  }
  return sketches;
}

bool ScenarioSupply::Learn(const Sketch& sketch, const ScenarioOutcome& outcome) {
  for (const Area area : AreasOf(sketch)) {
    ++guidance_.tried.at(int(area));
    guidance_.fatal.at(int(area)) += outcome.ended_boot ? 1 : 0;
  }
  bool fresh = false, aimed = false;
  for (const Block block : outcome.blocks) {
    aimed |= aimed_blocks_.contains(block);
    if (!blocks_.insert(block).second) continue;
    fresh = true;
    const std::string function = function_of_(block);
    if (IsPlainSymbol(function) && std::ranges::count(guidance_.functions, function) == 0)
      guidance_.functions.push_back(function);
  }
  // Its offspring would mostly show the same fault, and end their boots.
  if (!outcome.faults.empty()) return false;
  if (fresh) corpus_.push_back(sketch);
  if (aimed) aimed_.push_back(sketch);
  return fresh;
}

}  // namespace kverdict
