#include "kernel/blocks.h"

#include <fmt/core.h>

#include <cstring>

#include "kernel/audited.h"
#include "util/text.h"

namespace kverdict {

std::vector<Block> DecodeBlocks(std::string_view bytes) {
  std::vector<Block> blocks(bytes.size() / sizeof(Block));
  if (!blocks.empty()) std::memcpy(blocks.data(), bytes.data(), blocks.size() * sizeof(Block));
  return blocks;
}

BlockMap::BlockMap(const Kernel& audited) : kernel_(audited) {
  const Functions all = FunctionsOf(audited);
  const auto address_of = [&](const char* name) {
    return all.contains(name) ? all.find(name)->second.start : 0;
  };
  text_ = address_of("_text");
  counter_ = address_of("__sanitizer_cov_trace_pc");
  for (const std::string& name : CountedFunctions(audited)) {
    for (auto [one, end] = all.equal_range(name); one != end; ++one) {
      functions_[one->second.start] = {name, one->second.start + one->second.size};
    }
  }
}

std::string BlockMap::FunctionOf(Block block) const {
  auto after = functions_.lower_bound(text_ + block);
  if (after == functions_.begin()) return {};
  const Counted& function = (--after)->second;
  return text_ + block <= function.end ? function.name : "";
}

std::vector<std::pair<std::uint64_t, Block>> BlockMap::Instructions() const {
  // The functions of an object lie side by side, so a few runs of objdump cover all.
  constexpr std::uint64_t kWidestGap = 32 << 10;
  std::vector<Function> ranges;
  for (const auto& [start, function] : functions_) {
    if (ranges.empty() || start > ranges.back().start + ranges.back().size + kWidestGap)
      ranges.push_back({start});
    ranges.back().size = function.end - ranges.back().start;
  }
  const std::string call = fmt::format("{:x}", counter_);
  std::vector<std::pair<std::uint64_t, Block>> instructions;
  for (const Function& range : ranges) {
    const std::string listing = Disassemble(kernel_, range);
    std::uint64_t end = 0;  // Of the function that the last instruction was in.
    Block block = 0;
    bool after_call = false;
    for (std::string_view line : Lines(listing)) {
      line = Trim(line);
      const auto address = TakeHex(line);
      if (!address || !line.starts_with(":\t")) continue;
      // What comes before a function's first call has no line that the first block lacks.
      if (*address >= end) {
        const auto function = functions_.find(*address);
        end = function == functions_.end() ? 0 : function->second.end;
        block = 0;
        after_call = false;
      }
      if (end == 0) continue;
      if (after_call) block = Block(*address - text_);
      after_call = line.find(call) != std::string_view::npos;
      // The call itself has the line of the block that it begins.
      if (block != 0 && !after_call) instructions.emplace_back(*address, block);
    }
  }
  return instructions;
}

std::map<std::string, std::set<Block>> BlockMap::BlocksOfLines() const {
  const auto instructions = Instructions();
  std::string addresses;
  for (const auto& instruction : instructions)
    addresses += fmt::format("{:#x}\n", instruction.first);
  const auto places = PlacesOf(kernel_, addresses);
  std::map<std::string, std::set<Block>> lines;
  for (std::size_t i = 0; i < std::min(places.size(), instructions.size()); ++i) {
    for (const std::string& place : places[i]) lines[place].insert(instructions[i].second);
  }
  return lines;
}

}  // namespace kverdict
