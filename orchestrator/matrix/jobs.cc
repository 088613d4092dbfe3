// The `jobs` of a test.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "matrix/draft.h"
#include "matrix/quantity.h"
#include "metrics/distribution.h"
#include "util/files.h"
#include "util/text.h"

namespace kverdict {
namespace {

using guest::Nanos;

// Quotes work as in a shell, and nothing else of one does.
std::vector<std::string> SplitCommand(const Value& command) {
  if (command.is(Node::Kind::kList)) return command.Texts();
  const std::string text = command.Text();
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
      quote = quote == 0 ? c : '\0';
      continue;
    }
    if (quote == 0 && std::string_view("|&;<>`$").find(c) != std::string_view::npos) {
      command.Fail(fmt::format("'run' has no shell to give '{}' a meaning", c),
                   "use 'script' instead, or put it in quotes");
    }
    if (c == '\\' && i + 1 < text.size() && (quote == 0 || (quote == '"' && text[i + 1] == '"'))) {
      c = text[++i];
    }
    words.back() += c;
  }
  if (quote != 0) command.Fail(fmt::format("a {} is not closed", quote));
  return words;
}

// From the flags that our workloads and the usual benchmarks take.
std::optional<Nanos> GuessDuration(const std::vector<std::string>& argv) {
  static const std::map<std::string, std::vector<std::string>> kFlags = {
      {"cpuburner", {"--time", "--cpu-time"}},
      {"cyclictest", {"-D", "--duration"}},
      {"ebizzy", {"-S", "--seconds"}},
      {"hotplug-loop", {"--time"}},
      {"ping-pong", {"--time"}},
      {"schbench", {"-r", "--runtime"}},
      {"sleep", {"sleep"}},
      {"stress-ng", {"-t", "--timeout"}},
      {"taskmix", {"--time"}}};
  if (argv[0] == "hotpath") return std::chrono::milliseconds(100);
  const auto flags = kFlags.find(argv[0]);
  if (flags == kFlags.end()) return std::nullopt;
  const auto flag = std::ranges::find_first_of(argv, flags->second);
  if (argv.end() - flag < 2) return std::nullopt;
  try {
    return ParseDuration(ParseNumber(flag[1]) ? flag[1] + "s" : flag[1]);
  } catch (const InputError&) {
    return std::nullopt;  // The program will have its say.
  }
}

void UseScript(ScenarioDraft& draft, const std::string& text, guest::Job& job) {
  const std::string path = "/scripts/" + job.name;
  AddScriptTools(draft, draft.scenario.trial.scripts[path] = text);
  job.argv = {"sh", "-e", path};
}

// Its threads log into the current folder, and each job has its own.
void UseRtApp(ScenarioDraft& draft, const Value& file, guest::Job& job) {
  constexpr std::size_t kLongestFile = 1 << 20;
  AddGuestProgram(draft, file, "rt-app");
  std::string json(WithoutByteOrderMark(ReadInput(file.Path(), kLongestFile)));
  std::erase(json, '\r');
  UseScript(draft,
            fmt::format("mkdir {0}.logs\ncd {0}.logs\nprintf %s {1} >tasks.json\n"
                        "rt-app tasks.json >&2\ncat ./*.log || true\n",
                        job.name, ShellQuote(json)),
            job);
}

void ReadCommand(ScenarioDraft& draft, const Fields& fields, guest::Job& job) {
  for (const Value& program : fields.Items("programs")) {
    AddGuestProgram(draft, program, program.Text());
  }
  if (const auto file = fields["rt-app"]) {
    if (fields["run"] || fields["script"] || fields["selftest"])
      file->Fail("a job with 'rt-app' has no 'run', 'script' or 'selftest'");
    return UseRtApp(draft, *file, job);
  }
  if (const auto selftest = fields["selftest"]) {
    if (fields["run"] || fields["script"])
      selftest->Fail("a job has one of 'run', 'script' and 'selftest'");
    static const RE2 kName(R"((?:[\w-]+/)+([\w-]+))");
    if (!RE2::FullMatch(selftest->Text(), kName, &job.argv.emplace_back())) {
      selftest->Fail("expected a program under tools/testing/selftests, such as cgroup/test_cpu");
    }
    draft.scenario.payload.selftests.insert(selftest->Text());
    return;
  }
  if (const auto script = fields["script"]) {
    if (fields["run"]) script->Fail("a job has 'run' or 'script', not both");
    return UseScript(draft, script->Text(), job);
  }
  const Value run = fields.Need("run");
  job.argv = SplitCommand(run);
  if (job.argv.empty()) run.Fail("the command is empty");
  job.argv[0] = AddGuestProgram(draft, run, job.argv[0]);
}

