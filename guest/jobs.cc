#include "guest/jobs.h"

#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "guest/cgroups.h"
#include "guest/clock.h"

namespace kverdict::guest {

using namespace std::chrono_literals;

Jobs::Jobs(const Trial& trial, CgroupVersion version, std::vector<int> default_cpus)
    : seed_(trial.seed), version_(version), default_cpus_(std::move(default_cpus)) {
  for (const Job& job : trial.jobs) processes_.emplace_back(job, processes_.size(), version);
}

Process& Jobs::Named(const std::string& name) {
  for (Process& process : processes_) {
    if (process.job().name == name) return process;
  }
  throw Refused{{"find a job named '" + name + "'", EINVAL, false}};
}

std::vector<Process*> Jobs::Due(Nanos elapsed) {
  std::vector<Process*> due;
  for (Process& process : processes_) {
    const auto& start = process.job().start;
    if (!process.started() && start && *start <= elapsed) due.push_back(&process);
  }
  return due;
}

std::optional<Nanos> Jobs::NextStart() const {
  std::optional<Nanos> next;
  for (const Process& process : processes_) {
    const auto& start = process.job().start;
    if (!process.started() && start && (!next || *start < *next)) next = start;
  }
  return next;
}

void Jobs::Prepare(const std::vector<Process*>& batch, bool await_gates) {
  for (Process* process : batch) process->Fork(seed_);
  if (await_gates) {
    for (const Process* process : batch) process->AwaitGate();
  }
  for (Process* process : batch) process->Place(default_cpus_);
}

void Jobs::Start(const std::vector<Process*>& batch) {
  Prepare(batch, false);
  for (Process* process : batch) process->Release();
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

    int status = 0;
    rusage usage{};
    wait4(pid, &status, __WALL, &usage);
    if (owner == processes_.end()) continue;
    auto refusal = owner->Reaped(pid, status, usage);
    if (!failed_exec_) failed_exec_ = std::move(refusal);
  }
}

bool Jobs::Awaited() const {
  return std::ranges::any_of(processes_, [](const Process& process) {
    const Job& job = process.job();
    return !job.background && (process.started() ? process.running() : job.start.has_value());
  });
}

bool Jobs::EndAll(bool timed_out) {
  constexpr Nanos kUnaided = 250ms;
  constexpr Nanos kDying = 10s;
  Reap();
  for (Process& process : processes_) {
    process.Stop(timed_out ? SIGKILL : SIGTERM, timed_out ? JobEnd::kTimedOut : JobEnd::kStopped);
  }
  if (AwaitNoChild(kUnaided)) return true;
  LiftCgroupLimits(version_);
  for (const Process& process : processes_) process.Unleash();
  if (!timed_out && AwaitNoChild(kGrace)) return true;
  kill(-1, SIGKILL);  // The agent is PID 1, so these are all the trial's.
  return AwaitNoChild(kDying);
}

bool Jobs::AwaitNoChild(Nanos patience) {
  const Nanos deadline = Now() + patience;
  while (Reap()) {
    if (Now() >= deadline) return false;
    AwaitChild(std::min<Nanos>(deadline, Now() + 50ms));
    for (const Process& process : processes_) process.TrimOutput();
  }
  return true;
}

}  // namespace kverdict::guest
