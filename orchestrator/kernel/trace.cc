// Turning "symbol+0x1/0x2" in a console excerpt into files and lines.
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "kernel/kernel.h"
#include "kernel/symbols.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr std::size_t kMostFrames = 2000;

struct Frame {
  std::string symbol;
  std::uint64_t offset = 0, size = 0;
};

std::optional<Frame> FrameIn(std::string_view line) {
  const std::size_t plus = line.find("+0x");
  if (plus == std::string_view::npos) return std::nullopt;
  std::size_t start = plus;
  while (start > 0 && (std::isalnum(static_cast<unsigned char>(line[start - 1])) != 0 ||
                       line[start - 1] == '_' || line[start - 1] == '.')) {
    --start;
  }
  std::string_view rest = line.substr(plus + 3);
  const auto offset = TakeHex(rest);
  if (!offset || !rest.starts_with("/0x")) return std::nullopt;
  rest.remove_prefix(3);
  const auto size = TakeHex(rest);
  if (!size || *offset > *size) return std::nullopt;
  return Frame{std::string(line.substr(start, plus - start)), *offset, *size};
}

// Static functions may share a name. Where the size does not tell them apart, no line is better
// than a wrong one.
std::optional<std::uint64_t> StartOf(const Frame& frame, const Functions& functions) {
  const auto [first, last] = functions.equal_range(frame.symbol);
  if (std::distance(first, last) == 1) return first->second.start;
  const auto fits = [&](const auto& function) { return function.second.size == frame.size; };
  if (std::count_if(first, last, fits) != 1) return std::nullopt;
  return std::find_if(first, last, fits)->second.start;
}

}  // namespace

std::string DecodeTrace(const Kernel& kernel, const std::string& excerpt) {
  if (!kernel.symbols || excerpt.find("+0x") == std::string::npos) return excerpt;
  const Functions functions = FunctionsOf(kernel);
  std::vector<std::string> lines = Split(excerpt, '\n');
  std::vector<std::string*> decoded;
  std::string addresses;
  for (std::string& line : lines) {
    const std::optional<Frame> frame = FrameIn(line);
    const auto start = frame ? StartOf(*frame, functions) : std::nullopt;
    if (!start || decoded.size() == kMostFrames) continue;
    // A stack holds return addresses, which may already belong to the line after the call.
    static const RE2 kInstruction(R"(RIP: |WARNING: |\bpc : |\bNIP )");
    const bool exact = frame->offset == 0 || RE2::PartialMatch(line, kInstruction);
    addresses += fmt::format("{:#x}\n", *start + frame->offset - (exact ? 0 : 1));
    decoded.push_back(&line);
  }
  if (decoded.empty()) return excerpt;
  const auto places = PlacesOf(kernel, addresses);
  for (std::size_t i = 0; i < std::min(decoded.size(), places.size()); ++i) {
    if (places[i].empty()) continue;
    std::string& line = *decoded[i];
    line.insert(line.size() - (line.ends_with('\r') ? 1 : 0),
                fmt::format(" ({})", fmt::join(places[i], ", inlined at ")));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace kverdict
