// What binutils say of a built kernel. Its files came out of the sandbox, and are read in one.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernel/kernel.h"

namespace kverdict {

struct Function {
  std::uint64_t start = 0, size = 0;
};

// All symbols. As in the kernel, a size is the distance to the next.
using Functions = std::multimap<std::string, Function>;

// These are empty if the tool cannot read the kernel.
Functions FunctionsOf(const Kernel& kernel);
// For each line of `addresses`, its "FILE:LINE" and then those that it is inlined into.
std::vector<std::vector<std::string>> PlacesOf(const Kernel& kernel, const std::string& addresses);
// As objdump prints it: "ADDRESS:<tab>INSTRUCTION".
std::string Disassemble(const Kernel& kernel, const Function& range);

// Consumes the digits.
std::optional<std::uint64_t> TakeHex(std::string_view& text);

}  // namespace kverdict
