#include "explain/setting.h"

#include <fmt/format.h>

#include "matrix/draft.h"
#include "results/format.h"
#include "run/reading.h"

namespace kverdict {
namespace {

std::string TimeText(guest::Nanos time) { return FormatValue(InSeconds(time), Unit::kSeconds); }

std::string JobLine(const guest::Job& job) {
  const guest::Scheduling& how = job.scheduling;
  std::string line = fmt::format("job {}:", job.name);
  for (const std::string& word : job.argv) line += " " + word.substr(word.rfind('/') + 1);
  if (!job.cgroup.empty()) line += "; in " + job.cgroup;
  if (!how.cpus.empty()) line += fmt::format("; on CPUs {}", fmt::join(how.cpus, ","));
  if (how.policy) line += fmt::format("; policy {}", kPolicyWords.at(std::size_t(*how.policy)));
  if (how.policy == guest::Policy::kFifo || how.policy == guest::Policy::kRoundRobin)
    line += fmt::format(" {}", how.priority);
  if (how.policy == guest::Policy::kDeadline)
    line += fmt::format(" {} in {}", TimeText(how.runtime), TimeText(how.period));
  if (how.nice) line += fmt::format("; nice {}", *how.nice);
  if (how.slice) line += "; slice " + TimeText(*how.slice);
  return line;
}

}  // namespace

std::vector<std::string> SettingOf(const guest::Trial& trial) {
  std::vector<std::string> lines;
  lines.reserve(trial.settings.size() + trial.cgroups.size() + trial.jobs.size());
  for (const guest::Setting& setting : trial.settings)
    lines.push_back(fmt::format("{}: {}", setting.path, setting.value));
  for (const guest::Cgroup& group : trial.cgroups) {
    std::string& line = lines.emplace_back("group " + group.name);
    for (const guest::Setting& setting : group.settings) {
      line +=
          fmt::format("; {} {}", setting.path.substr(setting.path.rfind('/') + 1), setting.value);
    }
  }
  for (const guest::Job& job : trial.jobs) lines.push_back(JobLine(job));
  return lines;
}

}  // namespace kverdict
