#include "guest/auditor.h"

#include <unistd.h>

#include <algorithm>

#include "guest/scheduling.h"
#include "guest/words.h"

namespace kverdict::guest {
namespace {

// See auditor/audit.c and auditor/blocks.c.
constexpr const char* kAuditFile = "/proc/kverdict-audit";
constexpr const char* kStallsFile = "/proc/kverdict-stalls";

using CpusetFiles = std::map<std::string, std::string>;

bool AnyRuleIsBroken() { return Trimmed(ReadText(kAuditFile).text) != "0"; }

bool ChangesCpusets(const Trial& trial) {
  const auto concerns = [](const auto& write) {
    return write.path.find("cpuset.") != std::string::npos || write.path.ends_with("/online");
  };
  return std::ranges::any_of(trial.steps, concerns) ||
         std::ranges::any_of(trial.cgroups, [&](const Cgroup& cgroup) {
           return std::ranges::any_of(cgroup.settings, concerns);
         });
}

bool AddFile(const std::string& key, const fs::path& path, CpusetFiles& files) {
  const Content content = ReadText(path);
  if (content.error == 0) files[key] = Trimmed(content.text);
  return content.error == 0;
}

void AddCpuset(const std::string& folder, CgroupVersion version, CpusetFiles& files) {
  const auto add = [&](const char* name) {
    return AddFile(folder + name, std::string(kCgroupRoot) + folder + name, files);
  };
  const bool v2 = version == CgroupVersion::kV2;
  if (!add(v2 ? "/cpuset.cpus.effective" : "/cpuset.effective_cpus")) return;
  if (!folder.empty()) add("/cpuset.cpus");
  if (!v2) {
    add("/cpuset.sched_load_balance");
  } else if (folder.empty()) {
    add("/cpuset.cpus.isolated");
  } else if (add("/cpuset.cpus.partition") && add("/cpuset.cpus.exclusive")) {
    add("/cpuset.cpus.exclusive.effective");
  }
}

void AddJob(const Process& job, CpusetFiles& files) {
  const Content cpuset = ReadText("/proc/" + std::to_string(job.pid()) + "/cpuset");
  std::string cpus;
  for (const int cpu : CpusOf(job.pid())) cpus += (cpus.empty() ? "" : ",") + std::to_string(cpu);
  // The cpuset of a task that has begun to exit no longer looks after it.
  const Content command = ReadText("/proc/" + std::to_string(job.pid()) + "/cmdline");
  if (cpuset.error != 0 || command.text.empty()) return;
  files["job " + job.job().name] = std::string(Trimmed(cpuset.text)) + ' ' + cpus;
}

}  // namespace

Auditor::Auditor(const Trial& trial, CgroupVersion version, std::optional<Audit>& audit)
    : trial_(trial), version_(version), audit_(audit) {
  static const bool present = access(kAuditFile, F_OK) == 0;
  if (!present) return;
  audit_.emplace();
  follows_cpusets_ = ChangesCpusets(trial);
}

void Auditor::Begin() {
  if (!audit_) return;
  WriteText(kAuditFile, "begin");
  // Most warnings print once in a boot, and one trial's must not hide another's.
  WriteText("/sys/kernel/debug/clear_warn_once", "1");
  if (follows_cpusets_) AddCpuset("", version_, first_);
  if (const auto& stalls = trial_.stalls) {
    std::string order = std::to_string(std::uint32_t(trial_.seed)) + ' ' +
                        std::to_string(stalls->one_in) + ' ' +
                        std::to_string(stalls->duration.count() / 1000);
    for (const std::string& function : stalls->functions) order += ' ' + function;
    MustWrite(kStallsFile, order);
  }
}

void Auditor::Look(std::size_t steps, const std::vector<Process>& jobs) {
  if (!audit_) return;
  AnyRuleIsBroken();
  RecordCpusets({.steps = steps}, jobs);
}

void Auditor::End(std::size_t steps) {
  if (!audit_) return;
  if (trial_.stalls) WriteText(kStallsFile, "0");
  RecordCpusets({.steps = steps, .cleaned_up = true}, {});
  audit_->damaged = !std::ranges::includes(last_, first_);
}

void Auditor::RecordCpusets(CpusetSnapshot snapshot, const std::vector<Process>& jobs) {
  if (!follows_cpusets_) return;
  CpusetFiles files;
  for (const char* name : {"online", "isolated", "nohz_full"}) {
    AddFile(name, fs::path("/sys/devices/system/cpu") / name, files);
  }
  AddFile("domains", "/proc/kverdict-domains", files);
  AddCpuset("", version_, files);
  for (const Cgroup& cgroup : trial_.cgroups) AddCpuset('/' + cgroup.name, version_, files);
  for (const Process& job : jobs) {
    if (job.running()) AddJob(job, files);
  }
  std::ranges::set_difference(files, last_,
                              std::inserter(snapshot.changed, snapshot.changed.end()));
  for (const auto& entry : last_) {
    if (!files.contains(entry.first)) snapshot.gone.push_back(entry.first);
  }
  last_ = std::move(files);
  audit_->cpusets.push_back(std::move(snapshot));
}

void AuditAfterCleanUp(Audit& audit) {
  if (AnyRuleIsBroken()) {
    WriteText(kAuditFile, "begin");
    audit.damaged |= AnyRuleIsBroken();
  }
  audit.blocks.bytes = ReadText("/proc/kverdict-blocks").text;
}

}  // namespace kverdict::guest
