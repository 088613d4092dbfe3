#include "review/review.h"

#include <fmt/format.h>

#include <algorithm>

#include "explore/findings.h"
#include "judge/moves.h"
#include "kernel/apply.h"
#include "kernel/inspect.h"
#include "kernel/sizes.h"
#include "matrix/chance.h"
#include "results/store.h"
#include "review/baseline.h"
#include "review/bisect.h"
#include "review/cost_blame.h"
#include "review/coverage.h"
#include "review/exploring.h"
#include "review/series_kernels.h"
#include "review/urgency.h"
#include "run/changed_promises.h"
#include "run/directory.h"
#include "series/advice.h"
#include "util/files.h"
#include "util/interrupt.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr std::size_t kMostListed = 30;

class Reviewer {
 public:
  Reviewer(ReviewRequest request, Testbed testbed)
      : request_(std::move(request)),
        testbed_(std::move(testbed)),
        kernels_(request_.base, request_.series.patches, request_.revert, testbed_.run.build) {}

  Results Run() {
    CheckRunDirectory(testbed_.run.out, testbed_.run.resume);
    Step("checking that the series applies");
    const auto other_version = OtherVersionNote(
        request_.series,
        ReleaseOf(request_.base.spec.source, testbed_.run.build, testbed_.run.listener));
    if (other_version) request_.caveats.push_back(*other_version);
    CheckThatItApplies(other_version);
    MakeReviewPlan();
    Results results = RunPlan(plan_, *testbed_.hypervisor, testbed_.run);
    const Series& series = request_.series;
    results.thread = {series.subject_line, {series.sender}, series.recipients, request_.input};
    results.plan.explores = request_.scenarios > 0;
    if (!results.complete) return results;
    results.complete = false;
    Save(results);
    try {
      const bool each_builds = BuildEachPatch(results);
      Save(results);
      if (each_builds || (kernels_.size() > 1 && Builds(kernels_.size()))) {
        std::optional<ChangeCoverage> coverage = Cover(Inspect(results), results);
        if (!results.costs.empty()) ExplainCosts(results);
        FindMoves(results);
        if (results.verdict != Verdict::kFail && request_.scenarios > 0)
          ExploreSeries(coverage, results);
        if (coverage) coverage->Record(results.series);
        FindFirstBadPatch(results);
      }
      results.series.done = results.complete = true;
    } catch (const Interrupted&) {
      results.plan.caveats.emplace_back("not every patch was looked at");
    }
    Save(results);
    return results;
  }

 private:
  void Step(const std::string& text) const { testbed_.run.listener(StepBegun{text}); }

  void Save(Results& results) const {
    results.provenance.seconds = Seconds(std::chrono::steady_clock::now() - began_).count();
    JudgeInPlace(plan_.matrix, results);
    SaveResults(results, testbed_.run.out);
  }

  void CheckThatItApplies(const std::optional<std::string>& other_version) const try {
    CheckRecipe(kernels_.RecipeAt(request_.revert ? 0 : kernels_.size()), testbed_.run.build);
  } catch (const AlreadyApplied&) {
    throw;
  } catch (const InputError& error) {
    std::string advice = AdviceIfNotApplying(request_.series);
    if (other_version) advice += "\n" + *other_version;
    std::string text = error.what();
    for (const std::string_view line : Lines(Trim(advice))) text.append("\n    ").append(line);
    throw InputError(text);
  }

  void MakeReviewPlan() {
    if (!request_.revert)
      std::ranges::copy(kernels_.EnableNewOptions(), std::back_inserter(request_.notes));
    plan_ = PlanReview(testbed_, kernels_.At(0), kernels_.At(kernels_.size()));
    if (request_.revert) DeclareChangedPromises(request_.series.patches, kSubject, plan_);
    SetUrgency(plan_.matrix.cells, request_.series.patches);
    plan_.matrix.title = request_.series.title;
    plan_.message_id = request_.series.message_id;
    plan_.notes.insert(plan_.notes.begin(), request_.notes.begin(), request_.notes.end());
    plan_.record.caveats = request_.caveats;
  }

  // From the cache, if the run has built it.
  bool Builds(std::size_t count) const {
    return std::holds_alternative<Kernel>(
        BuildKernel(kernels_.RecipeAt(count), testbed_.run.build));
  }

