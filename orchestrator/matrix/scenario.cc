#include "matrix/scenario.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <numeric>

#include "matrix/draft.h"
#include "matrix/quantity.h"
#include "util/files.h"
#include "util/process.h"
#include "util/text.h"

namespace kverdict {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kMostCopies = 1000;
constexpr std::int64_t kMostValuesInTrial = 4'000'000;
constexpr std::size_t kMostArtifacts = 1000;
constexpr std::size_t kMostOwners = 4000;
constexpr std::size_t kMostOwnerWindows = 20000;

void ReadSettings(ScenarioDraft& draft, const Fields& test) {
  std::vector<guest::Setting>& settings = draft.scenario.trial.settings;
  for (const auto& [key, value] : test.Entries("sysctls")) {
    std::string path = key.Text();
    std::ranges::replace(path, '.', '/');
    settings.push_back({std::string(kSysctlRoot) + path, value.Text()});
  }
  for (const Value& feature : test.Items("sched_features")) {
    settings.push_back({std::string(kSchedFeatures), feature.Name()});
  }
  for (const auto& [key, value] : test.Entries("debugfs")) {
    settings.push_back({std::string(kDebugfsRoot) + key.Text(), value.Text()});
  }
}

Catalog ReadProbes(ScenarioDraft& draft, const Fields& test) {
  Catalog metrics;
  for (const auto& [key, body] : test.Entries("probes")) {
    const Fields fields(body, "a probe", {"read", "job", "key", "pattern", "unit", "level"});
    guest::Probe probe{key.Name(), ReadGuestPath(draft, fields.Need("read"))};
    if (probe.path.find("{pid}") != std::string::npos) {
      probe.job = Members(fields.Need("job"), "job", draft.jobs).at(0);
    }
    ClaimOwner(draft, key, probe.name);
    const Excerption part = ReadExcerption(fields);
    metrics[probe.name] = part.unit;
    draft.scenario.trial.probes.push_back(probe);
    draft.scenario.probes.push_back({part, fields.Flag("level")});
  }
  return metrics;
}

std::vector<std::string> ReadFunctions(const Fields& fields, const char* key, std::size_t most) {
  std::vector<std::string> functions;
  for (const Value& function : fields.Items(key)) {
    static const RE2 kSymbol(R"([\w.]{1,200})");
    if (!RE2::FullMatch(function.Text(), kSymbol)) function.Fail("expected a function's name");
    if (functions.size() == most)
      function.Fail(fmt::format("more than the limit of {} functions", most));
    functions.push_back(function.Text());
  }
  return functions;
}

// Once the other metrics are listed, if they are.
void ReadCost(ScenarioDraft& draft, const Value& value) {
  constexpr std::size_t kMostFunctions = 100;
  ClaimOwner(draft, value, "cost");
  CostReading& cost = draft.scenario.cost.emplace();
  guest::Trial& trial = draft.scenario.trial;
  trial.count_from = guest::kBeginMark;
  trial.count_to = guest::kEndMark;
  if (!value.is(Node::Kind::kScalar)) {
    const Fields fields(value, "'cost'", {"window", "in", "except", "per", "per_call", "usual"});
    cost = {fields.Text("window"),
            ReadFunctions(fields, "in", kMostFunctions),
            ReadFunctions(fields, "except", kMostFunctions),
            fields.Text("per"),
            ReadFunctions(fields, "per_call", kMostFunctions),
            fields.Flag("usual")};
    const std::vector<std::string>& windows = draft.scenario.windows;
    if (!cost.window.empty()) {
      if (std::ranges::count(windows, cost.window) == 0) {
        fields.Need("window").Fail(fmt::format("unknown window '{}'", cost.window),
                                   DidYouMean(cost.window, windows));
      }
      trial.count_from = BeginOf(cost.window);
      const auto ends = [&](const guest::Step& step) { return step.text == EndOf(cost.window); };
      if (std::ranges::any_of(trial.steps, ends)) trial.count_to = EndOf(cost.window);
    }
    if (!cost.per.empty() && !cost.per_call.empty())
      fields.Need("per").Fail("give 'per' or 'per_call', not both");
    if (!cost.per.empty() && draft.purpose != ReadFor::kRunning &&
        !draft.catalog.contains(cost.per)) {
      fields.Need("per").Fail(fmt::format("unknown metric '{}'", cost.per));
    }
  }
  for (const std::string_view count : kCostCounts) draft.catalog[CostMetric(count)] = Unit::kNumber;
}

guest::Stalls ReadStalls(const Value& value) {
  constexpr std::size_t kMostFunctions = 8;  // As in auditor/blocks.c.
  const Fields fields(value, "'stalls'", {"in", "one_in", "for"});
  guest::Stalls stalls{.one_in = int(fields.Need("one_in").Integer(1, 1'000'000'000)),
                       .duration = fields.Need("for").Duration()};
  if (stalls.duration < 1us || stalls.duration > 10ms)
    fields.Need("for").Fail("a stall takes from 1us to 10ms");
  stalls.functions = ReadFunctions(fields, "in", kMostFunctions);
  return stalls;
}

// Which job starts first decides where each is placed, so that is for the seed to say.
void ShuffleJobs(Scenario& scenario) {
  std::map<std::pair<std::uint64_t, std::string>, std::size_t> order;
  const std::vector<guest::Job> jobs = std::move(scenario.trial.jobs);
  const std::vector<JobReading> readings = std::move(scenario.jobs);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    order[{DeriveSeed(scenario.trial.seed, jobs[i].name), jobs[i].name}] = i;
  }
  scenario.trial.jobs = {};
  scenario.jobs = {};
  for (const auto& [draw, index] : order) {
    scenario.trial.jobs.push_back(jobs[index]);
    scenario.jobs.push_back(readings[index]);
  }
}

void CheckManualJobs(const ScenarioDraft& draft) {
  const guest::Trial& trial = draft.scenario.trial;
  for (const guest::Job& job : trial.jobs) {
    const auto starts = [&](const guest::Step& step) {
      return step.action == guest::Action::kStart && step.job == job.name;
    };
    if (job.start || std::ranges::any_of(trial.steps, starts)) continue;
    draft.script.body.Fail(fmt::format("no step starts the job '{}'", job.name));
  }
  if (!trial.jobs.empty() && trial.steps.empty() &&
      std::ranges::all_of(trial.jobs, &guest::Job::background)) {
    draft.script.body.Fail("the trial would end at once: all its jobs are in the background",
                           "add a step such as 'sleep: 2s'");
  }
}

}  // namespace

const std::vector<std::string>& ArmKeys() {
  static const std::vector<std::string> kKeys = {
      "kernel",  "guest",   "params",    "random", "sysctls", "sched_features",
      "debugfs", "files",   "cgroups",   "jobs",   "probes",  "steps",
      "sample",  "timeout", "artifacts", "stalls", "cost"};
  return kKeys;
}

const std::vector<std::string>& TestKeys() {
  static const std::vector<std::string> kKeys = [] {
    std::vector<std::string> keys = ArmKeys();
    keys.insert(keys.end(), {"title", "promise", "tags", "needs", "axes", "arms", "given", "accept",
                             "measure", "trials", "splats", "xfail", "isolate", "adds", "seed",
                             "audit", "events", "covers"});
    return keys;
  }();
  return kKeys;
}

void ClaimOwner(ScenarioDraft& draft, const Value& place, const std::string& name) {
  if (name == "system" || name == "kernel") {
    place.Fail(fmt::format("the name '{}' is reserved", name));
  }
  if (!draft.owners.insert(name).second) {
    place.Fail(fmt::format("the name '{}' is taken", name),
               "cgroups, jobs, probes, windows and values that are read each need their own");
  }
  if (draft.owners.size() > kMostOwners ||
      draft.owners.size() * draft.scenario.windows.size() > kMostOwnerWindows) {
    place.Fail(fmt::format("more than the limit of {} cgroups and jobs, or of {} times windows",
                           kMostOwners, kMostOwnerWindows));
  }
}

const std::vector<std::string>& Members(
    const Value& name, const std::string& what,
    const std::map<std::string, std::vector<std::string>>& all) {
  const std::string text = name.Text();
  if (const auto found = all.find(text); found != all.end()) return found->second;
  std::vector<std::string> known;
  known.reserve(all.size());
  for (const auto& entry : all) known.push_back(entry.first);
  name.Fail(fmt::format("unknown {} '{}'", what, text), DidYouMean(text, known));
}

void ForEachCopy(const std::string& name, const Value& body,
                 const std::function<void(const std::string&, const Value&)>& read) {
  const NodePtr count = FindField(body.node(), "count");
  if (!count) return read(name, body);
  const std::int64_t copies = Value(count, body.scope()).Integer(1, kMostCopies);
  for (std::int64_t i = 0; i < copies; ++i) {
    read(fmt::format("{}.{}", name, i),
         body.In(Nest(body.scope(), {{"index", MakeScalar(std::to_string(i))}})));
  }
}

std::vector<int> ReadCpus(const Value& value, const Machine& machine) {
  const int last = machine.shape.vcpus - 1;
  std::vector<int> cpus;
  for (const Value& item : value.Items()) {
    const auto number = [&](const std::string& text, int least) {
      if (Lower(Trim(text)) == "last") return last;
      return static_cast<int>(Value(MakeScalar(text, item.where()), {}).Integer(least, last));
    };
    for (const std::string& range : Split(item.Text(), ',')) {
      const std::size_t dash = range.find('-');
      const int first = number(range.substr(0, dash), 0);
      for (int cpu = first; cpu <= number(range.substr(dash + 1), first); ++cpu)
        cpus.push_back(cpu);
    }
  }
  if (cpus.empty()) value.Fail("names no CPU");
  return cpus;
}

std::string ReadPattern(const Value& pattern, std::optional<int> groups) {
  if (const auto problem = PatternProblem(pattern.Text(), groups)) pattern.Fail(*problem);
  return pattern.Text();
}

Excerption ReadExcerption(const Fields& fields) {
  Excerption part{.key = fields.Text("key")};
  if (const auto pattern = fields["pattern"]) {
    if (!part.key.empty()) pattern->Fail("give 'key' or 'pattern', not both");
    part.pattern = ReadPattern(*pattern, 1);
  }
  const auto name = fields["unit"];
  const Quantity unit = name ? name->Parsed(ParseUnit) : Quantity{1};
  part.scale = unit.value;
  part.unit = unit.unit;
  return part;
}

void ReadArtifacts(ScenarioDraft& draft, const Fields& fields, const std::string& job) {
  const auto add = [&](const Value& place, const std::string& word, const Value& file) {
    static const RE2 kFileName(R"([\w-][\w.-]{0,199})");
    const std::string name = job.empty() ? word : job + "." + word;
    if (word.empty() || !RE2::FullMatch(name, kFileName)) {
      place.Fail(fmt::format("'{}' cannot name an artifact", word),
                 "write {NAME: PATH}, where the name has letters, digits, '.', '_' and '-'");
    }
    auto& artifacts = draft.scenario.trial.artifacts;
    if (!artifacts.emplace(name, guest::kWorkDir / fs::path(file.Text())).second) {
      place.Fail(fmt::format("two artifacts are named '{}'", name), "write {NAME: PATH} for one");
    }
    if (artifacts.size() > kMostArtifacts) {
      place.Fail(fmt::format("more than the limit of {} artifacts in a trial", kMostArtifacts));
    }
  };
  for (const Value& item : fields.Items("artifacts")) {
    if (!item.is(Node::Kind::kMap)) {
      add(item, fs::path(item.Text()).filename(), item);
      continue;
    }
    for (const auto& [name, file] : item.Entries()) add(name, name.Text(), file);
  }
}

std::optional<std::uint64_t> FixedSeed(const Value& test) {
  constexpr std::int64_t kLargest = (std::int64_t{1} << 53) - 1;
  const NodePtr seed = FindField(test.node(), "seed");
  if (!seed || seed->kind == Node::Kind::kNull) return std::nullopt;
  return Value(seed, test.scope()).Integer(0, kLargest);
}

ScenarioDraft ReadScenario(const Script& script, const Machine& machine, std::uint64_t seed,
                           ReadFor purpose) {
  const auto limit =
      std::make_shared<ExpansionLimit>(ExpansionLimit{"a trial", kMostValuesInTrial});
  Value body = script.body.In(Nest(script.body.scope(), {}, limit));
  const std::optional<std::uint64_t> fixed_seed = FixedSeed(body);
  seed = fixed_seed.value_or(seed);
  ScenarioDraft draft{script, machine, Chance(seed), purpose};
  body = body.In(Nest(body.scope(), {{"seed", MakeScalar(std::to_string(seed))}}));
  if (const NodePtr random = FindField(body.node(), "random")) {
    body = body.In(draft.chance.Draw(Value(random, body.scope())));
  }
  const Fields test(body, "a test", TestKeys());
  const Fields needs(test["needs"].value_or(Value(std::make_shared<Node>(), {})), "'needs'",
                     {"mode", "files", "programs"});
  Scenario& scenario = draft.scenario;
  guest::Trial& trial = scenario.trial;
  trial.seed = seed;

  for (const Value& program : needs.Items("programs")) {
    if (!FindProgram(program.Text())) draft.missing_programs.push_back(program.Text());
  }
  for (const Value& file : test.Items("files")) {
    const fs::path path = file.Path();
    if (!scenario.payload.files.emplace(guest::kWorkDir / path.filename(), path).second) {
      file.Fail(fmt::format("two files are named '{}'", path.filename().string()));
    }
  }
  ReadSettings(draft, test);
  ReadCgroups(draft, test);
  for (const Value& file : needs.Items("files")) trial.needs.push_back(ReadGuestPath(draft, file));
  ReadJobs(draft, test);
  ReadArtifacts(draft, test);
  const Catalog probes = ReadProbes(draft, test);
  if (const auto steps = test["steps"]) ReadSteps(draft, *steps);
  if (const auto stalls = test["stalls"]) trial.stalls = ReadStalls(*stalls);

  trial.sample_interval = test["sample"] ? test["sample"]->Duration() : 50ms;
  if (trial.sample_interval > 0ms && trial.sample_interval < 1ms) {
    test["sample"]->Fail("samples are at least 1ms apart; 0 takes none");
  }
  trial.time_limit += (draft.open_ended ? 300s : 30s) + 3 * scenario.estimate;
  if (const auto timeout = test["timeout"]) {
    trial.time_limit = timeout->Duration();
    if (trial.time_limit == 0s) timeout->Fail("a time limit must be above zero");
  }
  scenario.random = draft.chance.used();
  // One seed's choices may well leave out the step that starts a job.
  if (purpose == ReadFor::kChecking && !fixed_seed) CheckManualJobs(draft);
  if (purpose != ReadFor::kRunning) ListMetrics(draft, probes);
  if (machine.shape.counted) ReadCost(draft, test.Need("cost"));
  draft.values_read = limit->used;
  return draft;
}

Catalog MetricsOf(const Arm& arm) {
  return ReadScenario(*arm.script, arm.machine, 0, ReadFor::kChecking).catalog;
}

Scenario Instantiate(const Arm& arm, std::uint64_t seed) {
  Scenario scenario = ReadScenario(*arm.script, arm.machine, seed, ReadFor::kRunning).scenario;
  ShuffleJobs(scenario);
  return scenario;
}

}  // namespace kverdict
