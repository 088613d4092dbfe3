#include "series/paths.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <set>

#include "util/text.h"

namespace kverdict {
namespace {

// Consumes a quoted name from the start of `field`.
std::string TakeQuoted(std::string_view& field) {
  constexpr std::string_view kLetters = "abfnrtv";
  constexpr std::string_view kControls = "\a\b\f\n\r\t\v";
  std::string name;
  std::size_t at = 1;
  while (at < field.size() && field[at] != '"') {
    char c = field[at++];
    if (c == '\\' && at < field.size()) {
      const std::string_view digits = field.substr(at, 3);
      unsigned code = 0;
      if (std::from_chars(digits.begin(), digits.end(), code, 8).ptr == digits.end()) {
        c = static_cast<char>(code);
        at += digits.size();
      } else {
        const std::size_t letter = kLetters.find(field[at]);
        c = letter == std::string_view::npos ? field[at] : kControls[letter];
        ++at;
      }
    }
    name += c;
  }
  field.remove_prefix(std::min(at + 1, field.size()));
  return name;
}

bool HasComponent(std::string_view path, std::string_view component) {
  return fmt::format("/{}/", Lower(path)).find(fmt::format("/{}/", component)) != std::string::npos;
}

}  // namespace

std::string QuotePath(std::string_view path) {
  std::string quoted;
  for (const unsigned char c : path) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted +=
        c < ' ' || c > '~' ? fmt::format("\\{:03o}", c) : std::string(1, static_cast<char>(c));
  }
  return quoted == path && path.find(' ') == std::string_view::npos ? quoted : '"' + quoted + '"';
}

std::string NameIn(std::string_view field) {
  if (field.starts_with('"')) return TakeQuoted(field);
  // The tab before a timestamp may have become spaces.
  static const RE2 timestamp(R"( +\d{4}-\d\d-\d\d \d\d:.*)", RE2::Latin1);
  std::string name(Trim(field.substr(0, field.find('\t'))));
  RE2::Replace(&name, timestamp, "");
  return name;
}

std::optional<PathPair> NamesInGitHeader(std::string_view field) {
  field = Trim(field);
  if (field.starts_with('"')) {
    std::string first = TakeQuoted(field);
    return PathPair{std::move(first), NameIn(Trim(field))};
  }
  std::size_t gap = field.find(" \"");
  if (gap == std::string_view::npos) {
    gap = std::ranges::count(field, ' ') == 1 ? field.find(' ') : field.size() / 2;
  }
  if (gap >= field.size() || field[gap] != ' ') return std::nullopt;
  return PathPair{field.substr(0, gap), NameIn(field.substr(gap + 1))};
}

int PrefixDepth(const PathPair& names) {
  static const std::set<std::string_view> top_folders = {
      "Documentation", "LICENSES", "arch", "block",   "certs",    "crypto",   "drivers", "fs",
      "include",       "init",     "ipc",  "kernel",  "lib",      "io_uring", "mm",      "net",
      "rust",          "samples",  "usr",  "scripts", "security", "sound",    "tools",   "virt"};
  const auto unprefixed = [](std::string_view name) {
    const std::size_t slash = name.find('/');
    return name == "/dev/null" || slash == std::string_view::npos ||
           top_folders.contains(name.substr(0, slash));
  };
  return unprefixed(names.first) && unprefixed(names.second) ? 0 : 1;
}

std::string WithoutFolders(std::string_view name, int count) {
  for (; count > 0; --count) {
    const std::size_t slash = name.find('/');
    if (slash == std::string_view::npos) return {};
    name.remove_prefix(slash + 1);
  }
  while (name.starts_with("./")) name.remove_prefix(2);
  return std::string(name);
}

bool LeavesTree(std::string_view path) { return path.starts_with('/') || HasComponent(path, ".."); }

bool EntersGitFolder(std::string_view path) { return HasComponent(path, ".git"); }

bool LinkLeavesTree(std::string_view link, std::string_view target) {
  // After a name, which may itself be a link, there is no telling where ".." leads.
  std::string_view downwards = target;
  while (downwards.starts_with("../") || downwards.starts_with("./")) {
    downwards.remove_prefix(downwards.find('/') + 1);
  }
  if (downwards != ".." && LeavesTree(downwards)) return true;
  return LeavesTree(
      (std::filesystem::path(link).parent_path() / target).lexically_normal().string());
}

}  // namespace kverdict
