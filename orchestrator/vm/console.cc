#include "vm/console.h"

#include <re2/re2.h>

#include <algorithm>
#include <deque>
#include <map>
#include <span>

#include "guest/protocol.h"
#include "util/error.h"
#include "util/text.h"

namespace kverdict {
namespace {

using enum SplatKind;

constexpr std::size_t kExcerptLines = 60;
constexpr std::size_t kTailLines = 30;
constexpr std::size_t kLineBytes = 1024;  // The kernel's own limit.
constexpr std::size_t kTitleBytes = 160;
constexpr std::size_t kLeadLines = 6;  // Between "cut here" and the line that names a fault.
constexpr std::size_t kStackFrames = 6;
constexpr double kPauseSeconds = 1;        // A report's lines follow each other sooner.
constexpr double kOwnTextSeconds = 0.002;  // Between a warning's text and its report.
constexpr int kErrorLevel = 3;

struct LogLine {
  std::string shown;         // With its time, without its level.
  std::string message;       // Without either.
  std::optional<int> level;  // Unset very early in the boot, and for a program's output.
  std::optional<double> seconds;
  bool from_program = false;  // Written to /dev/kmsg.
};

LogLine ParseLogLine(std::string_view bytes) {
  // A message can land in the middle of a program's unfinished line.
  static const RE2 kLevel(R"(^(?:<(\d{1,4})>|.*?<(\d{1,4})>(\[ *\d+\.\d{6}\]))(.*))");
  static const RE2 kTime(R"(^\[ *(\d+\.\d+)\](?:\[ *[CT]\d+\])? ?(.*))");
  LogLine line{.shown = Inert(bytes.substr(0, kLineBytes))};
  std::string first;
  std::string later;
  std::string time;
  std::string rest;
  if (RE2::PartialMatch(line.shown, kLevel, &first, &later, &time, &rest)) {
    const int priority = std::stoi(first + later);
    line.level = priority % 8;
    line.from_program = priority >= 8;
    line.shown = time + rest;
  }
  line.message = line.shown;
  if (double seconds = 0; RE2::PartialMatch(line.shown, kTime, &seconds, &line.message)) {
    line.seconds = seconds;
  }
  return line;
}

// What a report's title says after its name.
enum class Where { kNone, kInstruction, kCaller };

struct Form {
  Form(SplatKind splat_kind, const char* pattern, const char* title_name, Where title_place)
      : kind(splat_kind), opening(pattern), name(title_name), place(title_place) {}

