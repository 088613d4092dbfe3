// The names of what the harness measures itself. run/measure.cc gives them their values.
#include <fmt/core.h>

#include "matrix/draft.h"
#include "util/text.h"

namespace kverdict {

void ListMetrics(ScenarioDraft& draft, const Catalog& probes) {
  using enum Unit;
  static const Catalog kUse = {{"cpu_time", kSeconds}, {"cpus", kNumber},     {"share", kRatio},
                               {"cpus.min", kNumber},  {"cpus.max", kNumber}, {"cpus.sd", kNumber}};
  static const Catalog kCgroup = {
      {"user", kSeconds},       {"system", kSeconds},         {"nr_periods", kCount},
      {"nr_throttled", kCount}, {"throttled_time", kSeconds}, {"nr_bursts", kCount},
      {"burst_time", kSeconds}, {"quota_ratio", kNumber},     {"overrun", kSeconds}};
  static const Catalog kJob = {{"wall_time", kSeconds},
                               {"started", kSeconds},
                               {"ended", kSeconds},
                               {"exit_code", kCount},
                               {"voluntary_switches", kCount},
                               {"involuntary_switches", kCount},
                               {"sched_delay", kSeconds},
                               {"sched_delay_per_run", kSeconds},
                               {"sched_migrations", kCount}};
  static const Catalog kSystem = {{"idle", kRatio},      {"idle.min", kRatio},
                                  {"idle.max", kRatio},  {"idle.sd", kRatio},
                                  {"elapsed", kSeconds}, {"context_switches", kCount}};
  const auto add = [&](const std::string& owner, const Catalog& metrics) {
    for (const auto& [name, unit] : metrics) {
      if (draft.catalog.emplace(owner + name, unit).second) continue;
      draft.script.body.Fail(fmt::format("two metrics are named '{}{}'", owner, name),
                             "kverdict measures that one itself, so rename yours");
    }
  };
  const guest::Trial& trial = draft.scenario.trial;
  std::vector<std::string> spans = {""};
  for (const std::string& window : draft.scenario.windows) spans.push_back(window + ".");
  for (const std::string& span : spans) {
    for (const guest::Cgroup& cgroup : trial.cgroups) {
      add(span + OwnerOf(cgroup) + ".", kUse);
      add(span + OwnerOf(cgroup) + ".", kCgroup);
    }
    for (const guest::Job& job : trial.jobs) add(span + job.name + ".", kUse);
    add(span + "system.", kSystem);
    for (int cpu = 0; cpu < draft.machine.shape.vcpus; ++cpu) {
      add(fmt::format("{}system.cpu.{}.", span, cpu), {{"idle", kRatio}});
    }
    add(span, probes);
  }
  for (const guest::Job& job : trial.jobs) add(job.name + ".", kJob);
  add("system.balance_", {{"attempts", kCount}, {"pulls", kCount}, {"pushes", kCount}});
  add("kernel.", {{"splats", kCount}, {"crashed", kCount}});
}

}  // namespace kverdict
