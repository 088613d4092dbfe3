// The `steps` of a test, with every loop and choice written out.
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "matrix/draft.h"
#include "util/text.h"

namespace kverdict {
namespace {

using guest::Action;
using guest::Nanos;

constexpr std::int64_t kMostSteps = 20000;

// The number whose name `name_of` gives.
int ReadNumbered(const Value& value, const std::string& what, int limit,
                 const char* (*name_of)(int)) {
  std::vector<std::string> names;
  std::vector<int> numbers;
  for (int number = 1; number < limit; ++number) {
    if (name_of(number) == nullptr) continue;
    names.emplace_back(name_of(number));
    numbers.push_back(number);
  }
  return numbers[value.Choice(what, names)];
}

class StepReader {
 public:
  explicit StepReader(ScenarioDraft& draft) : draft_(draft) {}

  void ReadList(const Value& steps) {
    for (const Value& step : steps.Items()) Read(step);
  }

  Nanos elapsed() const { return elapsed_; }
  Nanos patience() const { return patience_; }

 private:
  struct Form {
    std::string action;
    std::vector<std::string> options;
    void (StepReader::*read)(const Value& object, const Fields& fields, const std::string& action);
  };

  static const std::vector<Form>& Forms() {
    static const std::vector<Form> kForms = [] {
      std::vector<std::string> tuning = SchedulingKeys();
      tuning.insert(tuning.end(), {"errno", "may_fail"});
      const std::vector<std::string> fallible = {"errno", "may_fail"};
      return std::vector<Form>{
          {"sleep", {}, &StepReader::Sleep},
          {"at", {}, &StepReader::Sleep},
          {"write", {"value", "job", "errno", "may_fail"}, &StepReader::Write},
          {"set", fallible, &StepReader::Set},
          {"read",
           {"job", "key", "pattern", "expect", "matches", "as", "unit", "errno"},
           &StepReader::ReadFile},
          {"until", {"job", "key", "is", "timeout"}, &StepReader::Until},
          {"offline", fallible, &StepReader::Plug},
          {"online", fallible, &StepReader::Plug},
          {"create", fallible, &StepReader::OnCgroups},
          {"remove", fallible, &StepReader::OnCgroups},
          {"start", {"may_fail"}, &StepReader::OnJobs},
          {"stop", {"may_fail"}, &StepReader::OnJobs},
          {"wait", {"timeout"}, &StepReader::OnJobs},
          {"signal", {"with", "may_fail"}, &StepReader::OnJobs},
          {"move", {"to", "errno", "may_fail"}, &StepReader::OnJobs},
          {"tune", tuning, &StepReader::OnJobs},
          {"reload_scheduler", {}, &StepReader::Reload},
          {"begin", {}, &StepReader::Window},
          {"end", {}, &StepReader::Window},
          {"window", {"for"}, &StepReader::Window},
          {"repeat", {"steps"}, &StepReader::Repeat},
          {"each", {"steps"}, &StepReader::Each},
          {"choose", {}, &StepReader::Choose},
          {"together", {}, &StepReader::Together},
          {"steps", {}, &StepReader::Group}};
    }();
    return kForms;
  }

  void Read(Value step) {
    Count(step);
    if (++depth_ > 64) step.Fail("steps are nested without end");
    const auto entries = step.Entries();
    if (const NodePtr random = FindField(step.node(), "random")) {
      step = step.In(draft_.chance.Draw(Value(random, step.scope())));
    }
    const auto form = std::ranges::find_if(
        Forms(), [&](const Form& one) { return FindField(step.node(), one.action) != nullptr; });
    if (form == Forms().end()) {
      if (entries.empty()) step.Fail("an empty step");
      std::vector<std::string> actions;
      for (const Form& one : Forms()) actions.push_back(one.action);
      entries.front().first.Choice("step", actions);
      step.Fail("a step's action cannot be a variable");
    }
    std::vector<std::string> keys = form->options;
    keys.insert(keys.end(), {form->action, "random"});
    const Fields fields(step, fmt::format("a '{}' step", form->action), keys);
    (this->*form->read)(fields.Need(form->action), fields, form->action);
    --depth_;
  }

  void Count(const Value& place) {
    place.Use(4);  // A step that adds nothing still takes time.
    if (++count_ <= 4 * kMostSteps && std::ssize(draft_.scenario.steps) < kMostSteps) return;
    place.Fail(fmt::format("more than the limit of {} steps in a trial", kMostSteps));
  }

  // `reading.event` reads as an order: "write '5' to a/cpu.max".
  void Add(guest::Step step, const Fields& fields, StepReading reading = {}) {
    Count(fields.whole());
    step.may_fail = fields.Flag("may_fail");
    if (const auto error = fields["errno"]) {
      reading.error = ReadNumbered(*error, "errno", 134, strerrorname_np);
      reading.check = fmt::format("{} gives {}", reading.event, strerrorname_np(reading.error));
      step.may_fail = true;
    }
    if (step.action == Action::kRead) reading.event.clear();
    draft_.scenario.trial.steps.push_back(std::move(step));
    draft_.scenario.steps.push_back(std::move(reading));
  }

