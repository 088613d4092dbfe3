// The System of a real guest.
#pragma once

#include "guest/auditor.h"
#include "guest/bpf_scheduler.h"
#include "guest/changes.h"
#include "guest/clock.h"
#include "guest/jobs.h"
#include "guest/sampler.h"
#include "guest/system.h"

namespace kverdict::guest {

class LiveSystem final : public System {
 public:
  LiveSystem(const Trial& trial, CgroupVersion version, Changes& changes, Jobs& jobs,
             MemoryBudget& budget, std::vector<std::string>& full_folders, Auditor& auditor,
             SchedulerProcess& scheduler);

  Nanos Now() override { return guest::Now(); }
  void AwaitChild(Nanos deadline) override { guest::AwaitChild(deadline); }
  void Reap() override;

  void Prepare(const std::vector<std::size_t>& jobs, bool await_ready) override;
  void Release(const std::vector<std::size_t>& jobs) override;
  void Stop(std::size_t job) override;
  void Signal(std::size_t job, int signal) override { jobs_.all()[job].Signal(signal); }

  bool Started(std::size_t job) override { return jobs_.all()[job].started(); }
  bool Running(std::size_t job) override { return jobs_.all()[job].running(); }
  bool Gone(std::size_t job) override { return jobs_.all()[job].Gone(); }

  bool DrainOutput() override;
  void ReadCounters(Sample& sample) override;
  Content Read(const std::string& path, const std::string& job) override;
  bool Reserve(std::size_t bytes) override { return budget_.Take(bytes); }
  void Apply(const Step& step) override;
  std::vector<std::optional<Refusal>> ApplyAtOnce(std::span<const Step> steps) override;
  void Audit(std::size_t steps) override { auditor_.Look(steps, jobs_.all()); }

 private:
  Process& Named(const std::string& job) { return jobs_.all()[IndexOfJob(trial_, job)]; }
  // Unset if the path needs the process of a job that has none.
  std::optional<fs::path> Resolve(std::string path, const std::string& job);

  const Trial& trial_;
  Changes& changes_;
  Jobs& jobs_;
  MemoryBudget& budget_;
  std::vector<std::string>& full_folders_;
  Auditor& auditor_;
  SchedulerProcess& scheduler_;
  Sampler sampler_;
};

}  // namespace kverdict::guest
