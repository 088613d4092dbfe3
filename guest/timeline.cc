#include "guest/timeline.h"

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "guest/condition.h"
#include "guest/count_markers.h"

namespace kverdict::guest {
namespace {

using namespace std::chrono_literals;

// Ends the trial from inside any step, also one that may fail. The result already says why.
struct CutShort {};

constexpr Nanos kQuietDrainInterval = 1s;
constexpr Nanos kFloodDrainInterval = 10ms;

}  // namespace

Timeline::Timeline(const Trial& trial, System& system, TrialResult& result)
    : trial_(trial), system_(system), result_(result), interval_(trial.sample_interval) {}

void Timeline::Run() {
  const std::vector<std::size_t> first = DueJobs(0ns);
  system_.Prepare(first, true);
  origin_ = system_.Now();
  TakeSample(std::string(kBeginMark), origin_);
  system_.Release(first);

  if (trial_.time_limit > 0ns) limit_ = After(origin_, trial_.time_limit);
  if (interval_ > 0ns) next_sample_ = After(origin_, interval_);
  next_drain_ = origin_ + kQuietDrainInterval / 10;
  try {
    RunSteps();
    Await(kNever, [&] { return ForegroundDone(); });
    TakeSample(std::string(kEndMark), system_.Now());
  } catch (const CutShort&) {
    TakeSample("", system_.Now());
  }
}

std::vector<std::size_t> Timeline::DueJobs(Nanos elapsed) const {
  std::vector<std::size_t> due;
  for (std::size_t job = 0; job < trial_.jobs.size(); ++job) {
    const auto& start = trial_.jobs[job].start;
    if (start && *start <= elapsed && !system_.Started(job)) due.push_back(job);
  }
  return due;
}

Nanos Timeline::NextStart() const {
  Nanos next = kNever;
  for (std::size_t job = 0; job < trial_.jobs.size(); ++job) {
    if (!system_.Started(job)) next = std::min(next, trial_.jobs[job].start.value_or(kNever));
  }
  return After(origin_, next);
}

bool Timeline::ForegroundDone() const {
  for (std::size_t job = 0; job < trial_.jobs.size(); ++job) {
    const Job& order = trial_.jobs[job];
    if (order.background) continue;
    if (system_.Started(job) ? system_.Running(job) : order.start.has_value()) return false;
  }
  return true;
}

void Timeline::Start(const std::vector<std::size_t>& batch) {
  system_.Prepare(batch, false);
  system_.Release(batch);
}

bool Timeline::Await(Nanos deadline, const std::function<bool()>& done) {
  for (;;) {
    const Nanos next = DoWhatIsDue();
    if (done()) return true;
    if (system_.Now() >= deadline) return false;
    system_.AwaitChild(std::min(next, deadline));
  }
}

void Timeline::SleepUntil(Nanos deadline) {
  Await(deadline, [] { return false; });
}

Nanos Timeline::DoWhatIsDue() {
  try {
    system_.Reap();
    const Nanos now = system_.Now();
    if (now >= limit_) {
      result_.timed_out = true;
      throw CutShort{};
    }
    if (now >= next_sample_) {
      TakeSample("", now);
      // Skips instants that are past or nearly so: at this priority, catching up would take a CPU.
      const Nanos rested = system_.Now() + result_.samples.back().duration;
      next_sample_ = After(rested - (rested - origin_) % interval_, interval_);
    }
    Start(DueJobs(now - origin_));
    if (now >= next_drain_) {
      next_drain_ =
          system_.DrainOutput() ? system_.Now() + kFloodDrainInterval : now + kQuietDrainInterval;
    }
  } catch (const Refused& refused) {
    result_.refusal = refused.refusal;
    throw CutShort{};
  }
  return std::min({limit_, next_sample_, next_drain_, NextStart()});
}

Sample Timeline::ReadSample(const std::string& mark, Nanos now) {
  Sample sample{.at = now - origin_, .mark = mark};
  system_.ReadCounters(sample);
  if (!mark.empty()) {
    for (const Probe& probe : trial_.probes) {
      Content content = system_.Read(probe.path, probe.job);
      if (content.error == 0 && system_.Reserve(content.text.size())) {
        sample.probes[probe.name] = std::move(content.text);
      }
    }
  }
  sample.duration = system_.Now() - now;
  return sample;
}

void Timeline::TakeSample(const std::string& mark, Nanos now) {
  if (!mark.empty() && mark == trial_.count_to) MarkForCounter<CountMarker::kEnd>();
  Keep(ReadSample(mark, now));
  if (!mark.empty() && mark == trial_.count_from) MarkForCounter<CountMarker::kBegin>();
}

void Timeline::Keep(Sample sample) {
  result_.samples.push_back(std::move(sample));
  if (result_.samples.size() % kSamplesPerInterval == 0) interval_ = After(interval_, interval_);
}

void Timeline::RunSteps() {
  const std::span<const Step> steps = trial_.steps;
  system_.Audit(0);
  for (std::size_t first = 0, end = 0; first < steps.size(); first = end) {
    for (end = first + 1; end < steps.size() && steps[end].with_previous;) ++end;
    DoWhatIsDue();
    if (end - first == 1) {
      RunStep(steps[first]);
    } else {
      RunAtOnce(steps.subspan(first, end - first));
    }
    system_.Audit(end);
    if (result_.refusal) throw CutShort{};
  }
}

void Timeline::RunStep(const Step& step) {
  StepResult outcome;
  std::optional<Refusal> refusal;
  try {
    Act(step, outcome);
  } catch (const Refused& refused) {
    refusal = refused.refusal;
  }
  Record(step, std::move(outcome), refusal);
}

void Timeline::RunAtOnce(std::span<const Step> steps) {
  std::map<std::size_t, Sample> before_removal;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].action != Action::kRemove) continue;
    before_removal[i] = ReadSample(RemovalMark(steps[i].cgroup), system_.Now());
  }
  const std::vector<std::optional<Refusal>> refusals = system_.ApplyAtOnce(steps);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (!refusals[i] && before_removal.contains(i)) Keep(std::move(before_removal[i]));
    Record(steps[i], {}, refusals[i]);
  }
}