// All the text that may hold a program's options, with that of the scripts that the job names.
std::string CommandText(const ScenarioDraft& draft, const guest::Job& job) {
  std::string text;
  for (const auto& [name, value] : job.environment) text += fmt::format("{}={}\n", name, value);
  const auto script = draft.scenario.trial.scripts.find(job.argv.back());
  if (script != draft.scenario.trial.scripts.end()) {
    text += script->second;
  } else {
    for (const std::string& word : job.argv) text += word + ' ';
  }
  const std::vector<std::string> words = Words(text);
  for (const std::string& word : std::set(words.begin(), words.end())) {
    if (const std::string called = ScriptText(draft, word); !called.empty()) text += '\n' + called;
  }
  return text;
}

Extraction ReadExtraction(const Value& name, const Fields& metric, const Excerption& part) {
  if (part.pattern.empty() == !metric["json"]) {
    metric.whole().Fail("a metric has 'pattern' or 'json'");
  }
  Extraction extraction{name.Name(), part.pattern, metric.Text("json"), part.scale, {}, part.unit};
  if (const auto pick = metric["pick"]) {
    extraction.pick = Pick(pick->Choice("pick", {kPickNames.begin(), kPickNames.end()}));
  }
  return extraction;
}

JobReading ReadJobMetrics(ScenarioDraft& draft, const Fields& fields, const guest::Job& job) {
  // A selftest that fails says so in its metrics.
  const bool selftest = fields["selftest"].has_value();
  JobReading reading{.format = FindOutputFormat(selftest           ? "ktap"
                                                : fields["rt-app"] ? "rt-app-log"
                                                                   : job.argv[0]),
                     .may_fail = selftest || fields.Flag("may_fail")};
  if (const auto parser = fields["parser"]) {
    std::vector<std::string> names;
    for (const OutputFormat& format : OutputFormats()) names.push_back(format.name);
    names.emplace_back("none");
    reading.format = FindOutputFormat(names[parser->Choice("parser", names)]);
  }
  if (reading.format != nullptr) {
    reading.command = CommandText(draft, job);
    fields.whole().Use(reading.command.size() / 16);
  }
  if (reading.format != nullptr && draft.purpose != ReadFor::kRunning) {
    for (const std::string& name : reading.format->speeds)
      draft.speeds.insert(job.name + "." + name);
    for (const auto& [name, unit] : reading.format->metrics) {
      draft.catalog[job.name + "." + name] = unit;
    }
  }
  for (const auto& [key, body] : fields.Entries("metrics")) {
    const Fields metric(body, "a metric", {"pattern", "json", "unit", "pick"});
    const Excerption part = ReadExcerption(metric);
    reading.extractions.push_back(ReadExtraction(key, metric, part));
    const bool spread = reading.extractions.back().pick == Pick::kPercentiles;
    for (const std::string& name :
         spread ? DistributionMetrics(key.Name()) : std::vector{key.Name()}) {
      if (!draft.catalog.emplace(job.name + "." + name, part.unit).second)
        key.Fail(fmt::format("'{}' is a metric of this program already", name));
    }
  }
  return reading;
}

