// Burns CPU: a fixed amount of work, of wall time or of CPU time; flat out, or in a duty cycle.

#include <cstdio>
#include <cstring>
#include <optional>
#include <thread>

#include "workloads/flags.h"
#include "workloads/trail.h"

namespace workload {
namespace {

struct Settings {
  std::int64_t threads = 1;
  std::int64_t operations = INT64_MAX;
  Nanos time = kForever, cpu_time = kForever;
  std::int64_t memset_bytes = 0;
  Nanos run{}, every{}, stagger{};
  bool plain = false, yield = false;
};

Settings ReadSettings(int argc, char** argv) {
  Settings s;
  ParseFlags(argc, argv,
             "Burns CPU until a limit is reached or it is told to stop. Limits are a thread's.",
             {{'t', "threads", "N", "threads (1)",
               [&](auto& text) { s.threads = ToCount(text, 1, 100000); }},
              {0, "ops", "N", "stop after so many operations",
               [&](auto& text) { s.operations = ToCount(text, 1, std::int64_t{1} << 53); }},
              {0, "time", "TIME", "stop after so much wall time",
               [&](auto& text) { s.time = ToDuration(text); }},
              {0, "cpu-time", "TIME", "stop after so much CPU time",
               [&](auto& text) { s.cpu_time = ToDuration(text); }},
              {0, "memset", "BYTES", "an operation fills so much memory (a short spin)",
               [&](auto& text) { s.memset_bytes = ToCount(text, 1, 1 << 30); }},
              {0, "run", "TIME", "with --every: CPU time to use in each period",
               [&](auto& text) { s.run = ToDuration(text); }},
              {0, "every", "TIME", "the period; the rest of it is slept",
               [&](auto& text) { s.every = ToDuration(text); }},
              {0, "stagger", "TIME", "each thread starts so much after the one before",
               [&](auto& text) { s.stagger = ToDuration(text); }},
              {0, "plain", nullptr, "spin without PAUSE", [&](auto&) { s.plain = true; }},
              {0, "yield", nullptr, "call sched_yield after each operation",
               [&](auto&) { s.yield = true; }}});
  if ((s.run > Nanos()) != (s.every > Nanos())) {
    std::fputs("cpuburner: --run and --every go together\n", stderr);
    std::exit(2);
  }
  return s;
}

struct Burner {
  std::vector<char> memory;
  std::int64_t operations = 0, periods = 0, missed = 0;
  Nanos max_gap{}, cpu_time{}, finish_time{};
  Trail trail;
  std::optional<Histogram> wakeup;
};

void Operate(const Settings& settings, Burner& burner) {
  if (!burner.memory.empty()) {
    std::memset(burner.memory.data(), static_cast<int>(burner.operations), burner.memory.size());
    asm volatile("" : : "r"(burner.memory.data()) : "memory");
  } else if (settings.plain) {
    for (int i = 0; i < 300; ++i) asm volatile("");
  } else {
    SpinOnce();
  }
  if (settings.yield) sched_yield();
  ++burner.operations;
  burner.trail.Look();
}

// Until the thread's clock reads `goal`. False if the whole run is over.
bool Burn(const Settings& settings, Burner& burner, Nanos goal, Nanos end) {
  goal = std::min(goal, settings.cpu_time);
  Nanos now = Now();
  // As in SpinForCpuTime, the thread's clock is read only when the time may be up.
  for (Nanos left = goal - ThreadCpuTime(); left > Nanos(); left = goal - ThreadCpuTime()) {
    for (const Nanos check = now + left; now < check;) {
      if (Stopping() || now >= end || burner.operations >= settings.operations) return false;
      Operate(settings, burner);
      const Nanos before = std::exchange(now, Now());
      burner.max_gap = std::max(burner.max_gap, now - before);
    }
  }
  return goal < settings.cpu_time;
}

void BurnPeriodically(const Settings& settings, Burner& burner, Nanos due, Nanos end) {
  while (Burn(settings, burner, ThreadCpuTime() + settings.run, end)) {
    ++burner.periods;
    for (due += settings.every; due < Now(); due += settings.every) ++burner.missed;
    if (!SleepUntil(std::min(due, end)) || due >= end) return;
    burner.wakeup->Record(Now() - due);
  }
}

void AddRange(Report& report, const std::string& name, const std::vector<Burner>& burners,
              Nanos Burner::*field) {
  const auto [least, most] = std::ranges::minmax_element(burners, {}, field);
  report.values[name + ".min"] = Seconds((*least).*field);
  report.values[name + ".max"] = Seconds((*most).*field);
  report.values[name + ".spread"] = Seconds((*most).*field - (*least).*field);
}

void Summarise(const std::vector<Burner>& burners, Nanos wall) {
  Burner all;
  Histogram wakeup;
  for (const Burner& burner : burners) {
    all.operations += burner.operations;
    all.periods += burner.periods;
    all.missed += burner.missed;
    all.cpu_time += burner.cpu_time;
    all.max_gap = std::max(all.max_gap, burner.max_gap);
    all.trail.Merge(burner.trail);
    if (burner.wakeup) wakeup.Merge(*burner.wakeup);
  }
  std::printf("%ld operations, %.3f s CPU, %.3f s wall, %ld migrations\n", all.operations,
              Seconds(all.cpu_time), Seconds(wall), all.trail.migrations());
  Report report{.workload = "cpuburner",
                .values = {{"operations", all.operations},
                           {"operations_per_second", double(all.operations) / Seconds(wall)},
                           {"max_gap", Seconds(all.max_gap)},
                           {"periods", all.periods},
                           {"missed", all.missed}},
                .histograms = {{"wakeup", &wakeup}}};
  all.trail.AddTo(report);
  AddRange(report, "thread_cpu_time", burners, &Burner::cpu_time);
  AddRange(report, "finish_time", burners, &Burner::finish_time);
  WriteReport(report);
}

void Run(const Settings& settings) {
  const Nanos start = Now();
  const Nanos end = start + settings.time;
  std::vector<Burner> burners(settings.threads);
  const auto work = [&](std::int64_t index) {
    Burner& burner = burners[index];
    burner.memory.resize(settings.memset_bytes);
    const Nanos first = start + index * settings.stagger;
    SleepUntil(first);
    if (settings.every > Nanos()) {
      burner.wakeup.emplace();
      BurnPeriodically(settings, burner, first, end);
    } else {
      Burn(settings, burner, kForever, end);
    }
    burner.finish_time = Now() - start;
    burner.cpu_time = ThreadCpuTime();
  };
  {
    // The first is the main thread, since a deadline task may not make another.
    std::vector<std::jthread> threads;
    for (std::int64_t i = 1; i < settings.threads; ++i) threads.emplace_back(work, i);
    work(0);
  }
  Summarise(burners, Now() - start);
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  workload::CatchStop();
  workload::Run(workload::ReadSettings(argc, argv));
}
