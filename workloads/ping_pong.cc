// Two processes bounce a byte over a pair of pipes.

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include "workloads/flags.h"
#include "workloads/trail.h"

namespace workload {
namespace {

struct Settings {
  Nanos time = kForever, work{};
  std::int64_t round_trips = INT64_MAX;
};

Settings ReadSettings(int argc, char** argv) {
  Settings s;
  ParseFlags(
      argc, argv, "Two processes bounce a byte over pipes, until told to stop.",
      {{0, "time", "TIME", "stop after so long", [&](auto& text) { s.time = ToDuration(text); }},
       {0, "round-trips", "N", "stop after so many",
        [&](auto& text) { s.round_trips = ToCount(text, 1, std::int64_t{1} << 53); }},
       {0, "work", "TIME", "spin so long before passing the byte on (0)",
        [&](auto& text) { s.work = ToDuration(text); }}});
  return s;
}

void Serve(const Settings& settings, Trail& trail, int fd) {
  trail.Look();
  if (settings.work > Nanos()) SpinUntil(Now() + settings.work);
  if (write(fd, "x", 1) != 1) Die("pass the byte on");
}

// Answers until the pipe closes, and then sends its trail.
[[noreturn]] void Pong(const Settings& settings, int in, int out) {
  Trail trail;
  for (char byte = 0; read(in, &byte, 1) == 1;) Serve(settings, trail, out);
  _exit(write(out, &trail, sizeof trail) == sizeof trail ? 0 : 1);
}

void Run(const Settings& settings) {
  int there[2], back[2];
  if (pipe(there) != 0 || pipe(back) != 0) Die("make a pipe");
  const pid_t partner = fork();
  if (partner < 0) Die("fork");
  if (partner == 0) {
    close(there[1]);
    Pong(settings, there[0], back[1]);
  }
  close(back[1]);

  Trail trail, partners_trail;
  Histogram latency;
  const Nanos start = Now();
  Nanos now = start;
  while (latency.samples() < settings.round_trips && now - start < settings.time && !Stopping()) {
    Serve(settings, trail, there[1]);
    if (char byte = 0; read(back[0], &byte, 1) != 1) Die("get the byte back");
    const Nanos before = std::exchange(now, Now());
    latency.Record(now - before - 2 * settings.work);
  }
  close(there[1]);
  if (read(back[0], &partners_trail, sizeof(Trail)) != sizeof(Trail)) Die("hear from the partner");
  wait(nullptr);
  trail.Merge(partners_trail);

  const double rate = double(latency.samples()) / Seconds(std::max(now - start, Nanos(1)));
  std::printf("%ld round trips, %.0f a second, %ld migrations\n", latency.samples(), rate,
              trail.migrations());
  Report report{.workload = "ping-pong",
                .values = {{"round_trips", latency.samples()}, {"round_trips_per_second", rate}},
                .histograms = {{"latency", &latency}}};
  trail.AddTo(report);
  WriteReport(report);
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  workload::CatchStop();
  workload::Run(workload::ReadSettings(argc, argv));
}
