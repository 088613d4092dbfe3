#include "reports/flame.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/formats.h"
#include "results/profile.h"
#include "util/text.h"

namespace kverdict {
namespace {

using kainjow::mustache::object;

// Instructions for one operation.
struct Frame {
  double base = 0, subject = 0;  // With those of its callees.
  double own_change = 0;
  std::map<std::string, Frame> callees;
};

// By stack: on the base, and on the subject.
std::map<std::string, std::pair<double, double>> StacksOfBoth(const Results& results,
                                                              const std::string& cell,
                                                              const ReportSettings& settings) {
  std::map<std::string, std::pair<double, double>> both;
  for (const auto& [stack, amount] : MeanStacks(results, cell, "base", settings.run))
    both[stack].first = amount;
  for (const auto& [stack, amount] : MeanStacks(results, cell, "subject", settings.run))
    both[stack].second = amount;
  return both;
}

// As wide as on the subject. Vermilion if its own instructions grew, and blue if they shrank.
void AddBoxes(const Frame& frame, double left, int depth, double whole, PageList& boxes,
              int& rows) {
  constexpr double kNarrowest = 0.002, kChangeOfFullColour = 0.01;
  constexpr int kDeepest = 100;
  for (const auto& [name, callee] : frame.callees) {
    const double width = callee.subject / whole;
    if (width >= kNarrowest && depth < kDeepest) {
      rows = std::max(rows, depth + 1);
      const double strength = std::abs(callee.own_change) / whole / kChangeOfFullColour;
      boxes.emplace_back(object{
          {"name", PageText(name)},
          {"figures", fmt::format("{:.1f} to {:.1f} instructions; {:+.1f} of its own", callee.base,
                                  callee.subject, callee.own_change)},
          {"place", fmt::format("left:{:.2f}%;width:{:.2f}%;--row:{};--colour:{};--strength:{:.2f}",
                                100 * left, 100 * width, depth,
                                callee.own_change > 0 ? "230,120,40" : "86,160,233",
                                std::min(1.0, strength))}});
      AddBoxes(callee, left, depth + 1, whole, boxes, rows);
    }
    left += width;
  }
}

}  // namespace

PageList FlameGraphs(const Results& results, const ReportSettings& settings) {
  constexpr std::size_t kMostFlames = 20, kDeepestStack = 1000;
  const auto size = [](const Cost* cost) {
    return cost->changed ? std::abs(cost->subject / cost->base - 1) : 0;
  };
  std::map<std::string, const Cost*> chosen;
  for (const Cost& cost : results.costs) {
    if (cost.count != kCostCounts[0] || chosen.size() == kMostFlames) continue;
    const Cost*& best = chosen[cost.cell.substr(0, cost.cell.find('/'))];
    if (best == nullptr || size(&cost) > size(best)) best = &cost;
  }
  PageList flames;
  for (const auto& entry : chosen) {
    const Cost& cost = *entry.second;
    Frame root;
    for (const auto& [stack, amounts] : StacksOfBoth(results, cost.cell, settings)) {
      Frame* frame = &root;
      root.subject += amounts.second;
      std::vector<std::string> functions = Split(stack, ';');
      functions.resize(std::min(functions.size(), kDeepestStack));
      for (const std::string& function : functions) {
        frame = &frame->callees[function];
        frame->base += amounts.first;
        frame->subject += amounts.second;
      }
      frame->own_change += amounts.second - amounts.first;
    }
    if (root.subject <= 0) continue;
    PageList boxes;
    int rows = 0;
    AddBoxes(root, 0, 0, root.subject, boxes, rows);
    flames.emplace_back(object{{"cell", PageText(cost.cell)},
                               {"changed", cost.changed},
                               {"rows", std::to_string(rows)},
                               {"boxes", std::move(boxes)}});
  }
  return flames;
}

std::string RenderFolded(const Results& results, const ReportSettings& settings) {
  std::string text;
  for (const CellResult& cell : results.cells) {
    for (const auto& [stack, amounts] : StacksOfBoth(results, cell.id, settings)) {
      text += InertLine(fmt::format("{};{} {:.0f} {:.0f}", cell.id, stack,
                                    kFoldedOperations * amounts.first,
                                    kFoldedOperations * amounts.second)) +
              '\n';
    }
  }
  return text;
}

}  // namespace kverdict
