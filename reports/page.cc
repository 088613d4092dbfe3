#include "reports/page.h"

#include "util/error.h"
#include "util/files.h"
#include "util/text.h"

namespace kverdict {

using kainjow::mustache::object;

PageData PageText(std::string_view text) {
  return text.empty() ? PageData(false) : PageData(Inert(text));
}

PageList PageTexts(const std::vector<std::string>& texts) {
  PageList list;
  for (const std::string& text : texts) list.emplace_back(Inert(text));
  return list;
}

PageData PageTable(const Grid& grid) {
  PageList lines;
  for (std::size_t i = 1; i < grid.size(); ++i) lines.emplace_back("fields", PageTexts(grid[i]));
  return object{{"heads", PageTexts(grid.front())}, {"lines", lines}};
}

PageData PageChart(const Chart& chart) {
  return object{{"caption", PageText(chart.title)}, {"config", ChartConfig(chart)}};
}

std::string RenderPage(const fs::path& pages, const std::string& name, PageData data) {
  const auto partial = [&](const std::string& part) {
    return kainjow::mustache::partial([text = ReadFile(pages / (part + ".html"))] { return text; });
  };
  data.set("body", partial(name));
  for (const char* part : {"table", "chart"}) data.set(std::string(part) + "-part", partial(part));
  data.set("style", ReadFile(pages / "style.css"));
  data.set("library", ReadFile(KVERDICT_CHART_JS));
  kainjow::mustache::mustache frame(ReadFile(pages / "frame.html"));
  std::string page = frame.render(data);
  if (!frame.is_valid()) throw HostError("a template is damaged: " + frame.error_message());
  return page;
}

}  // namespace kverdict
