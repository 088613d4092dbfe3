#include "reports/text.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/answer.h"
#include "reports/costs.h"
#include "reports/wording.h"

namespace kverdict {
namespace {

constexpr std::size_t kIndent = 2;

Grid Transposed(const Grid& grid) {
  Grid turned(grid.front().size());
  for (const auto& line : grid) {
    for (std::size_t i = 0; i < line.size(); ++i) turned[i].push_back(line[i]);
  }
  return turned;
}

void WriteTable(TextLayout& layout, const CellResult& cell, bool verbose) {
  layout.Blank();
  if (cell.arms.size() <= 2) {
    layout.Table(kIndent, ValueGrid(cell));
  } else {
    // A line for each arm, so that the figures to compare stand under one another.
    layout.Table(kIndent, Transposed(ValueGrid(cell)));
    if (verbose || cell.criteria.empty()) {
      layout.Blank();
      layout.Table(kIndent, Transposed(ChangeGrid(cell)));
    }
  }
  layout.Blank();
}

void WriteCriteria(TextLayout& layout, const CellResult& cell, bool verbose) {
  constexpr std::size_t kWidestAligned = 50;
  const auto foldable = [&](const CriterionResult& criterion) {
    return !verbose && criterion.kind == CriterionResult::Kind::kExact &&
           criterion.outcome == CriterionResult::Outcome::kHeld;
  };
  std::size_t outcome_width = 0, text_width = 0;
  for (const CriterionResult& criterion : cell.criteria) {
    outcome_width = std::max(outcome_width, OutcomeWord(criterion.outcome).size() + 2);
    const std::size_t width = Width(layout.Shown(criterion.text));
    if (!foldable(criterion) && width <= kWidestAligned) text_width = std::max(text_width, width);
  }
  for (const CriterionResult& criterion : cell.criteria) {
    if (foldable(criterion)) continue;
    const std::string clause = ClauseWord(criterion.clause);
    const std::string label = Padded(OutcomeWord(criterion.outcome), outcome_width) +
                              (clause.empty() ? "" : clause + " ");
    const std::size_t hang = kIndent + label.size();
    const std::string figure = CriterionFigure(criterion);
    const std::string whole = Padded(layout.Shown(criterion.text), text_width) + "   " + figure;
    const bool fits = layout.Fits(hang, whole);
    layout.Item(kIndent, label, fits ? whole : criterion.text, ToneOf(criterion.outcome));
    if (!fits && !figure.empty()) layout.Paragraph(hang + 2, figure);
    if (!criterion.reason.empty()) layout.Paragraph(hang + 2, criterion.reason);
    if (!criterion.why.empty() &&
        (verbose || criterion.outcome != CriterionResult::Outcome::kHeld)) {
      layout.Item(hang + 2, "why: ", criterion.why);
    }
  }
  if (const auto folded = std::ranges::count_if(cell.criteria, foldable); folded > 0) {
    layout.Item(kIndent, Padded("ok", outcome_width), Counted(folded, "exact check") + " held",
                Tone::kGood);
  }
}

void WriteExcerpt(TextLayout& layout, const Finding& finding, bool verbose) {
  constexpr std::size_t kMostLines = 40;
  layout.Excerpt(2 * kIndent, finding.fault.excerpt, verbose ? std::string::npos : kMostLines);
}

Tone FindingTone(const Finding& finding) { return finding.blamed ? Tone::kBad : Tone::kDoubtful; }

void WriteSharedFinding(TextLayout& layout, const SharedFinding& shared, bool verbose) {
  const Finding& finding = shared.finding;
  layout.Blank();
  layout.Heading(FaultWord(finding.fault.kind) + ": ", finding.fault.title, FindingTone(finding));
  layout.Paragraph(kIndent, fmt::format("in {} cells, {}; {}", shared.cells, FindingCount(finding),
                                        FindingBlame(finding)));
  WriteExcerpt(layout, finding, verbose);
}

void WriteReplay(TextLayout& layout, const CellResult& cell, const ReportSettings& settings) {
  if (cell.witness.empty()) return;
  std::vector<std::string> command = ReplayCommand(settings.run, cell.witness);
  layout.Command(kIndent, command);
  command[1] = "explain";
  if (cell.verdict == Verdict::kFail) layout.Command(kIndent, command);
}

}  // namespace

void WriteCell(TextLayout& layout, const CellResult& cell, const Outline& outline,
               const ReportSettings& settings) {
  if (!cell.reason.empty()) layout.Paragraph(kIndent, cell.reason);
  if (!cell.title.empty()) layout.Item(kIndent, "test: ", cell.title);
  if (!cell.promise.empty() && (settings.verbose || cell.verdict != Verdict::kPass)) {
    layout.Item(kIndent, "promise: ", cell.promise);
  }
  if (cell.rounds > 0) layout.Paragraph(kIndent, CellSetting(cell));
  if (HasTable(cell)) WriteTable(layout, cell, settings.verbose);
  WriteCriteria(layout, cell, settings.verbose);
  for (const Finding& finding : cell.findings) {
    const bool shared = outline.shared.contains(&finding);
    layout.Item(kIndent, FaultWord(finding.fault.kind) + ": ", finding.fault.title,
                FindingTone(finding));
    layout.Paragraph(2 * kIndent, fmt::format("{}; {}{}", FindingCount(finding),
                                              FindingBlame(finding), shared ? " (see above)" : ""));
    // The kernel with the auditor shows the same splat again.
    const auto same = [&](const Finding& other) {
      return other.fault.title == finding.fault.title && other.arm == finding.arm;
    };
    const bool first = &*std::ranges::find_if(cell.findings, same) == &finding;
    if (!shared && (first || settings.verbose)) WriteExcerpt(layout, finding, settings.verbose);
  }
  for (const std::string& note : WithheldNotes(cell)) layout.Item(kIndent, "note: ", note);
  for (const std::string& note : cell.notes) layout.Item(kIndent, "note: ", note);
  WriteReplay(layout, cell, settings);
}

void WriteCells(TextLayout& layout, const Results& results, const ReportSettings& settings) {
  const Outline outline = MakeOutline(results, settings.verbose);
  for (const SharedFinding& shared : outline.findings) {
    WriteSharedFinding(layout, shared, settings.verbose);
  }
  bool after_line = false;
  for (const Entry& entry : outline.entries) {
    const CellResult& cell = *entry.cells.front();
    const bool line = entry.form == Entry::Form::kLine;
    if (!line || !after_line) layout.Blank();
    after_line = line;
    const auto heading = [&](const std::string& text) {
      layout.Heading(VerdictWord(cell.verdict) + "  ", text, ToneOf(cell.verdict));
    };
    if (line) {
      heading(cell.id + ": " + (cell.reason.empty() ? CriteriaTally(cell) : cell.reason));
    } else if (entry.form == Entry::Form::kFull) {
      heading(cell.id);
      WriteCell(layout, cell, outline, settings);
    } else {
      heading(entry.cells.size() == 1 ? cell.id : Counted(entry.cells.size(), "cell"));
      if (!cell.reason.empty()) layout.Paragraph(kIndent, cell.reason);
      if (entry.cells.size() > 1) layout.Item(kIndent, "cells: ", GroupMembers(entry));
      WriteReplay(layout, cell, settings);
    }
  }
  layout.Blank();
}

void WriteKernels(TextLayout& layout, const Results& results, bool with_patches) {
  for (const KernelRecord& kernel : results.kernels) {
    layout.Item(0, "kernel ", kernel.name + ": " + KernelSummary(kernel));
    if (with_patches) {
      for (const PatchRecord& patch : kernel.patches)
        layout.Item(kIndent, "patch: ", patch.subject);
    }
    for (const std::string& note : kernel.notes) layout.Item(kIndent, "note: ", note);
    if (!kernel.dropped_rules.empty()) {
      layout.Item(
          kIndent, "note: ",
          fmt::format("these rules were dropped, since they read what this kernel lacks: {}",
                      fmt::join(kernel.dropped_rules, ", ")));
    }
    for (const std::string& warning : kernel.warnings) {
      layout.Item(kIndent, "new warning: ", warning, Tone::kDoubtful);
    }
  }
  for (const std::string& note : results.notes) layout.Item(0, "note: ", note);
}

std::string RenderText(const Results& results, const ReportSettings& settings) {
  TextLayout layout({.colour = settings.colour});
  layout.Heading(VerdictWord(results.verdict) + "  ", Headline(results), ToneOf(results.verdict));
  if (results.plan.review) {
    WriteAnswer(layout, results, settings.verbose ? AnswerSize{SIZE_MAX, SIZE_MAX} : AnswerSize{});
    layout.Paragraph(0, "To repeat it:");
    layout.Command(kIndent, CommandToRepeat(results));
  } else if (!results.costs.empty()) {
    layout.Blank();
    layout.Item(0, "Cost: ", kCostsAreNotTime);
    layout.Table(kIndent, CostGrid(results));
  }
  if (settings.verbose && !results.costs.empty()) {
    layout.Blank();
    layout.Table(kIndent, FullCostGrid(results));
  }
  WriteCells(layout, results, settings);
  WriteKernels(layout, results, settings.verbose);
  for (const std::string& note : MethodNotes(results)) layout.Paragraph(0, note);
  return layout.text();
}

}  // namespace kverdict
