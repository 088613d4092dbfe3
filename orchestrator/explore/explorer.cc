#include "explore/explorer.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "explore/corpus.h"
#include "explore/fault_groups.h"
#include "explore/supply.h"
#include "judge/discoveries.h"
#include "judge/excuses.h"
#include "judge/same_fault.h"
#include "kernel/audited.h"
#include "matrix/chance.h"
#include "util/files.h"
#include "util/interrupt.h"
#include "util/ordered_pool.h"

namespace kverdict {
namespace {

using Clock = std::chrono::steady_clock;
using Conclusion = OrderedPool::Conclusion;

// The first boots are short, so that a review meets several kinds of guest.
constexpr int kShortBoots = 10, kScenariosInAShortBoot = 30, kScenariosInALongBoot = 60;
// How many batches are drawn before the first of them is learnt from. Later there is less to learn
// and there are more, which gives a cluster more to do at a time.
constexpr int kFewestAtATime = 4, kMostAtATime = 64;
// Without a base, shrinking waits for a choice among the scenarios that show each fault.
constexpr int kBatchesBeforeShrinking = 40;
// Host time to set aside for shrinking one finding.
constexpr Seconds kShrinkingTime{50};

struct Batch {
  std::vector<Sketch> sketches;
  std::vector<ScenarioOutcome> outcomes;
  std::vector<ScenarioOutcome> on_base;  // Of those that showed a fault, in order.
};

// Everything is decided on one thread, as the pool concludes each piece of work.
class Explorer {
 public:
  Explorer(const Plan& plan, const ExploreRequest& request, Hypervisor& hypervisor,
           const RunSettings& settings)
      : plan_(plan),
        request_(request),
        settings_(settings),
        compared_(plan.recipes.contains(kExploredBase)),
        threads_(std::min(plan.guests, settings.guests)),
        kernels_(plan, settings.build, settings.listener),
        runner_(kernels_, hypervisor, settings),
        faults_(compared_) {
    explored_.exploration.compared = compared_;
  }

  Explored Run() {
    Exploration& exploration = explored_.exploration;
    try {
      if (Build(kExploredSubject) && (!compared_ || Build(kExploredBase))) Search();
      exploration.done = true;
    } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): it is then not done.
    } catch (const HostError& error) {
      exploration.trouble = FaultOf(error).title;
      exploration.done = true;
    }
    exploration.findings = faults_.discoveries();
    if (supply_) explored_.blocks = supply_->blocks();
    exploration.blocks = int(explored_.blocks.size());
    explored_.kernels = kernels_.Records();
    return std::move(explored_);
  }

 private:
  bool Build(const std::string& name) {
    kernels_.Build(name);
    const Fault* fault = std::get_if<Fault>(&kernels_[name]);
    if (fault == nullptr) return true;
    explored_.exploration.trouble = fmt::format("{}: {}", name, fault->title);
    explored_.exploration.unaudited = fault->kind == Fault::Kind::kUnaudited;
    return false;
  }

  Guidance FirstGuidance() const {
    std::vector<std::string> names = request_.aim.files;
    std::ranges::copy(request_.aim.functions, std::back_inserter(names));
    Guidance guidance{{}, request_.aim.functions, AreasSuggestedBy(names), request_.knobs};
    std::erase_if(guidance.aimed_functions, std::not_fn(IsPlainSymbol));
    // A stall that only the subject gets would blame it for a race that the base has too.
    if (compared_) {
      const auto on_base = CountedFunctions(std::get<Kernel>(kernels_[kExploredBase]));
      std::erase_if(guidance.aimed_functions, [&](const std::string& name) {
        return std::ranges::count(on_base, name) == 0;
      });
    }
    return guidance;
  }

  // A resumed run must begin from the same scenarios, so it reads a copy.
  std::vector<Sketch> InheritedCorpus() const {
    const fs::path inherited = settings_.out / "explore/inherited";
    if (request_.reads_corpus && !fs::exists(settings_.out / "explore"))
      AddToCorpus(LoadCorpus(request_.corpus), inherited);
    return LoadCorpus(inherited);
  }

