#include "run/engine.h"

#include <fmt/format.h>

#include <algorithm>

#include "results/store.h"
#include "run/boots.h"
#include "run/directory.h"
#include "run/disturbance.h"
#include "run/first_boots.h"
#include "run/kernels.h"
#include "run/waves.h"
#include "util/files.h"
#include "util/interrupt.h"
#include "util/parallel.h"

namespace kverdict {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kMostAttempts = 3;
constexpr int kMostHostErrors = 2;

std::string PurposeOf(const std::vector<WantedTrial>& wanted) {
  const auto ordinary = [](const WantedTrial& trial) {
    return trial.purpose == Purpose::kRound || trial.purpose == Purpose::kCheck;
  };
  if (std::ranges::all_of(wanted, ordinary)) return "";
  return std::ranges::count(wanted, Purpose::kConfirm, &WantedTrial::purpose) == std::ssize(wanted)
             ? "to confirm a failure on fresh seeds"
             : "to see whose a fault is";
}

// All suspects still share the risk, so leaving some unconfirmed only makes a failure surer.
void KeepOneSuspect(std::vector<WantedTrial>& wanted) {
  // A splat that is being replayed is one that the base did not show.
  const auto replay = std::ranges::find(wanted, Purpose::kReplay, &WantedTrial::purpose);
  if (replay != wanted.end()) {
    std::erase_if(wanted,
                  [like = replay->like](const WantedTrial& trial) { return trial.like != like; });
    return;
  }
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
        first_boots_(FirstTrials(plan, settings.provenance.seed)),
        boots_(hypervisor, {settings.out, settings.programs, settings.build, settings.fresh,
                            [this](const FaultSeen& event) { Tell(event); }}) {}

  Results Run() {
    results_ = {.title = plan_.matrix.title,
                .message_id = plan_.message_id,
                .notes = plan_.notes,
                .provenance = settings_.provenance,
                .plan = plan_.record};
    try {
      Resume();
      std::vector<WantedTrial> wanted = Save(false);
      const Clock::time_point built = Clock::now();
      while (!settings_.fail_fast || results_.verdict != Verdict::kFail) {
        if (!first_boots_.empty()) wanted = NextByUrgency();
        if (settings_.fail_fast) KeepOneSuspect(wanted);
        if (wanted.empty() && Clock::now() - built < settings_.soak &&
            results_.verdict != Verdict::kFail) {
          wanted = SoakRound(plan_.matrix, results_);
        }
        if (wanted.empty()) break;
        AppendWave(wanted, settings_.out);
        RunWave(wanted);
        wanted = Save(false);
      }
      Save(true);
    } catch (const Interrupted&) {
      Save(false);
    }
    return std::move(results_);
  }

 private:
  // Until something has failed, what the urgent cells have shown is settled before the others run.
  std::vector<WantedTrial> NextByUrgency() const {
    if (results_.verdict == Verdict::kFail) return first_boots_.Next();
    std::vector<WantedTrial> ahead = first_boots_.Ahead(WantedAhead(plan_.matrix, results_));
    KeepOneSuspect(ahead);
    return ahead.empty() ? first_boots_.Next() : ahead;
  }

  // Goes through the waves that the run has begun, as they were packed then. Their finished boots
  // are only read. A new run has its first wave begun here.
  void Resume() {
    if (settings_.resume && fs::exists(settings_.out / kResultsFile)) {
      Results stored = LoadResults(settings_.out);
      results_.series = std::move(stored.series);
      results_.series.done = false;
      results_.trials = std::move(stored.trials);
      results_.boots = std::move(stored.boots);
      results_.kernels = std::move(stored.kernels);
      for (const Trial& trial : results_.trials) stored_.insert(trial.id);
    }
    std::vector<std::vector<WantedTrial>> waves = LoadWaves(plan_.matrix, settings_.out);
    Save(false);
    if (waves.empty()) {
      AppendWave(waves.emplace_back(first_boots_.Next()), settings_.out);
    }
    BuildAndBegin(waves.front());
    for (std::size_t i = 1; i < waves.size(); ++i) RunWave(waves[i]);
  }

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

  std::vector<WantedTrial> Save(bool complete) {
    const Clock::time_point began = Clock::now();
    std::ranges::sort(results_.trials, {}, [](const Trial& trial) {
      return std::tie(trial.cell, trial.purpose, trial.round, trial.id);
    });
    std::ranges::sort(results_.boots, {}, &BootRecord::id);
    results_.complete = complete;
    results_.provenance.seconds = Seconds(Clock::now() - started_).count();
    // A resumed run keeps its records of the kernels that it has not come to yet.
    std::vector<KernelRecord> records = kernels_.Records();
    std::ranges::copy_if(results_.kernels, std::back_inserter(records),
                         [&](const KernelRecord& kernel) { return !kernels_.Has(kernel.name); });
    results_.kernels = std::move(records);
    std::vector<WantedTrial> wanted = JudgeInPlace(plan_.matrix, results_);
    SaveResults(results_, settings_.out);
    for (const CellResult& cell : results_.cells) {
      if (cell.verdict == Verdict::kFail && told_failures_.insert(cell.reason).second)
        Tell(FailureConfirmed{cell.id, cell.reason});
    }
    // Often, but never more than a twentieth of the time.
    next_save_ = Clock::now() +
                 std::max<Clock::duration>(std::chrono::seconds(2), 20 * (Clock::now() - began));
    return wanted;
  }

  std::vector<BootPlan> PlanWave(const std::vector<WantedTrial>& wanted) {
    std::vector<WantedTrial> ordinary;
    std::vector<BootPlan> repeats;
    for (const WantedTrial& trial : wanted) {
      kernels_.Build(trial.kernel);
      if (trial.like.empty()) {
        ordinary.push_back(trial);
      } else if (const auto boot = boots_of_faults_.find(trial.like);
                 boot != boots_of_faults_.end()) {
        repeats.push_back(Repeat(*boot->second, trial));
      } else {
        repeats.push_back({trial.kernel, trial.seed, {trial}, 0});  // That boot's folder was lost.
      }
    }
    std::vector<BootPlan> wave = first_boots_.Take(ordinary);
    std::ranges::move(Pack(std::move(ordinary)), std::back_inserter(wave));
    std::ranges::move(repeats, std::back_inserter(wave));
    // With two names for one kernel, the second boot can then come from the cache.
    std::set<std::pair<std::string, std::uint64_t>> seen;
    std::vector<BootPlan> firsts, seconds;
    for (BootPlan& boot : wave) {
      const Kernel* kernel = std::get_if<Kernel>(&kernels_[boot.kernel]);
      const bool again = kernel != nullptr && boot.mode() == Mode::kVirtual &&
                         !seen.emplace(kernel->key, boot.seed).second;
      (again ? seconds : firsts).push_back(std::move(boot));
    }
    std::ranges::move(seconds, std::back_inserter(firsts));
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
    const BootOutput output = boots_.OutputOf(boot);
    std::vector<Interpreted> trials =
        Interpret(plan, scenarios, output, kernels_.LookupIn(plan.kernel));
    const std::optional<Disturbance> disturbance = NoteDisturbance(output, trials);
    if (disturbance && !disturbance->kernel_erred && attempt < kMostAttempts) {
      for (Interpreted& one : trials) {
        one.trial.id += fmt::format("/disturbed-{}", attempt);
        one.trial.purpose = Purpose::kDisturbed;
      }
      Tell(BootRepeated{plan.lead().id, disturbance->cause});
      Keep(boot, std::move(trials));
      return false;
    }
    Finish(plan, boot, std::move(trials));
    return true;
  }

  void Finish(const BootPlan& plan, const std::optional<BootRecord>& boot,
              std::vector<Interpreted> trials) {
    Tell(BootEnded{plan.kernel, plan.lead().id, trials.size(), CostOf(plan), boot && boot->reused});
    const auto shared = std::make_shared<const BootPlan>(plan);
    for (const Interpreted& one : trials) {
      for (const Fault& fault : one.trial.faults) Tell(FaultSeen{one.trial.id, fault.title});
      const std::lock_guard lock(mutex_);
      if (!one.trial.faults.empty()) boots_of_faults_[one.trial.id] = shared;
    }
    Keep(boot, std::move(trials));
  }

  void Keep(std::optional<BootRecord> boot, std::vector<Interpreted> trials) {
    for (Interpreted& one : trials) {
      if (!boot) continue;
      boot->trials.push_back(one.trial.id);
      const std::string name = fmt::format("trials/{}-{}", boot->id, one.trial.position);
      for (const auto& [artifact, bytes] : one.artifacts) {
        const std::string& path = one.detail.artifacts[artifact] = fs::path(name) / artifact;
        WriteFileAtomically(settings_.out / path, bytes);
      }
      one.trial.detail = name + ".json";
      SaveDetail(one.detail, settings_.out / one.trial.detail);
    }
    const std::lock_guard lock(mutex_);
    if (boot &&
        (stored_.empty() || std::ranges::count(results_.boots, boot->id, &BootRecord::id) == 0)) {
      results_.boots.push_back(*boot);
    }
    for (Interpreted& one : trials) {
      if (!stored_.contains(one.trial.id)) {
        results_.trials.push_back(std::move(one.trial));
        continue;
      }
      // What has run stands. Only a trial that the host kept from booting gets another chance.
      Trial& stored = *std::ranges::find(results_.trials, one.trial.id, &Trial::id);
      if (stored.boot.empty()) stored = std::move(one.trial);
    }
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
  FirstBoots first_boots_;
  Boots boots_;
  const Clock::time_point started_ = Clock::now();

  std::mutex mutex_;  // For what follows, while a wave runs.
  Results results_;
  std::set<std::string> stored_;  // The trials that a resumed run began with.
  std::map<std::string, std::shared_ptr<const BootPlan>> boots_of_faults_;  // By trial.
  std::set<std::string> told_failures_;                                     // By test.
  Clock::time_point next_save_;
};

}  // namespace

Results RunPlan(const Plan& plan, Hypervisor& hypervisor, const RunSettings& settings) {
  CheckRunDirectory(settings.out, settings.resume);
  // A patch that does not apply must not wait for a cold build, nor leave a run directory behind.
  const std::vector<std::string> kernels = KernelsToBuild(plan);
  for (const std::string& name : kernels) {
    BuildSettings build = settings.build;
    build.on_progress = [&](const BuildProgress& step) {
      settings.listener(KernelProgress{name, "checking: " + step.phase, step.fraction});
    };
    CheckRecipe(plan.recipes.at(name), build);
  }
  const RunInputs inputs =
      InputsOf(plan, settings.provenance.seed, settings.build, settings.programs);
  const FileLock lock = TakeRunDirectory(settings.out, inputs, settings.resume);
  return Engine(plan, hypervisor, settings).Run();
}

}  // namespace kverdict
