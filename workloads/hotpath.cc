// Repeats one operation of the scheduler, and has just those repetitions counted.

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <thread>

#include "guest/count_markers.h"
#include "workloads/flags.h"
#include "workloads/report.h"

namespace workload {
namespace {

using kverdict::guest::CountMarker;
using kverdict::guest::MarkForCounter;

struct Settings {
  void (*operation)(const Settings&) = nullptr;
  std::int64_t times = 100, warm_up = 100, tasks = 2;
  bool apart = false;
};

void Repeat(const Settings& settings, auto operation) {
  for (std::int64_t i = 0; i < settings.warm_up; ++i) operation();
  MarkForCounter<CountMarker::kBegin>();
  for (std::int64_t i = 0; i < settings.times; ++i) operation();
  MarkForCounter<CountMarker::kEnd>();
}

// Each end has half of the CPUs, since a pinned task skips the search for a CPU when it wakes.
void TakeHalf(const Settings& settings, int parity) {
  cpu_set_t half;
  CPU_ZERO(&half);
  for (int cpu = parity; cpu < CPU_SETSIZE; cpu += 2) CPU_SET(cpu, &half);
  if (settings.apart && sched_setaffinity(0, sizeof half, &half) != 0) Die("take half of the CPUs");
}

void PipeRoundTrips(const Settings& settings) {
  std::array<int, 2> there{}, back{};
  char byte = 0;
  if (pipe(there.data()) != 0 || pipe(back.data()) != 0) Die("make a pipe");
  const pid_t partner = fork();
  if (partner < 0) Die("fork");
  TakeHalf(settings, partner == 0 ? 0 : 1);
  if (partner == 0) {
    close(there[1]);
    while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1) continue;
    _exit(0);
  }
  Repeat(settings, [&] {
    if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1) Die("get the byte back");
  });
  close(there[1]);
  wait(nullptr);
}

void FutexRoundTrips(const Settings& settings) {
  static std::atomic<int> turn = 0;
  const auto pass_to = [](int other) {
    turn = other;
    syscall(SYS_futex, &turn, FUTEX_WAKE_PRIVATE, 1);
    while (turn == other) syscall(SYS_futex, &turn, FUTEX_WAIT_PRIVATE, other, nullptr);
  };
  std::thread([&settings, pass_to] {
    TakeHalf(settings, 0);
    while (true) pass_to(0);
  }).detach();
  TakeHalf(settings, 1);
  Repeat(settings, [&] { pass_to(1); });
}

// Whichever thread reaches a count sets its marker.
void Yields(const Settings& settings) {
  std::atomic<std::int64_t> yields = 0;
  const auto work = [&] {
    const std::int64_t end = settings.warm_up + settings.times;
    for (std::int64_t done = 0; (done = yields++) <= end; sched_yield()) {
      if (done == settings.warm_up) MarkForCounter<CountMarker::kBegin>();
      if (done == end) MarkForCounter<CountMarker::kEnd>();
    }
  };
  std::vector<std::jthread> threads;
  for (std::int64_t i = 1; i < settings.tasks; ++i) threads.emplace_back(work);
  work();
}

// The child shares its parent's memory, whose copying would dwarf the scheduler's part.
void Forks(const Settings& settings) {
  alignas(16) static std::array<char, 1 << 14> stack;
  Repeat(settings, [] {
    const pid_t child = clone([](void*) { return 0; }, stack.data() + stack.size(),
                              CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | SIGCHLD, nullptr);
    if (child < 0 || waitpid(child, nullptr, 0) != child) Die("fork");
  });
}

// Longer than the 500 us under which a CPU does not balance when it goes idle.
void Naps(const Settings& settings) {
  Repeat(settings, [] { usleep(900); });
}

// Each call of the kernel's getppid() takes the same instructions, which checks the counter.
void SystemCalls(const Settings& settings) {
  Repeat(settings, [] { syscall(SYS_getppid); });
}

Settings ReadSettings(int argc, char** argv) {
  static const std::map<std::string, void (*)(const Settings&)> kOperations = {
      {"pipe", PipeRoundTrips},
      {"futex", FutexRoundTrips},
      {"yield", Yields},
      {"fork", Forks},
      {"nap", Naps},
      {"getppid", SystemCalls}};
  Settings s;
  const auto choose = [&](const std::string& name) {
    if (!kOperations.contains(name)) throw std::invalid_argument("is not an operation");
    s.operation = kOperations.at(name);
  };
  ParseFlags(
      argc, argv, "Repeats one operation. A test with 'cost' counts just those repetitions.",
      {{0, "do", "NAME", "pipe or futex (a round trip), yield, fork, nap or getppid", choose},
       {0, "times", "N", "repetitions (100)",
        [&](auto& text) { s.times = ToCount(text, 1, 1'000'000'000); }},
       {0, "warm-up", "N", "repetitions before those (100)",
        [&](auto& text) { s.warm_up = ToCount(text, 0, 1'000'000'000); }},
       {0, "tasks", "N", "threads that yield (2)",
        [&](auto& text) { s.tasks = ToCount(text, 1, 10000); }},
       {0, "apart", nullptr, "keep the ends of a round trip on even and odd CPUs",
        [&](auto&) { s.apart = true; }}});
  if (s.operation == nullptr) {
    std::fputs("hotpath: --do is needed\n", stderr);
    std::exit(2);
  }
  return s;
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  const workload::Settings settings = workload::ReadSettings(argc, argv);
  const workload::Nanos start = workload::Now();
  settings.operation(settings);
  std::printf("%ld operations\n", settings.times);
  workload::WriteReport({.workload = "hotpath",
                         .values = {{"operations", settings.times},
                                    {"time", workload::Seconds(workload::Now() - start)}}});
}
