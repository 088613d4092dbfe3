#include "explain/explain.h"

#include <fmt/format.h>

#include <algorithm>

#include "explain/differences.h"
#include "explain/setting.h"
#include "explain/symptoms.h"
#include "explain/timeline.h"
#include "results/store.h"
#include "run/boot_input.h"
#include "run/cost_reading.h"
#include "run/interpret.h"
#include "run/plan.h"
#include "run/reading.h"
#include "run/replay.h"
#include "run/stored_plan.h"
#include "util/files.h"
#include "util/numbered_folder.h"
#include "util/parallel.h"
#include "util/text.h"
#include "vm/console.h"

namespace kverdict {
namespace {

const Trial& ChooseTrial(const Results& results, const std::string& chosen) {
  if (chosen.empty()) {
    for (const CellResult& cell : results.cells) {
      if (cell.verdict == Verdict::kFail && !cell.witness.empty())
        return FindTrial(results, cell.witness);
    }
    throw InputError("no trial of this run failed",
                     results.exploration.findings.empty()
                         ? "name a cell"
                         : "name a cell, or run a matrix from its findings/ and explain that run");
  }
  const auto cell = std::ranges::find_if(results.cells, [&](const CellResult& one) {
    return one.id == chosen || (one.test == chosen && one.verdict == Verdict::kFail);
  });
  if (cell == results.cells.end()) return FindTrial(results, chosen);
  if (!cell->witness.empty()) return FindTrial(results, cell->witness);
  const Trial* best = nullptr;
  for (const Trial& trial : results.trials) {
    if (trial.cell == cell->id &&
        (best == nullptr || (best->kernel == kBase && trial.kernel != kBase)))
      best = &trial;
  }
  if (best == nullptr) throw InputError(fmt::format("'{}' never booted", InertLine(chosen)));
  return *best;
}

// The stored trials of the other arms, for a criterion that compares arms.
Round RoundOf(const Evidence& evidence, const Cell& cell, const Trial& trial) {
  for (const Round& round : evidence.of(cell).all) {
    if (std::ranges::count(round, &trial) > 0) return round;
  }
  return Round(cell.arms.size());
}

struct TracedKernel {
  std::string name;
  Kernel kernel;
  Probes probes;
};

// One boot under the tracer.
struct Traced {
  std::optional<guest::TrialResult> result;
  Trial trial;
  std::vector<Splat> splats;
  Timeline timeline;
  bool cut = false;
};

class Explainer {
 public:
  Explainer(const ExplainSettings& settings, Hypervisor& hypervisor, const Evidence& evidence,
            const Trial& trial)
      : settings_(settings),
        hypervisor_(hypervisor),
        evidence_(evidence),
        trial_(trial),
        cell_(*evidence.CellOf(trial)),
        arm_(evidence.ArmOf(trial)),
        scenario_(Instantiate(cell_.arms.at(arm_), trial.seed)),
        stored_(settings.run / "boots" / fs::path(trial.boot).filename()),
        input_(LoadBootInput(stored_)),
        events_(cell_.events) {
    events_.insert(events_.end(), settings.events.begin(), settings.events.end());
    if (input_.shape.architecture != Architecture::kX86)
      throw InputError("only an x86 guest can be traced");
  }

  Explanation Explain() {
    std::vector<TracedKernel> kernels;
    kernels.push_back(Prepare(trial_.kernel));
    if (const std::string& base = evidence_.ControlOf(trial_.kernel); !base.empty())
      kernels.push_back(Prepare(base));
    CheckEvents(kernels);

    const NewNumberedFolder folder(settings_.run / "explained", "trial");
    const std::vector<std::string> roles = {"subject", "base", "base-again"};
    std::vector<Traced> runs(kernels.size() > 1 ? roles.size() : 1);
    settings_.tell("tracing " + trial_.id);
    InParallel(runs.size(), settings_.build.jobs, [&](std::size_t i) {
      runs[i] = Trace(i == 0 ? kernels.front() : kernels.back(), input_.seed + (i == 2 ? 1 : 0),
                      folder.path() / roles[i]);
    });

    Explanation explanation{folder.path(), trial_.id, cell_.title, cell_.promise,
                            SettingOf(scenario_.trial)};
    explanation.identical = runs[0].result == ResultIn(stored_);
    explanation.notes = NotesOn(kernels, runs);
    if (!runs[0].splats.empty()) {
      explanation.excerpt = DecodeTrace(kernels[0].kernel, runs[0].splats[0].excerpt);
    }
    if (runs.size() > 1) Compare(kernels, runs, explanation);
    std::vector<Trial> trials;
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      trials.push_back(runs[i].trial);
      explanation.runs.push_back({roles[i], kernels[i].name, std::move(runs[i].timeline)});
    }
    explanation.symptoms = SymptomsOf(cell_, RoundOf(evidence_, cell_, trial_), arm_, trials);
    return explanation;
  }

