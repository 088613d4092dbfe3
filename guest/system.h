// All that a Timeline does to the guest, so that a test can stand in for the guest and its clock.
#pragma once

#include <algorithm>
#include <cerrno>
#include <span>
#include <string>
#include <vector>

#include "guest/kernel_file.h"

namespace kverdict::guest {

// A job is its index in the trial. Whatever fails throws Refused.
class System {
 public:
  virtual ~System() = default;

  virtual Nanos Now() = 0;
  // Sleeps until a job may have ended, or until `deadline`.
  virtual void AwaitChild(Nanos deadline) = 0;
  // Notices the jobs that have ended. Throws if the program of one could not be run.
  virtual void Reap() = 0;

  // The two halves of a start. `await_ready` is only for when no other job runs.
  virtual void Prepare(const std::vector<std::size_t>& jobs, bool await_ready) = 0;
  virtual void Release(const std::vector<std::size_t>& jobs) = 0;
  virtual void Stop(std::size_t job) = 0;
  virtual void Signal(std::size_t job, int signal) = 0;

  virtual bool Started(std::size_t job) = 0;
  virtual bool Running(std::size_t job) = 0;
  // Neither it nor a descendant runs.
  virtual bool Gone(std::size_t job) = 0;

  // Returns whether some job writes a lot.
  virtual bool DrainOutput() = 0;
  virtual void ReadCounters(Sample& sample) = 0;
  // "{pid}" stands for the process of `job`; ESRCH if it has none.
  virtual Content Read(const std::string& path, const std::string& job) = 0;
  // Whether there is memory to keep so much more until the trial's end.
  virtual bool Reserve(std::size_t bytes) = 0;

  // A step that changes the guest and does not wait: kWrite, kCreate, kRemove, kMove or kTune.
  virtual void Apply(const Step& step) = 0;
  // Such steps, each from a CPU of its own. Gives what refused each, if anything did.
  virtual std::vector<std::optional<Refusal>> ApplyAtOnce(std::span<const Step> steps) = 0;

  // So many steps have run.
  virtual void Audit(std::size_t steps) = 0;
};

inline std::size_t IndexOfJob(const Trial& trial, const std::string& name) {
  const auto job = std::ranges::find(trial.jobs, name, &Job::name);
  if (job == trial.jobs.end()) throw Refused{{"find a job named '" + name + "'", EINVAL, false}};
  return job - trial.jobs.begin();
}

inline Refusal NoProcess(const Step& step) {
  return {"find the process of job " + step.job + " for " + step.path, ESRCH, false};
}

}  // namespace kverdict::guest
