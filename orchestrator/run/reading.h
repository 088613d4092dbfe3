// From what the agent recorded in one trial to its metrics, checks, faults and curves. Pure.
#pragma once

#include <optional>

#include "matrix/scenario.h"
#include "results/results.h"

namespace kverdict {

// The metrics of cgroups, CPUs, probes and jobs' CPU time, for a trial that ran to its end.
void MeasureSamples(const Scenario& scenario, const guest::TrialResult& result, Trial& trial);

void ReadJobResults(const Scenario& scenario, const guest::TrialResult& result, Trial& trial,
                    TrialDetail& detail);

void ReadStepResults(const Scenario& scenario, const guest::TrialResult& result, Trial& trial,
                     TrialDetail& detail);

std::map<std::string, Curve> DrawCurves(const Scenario& scenario, const guest::TrialResult& result);

// Unset if the text has no such part.
std::optional<std::string> PartOf(const std::string& text, const Excerption& part);

// Idle time and all time, of the CPUs that were online at both samples. `cpu` picks one.
struct Idleness {
  double idle = 0, total = 0;
};
Idleness IdlenessBetween(const guest::Sample& from, const guest::Sample& to,
                         std::optional<int> cpu = {});

inline double InSeconds(guest::Nanos time) { return std::chrono::duration<double>(time).count(); }

}  // namespace kverdict
