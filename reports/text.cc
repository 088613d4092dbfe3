#include "reports/text.h"

#include <fmt/format.h>

#include <algorithm>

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

void WriteTable(Sheet& sheet, const CellResult& cell, bool verbose) {
  sheet.Blank();
  if (cell.arms.size() <= 2) {
    sheet.Table(kIndent, ValueGrid(cell));
  } else {
    // A line for each arm, so that the figures to compare stand under one another.
    sheet.Table(kIndent, Transposed(ValueGrid(cell)));
    if (verbose || cell.criteria.empty()) {
      sheet.Blank();
      sheet.Table(kIndent, Transposed(ChangeGrid(cell)));
    }
  }
  sheet.Blank();
}

void WriteCriteria(Sheet& sheet, const CellResult& cell, bool verbose) {
  constexpr std::size_t kWidestAligned = 50;
  const auto foldable = [&](const CriterionResult& criterion) {
    return !verbose && criterion.kind == CriterionResult::Kind::kExact &&
           criterion.outcome == CriterionResult::Outcome::kHeld;
  };
  std::size_t outcome_width = 0, text_width = 0;
  for (const CriterionResult& criterion : cell.criteria) {
    outcome_width = std::max(outcome_width, OutcomeWord(criterion.outcome).size() + 2);
    const std::size_t width = Width(sheet.Shown(criterion.text));
    if (!foldable(criterion) && width <= kWidestAligned) text_width = std::max(text_width, width);
  }
  for (const CriterionResult& criterion : cell.criteria) {
    if (foldable(criterion)) continue;
    const std::string label = Padded(OutcomeWord(criterion.outcome), outcome_width) +
                              Padded(ClauseWord(criterion.clause), 8);
    const std::size_t hang = kIndent + label.size();
    const std::string figure = CriterionFigure(criterion);
    const std::string whole = Padded(sheet.Shown(criterion.text), text_width) + "   " + figure;
    const bool fits = sheet.Fits(hang, whole);
    sheet.Item(kIndent, label, fits ? whole : criterion.text, ToneOf(criterion.outcome));
    if (!fits && !figure.empty()) sheet.Paragraph(hang + 2, figure);
    if (!criterion.reason.empty()) sheet.Paragraph(hang + 2, criterion.reason);
    if (!criterion.why.empty() &&
        (verbose || criterion.outcome != CriterionResult::Outcome::kHeld)) {
      sheet.Item(hang + 2, "why: ", criterion.why);
    }
  }
  if (const auto folded = std::ranges::count_if(cell.criteria, foldable); folded > 0) {
    sheet.Item(kIndent, Padded("ok", outcome_width), Counted(folded, "exact check") + " held",
               Tone::kGood);
  }
}

void WriteExcerpt(Sheet& sheet, const Finding& finding, bool verbose) {
  constexpr std::size_t kMostLines = 40;
  sheet.Excerpt(2 * kIndent, finding.fault.excerpt, verbose ? std::string::npos : kMostLines);
}

Tone FindingTone(const Finding& finding) { return finding.blamed ? Tone::kBad : Tone::kDoubtful; }

void WriteSharedFinding(Sheet& sheet, const SharedFinding& shared, bool verbose) {
  const Finding& finding = shared.finding;
  sheet.Blank();
  sheet.Heading(FaultWord(finding.fault.kind) + ": ", finding.fault.title, FindingTone(finding));
  sheet.Paragraph(kIndent, fmt::format("in {} cells, {}; {}", shared.cells, FindingCount(finding),
                                       FindingBlame(finding)));
  WriteExcerpt(sheet, finding, verbose);
}

void WriteReplay(Sheet& sheet, const CellResult& cell, const ReportSettings& settings) {
  if (!cell.witness.empty()) sheet.Command(kIndent, ReplayCommand(settings.run, cell.witness));
}

}  // namespace

