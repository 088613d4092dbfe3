// What binutils say of a built kernel. Its files came out of the sandbox, and are read in one.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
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
struct SourceLine {
  std::string function, file;
  int line = 0;
};
// The same for addresses as numbers, with the functions too.
std::map<std::uint64_t, std::vector<SourceLine>> SourceLinesOf(
    const Kernel& kernel, const std::set<std::uint64_t>& addresses);
// As objdump prints it: "ADDRESS:<tab>INSTRUCTION".
std::string Disassemble(const Kernel& kernel, const Function& range);

// From addresses to names. It has no space or semicolon in a name, and no suffix of the compiler's.
class SymbolTable {
 public:
  explicit SymbolTable(const Functions& symbols);

  std::string FunctionAt(std::uint64_t address) const;  // "unknown" if there is none.
  bool IsEntry(std::uint64_t address) const;            // Of a function, and not of a part of one.
  // Empty for allocated memory and stacks. The offsets lead from a per-CPU symbol to its copies.
  std::string VariableAt(std::uint64_t address, const std::vector<std::uint64_t>& offsets) const;

 private:
  struct Symbol {
    std::string name;
    std::uint64_t size = 0;
    bool part = false;
  };

  const Symbol* Find(std::uint64_t address) const;

  std::map<std::uint64_t, Symbol> symbols_;
  std::uint64_t per_cpu_start_ = 0, per_cpu_end_ = 0;
  std::uint64_t image_start_ = 0xffffffff80000000;
};

// Consumes the digits.
std::optional<std::uint64_t> TakeHex(std::string_view& text);

}  // namespace kverdict
