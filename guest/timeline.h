// The measured part of a trial: its jobs, steps and samples, from kBeginMark to kEndMark.
#pragma once

#include <functional>
#include <string>

#include "guest/changes.h"
#include "guest/clock.h"
#include "guest/jobs.h"
#include "guest/sampler.h"

namespace kverdict::guest {

class Timeline {
 public:
  Timeline(const Trial& trial, CgroupVersion version, Changes& changes, Jobs& jobs,
           TrialResult& result);

  // Fills in the samples and the steps, and the time-out or refusal that cut the trial short.
  // Throws Refused if the trial could not even begin. Jobs may still be running afterwards.
  void Run();

  Nanos origin() const { return origin_; }

 private:
  // Keeps jobs and samples going until `done`, or else returns false at `deadline`.
  bool Await(Nanos deadline, const std::function<bool()>& done);
  void SleepUntil(Nanos deadline);
  // Does what is due, and returns when more will be.
  Nanos Tend();
  void TakeSample(const std::string& mark, Nanos now);

  void RunStep(const Step& step);
  void Act(const Step& step, std::string& text);
  void AwaitCondition(const Step& step, std::string& text);
  void StartJob(Process& process);
  void StopJob(Process& process);
  static void SignalJob(const Process& process, int signal);
  void AwaitJob(const Process& process, Nanos patience);

  fs::path PathOf(const Step& step);
  // Unset if the path needs the process of a job that has none.
  std::optional<fs::path> Resolve(std::string path, const std::string& job);

  const Trial& trial_;
  Changes& changes_;
  Jobs& jobs_;
  TrialResult& result_;
  Sampler sampler_;
  Nanos interval_;
  Nanos origin_{}, limit_ = kNever, next_sample_ = kNever, next_trim_ = kNever;
};

}  // namespace kverdict::guest
