#include "guest/timeline.h"

#include <gmock/gmock.h>

#include <csignal>

namespace kverdict::guest {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

// A guest whose clock moves only while the agent sleeps or samples.
class FakeSystem final : public System {
 public:
  struct FakeJob {
    Nanos lifetime = kNever;
    bool ignores_sigterm = false;
    Nanos started = kNever, ends = kNever;
  };

  Nanos Now() override { return now; }
  void AwaitChild(Nanos deadline) override {
    for (const FakeJob& job : jobs) {
      if (job.ends > now) deadline = std::min(deadline, job.ends);
    }
    now = std::max(now, deadline);
  }
  void Reap() override {
    if (now >= exec_fails) throw Refused{{"run", ENOENT, false}};
  }

  void Prepare(const std::vector<std::size_t>&, bool) override {}
  void Release(const std::vector<std::size_t>& batch) override {
    for (const std::size_t job : batch) {
      jobs[job].started = now;
      jobs[job].ends = After(now, jobs[job].lifetime);
    }
  }
  void Stop(std::size_t job) override {
    if (!jobs[job].ignores_sigterm) Signal(job, SIGKILL);
  }
  void Signal(std::size_t job, int signal) override {
    if (signal == SIGKILL) jobs[job].ends = now + 1ms;
  }

  bool Started(std::size_t job) override { return jobs[job].started != kNever; }
  bool Running(std::size_t job) override { return Started(job) && now < jobs[job].ends; }
  bool Gone(std::size_t job) override { return !Running(job); }

  bool DrainOutput() override {
    ++drains;
    return flood;
  }
  void ReadCounters(Sample&) override { now += sample_cost; }
  Content Read(const std::string&, const std::string&) override { return file(); }
  bool Reserve(std::size_t) override { return has_memory; }
  void Apply(const Step& step) override {
    if (step.text == "bad") throw Refused{{"apply", EBUSY}};
  }
  std::vector<std::optional<Refusal>> ApplyAtOnce(std::span<const Step> steps) override {
    std::vector<std::optional<Refusal>> refusals(steps.size());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (steps[i].text == "bad") refusals[i] = {"apply", EBUSY};
    }
    return refusals;
  }
  void Audit(std::size_t steps) override { audits.push_back(steps); }

  Nanos now{}, sample_cost{}, exec_fails = kNever;
  std::vector<FakeJob> jobs;
  std::function<Content()> file = [] { return Content{.text = "1"}; };
  bool flood = false, has_memory = true;
  int drains = 0;
  std::vector<std::size_t> audits;
};

class TimelineTest : public testing::Test {
 protected:
  void AddJob(const Job& job, const FakeSystem::FakeJob& behaviour = {}) {
    trial_.jobs.push_back(job);
    system_.jobs.push_back(behaviour);
  }

  void Run(const std::vector<Step>& steps = {}) {
    trial_.steps = steps;
    Timeline(trial_, system_, result_).Run();
  }

  template <class T>
  std::vector<T> OfSamples(T Sample::*field) const {
    std::vector<T> all;
    for (const Sample& sample : result_.samples) all.push_back(sample.*field);
    return all;
  }

  Trial trial_{.time_limit = 60s};
  FakeSystem system_;
  TrialResult result_;
};

TEST_F(TimelineTest, WaitsForForegroundJobsAndNoOthers) {
  AddJob({.name = "late", .start = 2s}, {.lifetime = 1s});
  AddJob({.name = "load", .start = 0s, .background = true});
  AddJob({.name = "too-late", .start = 4s, .background = true});
  AddJob({.name = "manual"});
  Run();
  EXPECT_THAT(OfSamples(&Sample::at), ElementsAre(0s, 3s));
  EXPECT_THAT(OfSamples(&Sample::mark), ElementsAre("begin", "end"));
  EXPECT_EQ(system_.jobs[0].started, 2s);
  EXPECT_FALSE(system_.Started(2) || system_.Started(3));
}

TEST_F(TimelineTest, TimesCountFromTheBeginning) {
  system_.now = 7s;
  Run({{Action::kSleep, 1s},
       {Action::kSleepUntil, 3s},
       {Action::kSleepUntil, 2s},
       {.action = Action::kMark, .text = "m"},
       {Action::kSleep, 1s}});
  EXPECT_THAT(OfSamples(&Sample::at), ElementsAre(0s, 3s, 4s));
}

TEST_F(TimelineTest, SamplesDoNotDrift) {
  trial_.sample_interval = 100ms;
  system_.sample_cost = 7ms;
  Run({{Action::kSleepUntil, 350ms}});
  EXPECT_THAT(OfSamples(&Sample::at), ElementsAre(0ms, 100ms, 200ms, 300ms, 350ms));
}

TEST_F(TimelineTest, SlowSamplesAreSkippedAndNotCaughtUp) {
  trial_.sample_interval = 100ms;
  system_.sample_cost = 60ms;
  Run({{Action::kSleepUntil, 480ms}});
  EXPECT_THAT(OfSamples(&Sample::at), ElementsAre(0ms, 100ms, 300ms, 480ms));
}

