// The basic blocks that an audited kernel counts, and where in the source they are.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "kernel/symbols.h"

namespace kverdict {

// Where its call to the auditor returns to, as an offset from the start of the kernel.
using Block = std::uint32_t;

// From what a guest reports.
std::vector<Block> DecodeBlocks(std::string_view bytes);

class BlockMap {
 public:
  explicit BlockMap(const Kernel& audited);

  // Empty if it is in none that is counted.
  std::string FunctionOf(Block block) const;

  // For each "FILE:LINE" that has instructions, the blocks that they are in. That of a call has
  // those of the function that is inlined there. It takes seconds.
  std::map<std::string, std::set<Block>> BlocksOfLines() const;

 private:
  struct Counted {
    std::string name;
    std::uint64_t end = 0;
  };

  // Each instruction's address, and its block.
  std::vector<std::pair<std::uint64_t, Block>> Instructions() const;

  Kernel kernel_;
  std::uint64_t text_ = 0, counter_ = 0;
  std::map<std::uint64_t, Counted> functions_;  // By their starts.
};

}  // namespace kverdict