 private:
  // A run builds a base only if it needs one.
  Kernel KernelNamed(const std::string& name) const {
    const Results& run = evidence_.run();
    const auto record = std::ranges::find(run.kernels, name, &KernelRecord::name);
    if (record != run.kernels.end()) return CachedKernel(*record, run, settings_.build.cache);
    settings_.tell("building " + name);
    auto built = BuildKernel(
        RecipeOf(evidence_.matrix().kernels.at(name), settings_.build.flavours), settings_.build);
    if (const auto* failure = std::get_if<BuildFailure>(&built))
      throw HostError(InertLine(fmt::format("'{}' does not build: {}", name, failure->summary)));
    return std::get<Kernel>(std::move(built));
  }

  TracedKernel Prepare(const std::string& name) const {
    const Kernel kernel = KernelNamed(name);
    const auto& specs = evidence_.matrix().kernels;
    const KernelSpec spec = specs.contains(name) ? specs.at(name) : KernelSpec{};
    return {name, kernel, Probes(LayoutOf(kernel, spec.make, settings_.build), events_)};
  }

  void CheckEvents(const std::vector<TracedKernel>& kernels) const {
    for (const std::string& event : events_) {
      if (std::ranges::any_of(kernels, [&](auto& one) { return one.probes.Has(event); })) continue;
      throw InputError(
          fmt::format("the kernel has no function '{}', or it is inlined", InertLine(event)),
          InertLine(DidYouMean(event, kernels[0].probes.CountedFunctions())));
    }
  }

  std::optional<guest::TrialResult> ResultIn(const fs::path& folder) const {
    const guest::Report report = guest::DecodeReport(ReadFile(folder / kReportFile));
    if (std::size_t(trial_.position) >= report.trials.size()) return std::nullopt;
    return report.trials[trial_.position];
  }

  TrialOutline OutlineOf(const std::optional<guest::TrialResult>& result) const {
    TrialOutline outline{input_.shape.vcpus};
    if (result) {
      for (const guest::JobResult& job : result->jobs) {
        if (job.end != guest::JobEnd::kNotStarted)
          outline.jobs.push_back({InSeconds(job.started), job.name});
      }
      if (!result->samples.empty()) outline.end = InSeconds(result->samples.back().at);
    } else {
      for (const guest::Job& job : scenario_.trial.jobs) {
        if (job.start) outline.jobs.push_back({InSeconds(*job.start), job.name});
      }
    }
    std::ranges::stable_sort(outline.jobs, {}, &Event::time);
    return outline;
  }

  std::optional<double> FirstFailedCheck(const Traced& traced) const {
    std::size_t check = 0;
    for (std::size_t i = 0; traced.result && i < traced.result->steps.size(); ++i) {
      if (check == traced.trial.checks.size()) break;
      if (scenario_.steps[i].check != traced.trial.checks[check].text) continue;
      if (!traced.trial.checks[check++].held) return InSeconds(traced.result->steps[i].at);
    }
    return std::nullopt;
  }

