#include "kernel/symbols.h"

#include <fmt/core.h>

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

std::string Disassemble(const Kernel& kernel, const Function& range) {
  return Inspect(kernel, kernel.image,
                 {"objdump", "--disassemble", "--no-show-raw-insn",
                  fmt::format("--start-address={:#x}", range.start),
                  fmt::format("--stop-address={:#x}", range.start + range.size)});
}

}  // namespace kverdict
