#include "reports/outline.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "reports/costs.h"
#include "reports/wording.h"

namespace kverdict {
namespace {

// By the headline or a review's answer. Only a small review shows each of its tests.
bool IsToldAbove(const CellResult& cell, const Results& results, bool crowded) {
  if (!results.plan.review && !results.exploration.compared) return false;
  if (cell.change == Change::kAlreadyFailing) return crowded || cell.rounds == 0;
  if (!results.plan.review) return false;
  return cell.verdict == Verdict::kPass && cell.change != Change::kFixed && cell.findings.empty() &&
         (crowded || HasCosts(cell, results));
}

void ShareFindings(const Results& results, bool verbose, Outline& outline) {
  struct Sightings {
    std::vector<const Finding*> findings;
    std::unordered_set<const CellResult*> cells;
  };
  // Blamed ones sort first. Excerpts differ in their time stamps, so they are no part of the key.
  std::map<std::tuple<bool, Fault::Kind, std::string_view, int, std::string_view>, Sightings>
      faults;
  for (const CellResult& cell : results.cells) {
    if (!verbose && cell.rounds == 0 && IsToldAbove(cell, results, false)) continue;
    for (const Finding& finding : cell.findings) {
      const Fault& fault = finding.fault;
      const int line = fault.origin ? fault.origin->line : 0;
      Sightings& seen = faults[{!finding.blamed, fault.kind, fault.title, line, finding.kernel}];
      seen.findings.push_back(&finding);
      seen.cells.insert(&cell);
    }
  }
  for (const auto& [key, seen] : faults) {
    if (seen.cells.size() < 2) continue;
    Finding sum = *seen.findings.front();
    sum.arm.clear();
    sum.count = sum.trials = 0;
    for (const Finding* finding : seen.findings) {
      sum.count += finding->count;
      sum.trials += finding->trials;
      outline.shared.insert(finding);
    }
    outline.findings.push_back({sum, seen.cells.size()});
  }
}

bool HasOwnFinding(const CellResult& cell, const Outline& outline) {
  return std::ranges::any_of(
      cell.findings, [&](const Finding& finding) { return !outline.shared.contains(&finding); });
}

bool NothingWasJudged(const CellResult& cell) {
  return !HasTable(cell) && std::ranges::all_of(cell.criteria, [](const CriterionResult& one) {
    return one.trials == 0 && one.outcome != CriterionResult::Outcome::kBroken;
  });
}

bool OnlyExactChecksHeld(const CellResult& cell) {
  return !HasTable(cell) && cell.notes.empty() &&
         std::ranges::all_of(cell.criteria, [](const CriterionResult& one) {
           return one.kind == CriterionResult::Kind::kExact &&
                  one.outcome == CriterionResult::Outcome::kHeld;
         });
}

Entry::Form FormOf(const CellResult& cell, const Outline& outline, bool crowded) {
  if (HasOwnFinding(cell, outline)) return Entry::Form::kFull;
  if (cell.verdict == Verdict::kPass) {
    return crowded || OnlyExactChecksHeld(cell) ? Entry::Form::kLine : Entry::Form::kFull;
  }
  return NothingWasJudged(cell) && cell.notes.empty() ? Entry::Form::kGroup : Entry::Form::kFull;
}

}  // namespace

Outline MakeOutline(const Results& results, bool verbose) {
  Outline outline;
  ShareFindings(results, verbose, outline);
  const bool crowded = results.cells.size() > kMostFullPasses;
  for (const Verdict verdict : {Verdict::kFail, Verdict::kError, Verdict::kInconclusive,
                                Verdict::kXfail, Verdict::kSkip, Verdict::kPass}) {
    std::map<std::string_view, std::size_t> group_of;
    for (const CellResult& cell : results.cells) {
      if (cell.verdict != verdict) continue;
      if (!verbose && IsToldAbove(cell, results, crowded)) continue;
      const Entry::Form form = verbose ? Entry::Form::kFull : FormOf(cell, outline, crowded);
      std::size_t place = outline.entries.size();
      if (form == Entry::Form::kGroup) place = group_of.emplace(cell.reason, place).first->second;
      if (place == outline.entries.size()) outline.entries.push_back({form});
      outline.entries[place].cells.push_back(&cell);
    }
  }
  return outline;
}

std::string GroupMembers(const Entry& group) {
  constexpr std::size_t kMostNamed = 12;
  std::string text;
  for (std::size_t i = 0; i < std::min(group.cells.size(), kMostNamed); ++i) {
    text += (i == 0 ? "" : ", ") + group.cells[i]->id;
  }
  if (group.cells.size() <= kMostNamed) return text;
  return fmt::format("{} and {} more", text, group.cells.size() - kMostNamed);
}

}  // namespace kverdict
