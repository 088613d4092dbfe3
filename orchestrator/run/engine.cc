#include "run/engine.h"

#include <fmt/format.h>

#include <algorithm>

#include "results/store.h"
#include "run/boots.h"
#include "run/directory.h"
#include "run/interpret.h"
#include "run/kernels.h"
#include "util/files.h"
#include "util/interrupt.h"
#include "util/parallel.h"
#include "util/sha256.h"
#include "vm/console.h"

namespace kverdict {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kMostAttempts = 3;
constexpr int kMostHostErrors = 2;
constexpr double kMostDisturbance = 0.05;  // The share of a trial's time that a vCPU may lose.

std::string PurposeOf(const std::vector<WantedTrial>& wanted) {
  const auto all = [&](Purpose purpose) {
    return std::ranges::count(wanted, purpose, &WantedTrial::purpose) == std::ssize(wanted);
  };
  if (all(Purpose::kRound)) return "";
  return all(Purpose::kConfirm) ? "to confirm a failure on fresh seeds" : "to see whose a fault is";
}

// All suspects still share the risk, so leaving some unconfirmed only makes a failure surer.
void KeepOneSuspect(std::vector<WantedTrial>& wanted) {
  const auto first = std::ranges::find(wanted, Purpose::kConfirm, &WantedTrial::purpose);
  if (first == wanted.end()) return;
  std::erase_if(wanted, [cell = first->cell](const WantedTrial& trial) {
    return trial.purpose == Purpose::kConfirm && trial.cell != cell;
  });
}

class Engine {
 public:
  Engine(const Plan& plan, Hypervisor& hypervisor, const RunSettings& settings)
      : plan_(plan),
        settings_(settings),
        kernels_(plan, settings.build, [this](const RunEvent& event) { Tell(event); }),
        boots_(hypervisor, {settings.out, settings.programs, settings.build, settings.fresh,
                            [this](const FaultSeen& event) { Tell(event); }}) {}

  Results Run() {
    try {
      BuildAndBegin(Save(false).wanted);
      Judgement judgement = Save(false);
      const Clock::time_point built = Clock::now();
      while (!settings_.fail_fast || judgement.verdict != Verdict::kFail) {
        if (settings_.fail_fast) KeepOneSuspect(judgement.wanted);
        if (judgement.wanted.empty() && settings_.follow_up) {
          judgement.wanted = settings_.follow_up(judgement, results_.trials);
        }
        if (judgement.wanted.empty() && Clock::now() - built < settings_.soak &&
            judgement.verdict != Verdict::kFail) {
          judgement.wanted = SoakRound(plan_.matrix, seed(), judgement, results_.trials);
        }
        if (judgement.wanted.empty()) break;
        RunWave(judgement.wanted);
        judgement = Save(false);
      }
      Save(true);
    } catch (const Interrupted&) {
      Save(false);
    }
    return std::move(amended_ ? *amended_ : results_);
  }

 private:
  std::uint64_t seed() const { return settings_.provenance.seed; }

  // In virtual time a compiler cannot disturb a guest, so the first trials of the kernels that are
  // ready run while the next one builds.
  void BuildAndBegin(std::vector<WantedTrial> wanted) {
    const bool overlap =
        settings_.guests > 1 && std::ranges::all_of(wanted, [](const WantedTrial& trial) {
          return trial.cell->mode == Mode::kVirtual;
        });
    for (const std::string& name : KernelsToBuild(plan_)) {
      const auto ready = std::stable_partition(
          wanted.begin(), wanted.end(),
          [&](const WantedTrial& trial) { return !kernels_.Has(trial.kernel); });
      if (overlap && ready != wanted.end() &&
          ForecastBuild(plan_.recipes.at(name), settings_.build).cost != BuildCost::kCached) {
        kernels_.Start(name);
        RunWave({ready, wanted.end()});
        wanted.erase(ready, wanted.end());
      }
      kernels_.Build(name);
    }
    if (!wanted.empty()) RunWave(wanted);
  }