TEST_F(TimelineTest, ALongTrialIsSampledLessOften) {
  trial_.sample_interval = 1ms;
  Run({{Action::kSleep, 6s}});
  const std::vector<Nanos> at = OfSamples(&Sample::at);
  EXPECT_EQ(at[kSamplesPerInterval - 1] - at[kSamplesPerInterval - 2], 1ms);
  EXPECT_EQ(at[kSamplesPerInterval + 1] - at[kSamplesPerInterval], 2ms);
}

TEST_F(TimelineTest, TheTimeLimitEndsEvenAStepThatMayFail) {
  Run({{.action = Action::kSleep, .duration = kNever, .may_fail = true}, {}});
  EXPECT_TRUE(result_.timed_out);
  EXPECT_THAT(result_.steps, IsEmpty());
  EXPECT_THAT(OfSamples(&Sample::at), ElementsAre(0s, 60s));
  EXPECT_THAT(OfSamples(&Sample::mark), ElementsAre("begin", ""));
}

TEST_F(TimelineTest, ARefusalEndsTheTrialUnlessTheStepMayFail) {
  Run({{.action = Action::kWrite, .text = "bad", .may_fail = true},
       {.action = Action::kWrite, .text = "bad"},
       {}});
  EXPECT_THAT(result_.steps, ElementsAre(StepResult{.error = EBUSY}, StepResult{.error = EBUSY}));
  EXPECT_EQ(result_.refusal, (Refusal{"apply", EBUSY}));
  EXPECT_NE(result_.samples.back().mark, kEndMark);
}

TEST_F(TimelineTest, MayFailDoesNotHideAProgramThatCannotRun) {
  system_.exec_fails = 1s;
  Run({{.action = Action::kSleep, .duration = 5s, .may_fail = true}});
  EXPECT_EQ(result_.refusal, (Refusal{"run", ENOENT, false}));
}

TEST_F(TimelineTest, StopKillsAJobThatIgnoresSigterm) {
  AddJob({.name = "j"}, {.ignores_sigterm = true});
  Run({{.action = Action::kStart, .job = "j"}, {.action = Action::kStop, .job = "j"}});
  EXPECT_EQ(result_.steps.at(1).at, kGrace + 1ms);
}

TEST_F(TimelineTest, WaitGivesUp) {
  AddJob({.name = "j", .start = 0s});
  Run({{.action = Action::kWait, .duration = 2s, .job = "j"}});
  EXPECT_THAT(result_.steps, ElementsAre(StepResult{.at = 2s, .error = ETIMEDOUT}));
}

TEST_F(TimelineTest, AJobThatHasEndedCannotBeSignalledOrStartedAgain) {
  AddJob({.name = "j", .start = 0s}, {.lifetime = 1s});
  Run({{.action = Action::kWait, .job = "j"},
       {.action = Action::kSignal, .job = "j", .signal = SIGTERM, .may_fail = true},
       {.action = Action::kStart, .job = "j"}});
  EXPECT_EQ(result_.steps.at(1).error, ESRCH);
  EXPECT_EQ(result_.refusal, (Refusal{"start job j", EALREADY, false}));
}

TEST_F(TimelineTest, UntilWaitsForAFileToAppearAndHold) {
  system_.file = [&] {
    return system_.now < 10ms ? Content{.error = ENOENT} : Content{.text = "n 5"};
  };
  Run({{.action = Action::kUntil, .duration = 1s, .condition = {"n", ">=", "5"}},
       {.action = Action::kUntil, .duration = 1s, .condition = {"n", ">", "5"}}});
  EXPECT_THAT(result_.steps,
              ElementsAre(StepResult{10ms, 0, "5"}, StepResult{1010ms, ETIMEDOUT, "5"}));
}

TEST_F(TimelineTest, WhatCannotBeKeptWholeIsNotKept) {
  trial_.probes = {{"p"}};
  system_.has_memory = false;
  Run({{.action = Action::kRead}});
  EXPECT_THAT(result_.steps, ElementsAre(StepResult{.truncated = true}));
  EXPECT_THAT(result_.samples.back().probes, IsEmpty());
}

TEST_F(TimelineTest, AGroupIsSampledAsItIsRemoved) {
  Run({{.action = Action::kRemove, .text = "bad", .cgroup = "busy", .may_fail = true},
       {.action = Action::kRemove, .cgroup = "g"}});
  EXPECT_THAT(OfSamples(&Sample::mark), ElementsAre("begin", RemovalMark("g"), "end"));
}

TEST_F(TimelineTest, OutputIsCollectedOnceASecondUnlessThereIsMuch) {
  Run({{Action::kSleep, 5s}});
  EXPECT_EQ(std::exchange(system_.drains, 0), 5);
  system_.flood = true;
  Run({{Action::kSleep, 1s}});
  EXPECT_EQ(system_.drains, 91);
}

}  // namespace
}  // namespace kverdict::guest
