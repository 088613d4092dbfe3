#include "guest/live_system.h"

#include <csignal>

#include "guest/at_once.h"
#include "guest/cgroups.h"
#include "guest/scratch.h"

namespace kverdict::guest {

LiveSystem::LiveSystem(const Trial& trial, CgroupVersion version, Changes& changes, Jobs& jobs,
                       MemoryBudget& budget, std::vector<std::string>& full_folders,
                       Auditor& auditor, SchedulerProcess& scheduler)
    : trial_(trial),
      changes_(changes),
      jobs_(jobs),
      budget_(budget),
      full_folders_(full_folders),
      auditor_(auditor),
      scheduler_(scheduler),
      sampler_(trial.cgroups, version) {}

void LiveSystem::Reap() {
  jobs_.Reap();
  if (const auto& refusal = jobs_.failed_exec()) throw Refused{*refusal};
}

void LiveSystem::Prepare(const std::vector<std::size_t>& jobs, bool await_ready) {
  jobs_.Prepare(jobs, await_ready);
}

void LiveSystem::Release(const std::vector<std::size_t>& jobs) {
  for (const std::size_t job : jobs) jobs_.all()[job].Release();
}

void LiveSystem::Stop(std::size_t job) { jobs_.all()[job].Stop(SIGTERM, JobEnd::kStopped); }

bool LiveSystem::DrainOutput() {
  NoteFullScratch(full_folders_);
  return jobs_.DrainOutput();
}

void LiveSystem::ReadCounters(Sample& sample) {
  for (Process& process : jobs_.all()) sample.job_cpu_time[process.job().name] = process.CpuTime();
  sampler_.Read(sample);
}

Content LiveSystem::Read(const std::string& path, const std::string& job) {
  const auto resolved = Resolve(path, job);
  return resolved ? ReadText(*resolved, budget_.room()) : Content{.error = ESRCH};
}

void LiveSystem::Apply(const Step& step) {
  if (step.action == Action::kCreate) changes_.Create(step.cgroup);
  if (step.action == Action::kRemove) RemoveCgroup(step.cgroup);
  if (step.action == Action::kMove) Named(step.job).Move(step.cgroup);
  if (step.action == Action::kTune) Named(step.job).Tune(step.scheduling);
  if (step.action == Action::kReload) scheduler_.Reload(step.duration);
  if (step.action != Action::kWrite) return;
  const auto path = Resolve(step.path, step.job);
  if (!path) throw Refused{NoProcess(step)};
  changes_.Write(*path, step.text);
}

std::vector<std::optional<Refusal>> LiveSystem::ApplyAtOnce(std::span<const Step> steps) {
  std::vector<std::optional<Refusal>> refusals(steps.size());
  AtOnce(steps.size(), [&](std::size_t i) {
    try {
      Apply(steps[i]);
    } catch (const Refused& refused) {
      refusals[i] = refused.refusal;
    }
  });
  return refusals;
}

std::optional<fs::path> LiveSystem::Resolve(std::string path, const std::string& job) {
  constexpr std::string_view kPid = "{pid}";
  for (auto at = path.find(kPid); at != std::string::npos; at = path.find(kPid)) {
    const Process& process = Named(job);
    if (!process.alive()) return std::nullopt;
    path.replace(at, kPid.size(), std::to_string(process.pid()));
  }
  return path;
}

}  // namespace kverdict::guest
