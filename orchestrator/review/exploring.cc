#include "review/exploring.h"

#include <algorithm>

#include "explore/findings.h"
#include "results/store.h"
#include "review/coverage.h"
#include "review/series_kernels.h"
#include "run/changed_promises.h"
#include "run/directory.h"
#include "util/sha256.h"

namespace kverdict {
namespace {

RunInputs InputsOfExploring(const Plan& plan, const ExploreRequest& request,
                            const RunSettings& run) {
  RunInputs inputs = InputsOf(plan, run.provenance.seed, run.build, run.programs);
  std::vector<std::string> keys, knobs;
  for (const auto& entry : plan.recipes) keys.push_back(ForecastBuild(entry.second, run.build).key);
  for (const Knob& knob : request.knobs) knobs.push_back(knob.file + Sha256OfParts(knob.values));
  inputs.insert({{"the explored kernel", Sha256OfParts(keys)}, {"a knob", Sha256OfParts(knobs)}});
  return inputs;
}

// Unset if the kernel cannot be built, which exploring then reports.
std::optional<ChangeCoverage> CoverageOfSeries(const Plan& plan, const std::vector<Patch>& patches,
                                               const RunSettings& run) {
  Kernels kernels(plan, run.build, run.listener);
  kernels.Build(kExploredSubject);
  const Kernel* kernel = std::get_if<Kernel>(&kernels[kExploredSubject]);
  if (kernel == nullptr) return std::nullopt;
  const Recipe& recipe = plan.recipes.at(kExploredSubject);
  return ChangeCoverage(*kernel, InspectPatches(*kernel, recipe, patches, run.build).changes);
}

}  // namespace

Plan PlanExploring(const Testbed& testbed, const Candidate& subject,
                   const std::optional<Candidate>& base) {
  Plan plan{.guests = Capacity(testbed.host, {}, Mode::kVirtual) * testbed.host.machines};
  if (const auto obstacle = Obstacle(testbed.host, {}, Mode::kVirtual))
    throw HostError("cannot explore: " + *obstacle);
  const auto add = [&](const std::string& name, Candidate candidate) {
    candidate.spec.audited = true;
    plan.matrix.kernels[name] = candidate.spec;
    plan.recipes[name] = RecipeOf(candidate.spec, testbed.matrix.flavours);
    plan.recipes[name].patches = std::move(candidate.patches);
  };
  add(kExploredSubject, subject);
  if (base) add(kExploredBase, *base);
  plan.record.excuses = testbed.waivers;
  plan.record.explores = true;
  return plan;
}

void RecordExploration(const Explored& explored, Results& results) {
  results.exploration = explored.exploration;
  for (const KernelRecord& kernel : explored.kernels) {
    if (std::ranges::count(results.kernels, kernel.name, &KernelRecord::name) == 0)
      results.kernels.push_back(kernel);
  }
}

Results RunExploration(const ReviewRequest& review, ExploreRequest request,
                       const Testbed& testbed) {
  const RunSettings& run = testbed.run;
  CheckRunDirectory(run.out, run.resume);
  const std::vector<Patch>& patches = review.series.patches;
  SeriesKernels kernels(review.base, patches, review.revert, run.build);
  CheckRecipe(kernels.RecipeAt(review.revert ? 0 : kernels.size()), run.build);
  if (!review.revert) kernels.EnableNewOptions();
  Plan plan = PlanExploring(testbed, kernels.At(kernels.size()),
                            patches.empty() ? std::nullopt : std::optional(kernels.At(0)));
  DeclareChangedPromises(patches, kSubject, plan);
  const FileLock lock =
      TakeRunDirectory(run.out, InputsOfExploring(plan, request, run), run.resume);

  const auto began = std::chrono::steady_clock::now();
  Results results{.title = patches.empty() ? "exploring" : review.series.title,
                  .message_id = review.series.message_id,
                  .notes = review.notes,
                  .provenance = run.provenance,
                  .plan = plan.record};
  std::optional<ChangeCoverage> coverage;
  if (!patches.empty() && !review.revert) coverage = CoverageOfSeries(plan, patches, run);
  if (coverage) request.aim = coverage->aim();
  const Explored explored = Explore(plan, request, *testbed.hypervisor, run);
  RecordExploration(explored, results);
  if (coverage) {
    coverage->Add(explored.blocks);
    coverage->Record(results.series);
  }
  results.complete = explored.exploration.done;
  results.provenance.seconds = Seconds(std::chrono::steady_clock::now() - began).count();
  JudgeInPlace({}, results);
  SaveResults(results, run.out);
  return results;
}

}  // namespace kverdict
