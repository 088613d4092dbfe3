#include "reports/report.h"

#include <fmt/format.h>

#include <array>

#include "reports/text.h"
#include "util/error.h"
#include "util/text.h"

namespace kverdict {
namespace {

struct Renderer {
  const char* format;
  std::string (*render)(const Results&, const ReportSettings&);
};

constexpr std::array kRenderers = {
    Renderer{"text", RenderText},
};

}  // namespace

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