  Judgement Save(bool complete) {
    const Clock::time_point began = Clock::now();
    std::ranges::sort(results_.trials, {}, [](const Trial& trial) {
      return std::tie(trial.cell, trial.purpose, trial.round, trial.id);
    });
    std::ranges::sort(results_.boots, {}, &BootRecord::id);
    Judgement judgement = Judge(plan_.matrix, seed(), results_.trials);
    results_.verdict = judgement.verdict;
    results_.complete = complete;
    results_.title = plan_.matrix.title;
    results_.message_id = plan_.message_id;
    results_.caveats = judgement.caveats;
    results_.caveats.insert(results_.caveats.end(), plan_.caveats.begin(), plan_.caveats.end());
    results_.notes = plan_.notes;
    results_.provenance = settings_.provenance;
    results_.provenance.seconds = Seconds(Clock::now() - started_).count();
    results_.kernels = kernels_.Records();
    results_.cells = judgement.cells;
    if (settings_.amend) settings_.amend(amended_.emplace(results_));
    Results& shown = amended_ ? *amended_ : results_;
    if (!complete && shown.verdict == Verdict::kPass) shown.verdict = Verdict::kInconclusive;
    SaveResults(shown, settings_.out);
    // Often, but never more than a twentieth of the time.
    next_save_ = Clock::now() +
                 std::max<Clock::duration>(std::chrono::seconds(2), 20 * (Clock::now() - began));
    return judgement;
  }

  std::vector<BootPlan> PlanWave(const std::vector<WantedTrial>& wanted) {
    std::vector<WantedTrial> ordinary;
    std::vector<BootPlan> repeats;
    for (const WantedTrial& trial : wanted) {
      kernels_.Build(trial.kernel);
      if (trial.like.empty()) {
        ordinary.push_back(trial);
      } else {
        repeats.push_back(Repeat(*homes_.at(trial.like), trial));
      }
    }
    std::vector<BootPlan> wave = Pack(std::move(ordinary));
    std::ranges::move(repeats, std::back_inserter(wave));
    // With two names for one kernel, the second boot can then come from the cache.
    std::set<std::pair<std::string, std::uint64_t>> seen;
    std::vector<BootPlan> firsts, twins;
    for (BootPlan& boot : wave) {
      const Kernel* kernel = std::get_if<Kernel>(&kernels_[boot.kernel]);
      const bool twin = kernel != nullptr && boot.mode() == Mode::kVirtual &&
                        !seen.emplace(kernel->key, boot.seed).second;
      (twin ? twins : firsts).push_back(std::move(boot));
    }
    std::ranges::move(twins, std::back_inserter(firsts));
    return firsts;
  }

  void RunWave(const std::vector<WantedTrial>& wanted) {
    const std::vector<BootPlan> wave = PlanWave(wanted);
    Seconds cost{};
    for (const BootPlan& boot : wave) cost += CostOf(boot);
    const int guests = std::min({settings_.guests, plan_.guests, int(wave.size())});
    Tell(WaveBegun{wave.size(), wanted.size(), cost, guests, PurposeOf(wanted)});
    InParallel(wave.size(), guests, [&](std::size_t i) { RunBoot(wave[i]); });
  }

  void RunBoot(const BootPlan& plan) {
    ThrowIfInterrupted();
    if (Clock::now() > settings_.deadline) throw Interrupted();
    std::vector<Scenario> scenarios;
    scenarios.reserve(plan.trials.size());
    for (const WantedTrial& trial : plan.trials) {
      scenarios.push_back(Instantiate(trial.cell->arms[trial.arm], trial.seed));
    }
    if (const Fault* fault = std::get_if<Fault>(&kernels_[plan.kernel])) {
      return Finish(plan, std::nullopt, Unbooted(plan, scenarios, *fault));
    }
    for (int attempt = 1, errors = 0;;) {
      try {
        if (Attempt(plan, scenarios, attempt++)) return;
      } catch (const HostError& error) {
        ThrowIfInterrupted();  // The signal may have reached QEMU first.
        --attempt;
        if (++errors == kMostHostErrors) {
          return Finish(plan, std::nullopt, Unbooted(plan, scenarios, FaultOf(error)));
        }
        Tell(BootRepeated{plan.lead().id, FaultOf(error).title});
      }
    }
  }