  void Search() {
    block_map_.emplace(std::get<Kernel>(kernels_[kExploredSubject]));
    supply_.emplace(FirstGuidance(), request_.aim.blocks, InheritedCorpus(),
                    [this](Block block) { return block_map_->FunctionOf(block); });
    const Clock::time_point began = Clock::now();
    end_ = EndAfter(began, request_.time);
    OrderedPool pool(threads_);
    do {
      // Of a budget in time, up to half is left for shrinking.
      unshrunk_ = compared_ ? 0 : faults_.unconcluded();
      const Seconds shrinking = kShrinkingTime * unshrunk_.load();
      if (!DrawnEnough())
        end_of_drawing_ =
            EndAfter(began, request_.time - std::min(shrinking / threads_, request_.time / 2));
      while (!DrawnEnough() && drawn_batches_ - learnt_batches_ <
                                   std::clamp(learnt_batches_ / 4, kFewestAtATime, kMostAtATime)) {
        SubmitBatch(pool);
      }
      if (learnt_batches_ >= (compared_ ? kFewestAtATime : kBatchesBeforeShrinking) ||
          (DrawnEnough() && drawn_batches_ - learnt_batches_ < (compared_ ? 1 : kFewestAtATime))) {
        SubmitLeads(pool);
      }
    } while (pool.ConcludeNext() && !Blamed());
    if (Blamed()) {
      runner_.Abandon();
      faults_.ForgetUntried();
    } else if (explored_.exploration.scenarios < request_.scenarios) {
      throw Interrupted();
    }
  }

  Clock::time_point EndAfter(Clock::time_point began, Seconds time) const {
    if (request_.scenarios > 0) return settings_.deadline;
    return std::min(settings_.deadline, began + std::chrono::ceil<std::chrono::seconds>(time));
  }

  // Each finding that has yet to be shrunk gets as much of the time that is left.
  Clock::time_point EndOfShare() const {
    const Clock::time_point now = Clock::now();
    if (request_.scenarios > 0) return end_;
    return now + (end_ - now) / std::max(1, unshrunk_ / threads_);
  }

  bool DrawnEnough() const {
    return Clock::now() > end_of_drawing_.load() ||
           (request_.scenarios > 0 && drawn_ >= request_.scenarios);
  }

  bool Blamed() const {
    return request_.stop_at_blame &&
           std::ranges::any_of(faults_.discoveries(), [&](const Discovery& one) {
             return IsBlamed(one) && ExcuseForRule(one.fault, plan_.record) == nullptr;
           });
  }

  void SubmitBatch(OrderedPool& pool) {
    int size = drawn_batches_ < kShortBoots ? kScenariosInAShortBoot : kScenariosInALongBoot;
    if (request_.scenarios > 0) size = std::min(size, request_.scenarios - drawn_);
    drawn_ += size;
    const std::string purpose = fmt::format("explore {}", drawn_batches_++);
    pool.Submit([this, &pool,
                 sketches = supply_->Draw(size, DeriveSeed(settings_.provenance.seed, purpose))] {
      return Conclusion([this, &pool, batch = RunBatch(sketches)] {
        Learn(batch);
        QueueLeads(batch, pool);
      });
    });
  }

  Batch RunBatch(const std::vector<Sketch>& sketches) {
    if (Clock::now() > end_of_drawing_.load()) return {};
    Batch batch{sketches, runner_.Run(kExploredSubject, sketches)};
    std::vector<Sketch> faulty;
    for (std::size_t i = 0; compared_ && i < sketches.size(); ++i) {
      if (!batch.outcomes[i].faults.empty()) faulty.push_back(sketches[i]);
    }
    batch.on_base = runner_.Run(kExploredBase, faulty);
    return batch;
  }

  // A scenario that breaks a rule which the series changes on purpose has reached the new code.
  ScenarioOutcome Unexcused(ScenarioOutcome outcome) const {
    std::erase_if(outcome.faults,
                  [&](const Fault& one) { return ExcuseForRule(one, plan_.record) != nullptr; });
    return outcome;
  }

  void Learn(const Batch& batch) {
    ++learnt_batches_;
    int& scenarios = explored_.exploration.scenarios;
    std::vector<Sketch> kept;
    for (std::size_t i = 0; i < batch.outcomes.size(); ++i) {
      const ScenarioOutcome& outcome = batch.outcomes[i];
      if (!outcome.valid)
        throw HostError("a scenario is no valid matrix", TestYaml("", batch.sketches[i]));
      ++scenarios;
      if (supply_->Learn(batch.sketches[i], Unexcused(outcome))) kept.push_back(batch.sketches[i]);
      for (const Fault& fault : outcome.faults) {
        if (faults_.Count(fault) && !compared_) Tell(FaultSeen{"exploring", fault.title});
      }
    }
    for (const ScenarioOutcome& outcome : batch.on_base) {
      for (const Fault& fault : outcome.faults) faults_.CountOnBase(fault);
    }
    if (!request_.corpus.empty()) AddToCorpus(kept, request_.corpus);
    if (batch.outcomes.empty()) return;
    Tell(ExploringProgress{scenarios, request_.scenarios, int(supply_->blocks().size()),
                           faults_.size()});
  }

