#include "guest/scheduling.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

namespace kverdict::guest {
namespace {

// The kernel's struct sched_attr, whose header clashes with the C library's.
struct Attributes {
  std::uint32_t size = sizeof(Attributes);
  std::uint32_t policy = 0;
  std::uint64_t flags = 0;
  std::int32_t nice = 0;
  std::uint32_t priority = 0;
  std::uint64_t runtime = 0, deadline = 0, period = 0;
};

int SetPolicy(pid_t thread, Policy policy, const Scheduling& scheduling) {
  constexpr std::uint32_t kNumbers[] = {SCHED_OTHER, SCHED_BATCH, SCHED_IDLE,
                                        SCHED_FIFO,  SCHED_RR,    SCHED_DEADLINE};
  Attributes attributes{.policy = kNumbers[static_cast<int>(policy)],
                        .nice = getpriority(PRIO_PROCESS, thread)};
  if (policy == Policy::kFifo || policy == Policy::kRoundRobin) {
    attributes.priority = scheduling.priority;
  } else if (policy == Policy::kDeadline) {
    attributes.runtime = scheduling.runtime.count();
    attributes.deadline = scheduling.deadline.count();
    attributes.period = scheduling.period.count();
  }
  return syscall(SYS_sched_setattr, thread, &attributes, 0) == 0 ? 0 : errno;
}

}  // namespace

int SetCpus(pid_t thread, const std::vector<int>& cpus) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int cpu : cpus) CPU_SET(cpu, &set);
  return sched_setaffinity(thread, sizeof set, &set) == 0 ? 0 : errno;
}

int SetScheduling(pid_t thread, const Scheduling& scheduling) {
  // A deadline task may not narrow its CPUs: so they are set before it becomes one, and after it
  // has stopped being one.
  const bool cpus_first = scheduling.policy == Policy::kDeadline;
  const auto set_cpus = [&] {
    return scheduling.cpus.empty() ? 0 : SetCpus(thread, scheduling.cpus);
  };
  if (const int error = cpus_first ? set_cpus() : 0) return error;
  if (scheduling.nice && setpriority(PRIO_PROCESS, thread, *scheduling.nice) != 0) return errno;
  if (scheduling.policy) {
    if (const int error = SetPolicy(thread, *scheduling.policy, scheduling)) return error;
  }
  return cpus_first ? 0 : set_cpus();
}

std::vector<int> OwnCpus() {
  cpu_set_t set;
  CPU_ZERO(&set);
  sched_getaffinity(0, sizeof set, &set);
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace kverdict::guest
