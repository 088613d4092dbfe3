// From a test to its cells: axes, arms, the guest and the criteria.
#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "matrix/document.h"
#include "matrix/draft.h"
#include "matrix/quantity.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr int kMostRounds = 1000;
constexpr int kDefaultMostRounds = 12;
constexpr std::size_t kMostArms = 32;
constexpr std::int64_t kMostTrials = 1'000'000;
constexpr std::int64_t kMostMetrics = 10'000'000;
constexpr std::size_t kValuesInAMetric = 8;  // By its size in memory.

struct Axis {
  std::string name;
  std::vector<std::pair<std::string, NodePtr>> points;  // A label and its value.
};

std::vector<Axis> ReadAxes(const TestEntry& test) {
  std::vector<Axis> axes;
  const NodePtr node = FindField(test.body, "axes");
  if (!node) return axes;
  for (const auto& [key, points] : Value(node, {}).Entries()) {
    Axis& axis = axes.emplace_back(Axis{key.Name()});
    std::set<std::string> labels;
    const auto add = [&](const Value& label, const NodePtr& value) {
      if (!label.is(Node::Kind::kScalar)) {
        label.Fail("this value needs a label", "write the axis as {label: value, ...}");
      }
      if (!labels.insert(label.Text()).second) {
        label.Fail(fmt::format("'{}' is on this axis twice", label.Text()));
      }
      axis.points.emplace_back(label.Text(), value);
    };
    if (points.is(Node::Kind::kMap)) {
      for (const auto& [label, value] : points.node()->fields) add(Value(label, {}), value);
    } else {
      for (const Value& point : points.Items()) add(point, point.node());
    }
    if (axis.points.empty()) key.Fail("an axis needs at least one value");
  }
  return axes;
}

// An axis comes before a parameter of the same name.
ScopePtr WithParameters(const NodePtr& body, const ScopePtr& axes) {
  std::map<std::string, NodePtr> variables = axes->variables;
  if (const NodePtr params = FindField(body, "params")) {
    const Value map(params, axes);
    map.Entries();
    for (const auto& [key, value] : map.node()->fields) {
      variables.emplace(Value(key, {}).Name(), value);
    }
  }
  return Nest({}, std::move(variables), axes->limit);
}

Topology ReadTopology(const Value& value, int vcpus) {
  const Fields fields(value, "a topology",
                      {"nodes", "caches", "threads", "clusters", "capacities"});
  const auto count = [&](const char* key, int fallback) {
    return fields[key] ? static_cast<int>(fields[key]->Integer(1, vcpus)) : fallback;
  };
  const int nodes = count("nodes", 1);
  Topology topology{nodes, count("caches", nodes), count("threads", 1), count("clusters", 0)};
  if (topology.caches % nodes != 0 || vcpus % (topology.caches * topology.threads) != 0) {
    value.Fail(
        fmt::format("{} vCPUs do not divide evenly into these nodes, caches and threads", vcpus));
  }
  if (topology.clusters > 0 && (topology.clusters % topology.caches != 0 ||
                                vcpus % (topology.clusters * topology.threads) != 0)) {
    fields.Need("clusters").Fail("clusters must divide the caches' cores evenly");
  }
  constexpr int kFullCapacity = 1024;
  const std::vector<Value> capacities = fields.Items("capacities");
  if (capacities.empty()) return topology;
  if (vcpus % std::ssize(capacities) != 0) {
    fields.Need("capacities")
        .Fail(fmt::format("{} vCPUs do not divide evenly among {} capacities", vcpus,
                          capacities.size()));
  }
  for (const Value& capacity : capacities) {
    topology.capacities.insert(topology.capacities.end(), vcpus / capacities.size(),
                               int(capacity.Integer(1, kFullCapacity)));
  }
  if (std::ranges::max(topology.capacities) != kFullCapacity)
    fields.Need("capacities")
        .Fail("the largest capacity must be 1024, to which the kernel scales it");
  return topology;
}

