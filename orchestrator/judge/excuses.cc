#include "judge/excuses.h"

#include <fmt/core.h>

#include <algorithm>

#include "judge/cell_verdict.h"

namespace kverdict {
namespace {

void ApplyXfail(const Cell& cell, const Blame& blame, CellResult& result) {
  const bool refused =
      result.verdict == Verdict::kError && blame.consequence == Consequence::kRefusedByBoth;
  if (result.verdict == Verdict::kFail || refused) {
    SetVerdict(result, Verdict::kXfail, cell.xfail);
  } else if (result.verdict == Verdict::kPass) {
    result.reason = "it passes, though it is marked xfail: " + cell.xfail;
  }
}

void ApplyChangedPromises(const Cell& cell, const PlanRecord& plan, CellResult& result) {
  for (const Excuse& excuse : plan.excuses) {
    if (excuse.kind != Excuse::Kind::kChangedPromise || !Covers(excuse, cell)) continue;
    if (result.verdict != Verdict::kFail) return;
    SetVerdict(result, Verdict::kXfail, "changed on purpose: " + excuse.reason);
    if (plan.review) result.change = Change::kChangedOnPurpose;
  }
}

}  // namespace

void ApplyExcuses(const Cell& cell, const Blame& blame, const Evidence& evidence,
                  CellResult& result) {
  const Verdict unexcused = result.verdict;
  if (blame.excusable == Excusable::kYes) {
    ApplyChangedPromises(cell, evidence.plan(), result);
    // In a review the base's own trials say what is known to fail.
    if (!cell.xfail.empty() && !evidence.plan().review) ApplyXfail(cell, blame, result);
  }
  ApplyWaivers(evidence.run(), result);
  // An excuse covers the failure, and not the trouble or the lost evidence that it outranked.
  const bool outranked = blame.consequence == Consequence::kDoubt ||
                         blame.consequence == Consequence::kPending ||
                         blame.consequence == Consequence::kError;
  if (unexcused == Verdict::kFail && result.verdict == Verdict::kXfail && outranked) {
    SetVerdict(result,
               blame.consequence == Consequence::kError ? Verdict::kError : Verdict::kInconclusive,
               blame.reason, blame.witness);
    result.waived = false;
  }
}

bool Covers(const Excuse& excuse, const Cell& cell) {
  if (excuse.kind == Excuse::Kind::kWaiver)
    return excuse.test == cell.test || excuse.test == cell.id;
  return (excuse.test == cell.written_name || excuse.test == cell.test) &&
         std::ranges::count(cell.arms, excuse.kernel, &Arm::kernel) > 0;
}

const Excuse* ExcuseForRule(const Fault& fault, const PlanRecord& plan) {
  if (!fault.origin || fault.origin->kind != SplatKind::kRule) return nullptr;
  const auto excuse = std::ranges::find_if(plan.excuses, [&](const Excuse& one) {
    return one.kind == Excuse::Kind::kChangedPromise &&
           one.test == kRulePrefix + fault.origin->name;
  });
  return excuse == plan.excuses.end() ? nullptr : &*excuse;
}

void ApplyWaivers(const Results& run, CellResult& result) {
  const std::string today = run.provenance.started.substr(0, 10);
  for (const Excuse& waiver : run.plan.excuses) {
    if (result.verdict != Verdict::kFail) return;
    if (waiver.kind != Excuse::Kind::kWaiver ||
        !Covers(waiver, {.id = result.id, .test = result.test}))
      continue;
    if (waiver.expires < today) {
      result.reason += "; its waiver expired on " + waiver.expires;
      continue;
    }
    result.verdict = Verdict::kXfail;
    result.waived = true;
    result.reason =
        fmt::format("waived until {}: {}; {}", waiver.expires, waiver.reason, result.reason);
  }
}

}  // namespace kverdict
