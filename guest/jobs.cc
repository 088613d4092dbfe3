#include "guest/jobs.h"

#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "guest/cgroups.h"
#include "guest/clock.h"

namespace kverdict::guest {

using namespace std::chrono_literals;

Jobs::Jobs(const Trial& trial, CgroupVersion version, std::vector<int> default_cpus,
           MemoryBudget& budget)
    : seed_(trial.seed),
      notes_waits_(trial.count_from.empty()),
      version_(version),
      default_cpus_(std::move(default_cpus)),
      budget_(budget) {
  const std::size_t capacity = PipeCapacity(2 * trial.jobs.size());
  for (const Job& job : trial.jobs) {
    rewrites_.Watch(
        processes_.emplace_back(job, processes_.size(), version, capacity).MetricsPath());
  }
}

void Jobs::Prepare(const std::vector<std::size_t>& batch, bool await_ready) {
  for (const std::size_t job : batch) processes_[job].Fork(seed_);
  if (await_ready) {
    for (const std::size_t job : batch) processes_[job].AwaitReady();
  }
  for (const std::size_t job : batch) processes_[job].Place(default_cpus_);
}

bool Jobs::Reap() {
  for (;;) {
    // An orphan's group can be asked for only until it is reaped.
    siginfo_t ended{};
    if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0) return false;
    const pid_t pid = ended.si_pid;
    if (pid == 0) return true;
    auto owner = std::ranges::find_if(processes_, [&](const Process& process) {
      return process.running() && process.pid() == pid;
    });
    if (owner == processes_.end())
      owner = std::ranges::find(processes_, getpgid(pid), &Process::pid);

    const Nanos when = Now();
    if (owner != processes_.end() && notes_waits_) owner->NoteWaits(pid);
    int status = 0;
    rusage usage{};
    wait4(pid, &status, __WALL, &usage);
    if (owner == processes_.end()) continue;
    auto refusal = owner->Reaped(pid, status, usage, when);
    if (!failed_exec_) failed_exec_ = std::move(refusal);
  }
}

bool Jobs::DrainOutput() {
  rewrites_.ReadEvents();
  bool much = false;
  for (Process& process : processes_) much |= process.DrainOutput(budget_);
  return much;
}

bool Jobs::EndAll(bool timed_out) {
  constexpr Nanos kUnaided = 250ms;
  constexpr Nanos kDying = 10s;
  const auto stop = [&](Process& process) {
    process.Stop(timed_out ? SIGKILL : SIGTERM, timed_out ? JobEnd::kTimedOut : JobEnd::kStopped);
  };
  Reap();
  std::vector<Process*> printing;
  for (Process& process : processes_) {
    process.NoteEndOfTrial();
    if (notes_waits_) process.NoteAllWaits();
    if (process.LeftWriters()) {
      printing.push_back(&process);
    } else {
      stop(process);
    }
  }
  notes_waits_ = false;  // What follows is no part of the trial.
  // A child that a script killed as its last act has yet to die, and is no loss.
  Await(kUnaided, [&] { return std::ranges::none_of(printing, &Process::LeftWriters); });
  for (Process* process : printing) stop(*process);

  if (AwaitNoChild(kUnaided)) return true;
  LiftCgroupLimits(version_);
  for (const Process& process : processes_) process.LiftLimits();
  if (!timed_out && AwaitNoChild(kGrace)) return true;
  kill(-1, SIGKILL);  // The agent is PID 1, so these are all the trial's.
  return AwaitNoChild(kDying);
}

std::vector<JobResult> Jobs::TakeResults(Nanos origin) {
  rewrites_.ReadEvents();
  std::vector<JobResult> results;
  for (Process& process : processes_) {
    results.push_back(process.TakeResult(origin, budget_));
    results.back().metrics_rewritten = rewrites_.Rewritten(process.MetricsPath());
  }
  return results;
}

bool Jobs::Await(Nanos patience, const std::function<bool()>& done) {
  const Nanos deadline = Now() + patience;
  while (!done()) {
    if (Now() >= deadline) return false;
    AwaitChild(std::min<Nanos>(deadline, Now() + 50ms));
    DrainOutput();
  }
  return true;
}

bool Jobs::AwaitNoChild(Nanos patience) {
  return Await(patience, [&] { return !Reap(); });
}

}  // namespace kverdict::guest
