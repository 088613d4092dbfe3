// The verbs that choose the kernels themselves.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "cli/session.h"
#include "kernel/cache.h"
#include "matrix/quantity.h"
#include "reports/report.h"
#include "review/baseline.h"
#include "review/bisect.h"
#include "review/bpf_review.h"
#include "review/exploring.h"
#include "run/directory.h"
#include "util/files.h"
#include "util/installation.h"
#include "util/interrupt.h"
#include "util/text.h"

namespace kverdict {

KernelSpec KernelSpecOf(const KernelOptions& options, const std::vector<fs::path>& matrices,
                        std::optional<Architecture> architecture) {
  MatrixSettings settings = MatrixSettingsOf({.architecture = architecture});
  settings.replaced[kSubject] = {};
  settings.read_source = {};  // The matrix's own source may not be the one to review on.
  KernelSpec spec = LoadMatrix({matrices.front()}, settings).kernels.at(kBase);
  spec.patches.clear();
  if (!options.source.empty()) {
    spec.source = ParseSource(options.source);
  } else if (const auto tree = KernelTreeAround(".")) {
    spec.source = {Source::Kind::kDirectory, fs::canonical(*tree)};
  }
  if (!options.config.empty()) spec.config.clear();
  for (const std::string& config : options.config)
    spec.config.push_back(FindConfig(config, ShippedData("kernels")));
  return spec;
}

namespace {

// The series may be absent.
ReviewRequest RequestOf(const ReviewOptions& review, const KernelOptions& kernel,
                        const Testbed& testbed) {
  ReviewRequest request{
      .base = {KernelSpecOf(kernel, testbed.matrices, testbed.matrix.architecture)},
      .revert = review.revert};
  Source& source = request.base.spec.source;
  const fs::path repository = fs::is_directory(source.path) ? source.path : ".";
  if (!review.series.empty()) request.series = ReadSeries(review.series, repository);
  Series based = request.series;
  if (review.revert) based = {};  // Its base does not have it yet.
  for (const std::string& name : review.after) {
    const Series prerequisite = ReadSeries(name, repository);
    std::ranges::copy(prerequisite.patches, std::back_inserter(request.base.patches));
    request.notes.push_back(
        fmt::format("both kernels have \"{}\" applied first", prerequisite.title));
    for (const std::string& note : prerequisite.notes)
      request.notes.push_back(fmt::format("in {}: {}", name, note));
  }
  const Baseline baseline = ChooseBaseline(source, review.base, based);
  source = baseline.source;
  request.notes.insert(request.notes.begin(),
                       baseline.explanation + (review.revert ? ", with the series reverted" : ""));
  std::ranges::copy(request.series.notes, std::back_inserter(request.notes));
  fmt::print(stderr, "{}\n", InertLine(request.notes.front()));
  return request;
}

Knob KnobOf(const std::string& text) {
  static const RE2 kKnob(R"((/[\w./-]+|[\w.]+)=([\w .,:%+-]+))");
  std::string file, values;
  if (!RE2::FullMatch(text, kKnob, &file, &values)) {
    throw InputError(fmt::format("--knob {}: expected FILE=VALUE,VALUE...", InertLine(text)),
                     "the file is a cgroup's, as cpu.max is, or has an absolute path");
  }
  return {file, Split(values, ',')};
}

// The regression suite, the auditor and exploring hold the kernel to the fair class's promises.
int ReviewUnderScheduler(ReviewRequest request, Testbed testbed, const RunOptions& options) {
  KernelSpec& spec = request.base.spec;
  if (spec.source.kind != Source::Kind::kImage)
    spec.config.push_back(FindConfig("sched-ext", ShippedData("kernels")));
  if (options.matrices.empty()) testbed.matrices = {ShippedData("matrices") / "sched-ext.yaml"};
  testbed.audits = false;
  request.caveats.push_back(fmt::format("under {}", spec.scheduler.value().Command().front()));
  CatchInterrupts();
  const Results results = WithProgress(testbed.run, [&] {
    return request.series.patches.empty() ? ReviewScheduler(request.base, testbed)
                                          : Review(request, testbed);
  });
  return Announce(results, testbed.run.out, options.verbose);
}

}  // namespace

int ExploreCommand(const ExploreOptions& explore, const ReviewOptions& review,
                   const KernelOptions& kernel, const RunOptions& options) {
  if (options.mode != "auto" && options.mode != "virtual")
    throw InputError("explore runs only in virtual time, where a finding can be repeated");
  if (!options.only.empty() || !options.matrices.empty() || !options.soak.empty() ||
      !options.kernels.empty())
    throw InputError("explore runs no matrix, so it takes no --matrix, --only, --kernel or --soak");
  if (review.revert && review.series.empty()) throw InputError("--revert needs a series");
  // With a budget in scenarios, the findings are to depend on nothing but the command.
  ExploreRequest request{
      .scenarios = explore.scenarios.value_or(0),
      .time = ParseDuration(explore.time.empty() ? "10min" : explore.time),
      .stop_at_blame = options.fail_fast,
      .corpus = explore.corpus.empty() ? CacheDirectory() / "corpus" : fs::path(explore.corpus),
      .reads_corpus = !explore.corpus.empty() || !explore.scenarios};
  std::ranges::transform(explore.knobs, std::back_inserter(request.knobs), KnobOf);
  Testbed testbed = TestbedOf(options, "explore");
  const ReviewRequest series = RequestOf(review, kernel, testbed);
  CatchInterrupts();
  const Results results =
      WithProgress(testbed.run, [&] { return RunExploration(series, request, testbed); });
  return Announce(results, testbed.run.out, options.verbose);
}

int ReviewCommand(const ReviewOptions& review, std::optional<int> scenarios,
                  const KernelOptions& kernel, const RunOptions& options) {
  if (review.series.empty() && kernel.scheduler.empty())
    throw InputError("review needs a series, or a BPF scheduler with --scheduler");
  Testbed testbed = TestbedOf(options, "review");
  ReviewRequest request = RequestOf(review, kernel, testbed);
  if (!kernel.scheduler.empty()) {
    request.base.spec.scheduler = ParseScheduler(kernel.scheduler);
  } else if (options.matrices.empty() && options.only.empty()) {
    request.base.spec.scheduler = SchedulerFor(request.series.patches);
  }
  request.input = review.series;
  request.seeks_moves = !review.quick;
  if (review.thorough) testbed.checks = {"debug", "kasan"};
  if (request.base.spec.scheduler) return ReviewUnderScheduler(request, testbed, options);
  const bool whole = !review.quick && options.only.empty() && options.matrices.empty();
  request.scenarios = scenarios.value_or(whole && !review.no_audit ? kScenariosInAReview : 0);
  testbed.audits = !review.no_audit;
  if (review.no_audit) request.caveats.emplace_back("the auditor did not run");
  if (options.matrices.empty()) {
    if (testbed.mode.value_or(Mode::kVirtual) == Mode::kVirtual)
      testbed.matrices.push_back(ShippedData("matrices") / "cost.yaml");
    if (!review.quick && !testbed.host.kvm_obstacle &&
        request.base.spec.architecture == Architecture::kX86 &&
        testbed.mode.value_or(Mode::kKvm) == Mode::kKvm) {
      testbed.matrices.push_back(ShippedData("matrices") / "performance.yaml");
    } else {
      request.caveats.emplace_back("performance was not measured");
    }
  }
  if (review.quick && options.only.empty()) testbed.matrix.prefer = "quick";
  CatchInterrupts();
  const Results results = WithProgress(testbed.run, [&] { return Review(request, testbed); });
  return Announce(results, testbed.run.out, options.verbose);
}

int BisectCommand(const std::string& good, const std::string& bad, const KernelOptions& kernel,
                  const RunOptions& options) {
  Testbed testbed = TestbedOf(options, "bisect");
  const KernelSpec spec = KernelSpecOf(kernel, testbed.matrices, options.architecture);
  const fs::path& repository = spec.source.path;
  if (!fs::is_directory(repository))
    throw InputError("bisect needs a git repository",
                     "run it inside one, or name one with --source");
  if (!options.resume) CheckRunDirectory(testbed.run.out, false);
  CatchInterrupts();
  const auto probe = [&](const CommitStep& step) {
    const auto at = [&](const std::string& ref) {
      Candidate candidate{spec};
      candidate.spec.source = {Source::Kind::kGit, repository, ref};
      return candidate;
    };
    Testbed narrowed = testbed;
    if (!step.cell.empty()) narrowed.matrix.only = {step.cell};
    return Probe(narrowed, PlanWith(narrowed, at(step.good), at(step.commit)), step.rounds,
                 testbed.run.out / step.folder);
  };
  Bisection bisection;
  WithProgress(testbed.run, [&] {
    return (bisection = BisectCommits(repository, good, bad, probe, testbed.run.listener)).at_bad;
  });
  fmt::print("{}\n", InertLine(Conclusion(repository, bisection)));
  fmt::print("Each step's run is in {}.\n", InertLine(testbed.run.out.string()));
  return bisection.suspects.size() == 1 ? kExitPass : kExitInconclusive;
}

}  // namespace kverdict
