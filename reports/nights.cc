#include "reports/nights.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/page.h"
#include "reports/wording.h"
#include "results/format.h"

namespace kverdict {
namespace {

std::string NewsLine(const News& news) {
  return fmt::format("{}: {}: {}", ToString(news.kind), news.cell, news.text);
}

std::string NameOf(const Trend& trend) {
  return fmt::format("{}: {}, {} of {}, {}", trend.target, trend.cell, trend.row, trend.arm,
                     ToString(trend.mode));
}

// Those whose last night lies furthest from their first.
std::vector<const Trend*> MostMoved(const std::vector<Trend>& trends, std::size_t count) {
  std::vector<const Trend*> moved;
  moved.reserve(trends.size());
  for (const Trend& trend : trends) moved.push_back(&trend);
  std::ranges::stable_sort(moved, std::greater(), [](const Trend* trend) {
    const double first = trend->means.front().second, last = trend->means.back().second;
    return first == last ? 0 : std::abs(last - first) / (std::abs(first) + std::abs(last));
  });
  moved.resize(std::min(moved.size(), count));
  return moved;
}

Chart TrendChart(const Trend& trend) {
  const auto [factor, unit] = AxisUnit(trend.unit, trend.means.back().second);
  Chart chart{NameOf(trend), "night", unit, {{trend.arm}}};
  for (const auto& [night, mean] : trend.means) {
    chart.traces[0].points.emplace_back(chart.categories.size(), factor * mean);
    chart.categories.push_back(std::to_string(night));
  }
  return chart;
}

}  // namespace

std::string RenderNights(const std::vector<Night>& nights, const std::vector<Trend>& trends,
                         bool colour) {
  constexpr std::size_t kMostTrends = 20, kMostMeans = 7;
  TextLayout layout({.colour = colour});
  for (const Night& night : nights) {
    layout.Blank();
    layout.Heading(VerdictWord(VerdictOf(night)) + "  ",
                   fmt::format("night {}, {}", night.number, night.started),
                   ToneOf(VerdictOf(night)));
    for (const NightRun& run : night.runs) {
      layout.Item(2, VerdictWord(run.verdict) + "  ",
                  fmt::format("{} {:.12}: {}", run.target, run.revision, run.summary),
                  ToneOf(run.verdict));
      for (const News& news : run.news) layout.Item(4, "new: ", NewsLine(news));
    }
    for (const std::string& note : night.notes) layout.Item(2, "note: ", note);
  }
  for (const Trend* trend : MostMoved(trends, kMostTrends)) {
    std::vector<std::string> means;
    for (std::size_t i = trend->means.size(); i-- > 0 && means.size() < kMostMeans;) {
      means.insert(means.begin(), FormatValue(trend->means[i].second, trend->unit));
    }
    layout.Blank();
    layout.Item(0, "trend: ", NameOf(*trend));
    layout.Paragraph(2, fmt::format("{}", fmt::join(means, " -> ")));
  }
  return layout.text();
}

std::string RenderDashboard(const std::vector<Night>& nights, const std::vector<Trend>& trends,
                            const ReportSettings& settings) {
  using kainjow::mustache::object;
  constexpr std::size_t kMostCharts = 40;
  PageList list, charts;
  for (const Night& night : nights) {
    PageList runs;
    bool eventful = list.empty();
    for (const NightRun& run : night.runs) {
      PageList news;
      for (const News& one : run.news) {
        news.emplace_back(object{{"kind", ToString(one.kind)},
                                 {"cell", PageText(one.cell)},
                                 {"text", PageText(one.text)}});
      }
      eventful |= !news.empty();
      const std::string link = "./" + run.folder + "/report.html";
      runs.emplace_back(
          object{{"word", VerdictWord(run.verdict)},
                 {"target", PageText(run.target)},
                 {"link", PageText(std::filesystem::exists(settings.run / link) ? link : "")},
                 {"about", PageText(fmt::format("{:.12} {}", run.revision, run.summary))},
                 {"news", news}});
    }
    list.emplace_back(object{{"word", VerdictWord(VerdictOf(night))},
                             {"number", std::to_string(night.number)},
                             {"started", PageText(night.started)},
                             {"open", eventful},
                             {"runs", runs},
                             {"remarks", PageTexts(night.notes)}});
  }
  for (const Trend* trend : MostMoved(trends, kMostCharts))
    charts.push_back(PageChart(TrendChart(*trend)));
  return RenderPage(settings.pages, "dashboard",
                    object{{"word", VerdictWord(VerdictOf(nights.at(0)))},
                           {"title", "Nightly runs"},
                           {"summary", fmt::format("The last {}, and the figures that moved most.",
                                                   Counted(nights.size(), "night"))},
                           {"nights", list},
                           {"charts", charts}});
}

bool IsDashboard(std::string_view page) {
  return page.find("<h2>Trends</h2>\n<div class=\"charts\">") != std::string_view::npos;
}

}  // namespace kverdict
