#include "reports/explanation.h"

#include <fmt/format.h>

#include "reports/text_layout.h"
#include "results/format.h"

namespace kverdict {
namespace {

std::string Moment(double time) { return fmt::format("{:.1f} ms", time * 1000); }

void WriteSetting(TextLayout& layout, const Explanation& explanation) {
  constexpr std::size_t kMostLines = 14;
  layout.Paragraph(0, "The test" + (explanation.title.empty() ? "" : ": " + explanation.title));
  if (!explanation.promise.empty()) layout.Paragraph(2, "promised by " + explanation.promise);
  const auto list = [&](const std::vector<std::string>& lines) {
    for (std::size_t i = 0; i < std::min(lines.size(), kMostLines); ++i)
      layout.Paragraph(2, lines[i]);
    if (lines.size() > kMostLines)
      layout.Paragraph(2, fmt::format("and {} more", lines.size() - kMostLines));
  };
  list(explanation.setting);
  std::vector<std::string> steps;
  for (const Event& step : explanation.runs[0].timeline.steps)
    steps.push_back(fmt::format("at {}: {}", Moment(step.time), step.text));
  list(steps);
}

void WriteSymptoms(TextLayout& layout, const Explanation& explanation) {
  constexpr std::size_t kMostLines = 24;
  layout.Paragraph(0, "What is wrong");
  for (const Symptom& symptom : explanation.symptoms) {
    layout.Paragraph(2, symptom.text + (symptom.why.empty() ? "" : " (" + symptom.why + ")"));
    for (std::size_t i = 0; i < symptom.outcomes.size(); ++i)
      layout.Item(4, Padded(explanation.runs[i].role + ":", 9), symptom.outcomes[i]);
  }
  if (const auto time = explanation.runs[0].timeline.violation)
    layout.Paragraph(2, "first seen at " + Moment(*time));
  if (!explanation.excerpt.empty()) layout.Excerpt(2, explanation.excerpt, kMostLines);
}

void WriteDifferences(TextLayout& layout, const std::string& title,
                      const std::vector<Difference>& differences, std::size_t most) {
  if (differences.empty()) return;
  Grid grid = {{"", "base", "subject"}};
  // The same thing on each of many CPUs or jobs would crowd out the rest.
  constexpr int kMostAlike = 2;
  std::map<std::string, int> alike;
  for (const Difference& one : differences) {
    std::string family = one.name;
    std::erase_if(family, [](char letter) { return letter >= '0' && letter <= '9'; });
    if (grid.size() > most || ++alike[family] > kMostAlike) continue;
    grid.push_back({one.name, FormatValue(one.base, one.unit), FormatValue(one.subject, one.unit)});
  }
  const std::string part = fmt::format(" ({} of {})", grid.size() - 1, differences.size());
  layout.Blank();
  layout.Paragraph(0, title + (differences.size() >= grid.size() ? part : ""));
  layout.Table(2, std::move(grid));
}

}  // namespace

std::string ExplanationHeadline(const Explanation& explanation) {
  const bool fails = !explanation.symptoms.empty();
  if (explanation.identical) {
    return fails ? "It still fails: the traced run is the stored one, to the last sample."
                 : "It passes: the traced run is the stored one, to the last sample.";
  }
  return fails ? "It still fails, though the traced run differs from the stored one."
               : "It passes this time: the traced run differs from the stored one.";
}

std::string PartingWords(const Explanation& explanation) {
  if (!explanation.parting)
    return "The runs do not part: each CPU runs the same tasks at the same times on both kernels.";
  const Parting& at = *explanation.parting;
  return fmt::format(
      "The runs part at {} on CPU {}, which has run {} since {}. On the subject, {} follows at {}. "
      "On the base, {} follows at {}.{}",
      Moment(at.time), at.cpu, at.before, Moment(at.since), at.subject, Moment(at.subject_at),
      at.base, Moment(at.base_at),
      at.by_chance ? " That may be chance, since two runs of the base part there as early." : "");
}

std::string RenderExplanation(const Explanation& explanation) {
  TextLayout layout({});
  layout.Heading("", explanation.trial, Tone::kPlain);
  layout.Paragraph(0, ExplanationHeadline(explanation));
  for (const std::string& note : explanation.notes) layout.Paragraph(0, note);
  layout.Blank();
  WriteSetting(layout, explanation);
  layout.Blank();
  if (!explanation.symptoms.empty()) WriteSymptoms(layout, explanation);
  WriteDifferences(layout, "What the scheduler did differently", explanation.behaviour, 16);
  WriteDifferences(layout, "Metrics that differ", explanation.metrics, 10);
  WriteDifferences(layout, "Calls that differ", explanation.calls, 14);
  if (explanation.runs.size() > 1) {
    layout.Blank();
    if (explanation.behaviour.empty())
      layout.Paragraph(0, "No job ran, waited or moved differently, beyond chance.");
    layout.Paragraph(0, PartingWords(explanation));
  }
  return layout.text();
}

}  // namespace kverdict