void WriteCell(Sheet& sheet, const CellResult& cell, const Outline& outline,
               const ReportSettings& settings) {
  if (!cell.reason.empty()) sheet.Paragraph(kIndent, cell.reason);
  if (!cell.title.empty()) sheet.Item(kIndent, "test: ", cell.title);
  if (!cell.promise.empty() && (settings.verbose || cell.verdict != Verdict::kPass)) {
    sheet.Item(kIndent, "promise: ", cell.promise);
  }
  if (cell.rounds > 0) sheet.Paragraph(kIndent, CellSetting(cell));
  if (HasTable(cell)) WriteTable(sheet, cell, settings.verbose);
  WriteCriteria(sheet, cell, settings.verbose);
  for (const Finding& finding : cell.findings) {
    const bool shared = outline.shared.contains(&finding);
    sheet.Item(kIndent, FaultWord(finding.fault.kind) + ": ", finding.fault.title,
               FindingTone(finding));
    sheet.Paragraph(2 * kIndent, fmt::format("{}; {}{}", FindingCount(finding),
                                             FindingBlame(finding), shared ? " (see above)" : ""));
    if (!shared) WriteExcerpt(sheet, finding, settings.verbose);
  }
  for (const std::string& note : WithheldNotes(cell)) sheet.Item(kIndent, "note: ", note);
  for (const std::string& note : cell.notes) sheet.Item(kIndent, "note: ", note);
  WriteReplay(sheet, cell, settings);
}

void WriteCells(Sheet& sheet, const Results& results, const ReportSettings& settings) {
  const Outline outline = MakeOutline(results, settings.verbose);
  for (const SharedFinding& shared : outline.findings) {
    WriteSharedFinding(sheet, shared, settings.verbose);
  }
  bool after_line = false;
  for (const Entry& entry : outline.entries) {
    const CellResult& cell = *entry.cells.front();
    const bool line = entry.form == Entry::Form::kLine;
    if (!line || !after_line) sheet.Blank();
    after_line = line;
    const auto heading = [&](const std::string& text) {
      sheet.Heading(VerdictWord(cell.verdict) + "  ", text, ToneOf(cell.verdict));
    };
    if (line) {
      heading(cell.id + ": " + (cell.reason.empty() ? CriteriaTally(cell) : cell.reason));
    } else if (entry.form == Entry::Form::kFull) {
      heading(cell.id);
      WriteCell(sheet, cell, outline, settings);
    } else {
      heading(entry.cells.size() == 1 ? cell.id : Counted(entry.cells.size(), "cell"));
      if (!cell.reason.empty()) sheet.Paragraph(kIndent, cell.reason);
      if (entry.cells.size() > 1) sheet.Item(kIndent, "cells: ", GroupMembers(entry));
      WriteReplay(sheet, cell, settings);
    }
  }
  sheet.Blank();
}

void WriteKernels(Sheet& sheet, const Results& results, bool with_patches) {
  for (const KernelRecord& kernel : results.kernels) {
    sheet.Item(0, "kernel ", kernel.name + ": " + KernelSummary(kernel));
    if (with_patches) {
      for (const PatchRecord& patch : kernel.patches) sheet.Item(kIndent, "patch: ", patch.subject);
    }
    for (const std::string& note : kernel.notes) sheet.Item(kIndent, "note: ", note);
    for (const std::string& warning : kernel.warnings) {
      sheet.Item(kIndent, "new warning: ", warning, Tone::kDoubtful);
    }
  }
  for (const std::string& note : results.notes) sheet.Item(0, "note: ", note);
}

std::string RenderText(const Results& results, const ReportSettings& settings) {
  Sheet sheet({.colour = settings.colour});
  sheet.Heading(VerdictWord(results.verdict) + "  ", Headline(results), ToneOf(results.verdict));
  WriteCells(sheet, results, settings);
  WriteKernels(sheet, results, settings.verbose);
  for (const std::string& note : MethodNotes(results)) sheet.Paragraph(0, note);
  return sheet.text();
}

}  // namespace kverdict
