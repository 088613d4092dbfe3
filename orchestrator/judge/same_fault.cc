#include "judge/same_fault.h"

#include <algorithm>
#include <cctype>

namespace kverdict {
namespace {

using Stack = std::vector<std::string>;

// A series may rename, split or inline a function or two, so most frames are enough.
bool MostlyAlike(const Stack& a, const Stack& b) {
  constexpr std::ptrdiff_t kEnoughFrames = 4;
  const auto shared =
      std::ranges::count_if(a, [&](auto& function) { return std::ranges::count(b, function) > 0; });
  return shared >= std::min({kEnoughFrames, std::ssize(a) - 1, std::ssize(b) - 1});
}

bool SameFunction(const SplatOrigin& a, const SplatOrigin& b) {
  return !a.stack.empty() && !b.stack.empty() && a.stack.front() == b.stack.front();
}

// Line numbers shift under a patch, so a WARN() is known by its text and its place among others.
bool SameStatement(const SplatOrigin& a, const Statement& x, const SplatOrigin& b,
                   const Statement& y) {
  const bool function = SameFunction(a, b);
  const bool between = x.before == y.before && x.after == y.after;
  if (x.text != y.text) return function && between && x.alike == y.alike;  // Edited where it is.
  if (!function && !MostlyAlike(a.stack, b.stack)) return false;  // A helper, on another path.
  if (x.alike == y.alike && x.ordinal == y.ordinal) return function || a.file == b.file;
  // The patch has added, removed or moved another line with this text.
  return function && (x.alike == y.alike ? between : x.before == y.before);
}

std::string WithoutDigits(std::string text) {
  std::erase_if(text, [](unsigned char c) { return std::isdigit(c); });
  return text;
}

bool OnlyRenamed(const Stack& a, const Stack& b) {
  return a.size() > 1 && a.size() == b.size() && std::equal(a.begin() + 1, a.end(), b.begin() + 1);
}

}  // namespace

bool SameFault(const Fault& a, const Fault& b, bool same_cell) {
  if (a.kind != b.kind) return false;
  // The seed may choose the value that is refused, or the copy of a job that fails.
  if (a.kind != Fault::Kind::kSplat) return WithoutDigits(a.title) == WithoutDigits(b.title);
  if (!a.origin || !b.origin) return a.title == b.title;
  const SplatOrigin &x = *a.origin, &y = *b.origin;
  if (x.kind != y.kind || x.name != y.name) return false;
  if (x.statement && y.statement) return SameStatement(x, *x.statement, y, *y.statement);
  // A lockup is caught wherever its loop happens to be, and any two have the same title.
  if (x.kind == SplatKind::kLockup || x.kind == SplatKind::kSilent) {
    return same_cell && MostlyAlike(x.stack, y.stack);
  }
  if (x.message != y.message) return false;
  // Many a fault can break one rule, so one cell of the base does not speak for another.
  if (x.kind == SplatKind::kRule) return same_cell;
  return a.title == b.title || (same_cell && OnlyRenamed(x.stack, y.stack));
}

}  // namespace kverdict