Machine ReadMachine(const Value& body) {
  constexpr int kMostVcpus = 64;  // NR_CPUS in the shipped flavours.
  Machine machine;
  const Fields test(body, "a test", TestKeys());
  machine.shape.counted =
      test["cost"] && (!test["cost"]->is(Node::Kind::kScalar) || test.Flag("cost"));
  const NodePtr guest = FindField(body.node(), "guest");
  if (!guest) return machine;
  const Fields fields(
      Value(guest, body.scope()), "'guest'",
      {"vcpus", "memory", "resolution", "cmdline", "topology", "cgroup", "agent_cpu"});
  GuestShape& shape = machine.shape;
  if (const auto vcpus = fields["vcpus"]) shape.vcpus = int(vcpus->Integer(1, kMostVcpus));
  if (const auto memory = fields["memory"]) {
    shape.memory_bytes = memory->Parsed(ParseSize);
    if (shape.memory_bytes < 96 << 20) memory->Fail("a guest needs at least 96M");
  }
  if (const auto resolution = fields["resolution"]) {
    shape.resolution = Resolution(
        resolution->Choice("resolution", {kResolutionWords.begin(), kResolutionWords.end()}));
  }
  if (const auto cmdline = fields["cmdline"]) shape.cmdline = cmdline->Texts();
  if (const auto topology = fields["topology"])
    shape.topology = ReadTopology(*topology, shape.vcpus);
  if (const auto cgroup = fields["cgroup"]) {
    machine.cgroup_version =
        guest::CgroupVersion(cgroup->Choice("cgroup version", {"v1", "v2", "1", "2"}) % 2);
  }
  if (const auto cpu = fields["agent_cpu"]) machine.agent_cpu = ReadCpus(*cpu, machine).front();
  return machine;
}

ScopePtr WithMachine(const ScopePtr& scope, const Machine& machine) {
  if (scope->variables.contains("vcpus")) return scope;
  return Nest(scope, {{"vcpus", MakeScalar(std::to_string(machine.shape.vcpus))}});
}

std::vector<Mode> ReadModes(const std::optional<Value>& value) {
  std::vector<Mode> modes;
  for (const Value& mode : value ? value->Items() : std::vector<Value>{}) {
    modes.push_back(Mode(mode.Choice("mode", {kModeNames.begin(), kModeNames.end()})));
  }
  return modes;
}

// YAML's block styles keep line breaks.
std::string OneLine(const std::string& text) {
  return fmt::format("{}", fmt::join(Words(text), " "));
}

class CellReader {
 public:
  CellReader(const TestEntry& test, const ScopePtr& axes,
             const std::map<std::string, KernelSpec>& kernels, const MatrixSettings& settings,
             Cell& cell)
      : test_(test), axes_(axes), kernels_(kernels), settings_(settings), cell_(cell) {}

  // Returns a measure of the work that it took.
  std::int64_t Read() {
    Value body(test_.body, WithParameters(test_.body, axes_));
    const Fields keys(body, "a test", TestKeys());
    if (keys["audit"]) cell_.audit = keys.Flag("audit");
    ReadArms(keys);
    const Fields test(body.In(WithMachine(body.scope(), cell_.arms[0].machine)), "a test",
                      TestKeys());
    cell_.title = OneLine(test.Text("title"));
    cell_.promise = OneLine(test.Text("promise"));
    cell_.xfail = OneLine(test.Text("xfail"));
    cell_.adds = OneLine(test.Text("adds"));
    cell_.seed = FixedSeed(test.whole());
    cell_.isolated = test.Flag("isolate");
    if (const auto tags = test["tags"]) cell_.tags = tags->Texts();
    if (const auto covers = test["covers"]) cell_.covers = covers->Texts();
    if (const auto events = test["events"]) cell_.events = events->Texts();
    if (const auto needs = test["needs"]) {
      cell_.modes = ReadModes(Fields(*needs, "'needs'", {"mode", "files", "programs"})["mode"]);
    }
    if (std::ranges::any_of(cell_.arms, [](auto& arm) { return arm.machine.shape.counted; })) {
      if (!cell_.modes.empty() && std::ranges::count(cell_.modes, Mode::kVirtual) == 0)
        test.Need("needs").Fail("'cost' is counted only in the mode virtual");
      cell_.modes = {Mode::kVirtual};
    }
    if (const auto splats = test["splats"]) ReadSplats(*splats);
    for (const Value& item : test.Items("given")) ReadCriterion(item, true);
    for (const Value& item : test.Items("accept")) ReadCriterion(item, false);
    if (const auto measure = test["measure"]) ReadMeasures(*measure);
    if (!has_checks_ && test.Items("accept").empty() && cell_.measures.empty()) {
      body.Fail(fmt::format("the test '{}' judges and measures nothing", test_.name),
                "give it 'accept', 'measure', or a step that expects something");
    }
    ReadRounds(test["trials"]);
    return work_;
  }

 private:
  void ReadArms(const Fields& test) {
    const auto arms = test.Entries("arms");
    if (arms.size() > kMostArms) test.Need("arms").Fail("more than the limit of 32 arms");
    for (const auto& [key, body] : arms) {
      const Fields checked(body, "an arm", ArmKeys());
      const bool empty = body.is(Node::Kind::kNull);
      AddArm(key.Name(), empty ? test_.body : Overlay(test_.body, body.node()));
    }
    if (arms.empty()) AddArm("", test_.body);
  }