  bool BuildEachPatch(Results& results) const {
    for (std::size_t count = 1; count <= kernels_.size(); ++count) {
      if (kernels_.size() > 1)
        Step(fmt::format("building at patch {} of {}", count, kernels_.size()));
      const auto outcome = BuildKernel(kernels_.RecipeAt(count), testbed_.run.build);
      const auto* failure = std::get_if<BuildFailure>(&outcome);
      if (failure == nullptr) continue;
      if (failure->patched && Builds(0)) {
        results.series.broken_build = {kernels_.NameOf(count),
                                       {Fault::Kind::kBuild, failure->summary, failure->excerpt}};
      }
      return false;
    }
    if (kernels_.size() > 1)
      results.notes.push_back(
          fmt::format("each of the {} patches builds on its own", kernels_.size()));
    return true;
  }

  // "CONFIG_X (which --config debug has)".
  std::string HowToEnable(const std::vector<std::string>& options) const {
    std::vector<std::string> ways;
    for (const std::string& option : options) {
      std::string& way = ways.emplace_back(option);
      for (const auto& flavour : fs::directory_iterator(testbed_.matrix.flavours)) {
        if (ReadFile(flavour.path()).find("\n" + option + "=y") == std::string::npos) continue;
        way += fmt::format(" (which --config {} has)", flavour.path().stem().string());
      }
    }
    return ways.empty() ? "" : fmt::format("; it takes {}", fmt::join(ways, " and "));
  }

  std::string HowToBuild(const CodeChange& change) const {
    const std::vector<std::string> parts = Split(change.path, '/');
    if (parts.size() < 3 || parts[0] != "arch") return HowToEnable(change.options);
    const auto architecture = FindArchitecture(parts[1]);
    if (architecture == request_.base.spec.architecture) return HowToEnable(change.options);
    return architecture
               ? "; it takes --arch " + ToString(*architecture)
               : fmt::format("; kverdict builds only for {}", fmt::join(kArchitectureNames, ", "));
  }

  std::vector<CodeChange> Inspect(Results& results) {
    if (request_.revert || !testbed_.run.build.sandbox) {
      results.plan.caveats.emplace_back("whether the changed code is compiled was not checked");
      return {};
    }
    Step("looking at what was compiled");
    const Recipe recipe = kernels_.RecipeAt(kernels_.size());
    const Inspection inspection =
        InspectPatches(std::get<Kernel>(BuildKernel(recipe, testbed_.run.build)), recipe,
                       request_.series.patches, testbed_.run.build);
    std::vector<std::string> omitted;
    for (const CodeChange& change : inspection.changes) {
      if (change.compiled) continue;
      omitted.push_back(fmt::format(
          "{}:{}{} is not compiled{}", change.path, change.first_line,
          change.last_line > change.first_line ? fmt::format("-{}", change.last_line) : "",
          HowToBuild(change)));
    }
    if (inspection.changes.empty() && !recipe.scheduler)
      results.notes.emplace_back("the series changes no line of C or assembly code");
    results.series.changes = int(inspection.changes.size());
    results.series.uncompiled = int(omitted.size());
    if (!omitted.empty()) results.series.first_uncompiled = omitted.front();
    List(results, "", omitted);
    List(results, "checkpatch.pl, ", inspection.style);
    return inspection.changes;
  }

  // Unset if the series was not booted with the auditor.
  std::optional<ChangeCoverage> Cover(const std::vector<CodeChange>& changes,
                                      const Results& results) const {
    const auto built = std::ranges::find(results.kernels, kExploredSubject, &KernelRecord::name);
    if (changes.empty() || built == results.kernels.end() || built->key.empty())
      return std::nullopt;
    Step("finding the changed lines in the kernel");
    ChangeCoverage coverage(
        std::get<Kernel>(BuildKernel(plan_.recipes.at(kExploredSubject), testbed_.run.build)),
        changes);
    coverage.Add(results, kExploredSubject, testbed_.run.out);
    return coverage;
  }

