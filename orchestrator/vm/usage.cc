#include "vm/usage.h"

#include <algorithm>
#include <ctime>

namespace kverdict {
namespace {

// Idle time comes in steps of 10 ms, which would be a large share of a shorter window.
constexpr std::chrono::nanoseconds kShortestWindow = std::chrono::milliseconds(500);

}  // namespace

std::optional<Usage> ReadUsage(pid_t qemu, const std::vector<pid_t>& vcpu_threads) {
  clockid_t clock = 0;
  timespec used{};
  if (clock_getcpuclockid(qemu, &clock) != 0 || clock_gettime(clock, &used) != 0) {
    return std::nullopt;
  }
  Usage usage{
      .at = std::chrono::steady_clock::now(),
      .cpu_time = std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec),
      .idle = IdleTimes()};
  for (const pid_t thread : vcpu_threads) {
    const auto times = ReadThreadTimes(qemu, thread);
    if (!times) return std::nullopt;
    usage.vcpus.push_back(*times);
  }
  const auto emulator = ReadThreadTimes(qemu, qemu);
  if (!emulator) return std::nullopt;
  usage.emulator = *emulator;
  return usage;
}

double Disturbance(const Usage& from, const Usage& to, const Placement& placement) {
  using std::chrono::nanoseconds;
  const nanoseconds window = to.at - from.at;
  std::map<int, nanoseconds> own;
  nanoseconds emulator = to.cpu_time - from.cpu_time;
  for (std::size_t vcpu = 0; vcpu < to.vcpus.size(); ++vcpu) {
    const nanoseconds ran = to.vcpus[vcpu].ran - from.vcpus[vcpu].ran;
    own[placement.vcpus[vcpu]] += ran;
    emulator -= ran;
  }

  nanoseconds worst{};
  for (std::size_t vcpu = 0; vcpu < to.vcpus.size(); ++vcpu) {
    const int cpu = placement.vcpus[vcpu];
    nanoseconds lost = to.vcpus[vcpu].waited - from.vcpus[vcpu].waited;
    const bool beside_emulator = std::ranges::count(placement.emulator, cpu) > 0;
    const bool shared = beside_emulator || std::ranges::count(placement.vcpus, cpu) > 1;
    if (shared && from.idle.contains(cpu) && to.idle.contains(cpu)) {
      // It also waited for QEMU's own threads. Others cannot have taken more than they ran.
      const nanoseconds busy = window - (to.idle.at(cpu) - from.idle.at(cpu));
      lost = std::min(lost, busy - own[cpu] - (beside_emulator ? emulator : nanoseconds()));
    }
    worst = std::max(worst, lost);
  }
  return std::min(1.0, std::chrono::duration<double>(worst) / std::max(window, kShortestWindow));
}

}  // namespace kverdict
