#include "explore/findings.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "explore/shrink.h"
#include "judge/discoveries.h"
#include "matrix/chance.h"
#include "matrix/standalone.h"
#include "matrix/yaml_writer.h"
#include "util/files.h"
#include "util/text.h"

namespace kverdict {
namespace {

// A race that one seed in eight shows is then seen in more than half of the boots.
constexpr int kSeedsInABoot = 6;
constexpr int kFewSteps = 15, kUsualShrinkingBoots = 8, kMostShrinkingBoots = 24;
constexpr int kMostLateBootsForARule = 4;

std::vector<Sketch> AtFreshSeeds(const Sketch& sketch, const std::string& purpose) {
  std::vector<Sketch> sketches(kSeedsInABoot, sketch);
  for (int i = 0; i < kSeedsInABoot; ++i)
    sketches[i].seed = DeriveSeed(sketch.seed, fmt::format("{} {}", purpose, i));
  return sketches;
}

bool AnyShows(const Fault& fault, const std::vector<ScenarioOutcome>& outcomes) {
  return std::ranges::any_of(outcomes, [&](auto& one) { return one.Find(fault) != nullptr; });
}

// It boots no more once one has shown it.
bool AnyShows(const Fault& fault, const std::string& kernel, std::span<const Sketch> sketches,
              ScenarioRunner& runner) {
  while (!sketches.empty()) {
    const std::vector<ScenarioOutcome> outcomes = runner.RunInOneBoot(kernel, sketches);
    if (AnyShows(fault, outcomes)) return true;
    sketches = sketches.subspan(outcomes.size());
  }
  return false;
}

// Keeps the fault as this boot tells it, since that is what the matrix will show.
bool ShowsAlone(const Sketch& sketch, Lead& lead, ScenarioRunner& runner) {
  const ScenarioOutcome outcome = runner.Run(kExploredSubject, {&sketch, 1}).front();
  const Fault* fault = outcome.Find(lead.discovery.fault);
  if (fault == nullptr) return false;
  lead.discovery.fault = *fault;
  lead.sketch = sketch;
  lead.shown_alone = outcome.faults;
  return true;
}

// A scenario's timing moves with its place in the boot, so other seeds get a try too.
bool Isolate(const Sketch& sketch, Lead& lead, ScenarioRunner& runner) {
  if (ShowsAlone(sketch, lead, runner)) return true;
  const std::vector<Sketch> others = AtFreshSeeds(sketch, "alone");
  return AnyShows(lead.discovery.fault, kExploredSubject, others, runner) &&
         std::ranges::any_of(others,
                             [&](const Sketch& one) { return ShowsAlone(one, lead, runner); });
}

NodePtr WrittenKernelNode(const std::string& name, const Plan& plan, const RunSettings& settings) {
  KernelSpec spec = WithFlavourNames(plan.matrix.kernels.at(name), settings.build.flavours);
  spec.patches.clear();
  for (const Patch& patch : plan.recipes.at(name).patches) {
    spec.patches.emplace_back(fmt::format("patches/{}-{:04}.patch",
                                          name == kExploredBase ? kBase : kSubject,
                                          spec.patches.size() + 1));
    WriteFileAtomically(settings.out / "findings" / spec.patches.back(), patch.diff);
  }
  return KernelNode(spec);
}

}  // namespace

std::vector<Lead> SteadyLeads(std::vector<Lead> leads, ScenarioRunner& runner) {
  for (const std::string& kernel : {kExploredSubject, kExploredBase}) {
    std::vector<Sketch> sketches;
    for (const Lead& lead : leads)
      std::copy_n(AtFreshSeeds(lead.sketch, "first look").begin(), 2, std::back_inserter(sketches));
    const std::vector<ScenarioOutcome> outcomes = runner.Run(kernel, sketches);
    std::vector<Lead> steady;
    for (std::size_t i = 0; i < leads.size(); ++i) {
      const auto shows = [&](std::size_t at) {
        return outcomes[at].Find(leads[i].discovery.fault) != nullptr;
      };
      const bool wanted = kernel == kExploredSubject;
      if (shows(2 * i) == wanted && shows(2 * i + 1) == wanted)
        steady.push_back(std::move(leads[i]));
    }
    leads = std::move(steady);
  }
  return leads;
}

void TryOnBothKernels(Lead& lead, ScenarioRunner& runner) {
  Discovery& discovery = lead.discovery;
  // One boot, also if another fault ends it before its last seed.
  const auto add_boot = [&](Occurrences& seen, const std::string& kernel) {
    const auto outcomes =
        runner.RunInOneBoot(kernel, AtFreshSeeds(lead.sketch, std::to_string(seen.size())));
    seen.emplace_back(AnyShows(discovery.fault, outcomes));
  };
  discovery.with = {true};
  discovery.without = {};
  // By turns, since the next boot of either may settle the matter.
  for (RateTest test; (test = WeighDiscovery(discovery)).outcome == RateTest::Outcome::kWanting;) {
    const auto with = std::ssize(discovery.with), without = std::ssize(discovery.without);
    if (without < test.base_trials && (without < with || with >= test.subject_trials)) {
      add_boot(discovery.without, kExploredBase);
    } else {
      add_boot(discovery.with, kExploredSubject);
    }
  }
}

void ShrinkLead(Lead& lead, bool compared, std::chrono::steady_clock::time_point deadline,
                ScenarioRunner& runner) {
  const Fault fault = lead.discovery.fault;
  const auto test = [&](std::span<const Sketch> sketches) {
    std::vector<bool> shown;
    for (const ScenarioOutcome& outcome : runner.RunInOneBoot(kExploredSubject, sketches)) {
      const Sketch& sketch = sketches[shown.size()];
      shown.push_back(outcome.Find(fault) != nullptr);
      if (!shown.back() || !compared || !lead.discovery.on_base) continue;
      shown.back() = !AnyShows(fault, kExploredBase, {&sketch, 1}, runner);
      if (shown.back()) break;
    }
    return shown;
  };
  const auto enough = [&](const Sketch& sketch, int boots) {
    const bool late = std::chrono::steady_clock::now() > deadline;
    // What the kernel says of itself is worth running over for longer.
    const bool hurried = late && fault.origin && fault.origin->kind == SplatKind::kRule;
    if (CountSteps(sketch) > kFewSteps)
      return boots >= (hurried ? kMostLateBootsForARule : kMostShrinkingBoots);
    return boots >= kUsualShrinkingBoots || late;
  };
  const std::vector<Sketch> versions = Shrink(lead.sketch, test, enough);
  // The smallest, and if that needed what came before it in its boot, larger ones.
  for (std::size_t left = versions.size(); left > 0 && !lead.discovery.repeats; left /= 2)
    lead.discovery.repeats = Isolate(versions[left - 1], lead, runner);
}

std::string NameOfFinding(const Fault& fault) {
  constexpr std::size_t kLongestName = 60;
  std::string name = Lower(fault.title).substr(0, kLongestName);
  RE2::GlobalReplace(&name, "[^a-z0-9]+", "-");
  RE2::GlobalReplace(&name, "^broken-|^[-0-9]+|-$", "");
  return name.empty() ? "fault" : name;
}

void WriteFinding(const Lead& lead, const Plan& plan, const RunSettings& settings) {
  const bool compared = plan.recipes.contains(kExploredBase);
  MapBuilder kernels;
  kernels.Add(kBase,
              WrittenKernelNode(compared ? kExploredBase : kExploredSubject, plan, settings));
  kernels.Add(kSubject, compared ? WrittenKernelNode(kExploredSubject, plan, settings)
                                 : MapBuilder().Add("like", kBase).Build());
  const std::string head = PrintYaml(
      MapBuilder().Add("title", lead.discovery.fault.title).AddAny("kernels", kernels).Build());
  WriteFileAtomically(settings.out / "findings" / (lead.discovery.name + ".yaml"),
                      head + "tests:\n" + TestYaml(lead.discovery.name, lead.sketch) +
                          "    needs: {mode: virtual}\n");
}

}  // namespace kverdict
