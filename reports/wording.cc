#include "reports/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "results/format.h"
#include "util/text.h"

namespace kverdict {
namespace {

std::string CellTally(const Results& results) {
  std::map<Verdict, std::size_t> counts;
  for (const CellResult& cell : results.cells) ++counts[cell.verdict];
  std::string text =
      fmt::format("{} of {} passed", counts[Verdict::kPass], Counted(results.cells.size(), "cell"));
  counts.erase(Verdict::kPass);
  constexpr std::array kWords = {"",         "failed",  "inconclusive",
                                 "in error", "skipped", "failed as expected"};
  std::vector<std::string> others;
  others.reserve(counts.size());
  for (const auto& [verdict, count] : counts) {
    others.push_back(fmt::format("{} {}", count, kWords.at(static_cast<std::size_t>(verdict))));
  }
  return others.empty() ? text : fmt::format("{} ({})", text, fmt::join(others, ", "));
}

// A time is never below zero, so such an interval says less than the range that was seen.
std::string MeanText(const Estimate& value, Unit unit) {
  if (unit != Unit::kSeconds || value.min < 0 || value.mean >= value.half_width.value_or(0))
    return FormatEstimate(value, unit);
  return fmt::format("{} ({} to {})", FormatValue(value.mean, unit), FormatValue(value.min, unit),
                     FormatValue(value.max, unit));
}

std::string ValueText(const Row& row, const std::string& arm) {
  if (!row.arms.contains(arm)) return row.withheld.contains(arm) ? "withheld" : "-";
  return MeanText(row.arms.at(arm), row.unit);
}

std::string RowChange(const Row& row, const std::string& first, const std::string& arm) {
  if (!row.changes.contains(arm) || !row.arms.contains(first)) return "-";
  return ChangeText(row.changes.at(arm), row.arms.at(first), row.unit);
}

std::string BoundsText(const CriterionResult& criterion) {
  const auto shown = [&](double bound) { return FormatValue(bound, criterion.unit); };
  if (criterion.lower && criterion.upper) {
    if (*criterion.lower == *criterion.upper) return "must be " + shown(*criterion.lower);
    return fmt::format("must be {} to {}", shown(*criterion.lower), shown(*criterion.upper));
  }
  if (criterion.lower) return "must be at least " + shown(*criterion.lower);
  return criterion.upper ? "must be at most " + shown(*criterion.upper) : "";
}

std::string TrialTally(const Results& results) {
  const auto count = [&](Purpose purpose) {
    return std::ranges::count(results.trials, purpose, &Trial::purpose);
  };
  const std::size_t disturbed = count(Purpose::kDisturbed);
  std::string text = fmt::format("{} in {}, {} reused from earlier runs.",
                                 Counted(results.trials.size() - disturbed, "trial"),
                                 Counted(results.boots.size(), "boot"),
                                 std::ranges::count(results.boots, true, &BootRecord::reused));
  if (const auto confirming = count(Purpose::kConfirm); confirming > 0) {
    text += fmt::format(" {} checked a suspected failure on fresh seeds.", confirming);
  }
  if (disturbed > 0) {
    text += fmt::format(" The host disturbed {}, not judged.", Counted(disturbed, "more attempt"));
  }
  return text;
}

}  // namespace

std::string Counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string VerdictWord(Verdict verdict) {
  constexpr std::array kWords = {"PASS", "FAIL", "INCONCLUSIVE", "ERROR", "SKIP", "XFAIL"};
  return kWords.at(static_cast<std::size_t>(verdict));
}

Tone ToneOf(Verdict verdict) {
  if (verdict == Verdict::kPass) return Tone::kGood;
  return verdict == Verdict::kFail || verdict == Verdict::kError ? Tone::kBad : Tone::kDoubtful;
}

std::string ModeWords(Mode mode) {
  constexpr std::array kWords = {"KVM (hardware)", "real time (emulated)",
                                 "virtual time (emulated)"};
  return kWords.at(static_cast<std::size_t>(mode));
}

std::string RunSummary(const Results& results) {
  std::set<std::string> modes, releases;
  std::set<int> vcpus;
  for (const CellResult& cell : results.cells) {
    // A cell skipped for want of KVM must not put KVM on the verdict line.
    if (cell.verdict == Verdict::kSkip) continue;
    modes.insert(ModeWords(cell.mode));
    if (cell.vcpus > 0) vcpus.insert(cell.vcpus);
  }
  for (const KernelRecord& kernel : results.kernels) {
    if (!kernel.release.empty()) releases.insert(kernel.release);
  }
  std::string text = CellTally(results);
  if (!modes.empty()) text += fmt::format(", {}", fmt::join(modes, " and "));
  if (vcpus.size() == 1) text += ", " + Counted(*vcpus.begin(), "vCPU");
  if (vcpus.size() > 1) text += fmt::format(", {} to {} vCPUs", *vcpus.begin(), *vcpus.rbegin());
  if (!releases.empty()) text += fmt::format(", {}", fmt::join(releases, " and "));
  for (const std::string& caveat : results.caveats) text += "; " + caveat;
  if (!results.complete) text += "; interrupted";
  return text;
}

std::string Headline(const Results& results) {
  return (results.title.empty() ? "" : results.title + ": ") + RunSummary(results);
}

std::string CellSetting(const CellResult& cell) {
  std::string text = fmt::format("{}, {}, {}", ModeWords(cell.mode), Counted(cell.vcpus, "vCPU"),
                                 Counted(cell.rounds, "round"));
  std::map<std::string, std::vector<std::string>> arms_of;
  for (const ArmRecord& arm : cell.arms) arms_of[arm.kernel].push_back(arm.name);
  if (arms_of.size() == 1) return text + "; on " + arms_of.begin()->first;
  if (std::ranges::all_of(cell.arms, [](auto& arm) { return arm.name == arm.kernel; })) return text;
  for (const auto& [kernel, arms] : arms_of) {
    text += fmt::format("; {} on {}", fmt::join(arms, ", "), kernel);
  }
  return text;
}

std::string CriteriaTally(const CellResult& cell) {
  std::map<CriterionResult::Outcome, int> counts;
  for (const CriterionResult& criterion : cell.criteria) ++counts[criterion.outcome];
  const int held = counts[CriterionResult::Outcome::kHeld];
  counts.erase(CriterionResult::Outcome::kHeld);
  std::string text = fmt::format("{} {} held", held, held == 1 ? "criterion" : "criteria");
  for (const auto& [outcome, count] : counts) {
    text += fmt::format(", {} {}", count, Lower(OutcomeWord(outcome)));
  }
  return text;
}

std::string ChangeText(const Estimate& change, const Estimate& from, Unit unit) {
  std::string text = (change.mean > 0 ? "+" : "") + FormatEstimate(change, unit);
  // A difference of percentages is in points; "%" would read as a relative change.
  if (unit == Unit::kRatio) return text.substr(0, text.size() - 1) + " pp";
  // A percentage of something that may be zero means nothing.
  if (change.mean == 0 || std::abs(from.mean) <= from.half_width.value_or(0)) return text;
  const double percent = 100 * change.mean / std::abs(from.mean);
  return fmt::format("{} ({:+.{}f}%)", text, percent,
                     std::abs(std::abs(percent) - 55) < 45 ? 0 : 1);
}

bool HasTable(const CellResult& cell) {
  return !cell.arms.empty() && std::ranges::any_of(cell.rows, [](const Row& row) {
    return !row.arms.empty() || !row.withheld.empty();
  });
}

Grid ValueGrid(const CellResult& cell) {
  const bool pair = cell.arms.size() == 2;
  Grid grid = {{""}};
  for (const ArmRecord& arm : cell.arms) grid[0].push_back(arm.name);
  if (pair) grid[0].emplace_back("change");
  for (const Row& row : cell.rows) {
    auto& line = grid.emplace_back(1, row.name);
    for (const ArmRecord& arm : cell.arms) line.push_back(ValueText(row, arm.name));
    if (pair) line.push_back(RowChange(row, cell.arms[0].name, cell.arms[1].name));
  }
  return grid;
}

Grid ChangeGrid(const CellResult& cell) {
  const std::string& first = cell.arms.front().name;
  Grid grid = {{"change from " + first}};
  for (std::size_t i = 1; i < cell.arms.size(); ++i) grid[0].push_back(cell.arms[i].name);
  for (const Row& row : cell.rows) {
    auto& line = grid.emplace_back(1, row.name);
    for (std::size_t i = 1; i < cell.arms.size(); ++i) {
      line.push_back(RowChange(row, first, cell.arms[i].name));
    }
  }
  return grid;
}

std::vector<std::string> WithheldNotes(const CellResult& cell) {
  std::vector<std::string> notes;
  for (const Row& row : cell.rows) {
    std::map<std::string, std::vector<std::string>> arms_of;
    for (const auto& [arm, reason] : row.withheld) arms_of[reason].push_back(arm);
    for (const auto& [reason, arms] : arms_of) {
      notes.push_back(
          fmt::format("{} is withheld for {}: {}", row.name, fmt::join(arms, ", "), reason));
    }
  }
  return notes;
}

std::string OutcomeWord(CriterionResult::Outcome outcome) {
  constexpr std::array kWords = {"ok", "BROKEN", "undecided", "skipped"};
  return kWords.at(static_cast<std::size_t>(outcome));
}

Tone ToneOf(CriterionResult::Outcome outcome) {
  constexpr std::array kTones = {Tone::kGood, Tone::kBad, Tone::kDoubtful, Tone::kDoubtful};
  return kTones.at(static_cast<std::size_t>(outcome));
}

std::string ClauseWord(CriterionResult::Clause clause) {
  return clause == CriterionResult::Clause::kGiven ? "given" : "";
}

std::string CriterionFigure(const CriterionResult& criterion) {
  using Kind = CriterionResult::Kind;
  std::vector<std::string> parts;
  if (criterion.kind != Kind::kEstimate && criterion.trials > 0) {
    parts.push_back(fmt::format("{} in {} of {}",
                                criterion.kind == Kind::kSometimes ? "seen" : "held",
                                criterion.held, Counted(criterion.trials, "round")));
  }
  if (!criterion.value) return parts.empty() ? "" : parts[0];

  const Estimate& value = *criterion.value;
  if (criterion.kind == Kind::kEstimate) {
    // A failure is judged on its fresh rounds alone, and the table has them all.
    parts.push_back(
        fmt::format("{} over {}", MeanText(value, criterion.unit), Counted(value.n, "round")));
  } else {
    // One trial decides these, so the extremes matter and the mean does not.
    const std::string least = FormatValue(value.min, criterion.unit);
    const std::string most = FormatValue(value.max, criterion.unit);
    parts.push_back("was " + (least == most ? least : least + " to " + most));
  }
  if (std::string bounds = BoundsText(criterion); !bounds.empty()) parts.push_back(bounds);
  if (criterion.kind == Kind::kEstimate && criterion.margin &&
      criterion.outcome != CriterionResult::Outcome::kHeld) {
    parts.push_back("margin " + FormatEstimate(*criterion.margin, criterion.unit));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string FaultWord(Fault::Kind kind) {
  constexpr std::array kWords = {"host",  "build",    "splat", "refused", "lacking",   "job",
                                 "noise", "leftover", "lost",  "no-load", "unaudited", "restarted"};
  return kWords.at(static_cast<std::size_t>(kind));
}

std::string FindingCount(const Finding& finding) {
  if (finding.trials == 0) return "kernel " + finding.kernel;
  return fmt::format("in {} of {}{} (kernel {})", finding.count, Counted(finding.trials, "trial"),
                     finding.arm.empty() ? "" : " of " + finding.arm, finding.kernel);
}

std::string FindingBlame(const Finding& finding) {
  return (finding.blamed ? "blamed on the subject" : "not blamed on the subject") +
         (finding.reason.empty() ? "" : ": " + finding.reason);
}

std::vector<std::string> ReplayCommand(const std::filesystem::path& run, const std::string& trial) {
  const std::string folder = run.string();
  return {"kverdict", "replay", folder.starts_with('-') ? "./" + folder : folder, trial};
}

std::string CommandLine(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + ShellQuote(word);
  return line;
}

std::string KernelSummary(const KernelRecord& kernel) {
  const std::size_t patches = kernel.patches.size();
  std::vector<std::string> parts = {
      kernel.release,
      kernel.architecture == Architecture::kX86 ? "" : ToString(kernel.architecture),
      kernel.source,
      kernel.scheduler.empty() ? "" : fmt::format("under {}", fmt::join(kernel.scheduler, " ")),
      patches == 0 ? "no patches" : fmt::format("{} patch{}", patches, patches == 1 ? "" : "es"),
      fmt::format("{}", fmt::join(kernel.make, " ")),
      kernel.compiler};
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<std::string> MethodNotes(const Results& results) {
  std::vector<std::string> notes = {
      fmt::format("{} Seed {}.", TrialTally(results), results.provenance.seed)};
  std::set<int> percents;
  for (const CellResult& cell : results.cells) {
    if (cell.verdict != Verdict::kPass || !cell.missable_rate) continue;
    percents.insert(static_cast<int>(std::ceil(std::clamp(*cell.missable_rate, 0.0, 1.0) * 100)));
  }
  if (!percents.empty()) {
    notes.push_back(fmt::format(
        "A fault that strikes in under {}% of trials could have been missed{}.", *percents.rbegin(),
        percents.size() == 1 ? "" : fmt::format(" ({}% in the best cell)", *percents.begin())));
  }
  if (std::ranges::any_of(results.cells, HasTable)) {
    notes.emplace_back("± is a 99% confidence interval of the mean.");
  }
  return notes;
}

}  // namespace kverdict