  guest::Step OnFile(Action action, const Value& path, const Fields& fields) const {
    guest::Step step{.action = action, .path = ReadGuestPath(draft_, path)};
    if (step.path.find("{pid}") != std::string::npos) {
      step.job = Members(fields.Need("job"), "job", draft_.jobs).at(0);
    }
    return step;
  }

  void Sleep(const Value& time, const Fields& fields, const std::string& action) {
    const Nanos duration = draft_.chance.Duration(time, action);
    elapsed_ = action == "at" ? std::max(elapsed_, duration) : elapsed_ + duration;
    Add({action == "at" ? Action::kSleepUntil : Action::kSleep, duration}, fields);
  }

  void Reload(const Value& pause, const Fields& fields, const std::string& action) {
    constexpr Nanos kLoading = std::chrono::seconds(90);
    const Nanos duration = draft_.chance.Duration(pause, action);
    elapsed_ += duration;
    patience_ += kLoading;
    Add({Action::kReload, duration}, fields, {"reload the BPF scheduler"});
  }

  void Write(const Value& path, const Fields& fields, const std::string&) {
    guest::Step step = OnFile(Action::kWrite, path, fields);
    step.text = fields.Need("value").Text();
    Add(step, fields, {fmt::format("write '{}' to {}", step.text, path.Text())});
  }

  void Set(const Value& cgroups, const Fields& fields, const std::string&) {
    for (const auto& [name, body] : cgroups.Entries()) {
      for (const std::string& cgroup : Members(name, "cgroup", draft_.cgroups)) {
        for (const auto& [path, value] : ReadCgroupSettings(draft_, cgroup, body)) {
          Add({.action = Action::kWrite, .path = path, .text = value}, fields,
              {fmt::format("write '{}' to {}", value, path.substr(guest::kCgroupRoot.size() + 1))});
        }
      }
    }
  }

  void ReadFile(const Value& path, const Fields& fields, const std::string&) {
    const Excerption part = ReadExcerption(fields);
    StepReading reading{.event = "read " + path.Text(), .part = part};
    const std::string what = part.key.empty() && part.pattern.empty()
                                 ? path.Text()
                                 : fmt::format("{}{} in {}", part.key, part.pattern, path.Text());
    if (const auto expected = fields["expect"]) {
      reading.equals = expected->Text();
      reading.check = fmt::format("{} reads '{}'", what, *reading.equals);
    } else if (const auto pattern = fields["matches"]) {
      reading.matches = ReadPattern(*pattern, std::nullopt);
      reading.check = fmt::format("{} matches '{}'", what, *reading.matches);
    }
    if (const auto metric = fields["as"]) {
      reading.metric = metric->Name();
      if (read_metrics_.insert(reading.metric).second) ClaimOwner(draft_, *metric, reading.metric);
      if (draft_.catalog.emplace(reading.metric, part.unit).first->second != part.unit) {
        metric->Fail(fmt::format("'{}' is read in another unit above", reading.metric));
      }
    }
    const int outcomes = !!fields["expect"] + !!fields["matches"] + !!fields["errno"];
    if (outcomes > 1 || (outcomes == 0 && reading.metric.empty())) {
      fields.whole().Fail("a 'read' step has one of 'expect', 'matches' and 'errno', or 'as'");
    }
    Add(OnFile(Action::kRead, path, fields), fields, reading);
  }

  void Until(const Value& path, const Fields& fields, const std::string&) {
    guest::Step step = OnFile(Action::kUntil, path, fields);
    step.duration = fields["timeout"] ? fields["timeout"]->Duration() : std::chrono::seconds(10);
    step.condition = {fields.Text("key"), "==", fields.Need("is").Text()};
    for (const std::string relation : {"==", "!=", "<=", ">=", "<", ">"}) {
      if (!step.condition.value.starts_with(relation)) continue;
      step.condition.relation = relation;
      step.condition.value = std::string(Trim(step.condition.value.substr(relation.size())));
      break;
    }
    patience_ += step.duration;
    Add(step, fields);
  }

  void Plug(const Value& cpus, const Fields& fields, const std::string& action) {
    for (const int cpu : ReadCpus(cpus, draft_.machine)) {
      if (cpu == 0) cpus.Fail("CPU 0 cannot be unplugged on x86");
      elapsed_ += std::chrono::milliseconds(40);
      Add({.action = Action::kWrite,
           .path = fmt::format("/sys/devices/system/cpu/cpu{}/online", cpu),
           .text = action == "online" ? "1" : "0"},
          fields, {fmt::format("{} {}", action, cpu)});
    }
  }

  void OnCgroups(const Value& names, const Fields& fields, const std::string& action) {
    for (const Value& name : names.Items()) {
      for (const std::string& cgroup : Members(name, "cgroup", draft_.cgroups)) {
        Add({.action = action == "create" ? Action::kCreate : Action::kRemove, .cgroup = cgroup},
            fields, {fmt::format("{} {}", action, cgroup)});
      }
    }
  }