  void AddArm(std::string name, const NodePtr& node) {
    Value body(node, WithParameters(node, axes_));
    Arm arm{.machine = ReadMachine(body)};
    if (const NodePtr kernel = FindField(node, "kernel")) {
      arm.kernel = KernelNamed(Value(kernel, body.scope()), *test_.kernels);
      if (name.empty()) name = Value(kernel, body.scope()).Text();
    } else {
      if (name.empty()) name = kSubject;
      arm.kernel = test_.kernels->at(test_.kernels->contains(name) ? name : kSubject);
    }
    arm.name = std::move(name);
    arm.machine.shape.architecture = kernels_.at(arm.kernel).architecture;
    arm.script = std::make_shared<Script>(Script{body.In(WithMachine(body.scope(), arm.machine)),
                                                 settings_.workloads, settings_.flavours});
    ScenarioDraft draft = ReadScenario(*arm.script, arm.machine, 0, ReadFor::kChecking);
    body.Use(draft.values_read);
    if (draft.scenario.trial.stalls && !kernels_.at(arm.kernel).audited && cell_.audit != true) {
      body.Fail(fmt::format("'stalls' needs the auditor, which the kernel '{}' lacks", arm.kernel),
                "give that kernel 'auditor: true', or the test 'audit: true'");
    }
    arm.estimate = draft.scenario.estimate;
    for (const auto* part : {&draft.scenario.payload.programs, &draft.scenario.payload.files}) {
      for (const auto& entry : *part) arm.payload_id += entry.second.string() + '\n';
    }
    random_ |= draft.scenario.random;
    has_checks_ |= std::ranges::any_of(draft.scenario.steps,
                                       [](const StepReading& step) { return !step.check.empty(); });
    if (!draft.missing_programs.empty()) {
      cell_.obstacle = draft.missing_programs.front() + " is not installed";
    }
    work_ += std::ssize(draft.catalog) + 10 * std::ssize(draft.scenario.steps);
    speeds_.push_back(std::move(draft.speeds));
    catalogs_.push_back(std::move(draft.catalog));
    cell_.arms.push_back(std::move(arm));
  }

  void ReadSplats(const Value& value) {
    const Fields splats(value, "'splats'", {"allow", "deny"});
    for (const Value& item : splats.Items("allow")) {
      cell_.allowed_splats.push_back(ReadPattern(item, std::nullopt));
    }
    for (const Value& item : splats.Items("deny")) {
      cell_.denied_splats.push_back(ReadPattern(item, std::nullopt));
    }
  }

  void ReadCriterion(Value item, bool given) {
    Criterion criterion{.given = given};
    if (item.is(Node::Kind::kMap)) {
      const Fields fields(item, "a criterion", {"check", "why", "needs"});
      criterion.why = OneLine(fields.Text("why"));
      criterion.modes = ReadModes(fields["needs"]);
      item = fields.Need("check");
    }
    std::vector<ArmCatalog> arms;
    for (std::size_t i = 0; i < catalogs_.size(); ++i) {
      arms.push_back({cell_.arms[i].name, &catalogs_[i]});
    }
    criterion.text = OneLine(item.Text());
    CountWildcards(item);
    criterion.comparison = item.Parsed([&](auto& text) { return ParseComparison(text, arms); });
    item.Use(kValuesInAMetric * MetricsIn(criterion.comparison).size());
    if (cell_.seed && criterion.comparison.quantifier == Comparison::Quantifier::kOnAverage) {
      item.Fail("with 'seed' every trial is the same one, which gives no estimate",
                "start the criterion with 'always'");
    }
    std::set<std::string> speeds;
    for (const Expression* metric : MetricsIn(criterion.comparison)) {
      if (IsSpeed(*metric)) speeds.insert(metric->metric);
    }
    criterion.speeds.assign(speeds.begin(), speeds.end());
    cell_.criteria.push_back(std::move(criterion));
  }

  // Each is matched against every metric.
  void CountWildcards(const Value& formula) const {
    const auto stars = static_cast<std::size_t>(std::ranges::count(formula.Text(), '*'));
    for (const Catalog& catalog : catalogs_) formula.Use(stars * catalog.size() / 16);
  }

