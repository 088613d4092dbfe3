// What tells one of a kernel's complaints from another.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace kverdict {

enum class SplatKind {
  kMessage,  // Any other line at error level or worse, or one that the test denies.
  kWarning,
  kLockdep,
  kOops,
  kPanic,
  kHungTask,
  kLockup,  // A soft lockup or an RCU stall.
  kSilent,  // A hang or a reset that printed nothing.
  kRule,    // A rule of the auditor, or of the model of cpusets, is broken.
};

// A host that keeps a vCPU waiting can cause these in a sound kernel.
constexpr bool DependsOnTime(SplatKind kind) {
  return kind == SplatKind::kMessage || kind >= SplatKind::kHungTask;
}

inline std::string TitleOfRule(const std::string& rule) { return "broken rule " + rule; }

// A line of the kernel's source, described so that it can be found again in a patched tree.
struct Statement {
  std::string text, before, after;  // Without white space. The others are its neighbours.
  int ordinal = 0, alike = 0;       // It is the Nth of so many lines of the file with that text.

  bool operator==(const Statement&) const = default;
};

struct SplatOrigin {
  SplatKind kind = SplatKind::kMessage;
  std::string name;     // Its title, without the function; or the rule's name.
  std::string message;  // A WARN()'s own text or the value that broke a rule, without numbers.
  std::vector<std::string> stack;  // The innermost few functions.
  std::string file;                // Of a WARN() or a BUG().
  int line = 0;
  std::optional<Statement> statement;  // Unset where the source is not at hand.

  bool operator==(const SplatOrigin&) const = default;
};

// Lockdep and KASAN each report once in a boot, and then look no further.
inline bool StopsItsChecker(const SplatOrigin& origin) {
  return origin.kind == SplatKind::kLockdep || origin.name.starts_with("BUG: KASAN") ||
         origin.message.starts_with("DEBUG_LOCKS_WARN_ON");
}

}  // namespace kverdict
