#include "reports/perfetto.h"

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <protozero/pbf_writer.hpp>
#include <utility>

#include "util/text.h"

namespace kverdict {
namespace {

using Message = protozero::pbf_writer;

// The numbers of fields in perfetto_trace.proto.
constexpr int kTracePacket = 1;
constexpr int kPacketFtrace = 1, kPacketTime = 8, kPacketSequence = 10, kPacketTrackEvent = 11,
              kPacketTrack = 60;
constexpr int kBundleCpu = 1, kBundleEvent = 2;
constexpr int kFtraceTime = 1, kFtracePid = 2, kFtraceSwitch = 4, kFtraceWaking = 20;
constexpr int kSwitchPrevious = 1, kSwitchState = 4, kSwitchNext = 5;
constexpr int kWakingTask = 1, kWakingSuccess = 4, kWakingCpu = 5;
constexpr int kTrackId = 1, kTrackName = 2;
constexpr int kEventType = 9, kEventTrack = 11, kEventName = 23;
constexpr int kSliceBegin = 1, kSliceEnd = 2, kInstant = 3;

class PerfettoWriter {
 public:
  explicit PerfettoWriter(const Timeline& timeline) : timeline_(timeline) {}

  std::string Write() && {
    std::vector<const Timeline::Turn*> last(timeline_.cpus);
    for (const Timeline::Turn& turn : timeline_.turns) {
      const Timeline::Turn* before = std::exchange(last[turn.cpu], &turn);
      if (before != nullptr && before->to < turn.from) {
        Switch(turn.cpu, before->to, before, nullptr);
        before = nullptr;
      }
      Switch(turn.cpu, turn.from, before, &turn);
    }
    for (const Timeline::Turn* turn : last) {
      if (turn != nullptr) Switch(turn->cpu, turn->to, turn, nullptr);
    }
    for (const Timeline::Wake& wake : timeline_.wakes) Waking(wake);
    for (const Timeline::Stop& stop : timeline_.stops) {
      const std::string track =
          fmt::format("{} on CPU {}", stop.group.empty() ? "hotplug" : stop.group, stop.cpu);
      Mark(track, kSliceBegin, {stop.from, stop.group.empty() ? "offline" : "throttled"});
      Mark(track, kSliceEnd, {stop.to});
    }
    for (const Event& step : timeline_.steps) Mark("steps", kInstant, step);
    for (const Event& event : timeline_.events) Mark("events", kInstant, event);
    if (timeline_.violation) Mark("steps", kInstant, {*timeline_.violation, "violation"});
    return std::move(bytes_);
  }

 private:
  // A trial starts at one second, since to a reader a time of 0 is none.
  static std::uint64_t Stamp(double time) { return std::llround((1 + time) * 1e9); }

  // A name, a pid and a priority are three fields in a row.
  void AddTask(Message& message, int field, std::optional<std::size_t> task, int priority) const {
    message.add_string(field, task ? InertLine(timeline_.tasks[*task].name) : "swapper");
    message.add_int32(field + 1, task ? timeline_.tasks[*task].pid : 0);
    message.add_int32(field + 2, priority);
  }

  void Ftrace(int cpu, double time, int pid, int kind, const std::function<void(Message&)>& fill) {
    Message packet(trace_, kTracePacket);
    Message bundle(packet, kPacketFtrace);
    bundle.add_uint32(kBundleCpu, cpu);
    Message event(bundle, kBundleEvent);
    event.add_uint64(kFtraceTime, Stamp(time));
    event.add_uint32(kFtracePid, pid);
    Message body(event, kind);
    fill(body);
  }

  // Null is the idle task.
  void Switch(int cpu, double time, const Timeline::Turn* from, const Timeline::Turn* to) {
    const int pid = from != nullptr ? timeline_.tasks[from->task].pid : 0;
    Ftrace(cpu, time, pid, kFtraceSwitch, [&](Message& body) {
      for (const auto& [field, turn] : {std::pair(kSwitchPrevious, from), {kSwitchNext, to}}) {
        if (turn != nullptr) {
          AddTask(body, field, turn->task, turn->priority);
        } else {
          AddTask(body, field, std::nullopt, kDefaultPriority);
        }
      }
      body.add_int64(kSwitchState, from == nullptr || from->preempted ? 0 : 1);
    });
  }

  void Waking(const Timeline::Wake& wake) {
    Ftrace(wake.cpu, wake.time, 0, kFtraceWaking, [&](Message& body) {
      AddTask(body, kWakingTask, wake.task, kDefaultPriority);
      body.add_int32(kWakingSuccess, 1);
      body.add_int32(kWakingCpu, wake.cpu);
    });
  }

  void Mark(const std::string& track, int type, const Event& event) {
    const auto [known, fresh] = tracks_.try_emplace(track, tracks_.size() + 1);
    if (fresh) {
      Message packet(trace_, kTracePacket);
      Message description(packet, kPacketTrack);
      description.add_uint64(kTrackId, known->second);
      description.add_string(kTrackName, InertLine(track));
    }
    Message packet(trace_, kTracePacket);
    packet.add_uint64(kPacketTime, Stamp(event.time));
    packet.add_uint32(kPacketSequence, 1);
    Message body(packet, kPacketTrackEvent);
    body.add_enum(kEventType, type);
    body.add_uint64(kEventTrack, known->second);
    if (type != kSliceEnd) body.add_string(kEventName, InertLine(event.text));
  }

  static constexpr int kDefaultPriority = 120;

  const Timeline& timeline_;
  std::string bytes_;
  Message trace_{bytes_};
  std::map<std::string, std::uint64_t> tracks_;
};

}  // namespace

std::string PerfettoTrace(const Timeline& timeline) { return PerfettoWriter(timeline).Write(); }

}  // namespace kverdict