  void FindMoves(Results& results) const {
    std::vector<Move> moves = MovesInChangedCells(plan_.matrix, results);
    if (!moves.empty()) results.series.moves = moves;
    if (!request_.seeks_moves || (testbed_.run.fail_fast && results.verdict == Verdict::kFail))
      return;
    if (const std::vector<Move> suspects = SuspectMoves(plan_.matrix, results); !suspects.empty()) {
      Step("trying on fresh seeds what seems to have moved");
      Testbed testbed = testbed_;
      testbed.run.provenance.seed = DeriveSeed(testbed.run.provenance.seed, "moves");
      testbed.run.fail_fast = false;
      testbed.matrix.only = {};
      std::ranges::transform(suspects, std::back_inserter(testbed.matrix.only), &Move::cell);
      Plan plan = PlanReview(testbed, kernels_.At(0), kernels_.At(kernels_.size()));
      // These rounds only measure.
      for (Cell& cell : plan.matrix.cells) {
        cell.checks = {};
        cell.criteria = {};
      }
      const Results fresh = Probe(testbed, plan, kRoundsToConfirmAMove, testbed.run.out / "moves");
      std::ranges::move(ConfirmMoves(suspects, plan.matrix, fresh), std::back_inserter(moves));
      for (const CellResult& cell : fresh.cells) {
        for (const Finding& finding : cell.findings) {
          if (finding.blamed && cell.verdict == Verdict::kFail)
            results.series.later_faults.push_back({cell.id, finding.fault, finding.reason});
        }
      }
    }
    results.series.moves = moves;
  }

  void ExplainCosts(Results& results) const {
    Step("looking at what it costs");
    const BuildSettings& build = testbed_.run.build;
    const Recipe without = kernels_.RecipeAt(0), with = kernels_.RecipeAt(kernels_.size());
    const Kernel base = std::get<Kernel>(BuildKernel(without, build));
    const Kernel subject = std::get<Kernel>(BuildKernel(with, build));
    results.series.cost_blames = BlameCosts(results, base, subject, testbed_.run.out);
    if (!build.sandbox) return;
    const auto before = SchedulerSizes(base, without, build);
    for (const auto& [name, bytes] : SchedulerSizes(subject, with, build)) {
      if (before.contains(name)) results.series.sizes.push_back({name, before.at(name), bytes});
    }
  }

  void ExploreSeries(std::optional<ChangeCoverage>& coverage, Results& results) const {
    Plan plan = PlanExploring(testbed_, kernels_.At(kernels_.size()), kernels_.At(0));
    plan.record.excuses = results.plan.excuses;
    const Explored explored = Explore(plan,
                                      {.scenarios = request_.scenarios,
                                       .stop_at_blame = true,
                                       .aim = coverage ? coverage->aim() : Aim{}},
                                      *testbed_.hypervisor, testbed_.run);
    RecordExploration(explored, results);
    if (!explored.exploration.done) throw Interrupted();
    if (coverage) coverage->Add(explored.blocks);
  }

  static void List(Results& results, const std::string& prefix,
                   const std::vector<std::string>& lines) {
    for (std::size_t i = 0; i < std::min(lines.size(), kMostListed); ++i)
      results.notes.push_back(prefix + lines[i]);
    if (lines.size() > kMostListed)
      results.notes.push_back(fmt::format("{}and {} more", prefix, lines.size() - kMostListed));
  }

  void FindFirstBadPatch(Results& results) const {
    // What one trial shows is the quickest to look for.
    const auto quickness = [](const CellResult& cell) {
      return std::tuple(cell.verdict != Verdict::kFail || cell.rounds == 0, RoundsToShow(cell),
                        cell.rounds);
    };
    const CellResult& broken = *std::ranges::min_element(results.cells, {}, quickness);
    if (std::get<0>(quickness(broken)) || kernels_.size() == 1) return;
    Testbed testbed = testbed_;
    testbed.matrix.only = {broken.id};
    testbed.audits &= std::ranges::any_of(broken.findings, &Finding::blamed);
    const int rounds = RoundsToShow(broken);
    const std::vector<std::size_t> suspects = Search(kernels_.size(), [&](std::size_t count) {
      Step(fmt::format("trying {} at patch {} of {}", broken.id, count, kernels_.size()));
      Plan plan = PlanReview(testbed, kernels_.At(0), kernels_.At(count));
      plan.record.tests_rates = rounds > 1;  // The review has shown that it is no matter of chance.
      const fs::path out = testbed_.run.out / "patches" / std::to_string(count);
      return Compare(Probe(testbed, std::move(plan), rounds, out), broken);
    });
    results.series.bisected_cell = broken.id;
    results.series.bisection =
        suspects.empty()
            ? fmt::format("{} did not fail again by itself, so no patch is named", broken.id)
        : suspects.size() == 1 ? "the first bad one is " + kernels_.NameOf(suspects[0])
                               : fmt::format("the first bad one is among patches {} to {}",
                                             suspects.front(), suspects.back());
  }

  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  ReviewRequest request_;
  Testbed testbed_;
  SeriesKernels kernels_;
  Plan plan_;
};

}  // namespace

Results Review(ReviewRequest request, Testbed testbed) {
  return Reviewer(std::move(request), std::move(testbed)).Run();
}

}  // namespace kverdict
