#include "run/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "judge/checks.h"
#include "run/boot_input.h"
#include "run/changed_promises.h"
#include "util/sha256.h"

namespace kverdict {
namespace {

std::optional<std::string> ObstacleTo(const Cell& cell, const Host& host, Mode mode) {
  for (const Arm& arm : cell.arms) {
    if (auto obstacle = Obstacle(host, arm.machine.shape, mode)) return obstacle;
  }
  return std::nullopt;
}

void ChooseMode(Cell& cell, const Host& host, std::optional<Mode> asked) {
  std::string obstacle;
  for (const Mode mode :
       asked ? std::vector{*asked} : std::vector{Mode::kKvm, Mode::kVirtual, Mode::kTcg}) {
    if (!cell.modes.empty() && std::ranges::count(cell.modes, mode) == 0) continue;
    const auto why_not = ObstacleTo(cell, host, mode);
    cell.mode = mode;
    if (!why_not) return;
    if (obstacle.empty())
      obstacle = fmt::format("cannot run in {} mode: {}", ToString(mode), *why_not);
  }
  cell.obstacle =
      !obstacle.empty() ? obstacle : "it needs " + ToString(cell.modes.front()) + " mode";
}

// What the control has too, such as a prerequisite, is not under test.
void ReadDeclarations(Plan& plan) {
  for (const auto& [kernel, recipe] : plan.recipes) {
    const auto control = plan.recipes.find(plan.matrix.kernels.at(kernel).control);
    if (control == plan.recipes.end() || IsCheckKernel(kernel)) continue;
    std::vector<Patch> own = recipe.patches;
    std::erase_if(own, [&](const Patch& patch) {
      return std::ranges::count(control->second.patches, patch.diff, &Patch::diff) > 0;
    });
    DeclareChangedPromises(own, kernel, plan);
  }
}

int Parallelism(const Plan& plan, const Host& host) {
  std::vector<std::pair<GuestShape, Mode>> seen;
  int most = 1;
  for (const Cell& cell : plan.matrix.cells) {
    const std::pair guest(cell.arms.front().machine.shape, cell.mode);
    if (!cell.obstacle.empty() || std::ranges::count(seen, guest) > 0) continue;
    seen.push_back(guest);
    most = std::max(most, Capacity(host, guest.first, guest.second));
  }
  return most * host.machines;
}

}  // namespace

Recipe RecipeOf(const KernelSpec& spec, const std::filesystem::path& flavours,
                const KnownSeries& known) {
  Recipe recipe{.source = spec.source,
                .make = spec.make,
                .architecture = spec.architecture,
                .audited = spec.audited,
                .scheduler = spec.scheduler};
  for (const auto& config : spec.config) {
    recipe.config.push_back({config, std::filesystem::equivalent(config.parent_path(), flavours)});
  }
  for (const auto& series : spec.patches) {
    std::ranges::copy(known.contains(series)
                          ? known.at(series)
                          : ReadSeries(std::filesystem::proximate(series)).patches,
                      std::back_inserter(recipe.patches));
  }
  return recipe;
}

Plan MakePlan(Matrix matrix, const Host& host, std::optional<Mode> mode,
              const std::filesystem::path& flavours, const KnownSeries& known,
              const std::vector<std::string>& checks) {
  Plan plan{std::move(matrix)};
  plan.record.checks = checks;
  AddChecks(plan.matrix, checks, flavours);
  const auto& kernels = plan.matrix.kernels;
  for (Cell& cell : plan.matrix.cells) {
    if (cell.obstacle.empty()) ChooseMode(cell, host, mode);
    if (!cell.obstacle.empty()) plan.record.obstacles[cell.id] = cell.obstacle;
    // Each cell then keeps to a machine of its own choosing.
    cell.isolated |= host.machines > 1 && cell.mode != Mode::kVirtual;
    for (const std::string& kernel : KernelsOf(cell, plan.matrix)) {
      for (const std::string& name : {kernel, kernels.at(kernel).control}) {
        if (name.empty() || plan.recipes.contains(name)) continue;
        plan.recipes[name] = RecipeOf(kernels.at(name), flavours, known);
      }
    }
  }
  if (plan.recipes.contains(kSubject) && !plan.recipes.at(kSubject).patches.empty()) {
    plan.message_id = plan.recipes.at(kSubject).patches.front().message_id;
  }
  ReadDeclarations(plan);
  plan.record.source_answers = plan.matrix.source_answers;
  plan.guests = Parallelism(plan, host);
  return plan;
}

std::vector<std::string> KernelsToBuild(const Plan& plan) {
  // Those for checks are built over the others, or take the longest.
  std::set<std::tuple<bool, std::size_t, std::string>> in_order;
  for (const Cell& cell : plan.matrix.cells) {
    if (!cell.obstacle.empty()) continue;
    for (const std::string& kernel : KernelsOf(cell, plan.matrix)) {
      in_order.emplace(IsCheckKernel(kernel), plan.recipes.at(kernel).patches.size(), kernel);
    }
  }
  std::vector<std::string> names;
  names.reserve(in_order.size());
  for (const auto& entry : in_order) names.push_back(std::get<std::string>(entry));
  return names;
}

std::vector<WantedTrial> FirstTrials(const Plan& plan, std::uint64_t seed) {
  return Judge(plan.matrix, {.provenance = {.seed = seed}, .plan = plan.record}).wanted;
}

std::string CellDigest(const Cell& cell) {
  std::vector<std::string> parts = {
      fmt::format("{} {} {} {}", cell.id, cell.fewest_rounds, cell.most_rounds, cell.isolated),
      cell.xfail, cell.adds};
  for (const Criterion& criterion : cell.criteria) {
    parts.push_back(fmt::format("{} {}", criterion.given, criterion.text));
  }
  for (const Arm& arm : cell.arms) {
    parts.push_back(arm.name + " " + arm.kernel + InputDigest(cell, arm, Instantiate(arm, 0)));
  }
  return Sha256OfParts(parts);
}

std::string InputDigest(const Cell& cell, const Arm& arm, const Scenario& scenario) {
  const Machine& machine = arm.machine;
  std::vector<std::string> parts = {
      guest::EncodePlan({machine.cgroup_version, machine.agent_cpu, {scenario.trial}}),
      EncodeShape(machine.shape), fmt::format("{}", fmt::join(cell.allowed_splats, "\n")),
      fmt::format("{}", fmt::join(cell.denied_splats, "\n"))};
  const auto add = [&](const Excerption& part, const std::string& more) {
    parts.insert(parts.end(), {part.key, part.pattern, fmt::to_string(part.scale), more});
  };
  for (const JobReading& job : scenario.jobs) {
    parts.push_back(fmt::format("{} {}", job.format ? job.format->name : "", job.may_fail));
    for (const Extraction& one : job.extractions) {
      add({one.json, one.pattern, one.scale}, one.name);
      if (one.pick) parts.emplace_back(kPickNames.at(std::size_t(*one.pick)));
    }
  }
  for (const StepReading& step : scenario.steps) add(step.part, step.check + "\n" + step.metric);
  for (const ProbeReading& probe : scenario.probes) add(probe.part, probe.level ? "level" : "");
  return Sha256OfParts(parts).substr(0, 32);
}

}  // namespace kverdict
