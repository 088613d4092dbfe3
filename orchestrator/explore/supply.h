// Draws each boot's scenarios, by what the ones before them reached. Pure.
#pragma once

#include "explore/generator.h"
#include "explore/runner.h"

namespace kverdict {

bool IsPlainSymbol(const std::string& name);

class ScenarioSupply {
 public:
  using FunctionOf = std::function<std::string(Block)>;

  ScenarioSupply(Guidance guidance, std::set<Block> aimed_blocks, std::vector<Sketch> corpus,
                 FunctionOf function_of);

  // They have one guest.
  std::vector<Sketch> Draw(int count, std::uint64_t seed) const;

  // Returns whether it is kept, for having reached new code.
  bool Learn(const Sketch& sketch, const ScenarioOutcome& outcome);

  const std::set<Block>& blocks() const { return blocks_; }

 private:
  Guidance guidance_;
  std::set<Block> aimed_blocks_, blocks_;
  std::vector<Sketch> corpus_, aimed_;
  FunctionOf function_of_;
};

}  // namespace kverdict
