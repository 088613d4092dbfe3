#include "kernel/symbols.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <charconv>

#include "kernel/sandbox.h"
#include "kernel/toolchain.h"
#include "kernel/workspace.h"
#include "util/process.h"
#include "util/text.h"

namespace kverdict {
namespace {

std::string Inspect(const Kernel& kernel, const fs::path& file, std::vector<std::string> argv,
                    const std::string& input = {}) {
  constexpr std::chrono::seconds kToolLimit{120};
  argv.front().insert(0, NamesOf(kernel.architecture).tool_prefix);
  argv.push_back(kernel.sandboxed ? "/kernel" : file.string());
  if (kernel.sandboxed)
    argv = Sandboxed({"--ro-bind", file, "/kernel", "--setenv", "PATH", kBuildPath}, argv);
  if (!FindProgram(argv.front())) return {};
  return Execute({.argv = argv, .input = input, .time_limit = kToolLimit}).out;
}

}  // namespace

std::optional<std::uint64_t> TakeHex(std::string_view& text) {
  std::uint64_t value = 0;
  const auto result = std::from_chars(text.begin(), text.end(), value, 16);
  if (result.ec != std::errc()) return std::nullopt;
  text.remove_prefix(result.ptr - text.begin());
  return value;
}

Functions FunctionsOf(const Kernel& kernel) {
  const std::string listing =
      Inspect(kernel, *kernel.symbols, {"nm", "--numeric-sort", "--defined-only"});
  Functions functions;
  std::vector<Functions::iterator> open;
  for (std::string_view line : Lines(listing)) {
    const auto start = TakeHex(line);
    if (!start || line.size() < 4) continue;
    if (!open.empty() && open.front()->second.start != *start) {
      for (const auto& function : open) function->second.size = *start - function->second.start;
      open.clear();
    }
    open.push_back(functions.emplace(line.substr(3), Function{*start}));
  }
  return functions;
}

std::vector<std::vector<std::string>> PlacesOf(const Kernel& kernel, const std::string& addresses) {
  const std::string output =
      Inspect(kernel, *kernel.symbols, {"addr2line", "--addresses", "--inlines", "-e"}, addresses);
  std::vector<std::vector<std::string>> places;
  for (const std::string_view line : Lines(output)) {
    if (line.starts_with("0x")) {
      places.emplace_back();
    } else if (!places.empty() && line.find('?') == std::string_view::npos) {
      const std::string place(line.substr(0, line.find(" (discriminator")));
      places.back().push_back(InertLine(WithoutWorkspace(place)));
    }
  }
  return places;
}

std::map<std::uint64_t, std::vector<SourceLine>> SourceLinesOf(
    const Kernel& kernel, const std::set<std::uint64_t>& addresses) {
  static const RE2 kOrigin(R"((?:0x([0-9a-f]+): | \(inlined by\) )(?:(\S+) at (\S+):(\d+))?.*)");
  std::string input;
  for (const std::uint64_t address : addresses) input += fmt::format("{:x}\n", address);
  const std::string output = Inspect(
      kernel, *kernel.symbols,
      {"addr2line", "--addresses", "--inlines", "--functions", "--pretty-print", "-e"}, input);
  std::map<std::uint64_t, std::vector<SourceLine>> origins;
  std::uint64_t last = 0;
  for (const std::string_view line : Lines(output)) {
    std::string address, function, file, number;
    if (!RE2::FullMatch(std::string(line), kOrigin, &address, &function, &file, &number)) continue;
    if (!address.empty()) last = std::strtoull(address.c_str(), nullptr, 16);
    if (function.empty()) continue;
    origins[last].push_back({function.substr(0, function.find('.')), WithoutWorkspace(file),
                             int(std::strtol(number.c_str(), nullptr, 10))});
  }
  return origins;
}

SymbolTable::SymbolTable(const Functions& symbols) {
  // Of the names of one address, those of sections and padding begin with underscores.
  const auto is_plainer = [](const std::string& a, const std::string& b) {
    return a.find_first_not_of('_') < b.find_first_not_of('_');
  };
  for (const auto& [name, place] : symbols) {
    if (name == "_text") image_start_ = place.start;
    if (name == "__per_cpu_start") per_cpu_start_ = place.start;
    if (name == "__per_cpu_end") per_cpu_end_ = place.start;
    const Symbol symbol{
        name.substr(0, name.find_first_of(". ;")), place.size,
        name.find(".cold") != std::string::npos || name.find(".part") != std::string::npos};
    Symbol& known = symbols_.try_emplace(place.start, symbol).first->second;
    if (is_plainer(symbol.name, known.name)) known = symbol;
  }
}

const SymbolTable::Symbol* SymbolTable::Find(std::uint64_t address) const {
  const auto after = symbols_.upper_bound(address);
  if (after == symbols_.begin()) return nullptr;
  const auto& [start, symbol] = *std::prev(after);
  return address - start < symbol.size && !symbol.name.empty() ? &symbol : nullptr;
}

std::string SymbolTable::FunctionAt(std::uint64_t address) const {
  const Symbol* symbol = Find(address);
  return symbol != nullptr ? symbol->name : "unknown";
}

bool SymbolTable::IsEntry(std::uint64_t address) const {
  return symbols_.contains(address) && !symbols_.at(address).part;
}

std::string SymbolTable::VariableAt(std::uint64_t address,
                                    const std::vector<std::uint64_t>& offsets) const {
  for (const std::uint64_t offset : offsets) {
    if (address - offset - per_cpu_start_ < per_cpu_end_ - per_cpu_start_)
      return FunctionAt(address - offset);
  }
  const Symbol* symbol = address >= image_start_ ? Find(address) : nullptr;
  return symbol != nullptr ? symbol->name : "";
}

std::string Disassemble(const Kernel& kernel, const Function& range) {
  return Inspect(kernel,
                 kernel.architecture == Architecture::kArm64 ? *kernel.symbols : kernel.image,
                 {"objdump", "--disassemble", "--no-show-raw-insn",
                  fmt::format("--start-address={:#x}", range.start),
                  fmt::format("--stop-address={:#x}", range.start + range.size)});
}

}  // namespace kverdict
