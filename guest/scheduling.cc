#include "guest/scheduling.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

#include "guest/sched_attr.h"

namespace kverdict::guest {
namespace {

int Set(pid_t thread, const SchedAttr& attributes) {
  return syscall(SYS_sched_setattr, thread, &attributes, 0) == 0 ? 0 : errno;
}

// A fair task's runtime is its slice.
int SetSlice(pid_t thread, Nanos slice) {
  SchedAttr attributes;
  if (syscall(SYS_sched_getattr, thread, &attributes, sizeof attributes, 0) != 0) return errno;
  attributes.runtime = slice.count();
  return Set(thread, attributes);
}

int SetClamps(pid_t thread, const Scheduling& scheduling) {
  return Set(thread, {.flags = SchedAttr::kKeepPolicy | SchedAttr::kKeepParameters |
                               (scheduling.util_min ? SchedAttr::kClampMin : 0) |
                               (scheduling.util_max ? SchedAttr::kClampMax : 0),
                      .util_min = std::uint32_t(scheduling.util_min.value_or(0)),
                      .util_max = std::uint32_t(scheduling.util_max.value_or(0))});
}

int SetPolicy(pid_t thread, Policy policy, const Scheduling& scheduling) {
  constexpr std::uint32_t kNumbers[] = {SCHED_OTHER, SCHED_BATCH, SCHED_IDLE,
                                        SCHED_FIFO,  SCHED_RR,    SCHED_DEADLINE};
  SchedAttr attributes{.policy = kNumbers[static_cast<int>(policy)],
                       .nice = getpriority(PRIO_PROCESS, thread)};
  if (policy == Policy::kFifo || policy == Policy::kRoundRobin) {
    attributes.priority = scheduling.priority;
  } else if (policy == Policy::kDeadline) {
    attributes.runtime = scheduling.runtime.count();
    attributes.deadline = scheduling.deadline.count();
    attributes.period = scheduling.period.count();
    attributes.flags = scheduling.reclaim ? SchedAttr::kReclaim : 0;
  }
  return Set(thread, attributes);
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
  if (const int error = scheduling.slice ? SetSlice(thread, *scheduling.slice) : 0) return error;
  if (scheduling.util_min || scheduling.util_max) {
    if (const int error = SetClamps(thread, scheduling)) return error;
  }
  return cpus_first ? 0 : set_cpus();
}

std::vector<int> CpusOf(pid_t thread) {
  cpu_set_t set;
  CPU_ZERO(&set);
  sched_getaffinity(thread, sizeof set, &set);
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace kverdict::guest
