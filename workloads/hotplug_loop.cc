// Takes CPUs offline and online, over and over. It always ends with them online.

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <stdexcept>

#include "workloads/flags.h"
#include "workloads/report.h"

namespace workload {
namespace {

constexpr int kHighestCpu = 8191;

struct Settings {
  std::vector<std::int64_t> cpus;  // Empty: the last.
  Nanos pause{};
  Nanos time = kForever;
  std::int64_t cycles = INT64_MAX;
  std::string sysfs = "/sys/devices/system/cpu";
};

std::vector<std::int64_t> ToCpus(const std::string& text) {
  std::vector<std::int64_t> cpus;
  if (text == "last") return cpus;
  for (const std::string& range : ToList(text)) {
    const std::size_t dash = range.find('-');
    const std::int64_t first = ToCount(range.substr(0, dash), 0, kHighestCpu);
    const std::int64_t last = ToCount(range.substr(dash + 1), first, kHighestCpu);
    for (std::int64_t cpu = first; cpu <= last; ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

Settings ReadSettings(int argc, char** argv) {
  Settings s;
  ParseFlags(
      argc, argv, "Takes CPUs offline and online in turn, until it is told to stop.",
      {{0, "cpu", "LIST", "such as 1,4-7, or last (last)",
        [&](auto& text) { s.cpus = ToCpus(text); }},
       {0, "pause", "TIME", "rest after each change (0)",
        [&](auto& text) { s.pause = ToDuration(text); }},
       {0, "cycles", "N", "stop after so many",
        [&](auto& text) { s.cycles = ToCount(text, 1, 1'000'000'000); }},
       {0, "time", "TIME", "stop after so long", [&](auto& text) { s.time = ToDuration(text); }},
       {0, "sysfs", "DIR", "where the CPUs are (/sys/devices/system/cpu)",
        [&](auto& text) { s.sysfs = text; }}});
  return s;
}

std::string SwitchOf(const Settings& settings, std::int64_t cpu) {
  return settings.sysfs + "/cpu" + std::to_string(cpu) + "/online";
}

Nanos Plug(const std::string& path, const char* state) {
  const Nanos start = Now();
  const int fd = open(path.c_str(), O_WRONLY);
  if (fd < 0 || write(fd, state, 1) != 1) Die(std::string("write ") + state + " to " + path);
  close(fd);
  return Now() - start;
}

void Run(Settings settings) {
  if (settings.cpus.empty()) {
    std::int64_t last = 1;
    while (access(SwitchOf(settings, last + 1).c_str(), F_OK) == 0) ++last;
    settings.cpus = {last};
  }
  Histogram cycle, offline, online;
  const Nanos end = Now() + settings.time;
  while (cycle.samples() < settings.cycles && !Stopping() && Now() < end) {
    const auto path = SwitchOf(settings, settings.cpus[cycle.samples() % settings.cpus.size()]);
    const Nanos down = Plug(path, "0");
    SleepUntil(Now() + settings.pause);
    const Nanos up = Plug(path, "1");
    SleepUntil(Now() + settings.pause);
    offline.Record(down);
    online.Record(up);
    cycle.Record(down + up);
  }
  std::printf("%ld cycles, each %.2f ms on average (%.2f to %.2f) without its pauses\n",
              cycle.samples(), cycle.mean_seconds() * 1e3, Seconds(cycle.min()) * 1e3,
              Seconds(cycle.max()) * 1e3);
  WriteReport({.workload = "hotplug-loop",
               .values = {{"cycles", cycle.samples()}},
               .histograms = {
                   {"cycle_time", &cycle}, {"offline_time", &offline}, {"online_time", &online}}});
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  workload::CatchStop();
  workload::Run(workload::ReadSettings(argc, argv));
}