  SplatKind kind;
  RE2 opening;
  std::string name;  // Empty: what `opening` captured.
  Where place;
};

constexpr const char* kDieLine =
    R"(^(?:Oops: |Internal error: )?([^,:]+?)(?:,.*)?: [0-9a-f]+ \[#\d+\])";

// The first that fits a line counts. A lockup is caught wherever its loop happens to be, so its
// title names no place.
const std::deque<Form>& Forms() {
  static const std::deque<Form> kForms = [] {
    std::deque<Form> forms;
    const auto add = [&](SplatKind kind, const char* opening, const char* name, Where place) {
      forms.emplace_back(kind, opening, name, place);
    };
    add(kRule, R"(^kverdict-audit: ([a-z-]+): )", "", Where::kNone);
    add(kWarning,
        R"(^sched_ext: (BPF .* disabled \((?:runtime error|scx_bpf_error|runnable task stall)\)))",
        "", Where::kNone);
    add(kPanic, "^(Kernel panic - not syncing: .*)", "", Where::kNone);
    add(kPanic, "^(PANIC: early exception)", "", Where::kNone);
    add(kOops, "^(BUG: kernel NULL pointer dereference|BUG: unable to handle page fault)", "",
        Where::kInstruction);
    add(kOops,
        "^((?:BUG: )?(?:Unable to handle kernel [\\w -]+?|Kernel NULL pointer dereference.*?)) at ",
        "", Where::kInstruction);
    add(kOops, "^(kernel BUG) at ", "", Where::kInstruction);
    add(kOops, R"(^BUG: \w+ (stack guard page was hit))", "", Where::kNone);
    add(kOops, kDieLine, "", Where::kInstruction);
    add(kLockup, "^(?:watchdog: )?BUG: (soft lockup)", "", Where::kNone);
    add(kHungTask, "^INFO: (task) .* blocked .*for more than", "hung task", Where::kCaller);
    add(kLockup, R"(^(?:rcu: )?INFO: (rcu)\w* (?:self-)?detected (?:expedited )?stall)",
        "RCU stall", Where::kNone);
    add(kWarning, R"(^(WARNING): (?:CPU: \d+ PID: \d+ at |(?:.* )?at .*, CPU#\d))", "",
        Where::kInstruction);
    add(kLockdep,
        "^(?:WARNING|INFO|BUG): (possible .*(?:dependency|locking|inversion).*|inconsistent lock "
        "state|suspicious RCU usage|bad unlock balance|bad contention|held lock freed|lock held "
        "when returning|Nested lock was not taken|trying to register non-static key|.*-safe -> "
        R"(.*-unsafe lock order|spinlock [a-z ]+[a-z]\b|MAX_\w+ too low))",
        "", Where::kCaller);
    add(kLockdep, "^WARNING: .* (still has locks held)", "", Where::kCaller);
    add(kLockdep, R"(^\[ BUG: (Invalid wait context))", "", Where::kCaller);
    add(kWarning,
        R"(^(BUG: (?:K[AC]SAN: [\w-]+|sleeping function called|using \S+ in preemptible)))", "",
        Where::kCaller);
    add(kWarning, "^((?:BUG|UBSAN): [^:]+)", "", Where::kCaller);
    return forms;
  }();
  return kForms;
}

const Form* FormOf(const LogLine& line) {
  const auto form = std::ranges::find_if(
      Forms(), [&](const Form& f) { return RE2::PartialMatch(line.message, f.opening); });
  return form == Forms().end() ? nullptr : &*form;
}

std::optional<std::size_t> TrialOf(const LogLine& line) {
  static const RE2 kMarker(RE2::QuoteMeta(guest::kTrialMarker) + R"((\d{1,9})\s*)");
  std::size_t trial = 0;
  if (!RE2::FullMatch(line.message, kMarker, &trial)) return std::nullopt;
  return trial;
}

bool IsCut(const LogLine& line) { return line.message.starts_with("------------[ cut here ]"); }

bool OpensStack(const LogLine& line) {
  return Lower(Trim(line.message)).starts_with("call trace:");
}

std::string WithoutParticulars(std::string text) {
  static const RE2 kProcess(R"((?i)\b(comm|task|process)([:= ] ?)\S+[:/]\d+)");
  static const RE2 kNumber(R"(0x[0-9a-fA-F]+|\b[0-9a-f]{8,}\b|\d+)");
  RE2::GlobalReplace(&text, kProcess, R"(\1\2P)");
  RE2::GlobalReplace(&text, kNumber, "N");
  return Inert(Trim(text).substr(0, kTitleBytes));
}

// The innermost functions, without suffixes such as .isra.0, which vary from build to build.
std::vector<std::string> StackOf(std::span<const LogLine> report, const Form& form) {
  static const RE2 kInstruction(
      R"(^(?:RIP: 0010:|pc : |NIP \[\w+\] |WARNING: .* )(\w+)[\w.]*\+0x)");
  static const RE2 kFrame(R"(^(?: +|\[\w+\] \[\w+\] )(\w+)[\w.]*\+0x)");
  static const RE2 kMachinery(
      R"(_*(dump_stack|dump_backtrace|show_|print_|check_|mark_|valid|lock_|lockdep|register_lock|raw_|spin_|)"
      R"(do_raw_|mutex_|rt_mutex|rt_spin|rwsem_|down|up_|might_|kasan_|asan_|ubsan_|debug_|)"
      R"(wait_for_co|(io_)?schedule($|_timeout|_preempt|_bug|_debug)).*|_*(io_)?schedule)");
  std::vector<std::string> stack;
  bool in_trace = false, in_detector = false;
  for (const LogLine& line : report) {
    const std::string_view text = Trim(line.message);
    if (stack.size() == kStackFrames || text == "</TASK>") break;
    in_trace = in_trace || OpensStack(line);
    // The timer interrupt that noticed a lockup is the same for all of them.
    if (form.kind == kLockup && text.ends_with("IRQ>")) in_detector = text == "<IRQ>";
    std::string function;
    const bool innermost = stack.empty() && form.place != Where::kCaller &&
                           RE2::PartialMatch(line.message, kInstruction, &function);
    const bool caller = !innermost && in_trace && !in_detector &&
                        RE2::PartialMatch(line.message, kFrame, &function) &&
                        !RE2::FullMatch(function, kMachinery);
    // On arm64 the trace begins with the function that the registers have named.
    if (caller && stack.size() == 1 && stack.front() == function) continue;
    if (innermost || caller) stack.push_back(function);
  }
  return stack;
}

// `lead` is what a WARN() printed before the line that opens its report.
SplatOrigin OriginOf(const Form& form, std::span<const LogLine> lead,
                     std::span<const LogLine> report) {
  static const RE2 kPlace(R"(^(?:WARNING:|kernel BUG at)(?:.*?) ([\w./+-]+\.\w+):(\d{1,9})[ !])");
  SplatOrigin origin{.kind = form.kind, .name = form.name, .stack = StackOf(report, form)};
  const std::string& opening = report.front().message;
  if (origin.name.empty()) RE2::PartialMatch(opening, form.opening, &origin.name);
  origin.name = WithoutParticulars(origin.name);
  static const RE2 kValue(
      R"(: (?:CPU \d+, )?(?:group .*?, )?(?:task .*/\d+, )?([^:]*?) is -?\d+, and)");
  if (form.kind == kRule) {
    RE2::PartialMatch(opening, kValue, &origin.message);
    return origin;
  }
  RE2::PartialMatch(opening, kPlace, &origin.file, &origin.line);
  if (!lead.empty() && !IsCut(lead.back()))
    origin.message = WithoutParticulars(lead.back().message);
  return origin;
}

std::string TitleOf(const Form& form, const SplatOrigin& origin) {
  if (form.kind == kRule) return TitleOfRule(origin.name);
  const bool placed = form.place != Where::kNone && !origin.stack.empty();
  return placed ? origin.name + " in " + origin.stack.front() : origin.name;
}

// The sanitizers print their reports between two of these.
bool IsSanitizerBorder(const LogLine& line) {
  return line.level && *line.level <= kErrorLevel && line.message == std::string(66, '=');
}

// One past the last line of the report that opens at `first`. `form` is null for a lone message.
std::size_t EndOfReport(const std::vector<LogLine>& lines, std::size_t first, const Form* form) {
  static const RE2 kDie(kDieLine);
  const SplatKind kind = form != nullptr ? form->kind : kMessage;
  if (kind == kPanic) return lines.size();
  if (kind == kRule) return first + 1;
  bool awaits_die = kind == kOops && !RE2::PartialMatch(lines[first].message, kDie);
  const bool bordered = form != nullptr && first > 0 && IsSanitizerBorder(lines[first - 1]);
  bool traced = form == nullptr;
  std::size_t end = first + 1;
  for (; end < lines.size(); ++end) {
    const LogLine& line = lines[end];
    const LogLine& previous = lines[end - 1];
    if (previous.message.starts_with("---[ end trace") || IsCut(line) || TrialOf(line)) break;
    if (line.from_program != lines[first].from_program) break;
    if (bordered && IsSanitizerBorder(line)) return end + 1;
    if (line.seconds && previous.seconds && *line.seconds - *previous.seconds > kPauseSeconds)
      break;
    if (awaits_die && RE2::PartialMatch(line.message, kDie)) {
      awaits_die = false;
    } else if (FormOf(line) != nullptr) {
      break;
    }
    // After the stack, an error is news of its own; only RCU goes on.
    const bool more_of_stall = kind == kLockup && line.message.starts_with("rcu: ");
    if (traced && line.level && *line.level <= kErrorLevel && !more_of_stall) break;
    traced = traced || (!bordered && Trim(line.message) == "</TASK>");
  }
  return end;
}

// Where "cut here" and a warning's own text begin, no earlier than `floor`.
std::size_t StartOfReport(const std::vector<LogLine>& lines, std::size_t first, std::size_t floor) {
  for (std::size_t start = first; start > floor && first - start < kLeadLines; --start) {
    if (IsCut(lines[start - 1])) return start - 1;
  }
  // Newer kernels print "cut here" at a level that the console does not show.
  const LogLine& opening = lines[first];
  if (first == floor || !opening.message.starts_with("WARNING: ") || !opening.seconds) return first;
  const LogLine& text = lines[first - 1];
  const bool its_own = !text.from_program && text.level == opening.level &&
                       *opening.seconds - text.seconds.value_or(-1) < kOwnTextSeconds;
  return its_own ? first - 1 : first;
}

// A long report keeps its head, and its stack if that comes later.
std::string Excerpt(std::span<const LogLine> report) {
  std::string text;
  const auto add = [&](std::span<const LogLine> part, std::size_t most) {
    for (const LogLine& line : part.first(std::min(most, part.size()))) text += line.shown + '\n';
  };
  const auto trace = std::ranges::find_if(report, OpensStack);
  if (report.size() <= kExcerptLines || trace == report.end() ||
      trace - report.begin() <= static_cast<std::ptrdiff_t>(kExcerptLines / 2)) {
    add(report, kExcerptLines);
  } else {
    add(report, kExcerptLines / 2);
    text += "...\n";
    add({trace, report.end()}, kExcerptLines / 2 - 1);
  }
  return text;
}

// Whether this panic is only how the kernel ends after the splat before it.
bool IsConsequence(const LogLine& panic, const Splat& before) {
  const auto says = [&](const char* text) { return panic.message.find(text) != std::string::npos; };
  if (before.origin.kind == kMessage) return false;
  return before.origin.kind == kOops || says("panic_on_warn") ||
         (before.origin.kind == kLockup && (says("softlockup") || says("RCU Stall"))) ||
         (before.origin.kind == kHungTask && says("hung_task"));
}

// The agent's power-off, and what our command line causes in a kernel that lacks an option.
bool IsOurOwnDoing(const LogLine& line) {
  static const RE2 kAbsentDetector(
      R"(Failed to set sysctl parameter '(kernel\.)?(hung_task|softlockup)_\w+=\d+': )"
      "parameter not found");
  // On POWER, our firmware leaves the NVRAM blank.
  return line.message == "reboot: Power down" || line.message.starts_with("nvram: Failed to ") ||
         line.message.starts_with("Kernel compiled without mitigations, ignoring 'mitigations'") ||
         RE2::PartialMatch(line.message, kAbsentDetector);
}

std::deque<RE2> CompilePatterns(const std::vector<std::string>& patterns) {
  std::deque<RE2> compiled;
  for (const std::string& pattern : patterns) {
    if (!compiled.emplace_back(pattern, RE2::Quiet).ok()) {
      throw InputError("bad pattern '" + InertLine(pattern) + "': " + compiled.back().error());
    }
  }
  return compiled;
}

bool AnyMatches(const std::deque<RE2>& patterns, const std::string& text) {
  return std::ranges::any_of(patterns, [&](const RE2& re) { return RE2::PartialMatch(text, re); });
}

struct Sighting {
  Splat splat;
  bool allowed = false;
};

std::vector<Sighting> Sight(const std::vector<LogLine>& lines, const SplatRules& rules) {
  const std::deque<RE2> allow = CompilePatterns(rules.allow);
  const std::deque<RE2> deny = CompilePatterns(rules.deny);
  std::vector<Sighting> sightings;
  std::optional<std::size_t> trial;
  std::size_t floor = 0;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const LogLine& line = lines[at];
    if (const auto next = TrialOf(line)) {
      trial = next;
      continue;
    }
    if (IsSanitizerBorder(line) && at + 1 < lines.size() && FormOf(lines[at + 1]) != nullptr)
      continue;
    const Form* form = FormOf(line);
    const bool error = line.level && *line.level <= kErrorLevel && !IsOurOwnDoing(line);
    if (form == nullptr && !error && !AnyMatches(deny, line.message)) continue;

    const bool panic = form != nullptr && form->kind == kPanic;
    if (panic) {
      const auto cause = std::find_if(sightings.rbegin(), sightings.rend(), [](const Sighting& s) {
        return s.splat.origin.kind != kMessage && s.splat.origin.kind != kRule;
      });
      if (cause != sightings.rend() && cause->splat.trial == trial &&
          IsConsequence(line, cause->splat)) {
        cause->splat.fatal = true;
        break;
      }
    }
    // What follows a lone message is shown with it, and still read for itself.
    const std::size_t end = form != nullptr ? EndOfReport(lines, at, form) : at + 1;
    const std::size_t shown_end = form != nullptr || !error ? end : EndOfReport(lines, at, form);
    const std::size_t start = StartOfReport(lines, at, floor);
    const std::span all(lines);
    const SplatOrigin origin =
        form != nullptr ? OriginOf(*form, all.subspan(start, at - start), all.subspan(at, end - at))
                        : SplatOrigin{.name = WithoutParticulars(line.message)};
    Splat splat{.origin = origin,
                .title = form != nullptr ? TitleOf(*form, origin) : origin.name,
                .excerpt = Excerpt(all.subspan(start, shown_end - start)),
                .trial = trial,
                .fatal = panic};
    const auto mentioned = [&](const std::deque<RE2>& patterns, std::size_t until) {
      return AnyMatches(patterns, splat.title) ||
             std::ranges::any_of(all.subspan(start, until - start),
                                 [&](const LogLine& l) { return AnyMatches(patterns, l.message); });
    };
    const bool allowed = mentioned(allow, at + 1) && !mentioned(deny, end);
    if (!splat.title.empty()) sightings.push_back({std::move(splat), allowed});
    floor = end;
    at = end - 1;
  }
  return sightings;
}

}  // namespace

