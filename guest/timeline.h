// The measured part of a trial: its jobs, steps and samples, from kBeginMark to kEndMark.
#pragma once

#include <functional>
#include <string>

#include "guest/clock.h"
#include "guest/system.h"

namespace kverdict::guest {

class Timeline {
 public:
  Timeline(const Trial& trial, System& system, TrialResult& result);

  // Fills in the samples and the steps, and the time-out or refusal that cut the trial short.
  // Throws Refused if the trial could not even begin. Jobs may still be running afterwards.
  void Run();

  Nanos origin() const { return origin_; }

 private:
  // Those that wait for a start at `elapsed` or before, in the plan's order.
  std::vector<std::size_t> DueJobs(Nanos elapsed) const;
  Nanos NextStart() const;
  bool ForegroundDone() const;
  void Start(const std::vector<std::size_t>& batch);

  // Keeps jobs and samples going until `done`, or else returns false at `deadline`.
  bool Await(Nanos deadline, const std::function<bool()>& done);
  void SleepUntil(Nanos deadline);
  // Returns when more will be.
  Nanos DoWhatIsDue();

  Sample ReadSample(const std::string& mark, Nanos now);
  void Keep(Sample sample);
  void TakeSample(const std::string& mark, Nanos now);

  void RunSteps();
  void RunStep(const Step& step);
  void RunAtOnce(std::span<const Step> steps);
  void Record(const Step& step, StepResult outcome, const std::optional<Refusal>& refusal);
  void Act(const Step& step, StepResult& outcome);
  void ReadFile(const Step& step, StepResult& outcome);
  void AwaitCondition(const Step& step, StepResult& outcome);
  void StartJob(const Step& step);
  void StopJob(const Step& step);
  void SignalJob(const Step& step);
  void AwaitJob(const Step& step);

  const Trial& trial_;
  System& system_;
  TrialResult& result_;
  Nanos interval_;
  Nanos origin_{}, limit_ = kNever, next_sample_ = kNever, next_drain_ = kNever;
};

}  // namespace kverdict::guest