  // False if the host disturbed it, and it is to run again.
  bool Attempt(const BootPlan& plan, const std::vector<Scenario>& scenarios, int attempt) {
    const BootRecord boot =
        boots_.Obtain(plan, scenarios, std::get<Kernel>(kernels_[plan.kernel]), attempt);
    const fs::path folder = boots_.FolderOf(boot);
    const BootOutput output{boot, ReadFile(folder / kConsoleFile), ReadFile(folder / kReportFile)};
    std::vector<Interpreted> trials = Interpret(
        plan, scenarios, output,
        [&](const std::string& excerpt) { return kernels_.Decode(plan.kernel, excerpt); });
    const bool misemulated = boot.mode == Mode::kTcg && BeganWithStrayBreakpoint(output.console);
    if (misemulated || boot.disturbance > kMostDisturbance) {
      const std::string cause =
          misemulated ? "QEMU ran stale code while the kernel rewrote itself"
                      : fmt::format("a vCPU lost {:.0f}% of its time to other work on the host",
                                    100 * boot.disturbance);
      const bool certain = !misemulated && std::ranges::any_of(trials, &Interpreted::certain_splat);
      const bool again = attempt < kMostAttempts && !certain;
      for (Interpreted& one : trials) {
        if (again) {
          one.trial.id += fmt::format("/disturbed-{}", attempt);
          one.trial.purpose = Purpose::kDisturbed;
        } else if (!certain) {
          one.trial.faults.clear();  // A stall or a time-out may be the host's doing.
          one.trial.metrics.erase("kernel.crashed");
        }
        one.trial.faults.push_back({Fault::Kind::kNoise, "the host is too noisy", cause});
      }
      if (again) {
        Tell(BootRepeated{plan.lead().id, cause});
        Keep(boot, std::move(trials));
        return false;
      }
    }
    Finish(plan, boot, std::move(trials));
    return true;
  }

  void Finish(const BootPlan& plan, const std::optional<BootRecord>& boot,
              std::vector<Interpreted> trials) {
    Tell(BootEnded{plan.kernel, plan.lead().id, trials.size(), CostOf(plan), boot && boot->reused});
    const auto home = std::make_shared<const BootPlan>(plan);
    for (const Interpreted& one : trials) {
      for (const Fault& fault : one.trial.faults) Tell(FaultSeen{one.trial.id, fault.title});
      const std::lock_guard lock(mutex_);
      if (!one.trial.faults.empty()) homes_[one.trial.id] = home;
    }
    Keep(boot, std::move(trials));
  }

  void Keep(const std::optional<BootRecord>& boot, std::vector<Interpreted> trials) {
    for (Interpreted& one : trials) {
      if (!boot) continue;
      one.trial.detail = fmt::format("trials/{}-{}.json", boot->id, one.trial.position);
      SaveDetail(one.detail, settings_.out / one.trial.detail);
    }
    const std::lock_guard lock(mutex_);
    if (boot) results_.boots.push_back(*boot);
    for (Interpreted& one : trials) results_.trials.push_back(std::move(one.trial));
    if (Clock::now() >= next_save_) Save(false);
  }

  void Tell(const RunEvent& event) {
    const std::lock_guard lock(telling_);
    settings_.listener(event);
  }

  const Plan& plan_;
  const RunSettings& settings_;
  std::mutex telling_;
  Kernels kernels_;
  Boots boots_;
  const Clock::time_point started_ = Clock::now();

  std::mutex mutex_;  // For what follows, while a wave runs.
  Results results_;
  std::optional<Results> amended_;
  std::map<std::string, std::shared_ptr<const BootPlan>> homes_;  // Of the trials with faults.
  Clock::time_point next_save_;
};

}  // namespace

Results RunPlan(const Plan& plan, Hypervisor& hypervisor, const RunSettings& settings) {
  CheckRunDirectory(settings.out, settings.resume);
  const RunInputs inputs =
      InputsOf(plan, settings.provenance.seed, settings.build, settings.programs);
  // A patch that does not apply must not wait for a cold build, nor leave a run directory behind.
  const std::vector<std::string> kernels = KernelsToBuild(plan);
  for (const std::string& name : kernels) {
    BuildSettings build = settings.build;
    build.on_progress = [&](const BuildProgress& step) {
      settings.listener(KernelProgress{name, "checking: " + step.phase, step.fraction});
    };
    CheckRecipe(plan.recipes.at(name), build);
  }
  const FileLock lock = TakeRunDirectory(settings.out, inputs, settings.resume);
  return Engine(plan, hypervisor, settings).Run();
}

}  // namespace kverdict
