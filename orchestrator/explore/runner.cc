#include "explore/runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "explore/findings.h"
#include "judge/evidence.h"
#include "judge/same_fault.h"
#include "util/files.h"
#include "util/interrupt.h"

namespace kverdict {
namespace {

// A scenario asks for much that may be refused, and kills and starves its own jobs.
bool IsTheKernelsDoing(const Fault& fault) {
  return fault.kind == Fault::Kind::kSplat || fault.kind == Fault::Kind::kLeftover ||
         fault.unkillable;
}

ScenarioOutcome OutcomeOf(Interpreted trial) {
  ScenarioOutcome outcome{std::move(trial.trial.faults),
                          DecodeBlocks(trial.artifacts[kBlocksArtifact])};
  std::erase_if(outcome.faults, std::not_fn(IsTheKernelsDoing));
  return outcome;
}

}  // namespace

const Fault* ScenarioOutcome::Find(const Fault& fault) const {
  const auto same =
      std::ranges::find_if(faults, [&](auto& one) { return SameFault(fault, one, true); });
  return same == faults.end() ? nullptr : &*same;
}

ScenarioRunner::ScenarioRunner(Kernels& kernels, Hypervisor& hypervisor,
                               const RunSettings& settings)
    : kernels_(kernels),
      settings_(settings),
      boots_(hypervisor,
             {settings.out / "explore", settings.programs, settings.build, settings.fresh}) {}

std::optional<Cell> ScenarioRunner::Load(const Sketch& sketch, const std::string& name) const {
  const TempDir folder;
  const fs::path file = folder.path() / "scenario.yaml";
  WriteFileAtomically(file,
                      "kernels: {subject: {auditor: true}}\ntests:\n" + TestYaml(name, sketch));
  try {
    const MatrixSettings settings{
        .workloads = settings_.programs,
        .flavours = settings_.build.flavours,
        .architecture = std::get<Kernel>(kernels_[kExploredSubject]).architecture};
    return LoadMatrix({file}, settings).cells.at(0);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::vector<Interpreted> ScenarioRunner::Boot(const BootPlan& plan) {
  std::vector<Scenario> scenarios;
  scenarios.reserve(plan.trials.size());
  for (const WantedTrial& trial : plan.trials)
    scenarios.push_back(Instantiate(trial.cell->arms.front(), trial.seed));
  for (int attempt = 1;; ++attempt) {
    ThrowIfInterrupted();
    if (abandoned_) throw Interrupted();
    try {
      const BootRecord boot =
          boots_.Obtain(plan, scenarios, std::get<Kernel>(kernels_[plan.kernel]), attempt);
      // Traces are decoded only for what is reported.
      KernelLookup lookup = kernels_.LookupIn(plan.kernel);
      lookup.decode = std::identity();
      std::vector<Interpreted> trials = Interpret(plan, scenarios, boots_.OutputOf(boot), lookup);
      for (const Interpreted& one : trials) {
        // A scenario that was not read must not count as one that showed nothing.
        const Fault* trouble = FaultOfKind(one.trial, {Fault::Kind::kHost});
        const auto splats = one.trial.metrics.find("kernel.splats");
        if (trouble != nullptr && (splats == one.trial.metrics.end() || splats->second == 0))
          throw HostError(trouble->title);
      }
      return trials;
    } catch (const HostError&) {
      if (attempt == 2) throw;
    }
  }
}

std::vector<ScenarioOutcome> ScenarioRunner::RunInOneBoot(const std::string& kernel,
                                                          std::span<const Sketch> sketches) {
  std::deque<Cell> cells;
  std::vector<bool> valid;
  BootPlan plan{kernel};
  for (const Sketch& sketch : sketches) {
    std::optional<Cell> cell = Load(sketch, fmt::format("scenario-{}", valid.size() + 1));
    valid.push_back(cell.has_value());
    if (!cell) continue;
    cells.push_back(std::move(*cell));
    plan.trials.push_back(
        {.id = cells.back().id, .cell = &cells.back(), .kernel = kernel, .seed = sketch.seed});
  }
  std::vector<Interpreted> trials;
  if (!plan.trials.empty()) {
    plan.seed = plan.trials.front().seed;  // As `run` has it.
    trials = Boot(plan);
  }
  std::vector<ScenarioOutcome> outcomes;
  for (std::size_t next = 0; outcomes.size() < valid.size();) {
    if (!valid[outcomes.size()]) {
      outcomes.push_back({.valid = false});
    } else if (next < trials.size()) {
      outcomes.push_back(OutcomeOf(std::move(trials[next++])));
    } else {
      outcomes.back().ended_boot = true;
      break;
    }
  }
  return outcomes;
}

std::vector<ScenarioOutcome> ScenarioRunner::Run(const std::string& kernel,
                                                 std::span<const Sketch> sketches) {
  std::vector<ScenarioOutcome> outcomes;
  while (outcomes.size() < sketches.size()) {
    std::ranges::move(RunInOneBoot(kernel, sketches.subspan(outcomes.size())),
                      std::back_inserter(outcomes));
  }
  return outcomes;
}

}  // namespace kverdict
