#include "guest/counters.h"

#include <algorithm>

#include "guest/words.h"

namespace kverdict::guest {
namespace {

using namespace std::chrono_literals;

constexpr Nanos kUserTick = 10ms;  // USER_HZ is part of the ABI.

std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

// `times` is: user nice system idle iowait ...
std::optional<Nanos> IdleTime(std::string_view times) {
  for (int skipped = 0; skipped < 3; ++skipped) TakeWord(times);
  const auto idle = ParseTime(TakeWord(times), kUserTick);
  const auto iowait = ParseTime(TakeWord(times), kUserTick);
  if (!idle || !iowait || *idle > Nanos::max() - *iowait) return std::nullopt;
  return *idle + *iowait;
}

}  // namespace

std::optional<Nanos> ParseTime(std::string_view text, Nanos unit) {
  const auto count = ToNumber(Trimmed(text));
  if (!count || *count < 0 || *count > Nanos::max() / unit) return std::nullopt;
  return *count * unit;
}

CgroupSample ParseCpuStat(std::string_view text) {
  CgroupSample sample;
  while (!text.empty()) {
    std::string_view line = TakeLine(text);
    const std::string_view key = TakeWord(line);
    const std::string_view value = TakeWord(line);
    if (key == "usage_usec") sample.usage = ParseTime(value, 1us);
    if (key == "user_usec") sample.user = ParseTime(value, 1us);
    if (key == "system_usec") sample.system = ParseTime(value, 1us);
    if (key == "nr_periods") sample.nr_periods = ToNumber(value);
    if (key == "nr_throttled") sample.nr_throttled = ToNumber(value);
    if (key == "nr_bursts") sample.nr_bursts = ToNumber(value);
    if (key == "throttled_usec") sample.throttled_time = ParseTime(value, 1us);
    if (key == "throttled_time") sample.throttled_time = ParseTime(value, 1ns);
    if (key == "burst_usec") sample.burst_time = ParseTime(value, 1us);
    if (key == "burst_time") sample.burst_time = ParseTime(value, 1ns);
  }
  return sample;
}

void ParseCpuMax(std::string_view text, CgroupSample& sample) {
  sample.quota = ParseTime(TakeWord(text), 1us);
  sample.period = ParseTime(TakeWord(text), 1us);
}

void ParseProcStat(std::string_view text, Sample& sample) {
  while (!text.empty()) {
    std::string_view line = TakeLine(text);
    const std::string_view key = TakeWord(line);
    if (key == "ctxt") {
      sample.context_switches = ToNumber(TakeWord(line)).value_or(0);
      return;
    }
    const auto cpu = key.starts_with("cpu") ? ToNumber<int>(key.substr(3)) : std::nullopt;
    if (!cpu) continue;
    if (const auto idle = IdleTime(line)) sample.cpus.push_back({*cpu, *idle});
  }
}

std::optional<Waits> ParseWaits(std::string_view schedstat, std::string_view sched) {
  const auto ran = ParseTime(TakeWord(schedstat), 1ns), delay = ParseTime(TakeWord(schedstat), 1ns);
  const auto runs = ToNumber(TakeWord(schedstat));
  if (!ran || !delay || !runs) return std::nullopt;
  Waits waits{*ran, *delay, *runs};
  // The first line has the task's name, which may be anything.
  if (const auto at = sched.rfind("\nse.nr_migrations "); at != std::string_view::npos) {
    sched.remove_prefix(at);
    TakeWord(sched), TakeWord(sched);
    waits.migrations = ToNumber(TakeWord(sched));
  }
  return waits;
}

std::optional<Balancing> ParseBalancing(std::string_view text) {
  std::string_view heading = TakeLine(text);
  TakeWord(heading);
  const auto version = ToNumber(TakeWord(heading)).value_or(0);
  if (version < 15 || version > 17) return std::nullopt;
  // A domain has a group of counts for each of three kinds of idleness, and then those of pushes.
  const int group = version == 17 ? 11 : 8, gained = group - 4;
  Balancing sum;
  while (!text.empty()) {
    std::string_view line = TakeLine(text);
    if (!TakeWord(line).starts_with("domain")) continue;
    if (version == 17) TakeWord(line);  // Its name.
    TakeWord(line);                     // Its CPUs.
    for (int field = 0; field < 3 * group + 3; ++field) {
      const auto count = ToNumber<std::uint32_t>(TakeWord(line));
      if (!count) return std::nullopt;
      if (field < 3 * group && field % group == 0) sum.attempts += *count;
      if (field < 3 * group && field % group == gained) sum.pulled += *count;
      if (field == 3 * group + 2) sum.pushed += *count;
    }
  }
  return sum;
}

}  // namespace kverdict::guest