void Timeline::Record(const Step& step, StepResult outcome, const std::optional<Refusal>& refusal) {
  if (refusal) outcome.error = refusal->error;
  if (refusal && !step.may_fail && !result_.refusal) result_.refusal = refusal;
  outcome.at = system_.Now() - origin_;
  result_.steps.push_back(std::move(outcome));
}

void Timeline::Act(const Step& step, StepResult& outcome) {
  switch (step.action) {
    case Action::kSleep:
      return SleepUntil(After(system_.Now(), step.duration));
    case Action::kSleepUntil:
      return SleepUntil(After(origin_, step.duration));
    case Action::kRead:
      return ReadFile(step, outcome);
    case Action::kUntil:
      return AwaitCondition(step, outcome);
    case Action::kMark:
      return TakeSample(step.text, system_.Now());
    case Action::kRemove: {
      // The group's counters go with it.
      Sample last = ReadSample(RemovalMark(step.cgroup), system_.Now());
      system_.Apply(step);
      return Keep(std::move(last));
    }
    case Action::kStart:
      return StartJob(step);
    case Action::kStop:
      return StopJob(step);
    case Action::kSignal:
      return SignalJob(step);
    case Action::kWait:
      return AwaitJob(step);
    case Action::kWrite:
    case Action::kCreate:
    case Action::kMove:
    case Action::kTune:
    case Action::kReload:
      return system_.Apply(step);
  }
}

void Timeline::ReadFile(const Step& step, StepResult& outcome) {
  if (!step.job.empty() && !system_.Running(IndexOfJob(trial_, step.job))) {
    throw Refused{NoProcess(step)};
  }
  Content content = system_.Read(step.path, step.job);
  if (content.error != 0 && content.error != EFBIG) {
    throw Refused{{"read " + step.path, content.error}};
  }
  outcome.truncated = content.error == EFBIG || !system_.Reserve(content.text.size());
  if (!outcome.truncated) outcome.text = std::move(content.text);
}

void Timeline::AwaitCondition(const Step& step, StepResult& outcome) {
  constexpr Nanos kPollInterval = 2ms;
  const Condition& condition = step.condition;
  const Nanos deadline = After(system_.Now(), step.duration);
  for (;;) {
    const Content content = system_.Read(step.path, step.job);
    if (content.error == EFBIG) throw Refused{{"read " + step.path, EFBIG, false}};
    const auto observed = content.error == 0 ? Observe(condition, content.text) : std::nullopt;
    outcome.text = observed.value_or("");
    if (observed && Holds(condition, *observed)) return;
    if (system_.Now() >= deadline) break;
    SleepUntil(std::min(deadline, system_.Now() + kPollInterval));
  }
  const std::string what = condition.key.empty() ? step.path : condition.key + " in " + step.path;
  throw Refused{{"see " + what + ' ' + condition.relation + ' ' + condition.value, ETIMEDOUT}};
}

void Timeline::StartJob(const Step& step) {
  const std::size_t job = IndexOfJob(trial_, step.job);
  if (system_.Started(job)) throw Refused{{"start job " + step.job, EALREADY, false}};
  Start({job});
}

void Timeline::StopJob(const Step& step) {
  const std::size_t job = IndexOfJob(trial_, step.job);
  if (!system_.Started(job)) throw Refused{{"stop job " + step.job, ESRCH, false}};
  system_.Stop(job);
  // A throttled job dies only as fast as its quota lets it, so the time limit is the only bound.
  while (!Await(system_.Now() + kGrace, [&] { return system_.Gone(job); })) {
    system_.Signal(job, SIGKILL);
  }
}

void Timeline::SignalJob(const Step& step) {
  const std::size_t job = IndexOfJob(trial_, step.job);
  const int error = step.signal < 0 || step.signal > SIGRTMAX ? EINVAL
                    : system_.Gone(job)                       ? ESRCH
                                                              : 0;
  if (error != 0) throw Refused{{"signal job " + step.job, error, false}};
  system_.Signal(job, step.signal);
}

void Timeline::AwaitJob(const Step& step) {
  const std::size_t job = IndexOfJob(trial_, step.job);
  const std::string action = "wait for job " + step.job;
  if (!system_.Started(job) && !trial_.jobs[job].start) throw Refused{{action, ESRCH, false}};
  const Nanos deadline = step.duration > 0ns ? After(system_.Now(), step.duration) : kNever;
  if (!Await(deadline, [&] { return system_.Started(job) && !system_.Running(job); })) {
    throw Refused{{action, ETIMEDOUT}};
  }
}

}  // namespace kverdict::guest
