#include "guest/trial.h"

#include <exception>

#include "guest/balancing.h"
#include "guest/live_system.h"
#include "guest/scheduling.h"
#include "guest/scratch.h"
#include "guest/timeline.h"
#include "guest/trace.h"

namespace kverdict::guest {
namespace {

// For each trial anew, because hotplug and cpusets can change the agent's CPUs.
void Confine(const Plan& plan) {
  if (!plan.agent_cpu) return;
  if (const int error = SetCpus(0, {*plan.agent_cpu})) {
    throw Refused{{"confine the agent to CPU " + std::to_string(*plan.agent_cpu), error, false}};
  }
}

// Runs `part`, and keeps the trial's first refusal.
void Attempt(TrialResult& result, auto part) {
  try {
    part();
  } catch (const Refused& refused) {
    if (!result.refusal) result.refusal = refused.refusal;
  }
}

void RunJobs(const Plan& plan, const Trial& trial, const std::vector<int>& boot_cpus,
             Changes& changes, Auditor& auditor, TrialResult& result) {
  Confine(plan);
  MemoryBudget budget;
  Jobs jobs(trial, plan.cgroup_version, plan.agent_cpu ? boot_cpus : std::vector<int>{}, budget);
  SchedulerProcess scheduler(plan.scheduler);
  LiveSystem system(trial, plan.cgroup_version, changes, jobs, budget, result.full_folders, auditor,
                    scheduler);
  Timeline timeline(trial, system, result);
  if (trial.trace) StartTrace();
  Attempt(result, [&] {
    scheduler.Load();
    const std::optional<Balancing> before = ReadBalancing();
    timeline.Run();
    result.balancing = BalancingSince(before);
  });
  NoteFullScratch(result.full_folders);
  if (trial.trace) PauseTrace();
  auditor.Look(result.steps.size(), jobs.all());
  result.attachment = scheduler.Finish();

  if (!jobs.EndAll(result.timed_out)) result.leftover = "a process outlived SIGKILL";
  if (!result.refusal) result.refusal = jobs.failed_exec();
  NoteFullScratch(result.full_folders);  // Jobs that are stopped write their reports.
  result.jobs = jobs.TakeResults(timeline.origin());
  for (const auto& [name, path] : trial.artifacts) {
    Content content = ReadWithin(path, budget);
    result.artifacts[name] = {content.error, {std::move(content.text)}};
  }
  if (trial.trace) result.trace = TakeTrace();
}

}  // namespace

TrialResult Unrun(const Trial& trial) {
  TrialResult result;
  for (const Job& job : trial.jobs) result.jobs.push_back({.name = job.name});
  return result;
}

TrialResult RunTrial(const Plan& plan, const Trial& trial, const std::vector<int>& boot_cpus) {
  TrialResult result = Unrun(trial);
  Changes changes(trial, plan.cgroup_version);
  Auditor auditor(trial, plan.cgroup_version, result.audit);
  Attempt(result, [&] {
    auditor.Begin();
    EnableSchedstats(trial);
    result.missing = changes.SetUp();
    if (result.missing.empty()) RunJobs(plan, trial, boot_cpus, changes, auditor, result);
  });
  try {
    if (result.leftover.empty()) changes.Undo();
  } catch (const std::exception& error) {
    result.leftover = error.what();
  }
  auditor.End(result.steps.size());
  return result;
}

}  // namespace kverdict::guest
