#include "judge/blame.h"

#include <fmt/core.h>

#include <algorithm>

#include "judge/checks.h"
#include "judge/excuses.h"
#include "judge/same_fault.h"

namespace kverdict {
namespace {

using FaultKind = Fault::Kind;
using Trials = std::vector<const Trial*>;

constexpr const char* kAwaited = "the trials that would tell have not run";

bool Shows(const Trial& trial, const Fault& fault) {
  return std::ranges::any_of(trial.faults,
                             [&](const Fault& other) { return SameFault(fault, other, true); });
}

// Whether it stopped before it could come to a fault.
bool EndedEarly(const Trial& trial) {
  return Crashed(trial) || FaultOfKind(trial, {FaultKind::kRefusal, FaultKind::kLacking});
}

Occurrences OccurrencesIn(const Trials& trials, auto shows) {
  Occurrences seen;
  for (const Trial* trial : trials) {
    const bool blind = FaultOfKind(*trial, {FaultKind::kHost, FaultKind::kNoise}) != nullptr;
    const bool hit = shows(*trial);
    seen.push_back(blind && !hit ? std::nullopt : std::optional(hit));
  }
  return seen;
}

// Whether a criterion speaks of this arm's crashes, as a reproducer's does.
bool CrashesAreJudged(const Cell& cell, std::size_t arm) {
  return std::ranges::any_of(cell.criteria, [&](const Criterion& criterion) {
    return std::ranges::any_of(MetricsIn(criterion.comparison), [&](const Expression* metric) {
      return metric->arm == arm && metric->metric.starts_with("kernel.");
    });
  });
}

// A kernel that checks itself is slow, so a job or a step may well fail on it. The audited one
// fails to build only if the plain one does.
bool CountsInCheck(const Fault& fault, const Trial& trial) {
  if (fault.kind == FaultKind::kBuild) return !trial.kernel.ends_with(CheckKernel("", kAuditCheck));
  return fault.kind == FaultKind::kSplat || fault.kind == FaultKind::kHost;
}

std::vector<Finding> FindingsIn(const Trials& trials) {
  std::vector<Finding> findings;
  for (const Trial* trial : trials) {
    for (const Fault& fault : trial->faults) {
      // Of a disturbed attempt, only what the kernel did is news.
      if (trial->purpose == Purpose::kDisturbed && fault.kind == FaultKind::kNoise) continue;
      if (trial->purpose == Purpose::kCheck && !CountsInCheck(fault, *trial)) continue;
      auto same = std::ranges::find_if(findings, [&](const Finding& finding) {
        const Fault& known = finding.fault;
        return known.title == fault.title && SameFault(known, fault, true) &&
               (!known.origin || !fault.origin || known.origin->line == fault.origin->line);
      });
      if (same == findings.end()) {
        same = findings.insert(same, {fault, trial->arm, trial->kernel, 0, int(trials.size())});
        same->trial = trial->id;
      }
      ++same->count;
    }
  }
  return findings;
}

}  // namespace

Blame FaultJudge::OnCell(const Cell& cell) {
  Blame blame;
  const auto raise = [&](Consequence consequence, const std::string& reason, const Trial& trial) {
    if (consequence <= blame.consequence) return;
    blame.consequence = consequence;
    blame.reason = reason;
    blame.witness = trial.boot.empty() || consequence == Consequence::kSkip ? "" : trial.id;
  };
  // Returns whether a splat among them has consequences.
  const auto rule_on = [&](const Trials& trials) {
    bool splat_counts = false;
    for (Finding& finding : FindingsIn(trials)) {
      const Trial& trial = *evidence_.Find(finding.trial);
      const Ruling ruling = OnFault(finding.fault, trial);
      const FaultKind kind = finding.fault.kind;
      finding.blamed = ruling.consequence == Consequence::kFail;
      finding.reason = ruling.reason;
      finding.rate = ruling.rate;
      splat_counts |= kind == FaultKind::kSplat && ruling.consequence != Consequence::kNone;
      const bool grave = kind == FaultKind::kSplat || kind == FaultKind::kBuild;
      if (grave && ruling.consequence != Consequence::kNone)
        blame.excusable = Excusable::kOnlyByWaiver;
      raise(ruling.consequence, fmt::format("{}: {}", finding.kernel, finding.fault.title), trial);
      blame.findings.push_back(std::move(finding));
    }
    return splat_counts;
  };
  for (std::size_t arm = 0; arm < cell.arms.size(); ++arm) {
    const Trials& trials = evidence_.of(cell).by_arm[arm];
    const bool splat_counts = rule_on(trials);
    const auto crash = std::ranges::find_if(trials, [](const Trial* one) {
      return Crashed(*one) && FaultOfKind(*one, {FaultKind::kNoise}) == nullptr;
    });
    if (crash == trials.end() || splat_counts || CrashesAreJudged(cell, arm)) continue;
    const std::string& base = evidence_.ControlOf(cell.arms[arm].kernel);
    raise(Consequence::kError,
          fmt::format("{} crashed{}", cell.arms[arm].kernel,
                      base.empty() ? "" : fmt::format(", as {} does", base)),
          **crash);
  }
  for (const Trial* check : evidence_.of(cell).checks) rule_on({check});
  rule_on(evidence_.of(cell).disturbed);
  return blame;
}

FaultJudge::Ruling FaultJudge::OnFault(const Fault& fault, const Trial& trial) {
  const std::string& base = evidence_.ControlOf(trial.kernel);
  const FaultKind kind = fault.kind;
  const bool ran_again = trial.purpose == Purpose::kDisturbed;
  // What a refusal kept from being gathered is that refusal's doing.
  if (kind == FaultKind::kLost && FaultOfKind(trial, {FaultKind::kRefusal})) return {};
  if (kind == FaultKind::kNoise || kind == FaultKind::kLost || kind == FaultKind::kNoLoad) {
    return {ran_again ? Consequence::kNone : Consequence::kDoubt};
  }
  if (kind == FaultKind::kHost) return {ran_again ? Consequence::kNone : Consequence::kError};
  if (kind == FaultKind::kUnaudited || kind == FaultKind::kRestarted) return {Consequence::kSkip};
  if (const Excuse* excuse = ExcuseForRule(fault, evidence_.plan())) {
    return {Consequence::kNone, "changed on purpose: " + excuse->reason};
  }
  if (kind == FaultKind::kSplat && !base.empty() && sightings_.Showed(base, fault, trial.cell)) {
    return {Consequence::kNone, base + " shows it too"};
  }
  if (ran_again || HostMayHaveCaused(fault, trial)) {
    if (base.empty() || kind == FaultKind::kLacking) return {};
    return {Consequence::kDoubt, "the host disturbed that boot, and may be the cause"};
  }
  if (base.empty()) {
    if (kind == FaultKind::kSplat || (kind == FaultKind::kLeftover && evidence_.plan().review))
      return {};
    return {kind == FaultKind::kLacking ? Consequence::kSkip : Consequence::kError};
  }
  if (kind == FaultKind::kBuild) return OnBuild(trial);
  if (kind == FaultKind::kSplat) return OnSplat(fault, sightings_.Representative(trial, fault));
  if (kind == FaultKind::kRefusal && !evidence_.plan().review) {
    const std::string& adds = evidence_.CellOf(trial)->adds;
    if (!adds.empty()) return {Consequence::kFail, "it is meant to add " + adds};
    if (!evidence_.plan().tests_rates) return {Consequence::kFail};
  }
  return OnRepeatable(fault, trial);
}

// The source builds without any patch, but the control may have some of them too.
FaultJudge::Ruling FaultJudge::OnBuild(const Trial& trial) {
  const KernelSpec& base = evidence_.matrix().kernels.at(evidence_.ControlOf(trial.kernel));
  const PlanRecord& plan = evidence_.plan();
  if (!plan.tests_rates || (!plan.review && base.patches.empty())) return {Consequence::kFail};
  const Trials controls = WantControls(trial, 1);
  if (controls.empty()) return {Consequence::kPending, kAwaited};
  if (FaultOfKind(*controls.front(), {FaultKind::kBuild}) == nullptr) return {Consequence::kFail};
  return {Consequence::kError, controls.front()->kernel + " does not build either"};
}

// A splat may be the late result of an earlier trial, so whole boots are repeated.
FaultJudge::Ruling FaultJudge::OnSplat(const Fault& splat, const Trial& trial) {
  const std::string& base = evidence_.ControlOf(trial.kernel);
  const Cell& cell = *evidence_.CellOf(trial);
  const auto first_rounds = [&](const Cell* of) {
    Trials trials = of == nullptr ? Trials{} : evidence_.of(*of).by_arm[evidence_.ArmOf(trial)];
    std::erase_if(trials, [&](const Trial* one) {
      return one != &trial && (one->purpose != Purpose::kRound || one->round > cell.fewest_rounds);
    });
    return trials;
  };
  const bool check = trial.purpose == Purpose::kCheck;
  const Trials own = check ? Trials{&trial} : first_rounds(&cell);
  const Trials copied = first_rounds(check ? nullptr : evidence_.BaseCopyOf(cell));
  const auto seen = [&](const Trial& one) { return sightings_.InBootOf(one, splat); };
  // The first of each has the splat's own seed. That control most often settles it.
  int replay_count = trial.mode == Mode::kVirtual ? 1 : 0, control_count = 1;
  while (true) {
    const Trials controls =
        evidence_.WantRepeats(trial, {Purpose::kControl, control_count, true}, wanted_);
    if (controls.empty()) return {Consequence::kPending, kAwaited};
    const Trials replays =
        evidence_.WantRepeats(trial, {Purpose::kReplay, replay_count, true}, wanted_);
    if (std::ssize(replays) < replay_count || std::ssize(controls) < control_count) {
      return {Consequence::kPending, kAwaited};
    }
    if (auto trouble = OnTrouble(controls)) return *trouble;
    if (auto trouble = OnTrouble(replays)) return *trouble;
    if (Crashed(trial) && std::ranges::any_of(controls, [](auto* one) { return Crashed(*one); })) {
      return {Consequence::kError, base + " crashes too, in another way"};
    }
    if (trial.mode == Mode::kVirtual && !Shows(*replays.front(), splat)) {
      return {Consequence::kDoubt, fmt::format("a replay of {} did not show it", trial.id)};
    }
    Trials with = own, without = copied;
    if (replays.size() > 1) with.insert(with.end(), replays.begin() + 1, replays.end());
    // The copy has run that seed already.
    without.insert(without.end(), controls.begin() + (copied.empty() ? 0 : 1), controls.end());
    const RateTest test = Compare(OccurrencesIn(with, seen),
                                  OccurrencesIn(without, [](const Trial&) { return false; }));
    if (test.outcome != RateTest::Outcome::kWanting) {
      Ruling ruling = OnRate(test, base, Consequence::kDoubt);
      // Another build of the base settles a doubt. It cannot excuse a rate that has risen.
      const std::string* other = sightings_.BuildThatShowed(base, splat, trial.cell);
      if (ruling.consequence == Consequence::kFail || other == nullptr) return ruling;
      return {Consequence::kNone, *other + " shows it too"};
    }
    const int more = test.subject_trials - int(with.size());
    if (more > 0) replay_count = std::max(replay_count, 1) + more;
    control_count += std::max(0, test.base_trials - int(without.size()));
  }
}

// A refusal, a missing file, a job's failure or a refused clean-up: each belongs to one trial.
FaultJudge::Ruling FaultJudge::OnRepeatable(const Fault& fault, const Trial& shown) {
  const Cell& cell = *evidence_.CellOf(shown);
  const auto shows = [&](const Trial& one) { return Shows(one, fault); };
  // Further rounds are added at the end, where they do not move the first occurrence.
  Trials own = evidence_.of(cell).by_arm[evidence_.ArmOf(shown)];
  const Trial& trial = **std::ranges::find_if(own, [&](const Trial* one) { return shows(*one); });
  std::stable_partition(own.begin(), own.end(),
                        [](const Trial* one) { return one->purpose == Purpose::kConfirm; });
  for (int count = 1;;) {
    const Trials controls = WantControls(trial, count);
    if (std::ssize(controls) < count) return {Consequence::kPending, kAwaited};
    if (auto trouble = OnTrouble(controls)) return *trouble;
    for (const Trial* control : controls) {
      if (auto ruling = OnControl(fault, trial, *control)) return *ruling;
    }
    const std::string& base = controls.front()->kernel;
    if (fault.kind == FaultKind::kLacking) return {Consequence::kFail, base + " has it"};
    // To refuse a later step, such as another value for the same file, is another fault.
    const auto later = [&](const Trial* one) {
      return fault.kind == FaultKind::kRefusal && one->steps > trial.steps;
    };
    const bool got_past = std::ranges::any_of(
        controls, [&](auto* one) { return one->seed == trial.seed && later(one); });
    const auto base_shows = [&](const Trial& one) {
      return shows(one) && !(got_past && later(&one));
    };
    const RateTest test = Compare(OccurrencesIn(own, shows), OccurrencesIn(controls, base_shows));
    if (test.outcome != RateTest::Outcome::kWanting) {
      if (test.outcome != RateTest::Outcome::kNotHigher)
        return OnRate(test, base,
                      fault.kind == FaultKind::kJob ? Consequence::kError : Consequence::kDoubt);
      if (fault.kind == FaultKind::kLeftover) {
        // The trial's figures are whole, so a review can still compare them.
        return {evidence_.plan().review ? Consequence::kNone : Consequence::kRefusedByBoth,
                base + " does that too"};
      }
      if (!cell.adds.empty()) return {Consequence::kDoubt, "neither kernel provides " + cell.adds};
      return {Consequence::kRefusedByBoth, base + " refuses it too"};
    }
    if (std::ssize(own) < test.subject_trials) {
      const int confirmations = int(std::ranges::count(own, Purpose::kConfirm, &Trial::purpose));
      evidence_.WantRounds(cell, Purpose::kRound, test.subject_trials - confirmations, wanted_);
      WantControls(trial, test.base_trials);
      return {Consequence::kPending, kAwaited};
    }
    count = test.base_trials;
  }
}

std::optional<FaultJudge::Ruling> FaultJudge::OnControl(const Fault& fault, const Trial& trial,
                                                        const Trial& control) const {
  const std::string& base = control.kernel;
  if (fault.kind == FaultKind::kLacking) {
    if (FaultOfKind(control, {FaultKind::kLacking}))
      return Ruling{Consequence::kSkip, base + " lacks it too"};
    if (Crashed(control)) return Ruling{Consequence::kError, base + " crashed"};
    return std::nullopt;
  }
  if (fault.kind == FaultKind::kJob && FaultOfKind(control, {FaultKind::kJob})) {
    return Ruling{Consequence::kError, fmt::format("a job fails on {} too", base)};
  }
  const bool earlier = control.seed == trial.seed && control.steps < trial.steps;
  if (!EndedEarly(control) || (Shows(control, fault) && !earlier)) return std::nullopt;
  if (fault.unkillable) return Ruling{Consequence::kFail, "no program can do that by itself"};
  if (fault.kind == FaultKind::kJob) {
    return Ruling{Consequence::kError,
                  base + " cannot run this test, so the job itself may be at fault"};
  }
  // Either the base got past the step that the subject refuses, or the subject has a new interface.
  const bool got_past = !Crashed(control) && control.steps > trial.steps;
  if (fault.kind == FaultKind::kLeftover || got_past) return std::nullopt;
  return Ruling{evidence_.plan().review ? Consequence::kDoubt : Consequence::kError,
                base + " does not get past that step either"};
}

std::optional<FaultJudge::Ruling> FaultJudge::OnTrouble(const Trials& repeats) {
  for (const Trial* repeat : repeats) {
    if (const Fault* fault = FaultOfKind(*repeat, {FaultKind::kHost, FaultKind::kBuild})) {
      return Ruling{Consequence::kError,
                    fmt::format("{} could not run: {}", repeat->id, fault->title)};
    }
  }
  return std::nullopt;
}

FaultJudge::Ruling FaultJudge::OnRate(const RateTest& test, const std::string& base,
                                      Consequence if_unclear) {
  const std::string counts = fmt::format("it happened in {} trials, and on {} in {}",
                                         ToString(test.subject), base, ToString(test.base));
  if (test.outcome == RateTest::Outcome::kHigher)
    return {Consequence::kFail, counts, double(test.subject.hits) / test.subject.trials};
  return {if_unclear, counts + ", which may be chance"};
}

Trials FaultJudge::WantControls(const Trial& trial, int count) {
  const Cell* copy = evidence_.BaseCopyOf(*evidence_.CellOf(trial));
  const std::size_t arm = evidence_.ArmOf(trial);
  if (copy == nullptr)
    return evidence_.WantRepeats(trial, {Purpose::kControl, count, false}, wanted_);
  evidence_.WantRounds(*copy, Purpose::kRound, count, wanted_);
  Trials trials;
  for (const Round& round : evidence_.of(*copy).rounds) trials.push_back(round[arm]);
  return trials;
}

RateTest FaultJudge::Compare(const Occurrences& subject, const Occurrences& base) const {
  return evidence_.plan().tests_rates ? CompareRates(subject, base)
                                      : CompareOccurrence(subject, base);
}

}  // namespace kverdict
