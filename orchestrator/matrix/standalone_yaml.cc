// The reverse of reading a test: from a guest's orders back to the keys that give them.
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstring>

#include "matrix/draft.h"
#include "matrix/quantity.h"
#include "matrix/standalone.h"
#include "matrix/yaml_writer.h"
#include "util/files.h"
#include "util/process.h"
#include "util/text.h"

namespace kverdict {
namespace {

template <typename Names, typename Enum>
std::string_view NameAmong(const Names& names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

std::vector<std::string> ModeTexts(const std::vector<Mode>& modes) {
  std::vector<std::string> names(modes.size());
  std::ranges::transform(modes, names.begin(), [](Mode mode) { return ToString(mode); });
  return names;
}

NodePtr GuestNode(const Machine& machine) {
  const GuestShape& shape = machine.shape;
  MapBuilder map;
  map.Add("vcpus", std::to_string(shape.vcpus))
      .Add("memory", SizeText(shape.memory_bytes))
      .Add("resolution", NameAmong(kResolutionWords, shape.resolution))
      .Add("cgroup", machine.cgroup_version == guest::CgroupVersion::kV1 ? "v1" : "v2")
      .AddAny("cmdline", shape.cmdline);
  if (shape.topology) {
    const auto& [nodes, caches, threads, clusters, capacities] = *shape.topology;
    std::vector<std::string> each;
    each.reserve(capacities.size());
    for (const int capacity : capacities) each.push_back(std::to_string(capacity));
    map.AddAny("topology", MapBuilder()
                               .Add("nodes", std::to_string(nodes))
                               .Add("caches", std::to_string(caches))
                               .Add("threads", std::to_string(threads))
                               .AddAny("clusters", clusters > 0 ? std::to_string(clusters) : "")
                               .AddAny("capacities", each));
  }
  if (machine.agent_cpu) map.Add("agent_cpu", std::to_string(*machine.agent_cpu));
  return map.Build();
}

void WriteScheduling(const guest::Scheduling& scheduling, MapBuilder& map) {
  using guest::Policy;
  if (scheduling.policy) map.Add("policy", NameAmong(kPolicyWords, *scheduling.policy));
  if (scheduling.policy == Policy::kFifo || scheduling.policy == Policy::kRoundRobin) {
    map.Add("priority", std::to_string(scheduling.priority));
  }
  if (scheduling.policy == Policy::kDeadline) {
    map.Add("runtime", DurationText(scheduling.runtime))
        .Add("deadline", DurationText(scheduling.deadline))
        .Add("period", DurationText(scheduling.period))
        .AddFlag("reclaim", scheduling.reclaim);
  }
  if (scheduling.slice) map.Add("slice", DurationText(*scheduling.slice));
  if (scheduling.util_min) map.Add("util_min", std::to_string(*scheduling.util_min));
  if (scheduling.util_max) map.Add("util_max", std::to_string(*scheduling.util_max));
  if (scheduling.nice) map.Add("nice", std::to_string(*scheduling.nice));
  map.AddAny("cpus", fmt::format("{}", fmt::join(scheduling.cpus, ",")));
}

MapBuilder& WriteExcerption(const Excerption& part, MapBuilder& map) {
  return map.AddAny("key", part.key)
      .AddAny("pattern", part.pattern)
      .AddAny("unit", UnitText({part.scale, part.unit}));
}

class ScenarioWriter {
 public:
  ScenarioWriter(const Scenario& scenario, int vcpus)
      : scenario_(scenario), trial_(scenario.trial), vcpus_(vcpus) {}

  void Write(MapBuilder& test) const {
    WriteSettings(test);
    std::vector<std::string> files;
    for (const auto& [inside, outside] : scenario_.payload.files) {
      if (fs::path(inside).parent_path() == guest::kWorkDir) files.push_back(outside);
    }
    MapBuilder cgroups, jobs, probes, artifacts;
    for (const guest::Cgroup& cgroup : trial_.cgroups) {
      MapBuilder map;
      for (const auto& [path, value] : cgroup.settings) {
        map.Add(fs::path(path).filename().native(), value);
      }
      cgroups.Add(cgroup.name, map.AddFlag("deferred", cgroup.deferred).Build());
    }
    for (std::size_t i = 0; i < trial_.jobs.size(); ++i) jobs.Add(trial_.jobs[i].name, JobNode(i));
    for (std::size_t i = 0; i < trial_.probes.size(); ++i) {
      const guest::Probe& probe = trial_.probes[i];
      MapBuilder map;
      map.Add("read", ShortPath(probe.path)).AddAny("job", probe.job);
      WriteExcerption(scenario_.probes.at(i).part, map).AddFlag("level", scenario_.probes[i].level);
      probes.AddAny(probe.name, map);
    }
    if (const auto& stalls = trial_.stalls) {
      test.AddAny("stalls", MapBuilder()
                                .AddAny("in", stalls->functions)
                                .Add("one_in", std::to_string(stalls->one_in))
                                .Add("for", DurationText(stalls->duration)));
      test.AddFlag("audit", true);  // Its kernel may lack the auditor.
    }
    if (const auto& cost = scenario_.cost) {
      test.Add("cost", MapBuilder()
                           .AddAny("window", cost->window)
                           .AddAny("in", cost->in)
                           .AddAny("except", cost->except)
                           .AddAny("per", cost->per)
                           .AddAny("per_call", cost->per_call)
                           .AddFlag("usual", cost->usual)
                           .Build());
    }
    for (const auto& [name, path] : trial_.artifacts) artifacts.Add(name, path);
    test.AddAny("files", files)
        .AddAny("cgroups", cgroups)
        .AddAny("jobs", jobs)
        .AddAny("probes", probes)
        .AddAny("steps", StepNodes())
        .AddAny("artifacts", artifacts)
        .Add("sample", DurationText(trial_.sample_interval))
        .Add("timeout", DurationText(trial_.time_limit));
  }

 private:
  void WriteSettings(MapBuilder& test) const {
    MapBuilder sysctls, debugfs;
    std::vector<std::string> features;
    bool past_features = false;  // They are written before the rest of debugfs.
    for (const auto& [path, value] : trial_.settings) {
      if (path.starts_with(kSysctlRoot)) {
        std::string name = path.substr(kSysctlRoot.size());
        std::ranges::replace(name, '/', '.');
        sysctls.Add(name, value);
      } else if (path == kSchedFeatures && !past_features && Words(value) == std::vector{value}) {
        features.push_back(value);
      } else {
        debugfs.Add(path.substr(kDebugfsRoot.size()), value);
        past_features = true;
      }
    }
    test.AddAny("sysctls", sysctls).AddAny("sched_features", features).AddAny("debugfs", debugfs);
  }

  std::string ShortPath(const std::string& path) const {
    for (const guest::Cgroup& cgroup : trial_.cgroups) {
      std::string file = cgroup.name + path.substr(std::min(path.rfind('/'), path.size()));
      if (path == fmt::format("{}/{}", guest::kCgroupRoot, file)) return file;
    }
    return path;
  }

  // What a matrix calls the program that the guest knows as `name`.
  std::string ProgramWord(const std::string& name) const {
    for (const auto* part : {&scenario_.payload.programs, &scenario_.payload.files}) {
      const auto found = part->find(fmt::format("{}/{}", guest::kProgramDir, name));
      if (found == part->end()) continue;
      const bool may_be_ours =
          FindOutputFormat(name) != nullptr || name == "sh" || name == "busybox";
      return !may_be_ours && FindProgram(name) == found->second ? name : found->second.string();
    }
    return name;
  }

  // Those that no job runs directly.
  std::vector<std::string> OtherPrograms() const {
    const Payload& payload = scenario_.payload;
    std::set<std::string> words = payload.workloads;
    if (payload.shell) words.insert("sh");
    for (const auto* part : {&payload.programs, &payload.files}) {
      for (const auto& entry : *part) {
        const fs::path inside = entry.first;
        if (inside.parent_path() == guest::kProgramDir)
          words.insert(ProgramWord(inside.filename()));
      }
    }
    for (const guest::Job& job : trial_.jobs) words.erase(ProgramWord(job.argv.at(0)));
    return {words.begin(), words.end()};
  }

  // Returns the format that a matrix takes for granted with such a command.
  const OutputFormat* WriteCommand(const guest::Job& job, MapBuilder& map) const {
    for (const std::string& selftest : scenario_.payload.selftests) {
      if (job.argv != std::vector{fs::path(selftest).filename().string()}) continue;
      map.Add("selftest", selftest);
      return FindOutputFormat("ktap");
    }
    if (const auto script = trial_.scripts.find("/scripts/" + job.name);
        script != trial_.scripts.end()) {
      map.Add("script", script->second);
      return nullptr;
    }
    std::vector<std::string> words = job.argv;
    words.at(0) = ProgramWord(words.at(0));
    if (std::ranges::all_of(words, [](const auto& word) { return ShellQuote(word) == word; })) {
      map.Add("run", fmt::format("{}", fmt::join(words, " ")));
    } else {
      map.AddAny("run", words);
    }
    return FindOutputFormat(job.argv[0]);
  }

  NodePtr JobNode(std::size_t index) const {
    const guest::Job& job = trial_.jobs[index];
    const JobReading& reading = scenario_.jobs.at(index);
    MapBuilder map, environment, metrics;
    if (WriteCommand(job, map) != reading.format) {
      map.Add("parser", reading.format != nullptr ? reading.format->name : "none");
    }
    if (index == 0) map.AddAny("programs", OtherPrograms());
    for (const auto& [name, value] : job.environment) environment.Add(name, value);
    map.AddAny("env", environment).AddAny("cgroup", job.cgroup);
    WriteScheduling(job.scheduling, map);
    if (job.start != guest::Nanos())
      map.Add("start", job.start ? DurationText(*job.start) : "manual");
    for (const Extraction& one : reading.extractions) {
      MapBuilder metric;
      WriteExcerption({{}, one.pattern, one.scale, one.unit}, metric);
      if (one.pattern.empty()) metric.Add("json", one.json);
      if (one.pick) metric.Add("pick", NameAmong(kPickNames, *one.pick));
      metrics.AddAny(one.name, metric);
    }
    return map.AddFlag("background", job.background)
        .AddFlag("may_fail", reading.may_fail)
        .AddAny("metrics", metrics)
        .Build();
  }

  void WriteWriteStep(const guest::Step& step, MapBuilder& map) const {
    static const RE2 online(R"(/sys/devices/system/cpu/cpu([1-9]\d?)/online)");
    int cpu = 0;
    if (RE2::FullMatch(step.path, online, &cpu) && (step.text == "0" || step.text == "1") &&
        cpu < vcpus_) {
      map.Add(step.text == "1" ? "online" : "offline", std::to_string(cpu));
    } else {
      map.Add("write", ShortPath(step.path)).Add("value", step.text).AddAny("job", step.job);
    }
  }

  void WriteUntilStep(const guest::Step& step, MapBuilder& map) const {
    const auto& [key, relation, value] = step.condition;
    const bool implied = relation == "==" && value.find_first_of("<>=!") != 0;
    map.Add("until", ShortPath(step.path))
        .AddAny("job", step.job)
        .AddAny("key", key)
        .Add("is", implied ? value : relation + " " + value)
        .Add("timeout", DurationText(step.duration));
  }

  std::vector<NodePtr> StepNodes() const {
    std::vector<NodePtr> nodes, together;
    for (std::size_t i = 0; i < trial_.steps.size(); ++i) {
      together.push_back(StepNode(trial_.steps[i], scenario_.steps.at(i)));
      if (i + 1 < trial_.steps.size() && trial_.steps[i + 1].with_previous) continue;
      nodes.push_back(together.size() == 1 ? together.front()
                                           : MapBuilder().AddAny("together", together).Build());
      together.clear();
    }
    return nodes;
  }

  NodePtr StepNode(const guest::Step& step, const StepReading& reading) const {
    MapBuilder map;
    switch (step.action) {
      using enum guest::Action;
      case kSleep:
      case kSleepUntil:
        map.Add(step.action == kSleep ? "sleep" : "at", DurationText(step.duration));
        break;
      case kWrite:
        WriteWriteStep(step, map);
        break;
      case kRead:
        WriteExcerption(reading.part, map.Add("read", ShortPath(step.path)).AddAny("job", step.job))
            .AddAny("as", reading.metric);
        if (reading.equals) map.Add("expect", *reading.equals);
        if (reading.matches) map.Add("matches", *reading.matches);
        break;
      case kUntil:
        WriteUntilStep(step, map);
        break;
      case kMark: {
        const std::string window = step.text.substr(0, step.text.rfind('.'));
        map.Add(step.text == BeginOf(window) ? "begin" : "end", window);
        break;
      }
      case kCreate:
      case kRemove:
        map.Add(step.action == kCreate ? "create" : "remove", step.cgroup);
        break;
      case kStart:
      case kStop:
        map.Add(step.action == kStart ? "start" : "stop", step.job);
        break;
      case kSignal:
        map.Add("signal", step.job).Add("with", sigabbrev_np(step.signal));
        break;
      case kWait:
        map.Add("wait", step.job);
        if (step.duration != guest::Nanos()) map.Add("timeout", DurationText(step.duration));
        break;
      case kMove:
        map.Add("move", step.job).Add("to", step.cgroup.empty() ? "/" : step.cgroup);
        break;
      case kReload:
        map.Add("reload_scheduler", DurationText(step.duration));
        break;
      case kTune:
        WriteScheduling(step.scheduling, map.Add("tune", step.job));
        break;
    }
    if (reading.error != 0) return map.Add("errno", strerrorname_np(reading.error)).Build();
    return map.AddFlag("may_fail", step.may_fail).Build();
  }

  const Scenario& scenario_;
  const guest::Trial& trial_;
  int vcpus_;
};

std::vector<NodePtr> CriterionNodes(const std::vector<Criterion>& criteria, bool given) {
  std::vector<NodePtr> nodes;
  for (const Criterion& criterion : criteria) {
    if (criterion.given != given) continue;
    MapBuilder map;
    map.Add("check", criterion.text)
        .AddAny("why", criterion.why)
        .AddAny("needs", ModeTexts(criterion.modes));
    const bool bare = criterion.why.empty() && criterion.modes.empty();
    nodes.push_back(bare ? LiteralText(criterion.text) : map.Build());
  }
  return nodes;
}

}  // namespace

NodePtr KernelNode(const KernelSpec& spec) {
  const Source& source = spec.source;
  MapBuilder map;
  map.Add("arch", NameAmong(kArchitectureNames, spec.architecture));
  if (spec.scheduler) map.AddAny("scheduler", spec.scheduler->Command());
  if (source.kind == Source::Kind::kImage) return map.Add("image", source.path.native()).Build();
  if (source.kind == Source::Kind::kGit) {
    map.AddAny("source", MapBuilder().Add("git", source.path.native()).Add("ref", source.name));
  } else {
    map.AddAny("source",
               source.kind == Source::Kind::kPackage ? source.name : source.path.native());
  }
  return map.AddAny("config", std::vector<std::string>(spec.config.begin(), spec.config.end()))
      .AddAny("make", spec.make)
      .AddAny("patches", std::vector<std::string>(spec.patches.begin(), spec.patches.end()))
      .AddFlag("auditor", spec.audited)
      .Build();
}

std::string ToYaml(const StandaloneTrial& trial) {
  MapBuilder kernels, test;
  kernels.Add(kBase, KernelNode(trial.base.value_or(trial.kernel)));
  if (trial.base) kernels.Add(kSubject, KernelNode(trial.kernel));
  test.AddAny("title", trial.title)
      .AddAny("adds", trial.adds)
      .Add("seed", std::to_string(trial.scenario.trial.seed))
      .AddAny("arms", MapBuilder().AddAny(
                          trial.arm, MapBuilder().Add("kernel", trial.base ? kSubject : kBase)))
      .Add("guest", GuestNode(trial.machine))
      .AddAny("needs", MapBuilder()
                           .AddAny("mode", ModeTexts(trial.modes))
                           .AddAny("files", trial.scenario.trial.needs))
      .AddAny(
          "splats",
          MapBuilder().AddAny("allow", trial.allowed_splats).AddAny("deny", trial.denied_splats));
  ScenarioWriter(trial.scenario, trial.machine.shape.vcpus).Write(test);
  const std::vector<NodePtr> accept = CriterionNodes(trial.criteria, /*given=*/false);
  // A test must judge or measure something.
  const bool aimless = accept.empty() && trial.measures.empty();
  test.AddAny("given", CriterionNodes(trial.criteria, /*given=*/true))
      .AddAny("accept", accept)
      .AddAny("measure", aimless ? std::vector<std::string>{"system.elapsed"} : trial.measures);
  return PrintYaml(MapBuilder()
                       .Add("version", "1")
                       .AddAny("kernels", kernels)
                       .AddAny("tests", MapBuilder().AddAny(trial.test, test))
                       .Build());
}

}  // namespace kverdict
