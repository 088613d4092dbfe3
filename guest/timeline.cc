#include "guest/timeline.h"

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "guest/cgroups.h"
#include "guest/condition.h"
#include "guest/output.h"

namespace kverdict::guest {
namespace {

using namespace std::chrono_literals;

// Ends the trial from inside any step, also one that may fail. The result already says why.
struct CutShort {};

constexpr Nanos kQuietTrimInterval = 1s;
constexpr Nanos kFloodTrimInterval = 10ms;

}  // namespace

Timeline::Timeline(const Trial& trial, CgroupVersion version, Changes& changes, Jobs& jobs,
                   TrialResult& result)
    : trial_(trial),
      changes_(changes),
      jobs_(jobs),
      result_(result),
      sampler_(trial.cgroups, version),
      interval_(trial.sample_interval) {}

void Timeline::Run() {
  const std::vector<Process*> first = jobs_.Due(0ns);
  jobs_.Prepare(first, true);
  origin_ = Now();
  TakeSample(std::string(kBeginMark), origin_);
  for (Process* process : first) process->Release();

  if (trial_.time_limit > 0ns) limit_ = After(origin_, trial_.time_limit);
  if (interval_ > 0ns) next_sample_ = After(origin_, interval_);
  next_trim_ = origin_ + kQuietTrimInterval / 10;
  try {
    for (const Step& step : trial_.steps) RunStep(step);
    Await(kNever, [&] { return !jobs_.Awaited(); });
    TakeSample(std::string(kEndMark), Now());
  } catch (const CutShort&) {
    TakeSample("", Now());
  }
}

bool Timeline::Await(Nanos deadline, const std::function<bool()>& done) {
  for (;;) {
    const Nanos next = Tend();
    if (done()) return true;
    if (Now() >= deadline) return false;
    AwaitChild(std::min(next, deadline));
  }
}

void Timeline::SleepUntil(Nanos deadline) {
  Await(deadline, [] { return false; });
}

Nanos Timeline::Tend() {
  try {
    jobs_.Reap();
    if (jobs_.failed_exec()) throw Refused{*jobs_.failed_exec()};
    const Nanos now = Now();
    if (now >= limit_) {
      result_.timed_out = true;
      throw CutShort{};
    }
    if (now >= next_sample_) {
      TakeSample("", now);
      // Skips instants that are past or nearly so: at this priority, catching up would take a CPU.
      const Nanos rested = Now() + result_.samples.back().duration;
      next_sample_ = After(rested - (rested - origin_) % interval_, interval_);
    }
    jobs_.Start(jobs_.Due(now - origin_));
    if (now >= next_trim_) {
      CheckOutputRoom();
      bool flood = false;
      for (const Process& process : jobs_.all()) flood |= process.TrimOutput();
      next_trim_ = now + (flood ? kFloodTrimInterval : kQuietTrimInterval);
    }
  } catch (const Refused& refused) {
    result_.refusal = refused.refusal;
    throw CutShort{};
  }
  return std::min(
      {limit_, next_sample_, next_trim_, After(origin_, jobs_.NextStart().value_or(kNever))});
}

void Timeline::TakeSample(const std::string& mark, Nanos now) {
  Sample sample{.at = now - origin_, .mark = mark};
  for (Process& process : jobs_.all()) sample.job_cpu_time[process.job().name] = process.CpuTime();
  sampler_.Read(sample);
  if (!mark.empty()) {
    for (const Probe& probe : trial_.probes) {
      const auto path = Resolve(probe.path, probe.job);
      if (!path) continue;
      Content content = ReadText(*path);
      if (content.error == 0) sample.probes[probe.name] = std::move(content.text);
    }
  }
  sample.duration = Now() - now;
  result_.samples.push_back(std::move(sample));
  if (result_.samples.size() % kSamplesPerInterval == 0) interval_ = After(interval_, interval_);
}

void Timeline::RunStep(const Step& step) {
  Tend();
  StepResult outcome;
  try {
    Act(step, outcome.text);
  } catch (const Refused& refused) {
    outcome.error = refused.refusal.error;
    if (!step.may_fail) result_.refusal = refused.refusal;
  }
  outcome.at = Now() - origin_;
  result_.steps.push_back(std::move(outcome));
  if (result_.refusal) throw CutShort{};
}

void Timeline::Act(const Step& step, std::string& text) {
  switch (step.action) {
    case Action::kSleep:
      return SleepUntil(After(Now(), step.duration));
    case Action::kSleepUntil:
      return SleepUntil(After(origin_, step.duration));
    case Action::kWrite:
      return changes_.Write(PathOf(step), step.text);
    case Action::kRead: {
      Content content = ReadText(PathOf(step));
      if (content.error != 0) throw Refused{{"read " + step.path, content.error}};
      text = std::move(content.text);
      return;
    }
    case Action::kUntil:
      return AwaitCondition(step, text);
    case Action::kMark:
      return TakeSample(step.text, Now());
    case Action::kCreate:
      return changes_.Create(step.cgroup);
    case Action::kRemove:
      return RemoveCgroup(step.cgroup);
    case Action::kStart:
      return StartJob(jobs_.Named(step.job));
    case Action::kStop:
      return StopJob(jobs_.Named(step.job));
    case Action::kSignal:
      return SignalJob(jobs_.Named(step.job), step.signal);
    case Action::kWait:
      return AwaitJob(jobs_.Named(step.job), step.duration);
    case Action::kMove:
      return jobs_.Named(step.job).Move(step.cgroup);
    case Action::kTune:
      return jobs_.Named(step.job).Tune(step.scheduling);
  }
}

void Timeline::AwaitCondition(const Step& step, std::string& text) {
  constexpr Nanos kPollInterval = 2ms;
  const Condition& condition = step.condition;
  const Nanos deadline = After(Now(), step.duration);
  for (;;) {
    const auto path = Resolve(step.path, step.job);
    const Content content = path ? ReadText(*path) : Content{.error = ESRCH};
    const auto observed = content.error == 0 ? Observe(condition, content.text) : std::nullopt;
    text = observed.value_or("");
    if (observed && Holds(condition, *observed)) return;
    if (Now() >= deadline) break;
    SleepUntil(std::min(deadline, Now() + kPollInterval));
  }
  const std::string what = condition.key.empty() ? step.path : condition.key + " in " + step.path;
  throw Refused{{"see " + what + ' ' + condition.relation + ' ' + condition.value, ETIMEDOUT}};
}

void Timeline::StartJob(Process& process) {
  if (process.started()) throw Refused{{"start job " + process.job().name, EALREADY, false}};
  jobs_.Start({&process});
}

void Timeline::StopJob(Process& process) {
  if (!process.started()) throw Refused{{"stop job " + process.job().name, ESRCH, false}};
  process.Stop(SIGTERM, JobEnd::kStopped);
  // A throttled job dies only as fast as its quota lets it, so the time limit is the only bound.
  while (!Await(Now() + kGrace, [&] { return process.Gone(); })) process.Signal(SIGKILL);
}

void Timeline::SignalJob(const Process& process, int signal) {
  const int error = signal < 0 || signal > SIGRTMAX ? EINVAL : process.Gone() ? ESRCH : 0;
  if (error != 0) throw Refused{{"signal job " + process.job().name, error, false}};
  process.Signal(signal);
}

void Timeline::AwaitJob(const Process& process, Nanos patience) {
  const std::string action = "wait for job " + process.job().name;
  if (!process.started() && !process.job().start) throw Refused{{action, ESRCH, false}};
  const Nanos deadline = patience > 0ns ? After(Now(), patience) : kNever;
  if (!Await(deadline, [&] { return process.started() && !process.running(); })) {
    throw Refused{{action, ETIMEDOUT}};
  }
}

fs::path Timeline::PathOf(const Step& step) {
  if (auto path = Resolve(step.path, step.job)) return *path;
  throw Refused{{"find the process of job " + step.job + " for " + step.path, ESRCH, false}};
}

std::optional<fs::path> Timeline::Resolve(std::string path, const std::string& job) {
  constexpr std::string_view kPid = "{pid}";
  for (auto at = path.find(kPid); at != std::string::npos; at = path.find(kPid)) {
    const Process& process = jobs_.Named(job);
    if (!process.alive()) return std::nullopt;
    path.replace(at, kPid.size(), std::to_string(process.pid()));
  }
  return path;
}

}  // namespace kverdict::guest
