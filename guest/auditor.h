// The agent's part in auditing a trial. On a kernel without the auditor, it does nothing.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "guest/process.h"

namespace kverdict::guest {

class Auditor {
 public:
  Auditor(const Trial& trial, CgroupVersion version, std::optional<Audit>& audit);

  // Throws Refused if the trial has stalls and the kernel cannot give them.
  void Begin();
  void Look(std::size_t steps, const std::vector<Process>& jobs);
  // Once the trial has been undone.
  void End(std::size_t steps);

 private:
  void RecordCpusets(CpusetSnapshot snapshot, const std::vector<Process>& jobs);

  const Trial& trial_;
  CgroupVersion version_;
  std::optional<Audit>& audit_;
  bool follows_cpusets_ = false;
  std::map<std::string, std::string> first_, last_;
};

// Once the kernel has freed what the trial left.
void AuditAfterCleanUp(Audit& audit);

}  // namespace kverdict::guest
