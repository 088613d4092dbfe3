#include "explain/timeline.h"

#include <fmt/format.h>

#include <algorithm>

namespace kverdict {
namespace {

class TimelineBuilder {
 public:
  TimelineBuilder(const TrialOutline& outline, double end)
      : outline_(outline), timeline_{.cpus = outline.cpus, .end = end} {}

  void See(const Sighting& seen, double time) {
    using enum Sighting::Kind;
    if (seen.kind == kSplat && !timeline_.violation)
      timeline_.violation = std::clamp(time, 0.0, timeline_.end);
    if (time > timeline_.end || seen.cpu < 0 || seen.cpu >= timeline_.cpus) return;
    const bool begun = time >= 0;
    time = std::max(time, 0.0);
    switch (seen.kind) {
      case kSwitch:
        return Switch(seen, time);
      case kWake:
        return Wake(seen, time, begun);
      case kFork:
        return Fork(seen, time, begun);
      case kMigration:
        if (begun) timeline_.migrations.push_back({TaskOf(seen.pid), time, seen.name});
        return;
      case kThrottle:
      case kOffline:
        return BeginStop(seen, time);
      case kUnthrottle:
      case kOnline:
        return EndStop(seen, time);
      case kRelease:
        return Release(seen.pid);
      case kAskedFor:
        if (begun)
          timeline_.events.push_back(
              {time, fmt::format("{} on CPU {}", seen.name, cpu_of_[seen.vcpu])});
        return;
      case kCalls:
        for (const auto& [name, times] : seen.calls) timeline_.calls[name] += begun ? times : 0;
        return;
      case kSplat:
        return;
    }
  }

  Timeline Finish() && {
    while (!running_.empty()) EndTurn(running_.begin()->first, timeline_.end, false);
    for (const auto& [task, wait] : waiting_)
      timeline_.last_waits[task] = timeline_.end - wait.since;
    for (const auto& [place, stop] : stopped_)
      timeline_.stops.push_back({place.first, place.second, stop.since, timeline_.end});
    return std::move(timeline_);
  }

 private:
  struct Wait {
    double since = 0;
    bool woken = false;
  };
  struct OpenStop {
    double since = 0;
    int depth = 0;  // A group is throttled once more for each ancestor that is.
  };

  std::size_t TaskOf(int pid) {
    const auto [known, fresh] = tasks_.try_emplace(pid, timeline_.tasks.size());
    if (fresh) timeline_.tasks.push_back({pid});
    return known->second;
  }

  void Join(std::size_t task, const std::string& job) {
    timeline_.tasks[task].job = job;
    timeline_.tasks[task].name = fmt::format("{}/{}", job, members_[job]++);
  }

  void Release(int pid) {
    const std::size_t task = TaskOf(pid);
    if (timeline_.tasks[task].job.empty() && released_ < outline_.jobs.size())
      Join(task, outline_.jobs[released_++].text);
  }

  void Fork(const Sighting& seen, double time, bool begun) {
    tasks_.erase(seen.pid);
    const std::size_t child = TaskOf(seen.pid);
    if (const auto parent = running_.find(cpu_of_[seen.vcpu]); parent != running_.end()) {
      const std::string job = timeline_.tasks[parent->second.task].job;
      if (!job.empty()) Join(child, job);
    }
    Wake(seen, time, begun);
  }

  void Wake(const Sighting& seen, double time, bool begun) {
    const std::size_t task = TaskOf(seen.pid);
    waiting_[task] = {time, true};
    if (begun) timeline_.wakes.push_back({task, cpu_of_[seen.vcpu], time});
  }

  void EndTurn(int cpu, double time, bool preempted) {
    const auto ended = running_.extract(cpu);
    if (!ended) return;
    Timeline::Turn& turn = ended.mapped();
    turn.to = time;
    turn.preempted = preempted;
    // A wake-up during the turn counts only if it came as the task was leaving.
    constexpr double kLeaving = 0.0002;
    if (const auto wait = waiting_.find(turn.task);
        wait != waiting_.end() && (time - wait->second.since > kLeaving || time == timeline_.end)) {
      waiting_.erase(wait);
    }
    if (preempted) waiting_[turn.task] = {time};
    if (time > 0) timeline_.turns.push_back(turn);
  }

  void Switch(const Sighting& seen, double time) {
    cpu_of_[seen.vcpu] = seen.cpu;
    EndTurn(seen.cpu, time, seen.preempted);
    if (seen.pid == 0) return;
    const std::size_t task = TaskOf(seen.pid);
    if (timeline_.tasks[task].job.empty()) timeline_.tasks[task].name = seen.name;
    const auto wait = waiting_.extract(task);
    running_[seen.cpu] = {.task = task,
                          .cpu = seen.cpu,
                          .from = time,
                          .waited = wait ? time - wait.mapped().since : 0,
                          .woken = wait && wait.mapped().woken,
                          .priority = seen.priority,
                          .weight = seen.weight,
                          .group_weight = seen.group_weight,
                          .slice = seen.slice};
  }

  void BeginStop(const Sighting& seen, double time) {
    ++stopped_.try_emplace({seen.name, seen.cpu}, OpenStop{time}).first->second.depth;
  }

  void EndStop(const Sighting& seen, double time) {
    const auto stop = stopped_.find({seen.name, seen.cpu});
    if (stop == stopped_.end() || --stop->second.depth > 0) return;
    if (time > 0) timeline_.stops.push_back({seen.name, seen.cpu, stop->second.since, time});
    stopped_.erase(stop);
  }

  const TrialOutline& outline_;
  Timeline timeline_;
  std::size_t released_ = 0;
  std::map<int, int> cpu_of_;           // By the tracer's number.
  std::map<int, std::size_t> tasks_;    // By pid.
  std::map<std::string, int> members_;  // By job.
  std::map<int, Timeline::Turn> running_;
  std::map<std::size_t, Wait> waiting_;
  std::map<std::pair<std::string, int>, OpenStop> stopped_;
};

}  // namespace

Timeline DrawTimeline(const std::vector<Sighting>& sightings, const TrialOutline& outline) {
  double origin = 0, last = 0;
  const auto first = std::ranges::find(sightings, Sighting::Kind::kSwitch, &Sighting::kind);
  const auto release = std::ranges::find(sightings, Sighting::Kind::kRelease, &Sighting::kind);
  if (release != sightings.end() && !outline.jobs.empty()) {
    origin = release->time - outline.jobs.front().time;
  } else if (first != sightings.end()) {
    origin = first->time;
  }
  for (const Sighting& seen : sightings) last = std::max(last, seen.time - origin);
  TimelineBuilder builder(outline, std::clamp(outline.end.value_or(last), 0.0, last));
  for (const Sighting& seen : sightings) builder.See(seen, seen.time - origin);
  return std::move(builder).Finish();
}

}  // namespace kverdict