std::vector<Splat> FindSplats(std::string_view console, const SplatRules& rules) {
  std::vector<LogLine> lines;
  for (const std::string_view line : Lines(console)) lines.push_back(ParseLogLine(line));

  std::vector<Splat> splats;
  using Place = std::tuple<std::string, std::string, int>;
  std::map<std::optional<std::size_t>, std::map<Place, std::size_t>> seen;
  std::map<std::optional<std::size_t>, std::size_t> messages;
  for (auto& [splat, allowed] : Sight(lines, rules)) {
    if (allowed && !splat.fatal) continue;
    auto& places = seen[splat.trial];
    const Place place{splat.title, splat.origin.file, splat.origin.line};
    if (const auto first = places.find(place); first != places.end()) {
      splats[first->second].fatal |= splat.fatal;
    } else if (splat.origin.kind != kMessage || ++messages[splat.trial] <= kMostMessages) {
      places[place] = splats.size();
      splats.push_back(std::move(splat));
    }
  }
  return splats;
}

bool BeganWithStrayBreakpoint(std::string_view console) {
  return console.find("int3: 0000 [#1]") != std::string_view::npos;
}

std::string ConsoleTail(std::string_view console) {
  const std::vector<std::string_view> lines = Lines(console);
  std::string tail;
  for (const std::string_view line : std::span(lines).last(std::min(kTailLines, lines.size()))) {
    tail += ParseLogLine(line).shown + '\n';
  }
  return tail;
}

}  // namespace kverdict
