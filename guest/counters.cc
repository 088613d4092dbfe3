#include "guest/counters.h"

#include <algorithm>

#include "guest/words.h"

namespace kverdict::guest {
namespace {

using namespace std::chrono_literals;

constexpr Nanos kUserTick = 10ms;  // USER_HZ is part of the x86 ABI.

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

}  // namespace kverdict::guest
