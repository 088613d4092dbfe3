#include "reports/chart.h"

#include <nlohmann/json.hpp>

#include "util/text.h"

namespace kverdict {
namespace {

nlohmann::json DatasetOf(const Trace& trace, const Chart& chart) {
  using enum Trace::Look;
  // Okabe and Ito's colours, which colour-blind readers can tell apart.
  constexpr std::array kColours = {"#0072b2", "#d55e00", "#009e73",
                                   "#cc79a7", "#e69f00", "#56b4e9"};
  constexpr std::array kShapes = {"circle", "triangle", "rect", "rectRot", "star", "cross"};
  const bool neutral = trace.look == kLimit || trace.look == kCrosses;
  const char* colour = neutral ? "#333333" : kColours.at(trace.colour % kColours.size());
  nlohmann::json points = nlohmann::json::array();
  for (const auto& [x, y] : trace.points) {
    points.push_back({{"x", x}, {"y", y}});
    if (!chart.categories.empty())
      points.back()["x"] = InertLine(chart.categories.at(std::size_t(x)));
  }
  return {{"label", InertLine(trace.label)},
          {"data", points},
          {"showLine", trace.look == kLine || trace.look == kLimit},
          {"borderColor", colour},
          {"backgroundColor", trace.look == kDots ? colour : "#ffffff"},
          {"borderWidth", 1.5},
          {"borderDash", trace.look == kLimit ? std::vector{6, 4} : std::vector<int>{}},
          {"pointStyle", trace.look == kLimit     ? "line"
                         : trace.look == kCrosses ? "crossRot"
                                                  : kShapes.at(trace.colour % kShapes.size())},
          {"pointRadius", trace.look == kLine ? 3 : 4}};
}

}  // namespace

std::pair<double, std::string> AxisUnit(Unit unit, double largest) {
  if (unit == Unit::kRatio) return {100, "%"};
  if (unit != Unit::kSeconds) return {1, ""};
  return largest >= 1 ? std::pair{1.0, "s"} : std::pair{1e3, "ms"};
}

std::string ChartConfig(const Chart& chart) {
  using nlohmann::json;
  const auto titled = [](const std::string& text) {
    return json{{"display", !text.empty()}, {"text", InertLine(text)}};
  };
  json datasets = json::array();
  for (const Trace& trace : chart.traces) {
    if (!trace.points.empty()) datasets.push_back(DatasetOf(trace, chart));
  }
  json x = {{"type", "linear"}, {"title", titled(chart.x_title)}};
  if (!chart.categories.empty()) {
    x.update({{"type", "category"}, {"offset", true}});
    for (const std::string& name : chart.categories) x["labels"].push_back(InertLine(name));
  }
  const json y = {{"type", chart.logarithmic ? "logarithmic" : "linear"},
                  {"beginAtZero", !chart.logarithmic},
                  {"title", titled(chart.y_title)}};
  const json legend = {{"display", datasets.size() > 1},
                       {"position", "bottom"},
                       {"labels", {{"usePointStyle", true}, {"boxWidth", 8}}}};
  return json{{"type", "scatter"},
              {"data", {{"datasets", datasets}}},
              {"options",
               {{"animation", false},
                {"maintainAspectRatio", false},
                {"scales", {{"x", x}, {"y", y}}},
                {"plugins", {{"legend", legend}}}}}}
      .dump();
}

}  // namespace kverdict