void ReadJob(ScenarioDraft& draft, const std::string& name, const Value& body) {
  constexpr Nanos kUnknownDuration = std::chrono::seconds(5);
  std::vector<std::string> keys = {"run",    "script",  "selftest",   "programs", "env",
                                   "cgroup", "start",   "background", "count",    "may_fail",
                                   "parser", "metrics", "artifacts",  "rt-app"};
  keys.insert(keys.end(), SchedulingKeys().begin(), SchedulingKeys().end());
  const Fields fields(body, "a job", keys);
  guest::Job job{.name = name,
                 .scheduling = ReadScheduling(fields, draft.machine),
                 .start = Nanos(),
                 .background = fields.Flag("background")};
  ReadCommand(draft, fields, job);
  ReadArtifacts(draft, fields, name);
  for (const auto& [key, value] : fields.Entries("env")) job.environment[key.Text()] = value.Text();
  if (const auto cgroup = fields["cgroup"]) job.cgroup = ReadCgroupName(draft, *cgroup);
  if (const auto start = fields["start"]) {
    job.start.reset();
    if (Lower(start->Text()) != "manual")
      job.start = draft.chance.Duration(*start, "start " + name);
  }
  if (!job.background) {
    const std::optional<Nanos> duration = GuessDuration(job.argv);
    draft.open_ended |= !duration;
    draft.scenario.estimate = std::max(
        draft.scenario.estimate, job.start.value_or(Nanos()) + duration.value_or(kUnknownDuration));
  }
  draft.scenario.jobs.push_back(ReadJobMetrics(draft, fields, job));
  draft.scenario.trial.jobs.push_back(std::move(job));
}

}  // namespace

const std::vector<std::string>& SchedulingKeys() {
  static const std::vector<std::string> kKeys = {"nice",    "policy",   "priority", "cpus",
                                                 "runtime", "deadline", "period",   "reclaim",
                                                 "slice",   "util_min", "util_max"};
  return kKeys;
}

guest::Scheduling ReadScheduling(const Fields& fields, const Machine& machine) {
  using guest::Policy;
  guest::Scheduling scheduling;
  if (const auto policy = fields["policy"]) {
    scheduling.policy =
        static_cast<Policy>(policy->Choice("policy", {kPolicyWords.begin(), kPolicyWords.end()}));
  }
  if (const auto nice = fields["nice"]) scheduling.nice = nice->Integer(-20, 19);
  if (const auto cpus = fields["cpus"]) scheduling.cpus = ReadCpus(*cpus, machine);
  if (const auto priority = fields["priority"]) {
    if (scheduling.policy != Policy::kFifo && scheduling.policy != Policy::kRoundRobin) {
      priority->Fail("'priority' goes with the policies fifo and rr");
    }
    scheduling.priority = static_cast<int>(priority->Integer(1, 98));  // The agent has 99.
  }
  if (scheduling.policy == Policy::kDeadline) {
    scheduling.runtime = fields.Need("runtime").Duration();
    scheduling.period = fields.Need("period").Duration();
    scheduling.deadline = fields["deadline"] ? fields["deadline"]->Duration() : scheduling.period;
    scheduling.reclaim = fields.Flag("reclaim");
  } else if (fields["runtime"] || fields["period"] || fields["deadline"] || fields["reclaim"]) {
    fields.whole().Fail("'runtime', 'deadline', 'period' and 'reclaim' go with 'policy: deadline'",
                        "a fair task has a 'slice'");
  }
  if (const auto slice = fields["slice"]) {
    if (scheduling.policy > Policy::kIdle) slice->Fail("'slice' goes with a fair policy");
    scheduling.slice = slice->Duration();
  }
  if (const auto clamp = fields["util_min"]) scheduling.util_min = clamp->Integer(0, 1024);
  if (const auto clamp = fields["util_max"]) scheduling.util_max = clamp->Integer(0, 1024);
  return scheduling;
}

void ReadJobs(ScenarioDraft& draft, const Fields& test) {
  for (const auto& entry : test.Entries("jobs")) {
    if (entry.second.is(Node::Kind::kNull)) continue;
    auto& members = draft.jobs[entry.first.CopyName()];
    ForEachCopy(entry.first.CopyName(), entry.second,
                [&](const std::string& name, const Value& body) {
                  ClaimOwner(draft, entry.first, name);
                  ReadJob(draft, name, body);
                  members.push_back(name);
                  draft.jobs[name] = {name};
                });
  }
}

}  // namespace kverdict
