#include "reports/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "reports/formats.h"
#include "reports/text.h"
#include "reports/wording.h"
#include "util/error.h"
#include "util/text.h"

namespace kverdict {
namespace {

struct Renderer {
  const char* format;
  std::string (*render)(const Results&, const ReportSettings&);
};

constexpr std::array kRenderers = {
    Renderer{"text", RenderText},     Renderer{"html", RenderHtml},
    Renderer{"mail", RenderMail},     Renderer{"ktap", RenderKtap},
    Renderer{"junit", RenderJunit},   Renderer{"kcidb", RenderKcidb},
    Renderer{"folded", RenderFolded},
};

}  // namespace

std::vector<CellResult> CellsForMachines(const Results& results) {
  std::vector<CellResult> cells = results.cells;
  if (results.verdict != Verdict::kPass &&
      std::ranges::count(cells, results.verdict, &CellResult::verdict) == 0) {
    cells.push_back({.id = "verdict",
                     .test = "verdict",
                     .verdict = results.verdict,
                     .reason = RunSummary(results)});
  }
  return cells;
}

std::string CellDetails(const CellResult& cell, const ReportSettings& settings) {
  TextLayout layout({});
  WriteCell(layout, cell, {}, settings);
  return layout.text();
}

const std::vector<std::string>& ReportFormats() {
  static const std::vector<std::string> formats = [] {
    std::vector<std::string> names;
    names.reserve(kRenderers.size());
    for (const Renderer& renderer : kRenderers) names.emplace_back(renderer.format);
    return names;
  }();
  return formats;
}

std::string RenderReport(const std::string& format, const Results& results,
                         const ReportSettings& settings) {
  for (const Renderer& renderer : kRenderers) {
    if (format == renderer.format) return renderer.render(results, settings);
  }
  throw InputError(fmt::format("unknown report format '{}'", InertLine(format)),
                   DidYouMean(format, ReportFormats()));
}

}  // namespace kverdict