  Traced Trace(const TracedKernel& on, std::uint64_t seed, const fs::path& folder) const {
    const TempDir scratch;
    fs::create_directories(folder);
    BootRequest request = PrepareBoot(input_, on.kernel.image, settings_.run, scratch.path());
    request.mode = Mode::kVirtual;
    request.seed = seed;
    request.output = folder;
    request.probes = scratch.path() / "probes";
    WriteFileAtomically(*request.probes, on.probes.Orders(trial_.position));
    hypervisor_.Boot(request);

    Traced traced{ResultIn(folder)};
    Interpreted read{{.id = trial_.id, .position = trial_.position}};
    if (traced.result) {
      ReadResult(scenario_, *traced.result, {.cell = &cell_, .arm = arm_}, read);
    } else {
      read.trial.faults.push_back({Fault::Kind::kHost, "the trial does not end"});
    }
    if (traced.result && scenario_.cost)
      ReadCost(*scenario_.cost, ReadFile(folder / kCountsFile), on.probes.symbols(), read.trial);
    for (const Splat& splat :
         FindSplats(ReadFile(folder / kConsoleFile), {cell_.allowed_splats, cell_.denied_splats})) {
      if (splat.trial.value_or(trial_.position) != std::size_t(trial_.position)) continue;
      traced.splats.push_back(splat);
      read.trial.faults.push_back({Fault::Kind::kSplat, splat.title});
    }
    traced.trial = std::move(read.trial);

    const TrialOutline outline = OutlineOf(traced.result);
    traced.timeline = DrawTimeline(on.probes.Read(ReadFile(folder / kEventsFile)), outline);
    fs::remove(folder / kEventsFile);
    traced.cut = outline.end && traced.timeline.end < *outline.end;
    traced.timeline.steps = std::move(read.detail.events);
    if (traced.splats.empty()) traced.timeline.violation = FirstFailedCheck(traced);
    return traced;
  }

  std::vector<std::string> NotesOn(const std::vector<TracedKernel>& kernels,
                                   const std::vector<Traced>& runs) const {
    std::vector<std::string> notes;
    if (input_.mode != Mode::kVirtual)
      notes.emplace_back("The stored trial ran in real time, and these in virtual time.");
    if (kernels.size() == 1) notes.emplace_back("This kernel has no base to compare it with.");
    if (std::ranges::any_of(runs, &Traced::cut))
      notes.emplace_back("A trace passed its limit, so its figures cover only the trial's start.");
    return notes;
  }

  void Compare(const std::vector<TracedKernel>& kernels, const std::vector<Traced>& runs,
               Explanation& explanation) const {
    const auto differences = [&](const std::function<Figures(const Traced&)>& figures) {
      return LargestDifferences(figures(runs[0]), figures(runs[1]), figures(runs[2]));
    };
    explanation.behaviour = differences([](auto& run) { return BehaviourOf(run.timeline); });
    const Catalog units = MetricsOf(cell_.arms[arm_]);
    explanation.metrics = differences([&](const Traced& run) {
      Figures figures;
      for (const auto& [name, value] : run.trial.metrics) {
        if (runs[0].trial.metrics.contains(name) && runs[1].trial.metrics.contains(name))
          figures[name] = {value, units.contains(name) ? units.at(name) : Unit::kNumber};
      }
      return figures;
    });
    // A function that one kernel has inlined is not called any less for that.
    explanation.calls = differences([&](const Traced& run) {
      Figures figures;
      for (const auto& [name, times] : run.timeline.calls) {
        if (kernels[0].probes.Has(name) && kernels[1].probes.Has(name))
          figures[name + "()"] = {times, Unit::kCount};
      }
      return figures;
    });
    explanation.parting = FirstParting(runs[0].timeline, runs[1].timeline, runs[2].timeline);
  }

  const ExplainSettings& settings_;
  Hypervisor& hypervisor_;
  const Evidence& evidence_;
  const Trial& trial_;
  const Cell& cell_;
  const std::size_t arm_;
  const Scenario scenario_;
  const fs::path stored_;
  const BootInput input_;
  std::vector<std::string> events_;
};

}  // namespace

Explanation Explain(const ExplainSettings& settings, Hypervisor& hypervisor) {
  Results results = LoadResults(settings.run);
  const Matrix matrix = UneditedMatrixOf(results, settings.matrix, settings.build.cache);
  const Trial& trial = ChooseTrial(results, settings.chosen);
  const Evidence evidence(matrix, results);
  if (trial.boot.empty()) throw InputError("that trial never booted");
  const Cell* cell = evidence.CellOf(trial);
  if (cell == nullptr || evidence.ArmOf(trial) == cell->arms.size())
    throw InputError("the matrix no longer has that trial's test");
  return Explainer(settings, hypervisor, evidence, trial).Explain();
}

}  // namespace kverdict