  bool IsSpeed(const Expression& metric) const {
    const std::set<std::string>& speeds = speeds_[metric.arm];
    if (catalogs_[metric.arm].contains(metric.metric)) return speeds.contains(metric.metric);
    return std::ranges::any_of(speeds, [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), metric.metric.c_str(), 0) == 0;
    });
  }

  void ReadMeasures(const Value& measures) {
    Catalog any;
    for (const Catalog& catalog : catalogs_) any.insert(catalog.begin(), catalog.end());
    const auto add = [&](const Value& name, const Value& formula) {
      const auto parse = [&](auto& text) { return ParseExpression(text, {{"", &any}}); };
      CountWildcards(formula);
      cell_.measures.push_back({name.Text(), formula.Parsed(parse)});
      formula.Use(kValuesInAMetric * MetricsIn(cell_.measures.back().expression).size());
    };
    for (const Value& item : measures.Items()) {
      if (!item.is(Node::Kind::kMap)) {
        add(item, item);
        continue;
      }
      for (const auto& [name, formula] : item.Entries()) add(name, formula);
    }
  }

  void ReadRounds(const std::optional<Value>& trials) {
    bool estimates = false, paired = false;
    for (const Criterion& criterion : cell_.criteria) {
      if (criterion.comparison.quantifier != Comparison::Quantifier::kOnAverage) continue;
      estimates = true;
      const auto metrics = MetricsIn(criterion.comparison);
      paired |=
          std::ranges::any_of(metrics, [&](auto* one) { return one->arm != metrics[0]->arm; });
    }
    const bool exact = cell_.criteria.empty() && cell_.measures.empty() && !random_;
    // Two arms that each have two humps agree on a false difference in 1 of 64 triples.
    cell_.fewest_rounds = paired ? 4 : exact ? 1 : 3;
    cell_.most_rounds = kDefaultMostRounds;
    if (cell_.seed) cell_.fewest_rounds = cell_.most_rounds = 1;
    if (!trials) return;
    const auto count = [&](const Value& value, int least) {
      if (estimates && value.Integer(1, kMostRounds) < 3) {
        value.Fail("an estimate takes at least 3 trials",
                   "for fewer, start each criterion with 'always'");
      }
      return static_cast<int>(value.Integer(least, kMostRounds));
    };
    if (!trials->is(Node::Kind::kMap)) {
      cell_.fewest_rounds = cell_.most_rounds = count(*trials, 1);
      return;
    }
    const Fields range(*trials, "'trials'", {"min", "max"});
    if (range["min"]) cell_.fewest_rounds = count(*range["min"], 1);
    cell_.most_rounds = range["max"] ? count(*range["max"], range["min"] ? cell_.fewest_rounds : 1)
                                     : std::max(cell_.most_rounds, cell_.fewest_rounds);
    cell_.fewest_rounds = std::min(cell_.fewest_rounds, cell_.most_rounds);
  }

  const TestEntry& test_;
  const ScopePtr& axes_;
  const std::map<std::string, KernelSpec>& kernels_;
  const MatrixSettings& settings_;
  Cell& cell_;
  std::vector<Catalog> catalogs_;  // For each arm, as `speeds_` is.
  std::vector<std::set<std::string>> speeds_;
  bool random_ = false, has_checks_ = false;
  std::int64_t work_ = 0;
};

}  // namespace

std::size_t CountCells(const TestEntry& test) {
  constexpr std::size_t kBeyondCounting = std::size_t{1} << 40;
  std::size_t cells = 1;
  for (const Axis& axis : ReadAxes(test))
    cells = std::min(cells * axis.points.size(), kBeyondCounting);
  return cells;
}

std::vector<Cell> ExpandTest(const TestEntry& test,
                             const std::map<std::string, KernelSpec>& kernels,
                             const MatrixSettings& settings, MatrixUsage& usage) {
  const std::vector<Axis> axes = ReadAxes(test);
  std::vector<Cell> cells(CountCells(test));
  for (std::size_t index = 0; index < cells.size(); ++index) {
    Cell& cell = cells[index];
    cell.id = cell.test = test.name;
    cell.written_name = test.written_name;
    std::map<std::string, NodePtr> variables;
    std::size_t stride = cells.size();
    for (const Axis& axis : axes) {
      stride /= axis.points.size();
      const auto& [label, value] = axis.points[index / stride % axis.points.size()];
      cell.id += fmt::format("/{}={}", axis.name, label);
      cell.axes[axis.name] = label;
      variables[axis.name] = value;
    }
    for (const auto& [name, value] : settings.params) {
      const NodePtr params = FindField(test.body, "params");
      if (params && FindField(params, name)) variables.emplace(name, MakeScalar(value, test.where));
    }
    const ScopePtr scope = Nest({}, std::move(variables), usage.expansion);
    Value(test.body, scope).Use(cell.id.size() / 8);
    usage.metrics += CellReader(test, scope, kernels, settings, cell).Read();
    usage.trials += std::ssize(cell.arms) * cell.fewest_rounds;
    if (usage.trials > kMostTrials) {
      throw InputError(test.where,
                       fmt::format("with this test the matrix has more than the limit of {} trials "
                                   "(cells x arms x rounds)",
                                   kMostTrials),
                       "lower 'trials', or split the matrix");
    }
    if (usage.metrics > kMostMetrics) {
      throw InputError(test.where,
                       "the matrix is past the limit of 10 million metrics in all, "
                       "where a step counts as ten");
    }
  }
  return cells;
}

}  // namespace kverdict
