#include "matrix/standalone.h"

#include <fmt/core.h>

#include <algorithm>

#include "matrix/draft.h"

namespace kverdict {
namespace {

template <typename Parse>
bool Parses(Parse parse, const std::string& text, const ArmCatalog& arm) {
  try {
    parse(text, {arm});
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

KernelSpec WithFlavourNames(KernelSpec spec, const std::filesystem::path& flavours) {
  for (std::filesystem::path& config : spec.config) {
    if (config == flavours / config.filename()) config = config.stem();
  }
  return spec;
}

StandaloneTrial MakeStandalone(const Matrix& matrix, const Cell& cell, const Arm& arm,
                               std::uint64_t seed) {
  const KernelSpec& kernel = matrix.kernels.at(arm.kernel);
  StandaloneTrial trial{.test = cell.test,
                        .arm = arm.name,
                        .title = fmt::format("one trial of {}, arm {}", cell.id, arm.name),
                        .adds = cell.adds,
                        .kernel = WithFlavourNames(kernel, arm.script->flavours),
                        .machine = arm.machine,
                        .modes = cell.modes,
                        .scenario = Instantiate(arm, seed),
                        .allowed_splats = cell.allowed_splats,
                        .denied_splats = cell.denied_splats};
  if (!kernel.control.empty()) {
    trial.base = WithFlavourNames(matrix.kernels.at(kernel.control), arm.script->flavours);
  }

  // A window in a branch that this seed did not choose has no metrics here.
  const Catalog catalog = ReadScenario(*arm.script, arm.machine, seed, ReadFor::kListing).catalog;
  const ArmCatalog own{arm.name, &catalog};
  const auto measure = [&](const Expression* metric) {
    if (std::ranges::count(trial.measures, metric->metric) == 0 &&
        Parses(ParseExpression, metric->metric, own)) {
      trial.measures.push_back(metric->metric);
    }
  };
  const auto is_own = [&](const Expression* metric) {
    return cell.arms[metric->arm].name == arm.name;
  };
  for (const Criterion& criterion : cell.criteria) {
    const std::vector<const Expression*> metrics = MetricsIn(criterion.comparison);
    if (criterion.comparison.quantifier == Comparison::Quantifier::kAlways &&
        std::ranges::all_of(metrics, is_own) && Parses(ParseComparison, criterion.text, own)) {
      trial.criteria.push_back(criterion);
    } else {
      std::ranges::for_each(metrics, measure);
    }
  }
  for (const Measure& one : cell.measures)
    std::ranges::for_each(MetricsIn(one.expression), measure);
  return trial;
}

}  // namespace kverdict