  void OnJobs(const Value& names, const Fields& fields, const std::string& action) {
    static const std::map<std::string, Action> kActions = {
        {"start", Action::kStart},   {"stop", Action::kStop}, {"wait", Action::kWait},
        {"signal", Action::kSignal}, {"move", Action::kMove}, {"tune", Action::kTune}};
    guest::Step step{.action = kActions.at(action)};
    std::string rest;
    if (const auto timeout = fields["timeout"]) patience_ += step.duration = timeout->Duration();
    if (step.action == Action::kTune) step.scheduling = ReadScheduling(fields, draft_.machine);
    if (step.action == Action::kMove) {
      step.cgroup = ReadCgroupName(draft_, fields.Need("to"));
      rest = " to " + fields.Text("to");
    }
    if (step.action == Action::kSignal) {
      step.signal = ReadNumbered(fields.Need("with"), "signal", SIGSYS + 1, sigabbrev_np);
      rest = " with " + fields.Text("with");
    }
    for (const Value& name : names.Items()) {
      for (const std::string& job : Members(name, "job", draft_.jobs)) {
        step.job = job;
        const auto& jobs = draft_.scenario.trial.jobs;
        if (step.action == Action::kStart &&
            std::ranges::find(jobs, job, &guest::Job::name)->start) {
          name.Fail(fmt::format("'{}' starts by itself", job), "give the job 'start: manual'");
        }
        Add(step, fields, {fmt::format("{} {}{}", action, job, rest)});
      }
    }
  }

  void Window(const Value& name, const Fields& fields, const std::string& action) {
    const std::string window = name.Name();
    if (action != "end") {
      ClaimOwner(draft_, name, window);
      draft_.scenario.windows.push_back(window);
      open_windows_.push_back(window);
      Add({.action = Action::kMark, .text = BeginOf(window)}, fields, {"begin " + window});
    }
    if (action == "window") Sleep(fields.Need("for"), fields, "sleep");
    if (action == "begin") return;
    if (std::ranges::count(open_windows_, window) == 0) {
      name.Fail(fmt::format("no window '{}' is open", window), DidYouMean(window, open_windows_));
    }
    std::erase(open_windows_, window);
    Add({.action = Action::kMark, .text = EndOf(window)}, fields, {"end " + window});
  }

  void Repeat(const Value& times, const Fields& fields, const std::string&) {
    const Value steps = fields.Need("steps");
    for (std::int64_t i = 0, count = times.Integer(0, kMostSteps); i < count; ++i) {
      Count(times);
      ReadList(steps.In(Nest(steps.scope(), {{"index", MakeScalar(std::to_string(i))}})));
    }
  }

  void Each(const Value& variable, const Fields& fields, const std::string&) {
    const auto entries = variable.Entries();
    if (entries.size() != 1) variable.Fail("'each' takes one variable and its list");
    const Value steps = fields.Need("steps");
    for (const Value& item : entries[0].second.Items()) {
      Count(item);
      ReadList(steps.In(Nest(steps.scope(), {{entries[0].first.Name(), item.node()}})));
    }
  }

  void Choose(const Value& branches, const Fields&, const std::string&) {
    const std::vector<Value> steps = branches.Items();
    if (steps.empty()) branches.Fail("there is nothing to choose from");
    const std::size_t chosen = draft_.chance.Below(steps.size(), "choose");
    const bool all =
        draft_.purpose == ReadFor::kChecking && checked_.insert(branches.node().get()).second;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (all || i == chosen) Read(steps[i]);
    }
  }

  void Together(const Value& members, const Fields&, const std::string&) {
    constexpr std::size_t kMostTogether = 64;
    std::vector<guest::Step>& steps = draft_.scenario.trial.steps;
    const std::size_t first = steps.size();
    ReadList(members);
    if (steps.size() - first > kMostTogether)
      members.Fail(fmt::format("more than the limit of {} steps at once", kMostTogether));
    for (std::size_t i = first; i < steps.size(); ++i) {
      using enum Action;
      constexpr std::array kInstant = {kWrite, kCreate, kRemove, kMove, kTune};
      if (std::ranges::count(kInstant, steps[i].action) == 0) {
        members.Fail("one of these steps waits, reads, starts or signals",
                     "write, set, offline, online, create, remove, move and tune can go together");
      }
      steps[i].with_previous = i > first;
    }
  }

  void Group(const Value& steps, const Fields&, const std::string&) { ReadList(steps); }

  ScenarioDraft& draft_;
  Nanos elapsed_{};
  Nanos patience_{};  // What waiting steps may add to it.
  std::int64_t count_ = 0;
  int depth_ = 0;
  std::vector<std::string> open_windows_;
  std::set<std::string> read_metrics_;  // One may be read again, as in a loop.
  std::set<const Node*> checked_;
};

}  // namespace

void ReadSteps(ScenarioDraft& draft, const Value& steps) {
  StepReader reader(draft);
  reader.ReadList(steps);
  draft.scenario.estimate = std::max(draft.scenario.estimate, reader.elapsed());
  draft.scenario.trial.time_limit += reader.patience();
}

}  // namespace kverdict
