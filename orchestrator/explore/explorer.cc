#include "explore/explorer.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "explore/corpus.h"
#include "explore/findings.h"
#include "explore/generator.h"
#include "judge/discoveries.h"
#include "judge/excuses.h"
#include "judge/same_fault.h"
#include "kernel/audited.h"
#include "matrix/chance.h"
#include "util/files.h"
#include "util/interrupt.h"
#include "util/parallel.h"

namespace kverdict {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kScenariosInABoot = 30;
// A generation is drawn from what the ones before it found. Later ones learn less and are wider,
// which gives a cluster more to do at a time.
constexpr int kFewestBoots = 4, kMostBoots = 64;
// Sightings of one fault that are followed up, for as long as none has settled it.
constexpr int kMostLeads = 3;
// Host time to set aside for shrinking one finding.
constexpr Seconds kShrinkingTime{50};

struct Batch {
  std::vector<Sketch> sketches;
  std::vector<ScenarioOutcome> outcomes;
  std::vector<Lead> leads;               // Faults that are worth following up.
  std::vector<ScenarioOutcome> on_base;  // Of those that showed a fault, in order.
};

struct Case {
  Lead lead;
  std::vector<Lead> queue;  // The shortest sightings that have yet to be followed up.
  int leads = 0;
};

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
        runner_(kernels_, hypervisor, settings) {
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
    for (const Case& one : cases_) exploration.findings.push_back(one.lead.discovery);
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

  void Search() {
    blocks_.emplace(std::get<Kernel>(kernels_[kExploredSubject]));
    std::vector<std::string> names = request_.aim.files;
    std::ranges::copy(request_.aim.functions, std::back_inserter(names));
    guidance_ = {{}, request_.aim.functions, AreasSuggestedBy(names), request_.knobs};
    std::erase_if(guidance_.aimed_functions, std::not_fn(IsPlainSymbol));
    // A stall that only the subject gets would blame it for a race that the base has too.
    if (compared_) {
      const auto on_base = CountedFunctions(std::get<Kernel>(kernels_[kExploredBase]));
      std::erase_if(guidance_.aimed_functions, [&](const std::string& name) {
        return std::ranges::count(on_base, name) == 0;
      });
    }
    // A resumed run must begin from the same scenarios, so it reads a copy.
    const fs::path inherited = settings_.out / "explore/inherited";
    if (request_.reads_corpus && !fs::exists(settings_.out / "explore"))
      AddToCorpus(LoadCorpus(request_.corpus), inherited);
    corpus_ = LoadCorpus(inherited);
    began_ = Clock::now();
    for (int generation = 0; !Finished(); ++generation) {
      std::vector<Batch> batches = DrawGeneration(generation);
      InParallel(batches.size(), threads_, [&](std::size_t i) { RunBatch(batches[i]); });
      const auto known = std::ssize(corpus_);
      for (const Batch& batch : batches) Learn(batch);
      if (!request_.corpus.empty())
        AddToCorpus({corpus_.begin() + known, corpus_.end()}, request_.corpus);
      InParallel(batches.size(), threads_, [&](std::size_t i) { FindLeads(batches[i]); });
      for (const Batch& batch : batches)
        std::ranges::for_each(batch.leads, std::bind_front(&Explorer::Queue, this));
      Tell({});
      if (compared_) FollowUp();
    }
    // By now there is a choice among the scenarios that show each fault.
    while (FollowUp()) continue;
    if (explored_.exploration.scenarios < request_.scenarios && !Blamed()) throw Interrupted();
  }

  // Of a budget in time, up to half is left for shrinking.
  Clock::time_point End(bool with_shrinking) const {
    if (request_.scenarios > 0) return settings_.deadline;
    const Seconds shrinking =
        with_shrinking || compared_ ? Seconds() : kShrinkingTime * cases_.size() / threads_;
    const Seconds time = request_.time - std::min(shrinking, request_.time / 2);
    return std::min(settings_.deadline, began_ + std::chrono::ceil<std::chrono::seconds>(time));
  }

  static bool IsPlainSymbol(const std::string& name) {
    return RE2::FullMatch(name, R"([A-Za-z_][\w.]{0,100})");
  }

  static bool IsBlamed(const Case& one) {
    return WeighDiscovery(one.lead.discovery).outcome == RateTest::Outcome::kHigher;
  }

  bool Blamed() const {
    return request_.stop_at_blame && std::ranges::any_of(cases_, [&](const Case& one) {
             return IsBlamed(one) &&
                    ExcuseForRule(one.lead.discovery.fault, plan_.record) == nullptr;
           });
  }

  bool Finished() const {
    return Blamed() || Clock::now() > End(false) ||
           (request_.scenarios > 0 && drawn_ >= request_.scenarios);
  }

  std::vector<Batch> DrawGeneration(int generation) {
    std::vector<Batch> batches;
    for (int boot = 0; boot < std::clamp(generation, kFewestBoots, kMostBoots); ++boot) {
      const int size = request_.scenarios > 0
                           ? std::min(kScenariosInABoot, request_.scenarios - drawn_)
                           : kScenariosInABoot;
      if (size == 0) break;
      Dice dice(
          DeriveSeed(settings_.provenance.seed, fmt::format("explore {} {}", generation, boot)));
      batches.push_back({DrawBatch(size, dice)});
      drawn_ += size;
    }
    return batches;
  }

  std::vector<Sketch> DrawBatch(int size, Dice& dice) const {
    const SketchGuest guest =
        !aimed_.empty() && dice.Percent(30) ? dice.Among(aimed_).guest : DrawGuest(dice);
    // A scenario can move to any guest that has its CPUs and its cgroup version.
    const auto fitting = [&](const std::vector<Sketch>& pool) {
      std::vector<Sketch> fit;
      std::ranges::copy_if(pool, std::back_inserter(fit), [&](const Sketch& one) {
        return one.guest.vcpus == guest.vcpus && one.guest.v1 == guest.v1;
      });
      return fit;
    };
    const std::vector<Sketch> aimed = fitting(aimed_), kept = fitting(corpus_);
    std::vector<Sketch> sketches;
    while (std::ssize(sketches) < size) {
      const std::vector<Sketch>& parents = !aimed.empty() && dice.Percent(50) ? aimed : kept;
      sketches.push_back(!parents.empty() && dice.Percent(45)
                             ? Mutate(dice.Among(parents), guidance_, dice)
                             : DrawSketch(guest, guidance_, dice));
      sketches.back().guest = guest;
    }
    return sketches;
  }

  void RunBatch(Batch& batch) {
    if (Clock::now() > End(false)) return;
    batch.outcomes = runner_.Run(kExploredSubject, batch.sketches);
    std::vector<Sketch> faulty;
    for (std::size_t i = 0; compared_ && i < batch.outcomes.size(); ++i) {
      if (!batch.outcomes[i].faults.empty()) faulty.push_back(batch.sketches[i]);
    }
    batch.on_base = runner_.Run(kExploredBase, faulty);
    Tell(batch.outcomes);
  }

  void Learn(const Batch& batch) {
    for (std::size_t i = 0; i < batch.outcomes.size(); ++i) {
      const ScenarioOutcome& outcome = batch.outcomes[i];
      if (!outcome.valid)
        throw HostError("a scenario is no valid matrix", TestYaml("", batch.sketches[i]));
      ++explored_.exploration.scenarios;
      LearnBlocks(batch.sketches[i], outcome);
      for (const Area area : AreasOf(batch.sketches[i])) {
        ++guidance_.tried.at(int(area));
        guidance_.fatal.at(int(area)) += outcome.ended_boot ? 1 : 0;
      }
      for (const Fault& fault : outcome.faults) ++CaseOf(fault).lead.discovery.scenarios;
    }
    for (const ScenarioOutcome& outcome : batch.on_base)
      std::ranges::copy(outcome.faults, std::back_inserter(of_base_.faults));
    explored_.exploration.blocks = int(explored_.blocks.size());
  }

  void FindLeads(Batch& batch) {
    std::vector<Lead> doubtful;
    auto control = batch.on_base.begin();
    for (std::size_t i = 0; i < batch.outcomes.size(); ++i) {
      const std::vector<Fault>& faults = batch.outcomes[i].faults;
      const ScenarioOutcome* on_base = compared_ && !faults.empty() ? &*control++ : nullptr;
      for (const Fault& fault : faults) {
        if (on_base != nullptr && on_base->Find(fault) != nullptr) continue;
        (of_base_.Find(fault) != nullptr ? doubtful : batch.leads)
            .push_back({{.fault = fault}, batch.sketches[i]});
      }
    }
    std::ranges::move(SteadyLeads(std::move(doubtful), runner_), std::back_inserter(batch.leads));
  }

  void LearnBlocks(const Sketch& sketch, const ScenarioOutcome& outcome) {
    bool fresh = false, aimed = false;
    for (const Block block : outcome.blocks) {
      aimed |= request_.aim.blocks.contains(block);
      if (!explored_.blocks.insert(block).second) continue;
      fresh = true;
      const std::string function = blocks_->FunctionOf(block);
      if (IsPlainSymbol(function) && std::ranges::count(guidance_.functions, function) == 0)
        guidance_.functions.push_back(function);
    }
    // Its offspring would mostly show the same fault, and end their boots.
    if (!outcome.faults.empty()) return;
    if (fresh) corpus_.push_back(sketch);
    if (aimed) aimed_.push_back(sketch);
  }

  Case& CaseOf(const Fault& fault) {
    const auto known = std::ranges::find_if(
        cases_, [&](const Case& one) { return SameFault(one.lead.discovery.fault, fault, true); });
    if (known != cases_.end()) return *known;
    if (!compared_) settings_.listener(FaultSeen{"exploring", fault.title});
    return cases_.emplace_back(Case{{{.name = FreeName(fault), .fault = fault}}});
  }

  void Queue(const Lead& lead) {
    std::vector<Lead>& queue = CaseOf(lead.discovery.fault).queue;
    queue.push_back(lead);
    std::ranges::stable_sort(queue, {}, [](const Lead& one) { return CountSteps(one.sketch); });
    queue.resize(std::min<std::size_t>(queue.size(), kMostLeads));
  }

  std::string FreeName(const Fault& fault) const {
    const std::string stem = NameOfFinding(fault);
    std::string name = stem;
    const auto taken = [&](const Case& one) { return one.lead.discovery.name == name; };
    for (int number = 2; std::ranges::any_of(cases_, taken); ++number)
      name = fmt::format("{}-{}", stem, number);
    return name;
  }

  // Returns whether there was anything to follow up.
  bool FollowUp() {
    std::vector<Case*> open;
    for (Case& one : cases_) {
      Discovery& discovery = one.lead.discovery;
      discovery.on_base |= of_base_.Find(discovery.fault) != nullptr;
      const bool settled = compared_ ? IsBlamed(one) : discovery.repeats;
      const int most_leads = !compared_ && Clock::now() > End(true) ? 1 : kMostLeads;
      if (!one.queue.empty() && !Blamed() && !settled && one.leads < most_leads)
        open.push_back(&one);
    }
    // What the base has never shown is the most likely to be the series' doing, and what the kernel
    // says of itself matters more than a rule.
    std::ranges::stable_sort(open, {}, [](const Case* one) {
      const Discovery& discovery = one->lead.discovery;
      return std::pair(discovery.on_base, discovery.fault.title.starts_with(TitleOfRule("")));
    });
    // A fixed number at a time, so that where it stops does not depend on the host.
    const std::size_t step = request_.stop_at_blame ? 2 : open.size();
    for (std::size_t first = 0; first < open.size() && !Blamed(); first += step) {
      InParallel(std::min(step, open.size() - first), threads_,
                 [&](std::size_t i) { Pursue(*open[first + i]); });
    }
    // Those that were passed over are neither the base's nor the series'.
    if (Blamed()) {
      std::erase_if(cases_,
                    [](const Case& one) { return one.leads == 0 && !one.lead.discovery.on_base; });
    }
    return !open.empty();
  }

  void Pursue(Case& one) {
    Lead lead = one.queue.front();
    one.queue.erase(one.queue.begin());
    Discovery& discovery = lead.discovery;
    discovery.name = one.lead.discovery.name;
    discovery.scenarios = one.lead.discovery.scenarios;
    discovery.on_base = one.lead.discovery.on_base;
    ++one.leads;
    if (compared_) {
      Step("trying on both kernels: " + discovery.fault.title);
      TryOnBothKernels(lead, runner_);
      discovery.on_base |= std::ranges::count(discovery.without, true) > 0;
    }
    if (!compared_ || WeighDiscovery(discovery).outcome != RateTest::Outcome::kNotHigher) {
      Step("writing a matrix for: " + discovery.fault.title);
      // What is too rare to blame is too rare to shrink.
      if (!compared_ || IsBlamed({lead})) ShrinkLead(lead, compared_, End(true), runner_);
      discovery.fault.excerpt = kernels_.LookupIn(kExploredSubject).decode(discovery.fault.excerpt);
      discovery.steps = CountSteps(lead.sketch);
      discovery.vcpus = lead.sketch.guest.vcpus;
      WriteFinding(lead, plan_, settings_);
    } else {
      fs::remove(settings_.out / "findings" / (discovery.name + ".yaml"));
    }
    one.lead = std::move(lead);
  }

  void Step(const std::string& text) {
    const std::lock_guard lock(telling_);
    settings_.listener(StepBegun{text});
  }

  // As each boot ends, and so before its generation is learnt from.
  void Tell(const std::vector<ScenarioOutcome>& more) {
    const std::lock_guard lock(telling_);
    ran_ += int(more.size());
    for (const ScenarioOutcome& outcome : more)
      blocks_run_.insert(outcome.blocks.begin(), outcome.blocks.end());
    settings_.listener(
        ExploringProgress{ran_, request_.scenarios, int(blocks_run_.size()), int(cases_.size())});
  }

  const Plan& plan_;
  const ExploreRequest& request_;
  const RunSettings& settings_;
  const bool compared_;
  const int threads_;
  Kernels kernels_;
  ScenarioRunner runner_;
  std::optional<BlockMap> blocks_;
  Clock::time_point began_;

  Guidance guidance_;
  std::vector<Sketch> corpus_, aimed_;
  std::vector<Case> cases_;
  ScenarioOutcome of_base_;  // All the faults that the base has shown.
  int drawn_ = 0;
  Explored explored_;

  std::mutex telling_;
  int ran_ = 0;
  std::set<Block> blocks_run_;
};

}  // namespace

Explored Explore(const Plan& plan, const ExploreRequest& request, Hypervisor& hypervisor,
                 const RunSettings& settings) {
  return Explorer(plan, request, hypervisor, settings).Run();
}

}  // namespace kverdict
