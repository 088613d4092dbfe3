// The jobs of one trial, together.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "guest/process.h"

namespace kverdict::guest {

// Whatever fails throws Refused.
class Jobs {
 public:
  // Jobs that name no CPUs get `default_cpus`; if that is empty, the agent's.
  Jobs(const Trial& trial, CgroupVersion version, std::vector<int> default_cpus);

  Process& Named(const std::string& name);
  std::vector<Process>& all() { return processes_; }

  // Those that wait for a start at `elapsed` or before, in the plan's order.
  std::vector<Process*> Due(Nanos elapsed);
  std::optional<Nanos> NextStart() const;

  // Leaves each at its gate. See Process::AwaitGate for `await_gates`.
  void Prepare(const std::vector<Process*>& batch, bool await_gates);
  void Start(const std::vector<Process*>& batch);

  // Collects the children that have ended. Returns whether the agent has any left.
  bool Reap();

  // Whether a job in the foreground runs, or has a start to come.
  bool Awaited() const;

  // Ends every process of the guest, gently unless `timed_out`. Returns whether none is left.
  bool EndAll(bool timed_out);

  // The first job whose program could not be run.
  const std::optional<Refusal>& failed_exec() const { return failed_exec_; }

 private:
  bool AwaitNoChild(Nanos patience);

  std::uint64_t seed_;
  CgroupVersion version_;
  std::vector<int> default_cpus_;
  std::vector<Process> processes_;
  std::optional<Refusal> failed_exec_;
};

// Between SIGTERM and SIGKILL.
inline constexpr Nanos kGrace = std::chrono::seconds(2);

}  // namespace kverdict::guest
