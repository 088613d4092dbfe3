#include "judge/discoveries.h"

#include <fmt/core.h>

#include <algorithm>

#include "judge/cell_verdict.h"
#include "judge/excuses.h"

namespace kverdict {
namespace {

// Stock kernels break rules now and then too, in races that few runs meet.
bool IsLoneRule(const Discovery& discovery) {
  return discovery.fault.origin && discovery.fault.origin->kind == SplatKind::kRule &&
         discovery.scenarios == 1 && discovery.with.size() >= 4 &&
         std::ranges::count(discovery.with, true) == 1;
}

void BlameDiscovery(const Discovery& discovery, CellResult& cell) {
  Finding& finding = cell.findings.front();
  const RateTest test = WeighDiscovery(discovery);
  const std::string counts = fmt::format("its scenario showed it in {} boots, and on base in {}",
                                         ToString(test.subject), ToString(test.base));
  if (test.outcome == RateTest::Outcome::kHigher) {
    finding.blamed = true;
    finding.reason = counts;
    cell.change = Change::kBroken;
  } else if (test.outcome == RateTest::Outcome::kNotHigher) {
    finding.reason = "base shows it too";
    cell.change = Change::kAlreadyFailing;
    SetVerdict(cell, Verdict::kXfail, "it fails without the series too; " + cell.reason);
  } else if (IsLoneRule(discovery)) {
    finding.reason = counts;
    SetVerdict(cell, Verdict::kSkip, "seen once, and never again: " + cell.reason);
  } else {
    finding.reason = counts + ", which may be chance";
    cell.change = Change::kUndecided;
    cell.verdict = Verdict::kInconclusive;
  }
}

CellResult CellOf(const Discovery& discovery, const Results& run) {
  const std::string name = "found-" + discovery.name;
  CellResult cell{.id = name,
                  .test = name,
                  .verdict = Verdict::kFail,
                  .reason = discovery.fault.title,
                  .vcpus = discovery.vcpus,
                  .findings = {{.fault = discovery.fault, .kernel = kSubject}}};
  cell.findings.front().reason = "there is no series";
  if (run.exploration.compared) BlameDiscovery(discovery, cell);
  if (discovery.vcpus > 0) {
    cell.notes.push_back(
        fmt::format("seen in {} of {} scenarios; findings/{}.yaml has {} steps, and {}",
                    discovery.scenarios, run.exploration.scenarios, discovery.name, discovery.steps,
                    discovery.repeats ? "shows it again" : "did not show it again by itself"));
  }
  if (const Excuse* excuse = ExcuseForRule(discovery.fault, run.plan)) {
    SetVerdict(cell, Verdict::kXfail, "changed on purpose: " + excuse->reason);
    cell.change = Change::kChangedOnPurpose;
    cell.findings.front().blamed = false;
  }
  ApplyWaivers(run, cell);
  return cell;
}

}  // namespace

RateTest WeighDiscovery(const Discovery& discovery) {
  using enum RateTest::Outcome;
  if (discovery.with.empty()) return {discovery.on_base ? kNotHigher : kWanting, {}, {}, 4, 5};
  RateTest test = CompareRates(discovery.with, discovery.without);
  if (test.outcome == kHigher) return test;
  // What the base does in another scenario is the series' only if the first boots leave no doubt.
  if (test.base.hits > 0 || (discovery.on_base && test.subject.hits < test.subject.trials)) {
    test.outcome = kNotHigher;
  } else if (discovery.without.size() >= 5 && IsLoneRule(discovery)) {
    test.outcome = kUnclear;
  }
  return test;
}

void JudgeExploration(const Results& run, Judgement& judgement) {
  const Exploration& exploration = run.exploration;
  // A review that has failed does not explore.
  if (exploration.scenarios == 0 && exploration.trouble.empty() &&
      Overall(judgement.cells) == Verdict::kFail) {
    return;
  }
  CellResult whole{.id = "exploring",
                   .test = "exploring",
                   .verdict = Verdict::kPass,
                   .reason = fmt::format("{} scenarios ran {} basic blocks of the scheduler",
                                         exploration.scenarios, exploration.blocks)};
  if (!exploration.trouble.empty()) {
    SetVerdict(whole, exploration.unaudited ? Verdict::kSkip : Verdict::kError,
               exploration.trouble);
  } else if (!exploration.done || exploration.scenarios == 0) {
    SetVerdict(whole, Verdict::kInconclusive, "it did not run to its end");
  }
  judgement.cells.push_back(std::move(whole));
  for (const Discovery& discovery : exploration.findings) {
    const CellResult& cell = judgement.cells.emplace_back(CellOf(discovery, run));
    if (cell.verdict == Verdict::kFail && exploration.compared)
      judgement.caveats.insert(judgement.caveats.begin(),
                               "exploring found: " + discovery.fault.title);
  }
}

}  // namespace kverdict
