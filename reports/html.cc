// The report as one page.

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "reports/answer.h"
#include "reports/cell_charts.h"
#include "reports/costs.h"
#include "reports/flame.h"
#include "reports/formats.h"
#include "reports/outline.h"
#include "reports/page.h"
#include "reports/wording.h"
#include "results/format.h"

namespace kverdict {
namespace {

using kainjow::mustache::object;

// A browser copes with no more. The cells that did not pass come first.
constexpr std::size_t kMostCellsInFull = 300;
constexpr std::size_t kMostCellsCharted = 100;

Grid TrialGrid(const CellResult& cell, const std::vector<const Trial*>& trials) {
  Grid grid = {{"trial", "seed"}};
  for (const Row& row : cell.rows) grid[0].push_back(row.name);
  std::map<std::string, std::size_t> seen;
  for (const Trial* trial : trials) {
    auto& line = grid.emplace_back(std::vector{trial->id, std::to_string(trial->seed)});
    if (trial->purpose != Purpose::kRound && trial->purpose != Purpose::kConfirm) continue;
    const std::size_t index = seen[trial->arm]++;
    for (const Row& row : cell.rows) {
      const auto values = row.values.find(trial->arm);
      const bool whole = values != row.values.end() && std::ssize(values->second) == cell.rounds &&
                         index < values->second.size();
      line.push_back(whole ? FormatValue(values->second[index], row.unit) : "-");
    }
  }
  return grid;
}

PageList CriteriaData(const CellResult& cell) {
  PageList list;
  for (const CriterionResult& criterion : cell.criteria) {
    list.emplace_back(object{{"outcome", OutcomeWord(criterion.outcome)},
                             {"clause", ClauseWord(criterion.clause)},
                             {"text", PageText(criterion.text)},
                             {"figure", PageText(CriterionFigure(criterion))},
                             {"cause", PageText(criterion.reason)},
                             {"why", PageText(criterion.why)}});
  }
  return list;
}

PageList FindingsData(const CellResult& cell) {
  PageList list;
  for (const Finding& finding : cell.findings) {
    list.emplace_back(
        object{{"fault", PageText(FaultWord(finding.fault.kind) + ": " + finding.fault.title)},
               {"blame", PageText(FindingCount(finding) + "; " + FindingBlame(finding))},
               {"excerpt", PageText(finding.fault.excerpt)}});
  }
  return list;
}

// Not the base's, where there is a choice.
std::string TypicalTrial(const CellResult& cell, const std::vector<const Trial*>& trials) {
  const auto found = std::ranges::find_if(trials, [&](const Trial* trial) {
    const bool on_base = trial->kernel == "base" && std::ranges::any_of(cell.arms, [](auto& arm) {
                           return arm.kernel != "base";
                         });
    return trial->purpose == Purpose::kRound && !trial->boot.empty() && !on_base;
  });
  return found == trials.end() ? "" : (*found)->id;
}

PageData CellData(const CellResult& cell, const std::vector<const Trial*>& trials, bool charted,
                  const ReportSettings& settings) {
  PageList charts;
  for (const Chart& chart : charted ? ChartsOf(cell, trials, settings.run) : std::vector<Chart>{}) {
    charts.push_back(PageChart(chart));
  }
  std::vector<std::string> notes = WithheldNotes(cell);
  notes.insert(notes.end(), cell.notes.begin(), cell.notes.end());
  const std::string witness = cell.witness.empty() ? TypicalTrial(cell, trials) : cell.witness;
  return object{
      {"promise", PageText(cell.promise)},
      {"setting", PageText(cell.rounds > 0 ? CellSetting(cell) : "")},
      {"table", HasTable(cell) ? PageTable(ValueGrid(cell)) : false},
      {"charts", charts},
      {"criteria", CriteriaData(cell)},
      {"findings", FindingsData(cell)},
      {"remarks", PageTexts(notes)},
      {"trials", trials.empty() ? false : PageTable(TrialGrid(cell, trials))},
      {"replay",
       PageText(witness.empty() ? "" : CommandLine(ReplayCommand(settings.run, witness)))}};
}

PageData AnswerData(const Results& results) {
  if (!results.plan.review) return false;
  TextLayout layout({});
  WriteAnswer(layout, results, {});
  layout.Paragraph(0, "To repeat it:");
  layout.Command(2, CommandToRepeat(results));
  return PageText(layout.text());
}

PageData CostData(const Results& results, const ReportSettings& settings) {
  if (results.costs.empty()) return false;
  return object{{"table", PageTable(FullCostGrid(results))},
                {"flames", FlameGraphs(results, settings)}};
}

std::vector<std::string> ProvenanceLines(const Results& results) {
  std::vector<std::string> lines = MethodNotes(results);
  for (const KernelRecord& kernel : results.kernels) {
    lines.push_back(fmt::format("Kernel {}: {}; image {:.12}, config {:.12}", kernel.name,
                                KernelSummary(kernel), kernel.image_digest, kernel.config_digest));
    for (const PatchRecord& patch : kernel.patches)
      lines.push_back(kernel.name + " has: " + patch.subject);
    for (const std::string& note : kernel.notes) lines.push_back(kernel.name + ": " + note);
    for (const std::string& warning : kernel.warnings) lines.push_back("New warning: " + warning);
  }
  const Provenance& run = results.provenance;
  lines.push_back(fmt::format("kverdict {}, at {}, for {:.0f} s, on {} with {}", run.version,
                              run.started, run.seconds, run.host_cpu,
                              Counted(run.host_cpus, "CPU")));
  return lines;
}

}  // namespace

std::string RenderHtml(const Results& results, const ReportSettings& settings) {
  std::unordered_map<std::string_view, std::vector<const Trial*>> trials_of;
  for (const Trial& trial : results.trials) trials_of[trial.cell].push_back(&trial);
  PageList cells;
  for (const Entry& entry : MakeOutline(results, true).entries) {
    const CellResult& cell = *entry.cells.front();
    const bool telling = cell.verdict != Verdict::kPass || cell.change == Change::kFixed ||
                         (cell.change == Change::kNotCompared && cell.arms.size() > 1) ||
                         results.cells.size() <= 25;
    const bool charted = cells.size() < kMostCellsCharted;
    cells.emplace_back(object{{"id", PageText(cell.id)},
                              {"word", VerdictWord(cell.verdict)},
                              {"about", PageText(cell.title)},
                              {"reason", PageText(cell.reason)},
                              {"open", telling && charted},
                              {"full", cells.size() < kMostCellsInFull
                                           ? CellData(cell, trials_of[cell.id], charted, settings)
                                           : false}});
  }
  return RenderPage(settings.pages, "report",
                    object{{"word", VerdictWord(results.verdict)},
                           {"title", PageText(results.title)},
                           {"summary", PageText(RunSummary(results))},
                           {"notes", PageTexts(results.notes)},
                           {"answer", AnswerData(results)},
                           {"cost", CostData(results, settings)},
                           {"cells", std::move(cells)},
                           {"provenance", PageTexts(ProvenanceLines(results))},
                           {"command", PageText(CommandLine(results.provenance.command))}});
}

}  // namespace kverdict
