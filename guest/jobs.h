// The jobs of one trial, together.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "guest/process.h"
#include "guest/rewrites.h"

namespace kverdict::guest {

// Whatever fails throws Refused.
class Jobs {
 public:
  // Jobs that name no CPUs get `default_cpus`; if that is empty, the agent's.
  Jobs(const Trial& trial, CgroupVersion version, std::vector<int> default_cpus,
       MemoryBudget& budget);

  // In the plan's order.
  std::vector<Process>& all() { return processes_; }

  // Leaves each waiting for its release. See Process::AwaitReady for `await_ready`.
  void Prepare(const std::vector<std::size_t>& batch, bool await_ready);

  // Collects the children that have ended. Returns whether the agent has any left.
  bool Reap();

  // Returns whether any writes a lot.
  bool DrainOutput();

  // Ends every process of the guest, gently unless `timed_out`. Returns whether none is left.
  bool EndAll(bool timed_out);

  std::vector<JobResult> TakeResults(Nanos origin);

  // The first job whose program could not be run.
  const std::optional<Refusal>& failed_exec() const { return failed_exec_; }

 private:
  bool Await(Nanos patience, const std::function<bool()>& done);
  bool AwaitNoChild(Nanos patience);

  std::uint64_t seed_;
  bool notes_waits_;  // Not where the work of reading them would be counted.
  CgroupVersion version_;
  std::vector<int> default_cpus_;
  MemoryBudget& budget_;
  RewriteWatch rewrites_;
  std::vector<Process> processes_;
  std::optional<Refusal> failed_exec_;
};

}  // namespace kverdict::guest
