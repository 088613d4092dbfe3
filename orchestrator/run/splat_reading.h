// From a splat in a console to a fault, with what the kernel's own files add to it.
#pragma once

#include <functional>

#include "kernel/symbols.h"
#include "results/results.h"
#include "vm/console.h"

namespace kverdict {

struct KernelLookup {
  std::function<std::string(const std::string& excerpt)> decode;  // Adds file and line to a trace.
  std::function<std::optional<std::string>(const std::string& file)> source;
  std::function<const SymbolTable&()> symbols;
};

Fault ReadSplat(const Splat& splat, const KernelLookup& kernel);

// Unset if `source` has no such line.
std::optional<Statement> StatementAt(std::string_view source, int line);

}  // namespace kverdict