  void QueueLeads(const Batch& batch, OrderedPool& pool) {
    std::vector<Lead> doubtful;
    auto control = batch.on_base.begin();
    for (std::size_t i = 0; i < batch.outcomes.size(); ++i) {
      const std::vector<Fault>& faults = batch.outcomes[i].faults;
      const ScenarioOutcome* on_base = compared_ && !faults.empty() ? &*control++ : nullptr;
      for (const Fault& fault : faults) {
        if (on_base != nullptr && on_base->Find(fault) != nullptr) continue;
        Lead lead{{.fault = fault}, batch.sketches[i]};
        const auto alike = [&](auto& other) {
          return SameFault(other.discovery.fault, fault, true);
        };
        if (!faults_.BaseHasShown(fault)) {
          faults_.Queue(lead);
        } else if (std::ranges::count_if(doubtful, alike) < FaultGroups::kMostLeads) {
          doubtful.push_back(std::move(lead));
        }
      }
    }
    if (doubtful.empty()) return;
    pool.Submit([this, doubtful] {
      return Conclusion([this, steady = SteadyLeads(doubtful, runner_)] {
        for (const Lead& lead : steady) faults_.Queue(lead);
      });
    });
  }

  void SubmitLeads(OrderedPool& pool) {
    const bool late = !compared_ && Clock::now() > end_;
    std::vector<Lead> leads = faults_.TakeLeads(late ? 1 : FaultGroups::kMostLeads);
    // A series that is to blame should be told so before more scenarios run.
    const auto place = compared_ ? OrderedPool::Place::kFirst : OrderedPool::Place::kLast;
    if (compared_) std::ranges::reverse(leads);
    for (const Lead& lead : leads) {
      pool.Submit(
          [this, lead] { return Conclusion([this, found = FollowUp(lead)] { Record(found); }); },
          place);
    }
  }

  bool IsTheBases(const Discovery& discovery) const {
    return compared_ && WeighDiscovery(discovery).outcome == RateTest::Outcome::kNotHigher;
  }

  Lead FollowUp(Lead lead) {
    Discovery& discovery = lead.discovery;
    if (compared_) {
      Tell(StepBegun{"trying on both kernels: " + discovery.fault.title});
      TryOnBothKernels(lead, runner_);
      discovery.on_base |= std::ranges::count(discovery.without, true) > 0;
    }
    if (IsTheBases(discovery)) return lead;
    Tell(StepBegun{"writing a matrix for: " + discovery.fault.title});
    // What is too rare to blame is too rare to shrink.
    if (!compared_ || IsBlamed(discovery)) ShrinkLead(lead, compared_, EndOfShare(), runner_);
    discovery.fault.excerpt = kernels_.LookupIn(kExploredSubject).decode(discovery.fault.excerpt);
    discovery.steps = CountSteps(lead.sketch);
    discovery.vcpus = lead.sketch.guest.vcpus;
    return lead;
  }

  void Record(const Lead& lead) {
    if (IsTheBases(lead.discovery)) {
      fs::remove(settings_.out / "findings" / (lead.discovery.name + ".yaml"));
    } else {
      WriteFinding(lead, plan_, settings_);
    }
    faults_.Conclude(lead);
  }

  void Tell(const RunEvent& event) {
    const std::lock_guard lock(telling_);
    settings_.listener(event);
  }

  const Plan& plan_;
  const ExploreRequest& request_;
  const RunSettings& settings_;
  const bool compared_;
  const int threads_;
  Kernels kernels_;
  ScenarioRunner runner_;
  std::mutex telling_;

  Clock::time_point end_;
  std::atomic<Clock::time_point> end_of_drawing_ = Clock::time_point::max();
  std::atomic<int> unshrunk_ = 0;
  std::optional<BlockMap> block_map_;
  std::optional<ScenarioSupply> supply_;
  FaultGroups faults_;
  int drawn_ = 0, drawn_batches_ = 0, learnt_batches_ = 0;
  Explored explored_;
};

}  // namespace

Explored Explore(const Plan& plan, const ExploreRequest& request, Hypervisor& hypervisor,
                 const RunSettings& settings) {
  return Explorer(plan, request, hypervisor, settings).Run();
}

}  // namespace kverdict
