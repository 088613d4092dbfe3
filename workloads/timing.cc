#include "workloads/timing.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <ctime>

namespace workload {
namespace {

std::atomic<int> stop_word = 0;

Nanos ReadClock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Nanos(time.tv_nsec);
}

}  // namespace

Nanos Now() { return ReadClock(CLOCK_MONOTONIC); }

Nanos ThreadCpuTime() { return ReadClock(CLOCK_THREAD_CPUTIME_ID); }

// An emulator counts a NOP as an instruction but has nothing to do for it, so guest time spent
// here costs the host very little.
void SpinOnce() {
  asm volatile(".rept 1000\n nop\n .endr");
#if defined(__x86_64__)
  asm volatile("pause");
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

void SpinUntil(Nanos deadline) {
  while (Now() < deadline) SpinOnce();
}

void SpinForCpuTime(Nanos amount) {
  const Nanos goal = ThreadCpuTime() + amount;
  for (Nanos left = amount; left > Nanos(); left = goal - ThreadCpuTime()) SpinUntil(Now() + left);
}

void CatchStop() {
  struct sigaction action {};
  action.sa_handler = [](int) { RequestStop(); };
  action.sa_flags = SA_RESTART;
  sigaction(SIGTERM, &action, nullptr);
  sigaction(SIGINT, &action, nullptr);
}

void RequestStop() {
  stop_word = 1;
  syscall(SYS_futex, &stop_word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

bool Stopping() { return stop_word.load(std::memory_order_relaxed) != 0; }

bool SleepUntil(Nanos deadline) {
  const std::chrono::seconds second(1);
  const timespec until{deadline / second, (deadline % second).count()};
  while (!Stopping() && Now() < deadline) {
    syscall(SYS_futex, &stop_word, FUTEX_WAIT_BITSET_PRIVATE, 0, &until, nullptr,
            FUTEX_BITSET_MATCH_ANY);
  }
  return !Stopping();
}

std::uint64_t Seed() {
  const char* text = std::getenv("KVERDICT_SEED");
  return text == nullptr ? 1 : std::strtoull(text, nullptr, 10);
}

}  // namespace workload
