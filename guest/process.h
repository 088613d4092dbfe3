// One job's processes, from the fork to the last exit.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <string>
#include <vector>

#include "guest/kernel_file.h"
#include "guest/output.h"

namespace kverdict::guest {

inline constexpr std::string_view kJobPath = "/bin:/usr/bin:/sbin:/usr/sbin";
static_assert(kJobPath.starts_with(kProgramDir));

// Blocks the signals that Process and AwaitChild rely on. Call it once, before any fork.
void PrepareSignals();

// For exec. It points into `command`.
std::vector<char*> ArgvOf(const std::vector<std::string>& command);

// Sleeps until a child may have ended, or until `deadline`.
void AwaitChild(Nanos deadline);

// Times are by Now(). Whatever fails throws Refused.
class Process {
 public:
  Process(const Job& job, std::size_t index, CgroupVersion version, std::size_t pipe_capacity);

  // The three stages of a start, apart so that jobs which are due together go through each
  // together. The child waits just before its exec until it is released.
  void Fork(std::uint64_t seed);
  void Place(const std::vector<int>& default_cpus);
  void Release();

  // Between Fork and Place, and only where nothing can starve the child: this one blocks.
  void AwaitReady() const;

  // These reach every descendant, also one that has left the process group.
  void Signal(int signal) const;
  void Move(const std::string& cgroup) const;
  void Tune(const Scheduling& scheduling) const;

  // Sends `signal` to make it end; unless it has already, that is reported as `end`.
  void Stop(int signal, JobEnd end);

  // Takes it out of its cgroup and its policy, as far as the kernel lets it.
  void LiftLimits() const;

  // Reads how long a thread has waited for CPUs, which the kernel forgets when it is reaped.
  void NoteWaits(pid_t thread);
  void NoteAllWaits();

  // The agent has reaped `pid`, which is the job's first process or an orphan of its group.
  // Returns the cause if it never got to run its program.
  std::optional<Refusal> Reaped(pid_t pid, int status, const rusage& usage, Nanos when);

  // Returns whether it writes a lot.
  bool DrainOutput(MemoryBudget& budget);

  // Once the last sample is taken, and before the job is stopped.
  void NoteEndOfTrial();
  // After that: whether it is a foreground job that has ended, but whose children can still print.
  bool LeftWriters() const;

  Nanos CpuTime();
  JobResult TakeResult(Nanos origin, MemoryBudget& budget);

  fs::path MetricsPath() const;

  const Job& job() const { return *job_; }
  pid_t pid() const { return pid_; }
  bool started() const { return started_; }
  bool running() const { return started_ && !ended_; }
  bool alive() const { return pid_ != 0 && !ended_; }  // Also before its release.
  // Also its descendants have ended.
  bool Gone() const { return !running() && Members(false).empty(); }

 private:
  [[noreturn]] void RunChild(std::uint64_t seed, int status_pipe) const;
  std::vector<pid_t> Members(bool threads) const;

  const Job* job_;
  std::string key_;  // Names its files. The job's name is the user's text.
  bool account_is_v2_;
  fs::path account_;
  WatchedFile usage_;
  OutputPipe out_, err_;
  pid_t pid_ = 0;
  Fd status_pipe_;  // Carries 0 once the child is ready, then errno if the exec failed.
  bool started_ = false, ended_ = false;
  std::map<pid_t, Waits> waits_;
  JobResult result_;
};

}  // namespace kverdict::guest
