// Failures that someone has declared: an xfail, a changed promise or a waiver.
#pragma once

#include "judge/blame.h"

namespace kverdict {

void ApplyExcuses(const Cell& cell, const Blame& blame, const Evidence& evidence,
                  CellResult& result);

bool Covers(const Excuse& excuse, const Cell& cell);

// `run` gives the day.
void ApplyWaivers(const Results& run, CellResult& result);

// A changed promise names a rule of the auditor as "rule.NAME".
inline constexpr const char* kRulePrefix = "rule.";

// Null unless the fault is a broken rule that the series declares changed.
const Excuse* ExcuseForRule(const Fault& fault, const PlanRecord& plan);

}  // namespace kverdict
