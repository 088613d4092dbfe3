#include "explore/operations.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cpusets/state.h"

namespace kverdict {
namespace {

using Steps = std::vector<std::string>;

std::string WriteStep(const std::string& path, const std::string& value) {
  return fmt::format(R"(write: {}, value: "{}")", path, value);
}

bool IsLeaf(const std::string& cgroup, const Sketch& sketch) {
  return std::ranges::none_of(sketch.cgroups,
                              [&](auto& other) { return IsBelowCpuset(other, cgroup); });
}

// Mostly one in which a job starts, or one above that, since little happens in an empty group.
std::string DrawBusyGroup(const Sketch& sketch, Dice& dice) {
  std::vector<std::string> busy;
  for (const std::string& group : sketch.cgroups) {
    const auto starts_within = [&](const std::string& field) {
      return (field + '/').starts_with("cgroup: " + group + '/');
    };
    for (const SketchJob& job : sketch.jobs) {
      if (std::ranges::any_of(job.fields, starts_within)) busy.push_back(group);
    }
  }
  return dice.Among(!busy.empty() && dice.Percent(75) ? busy : sketch.cgroups);
}

// The group, job, CPU and mask are drawn first, whether or not the operation needs them.
class Operation {
 public:
  Operation(const Sketch& sketch, Dice& dice)
      : sketch_(sketch),
        dice_(dice),
        group_(dice.Among(sketch.cgroups)),
        job_(dice.Among(sketch.jobs).name),
        cpu_(dice.Between(1, sketch.guest.vcpus - 1)),
        mask_(DrawMask()) {}

  Steps Of(Area area) {
    constexpr std::array<Steps (Operation::*)(), kAreas> kByArea = {
        &Operation::Cpusets,  &Operation::Hotplug,  &Operation::Quota,     &Operation::Weights,
        &Operation::Slices,   &Operation::RealTime, &Operation::Deadline,  &Operation::Server,
        &Operation::Affinity, &Operation::RealTime, &Operation::Lifetimes, &Operation::Other};
    // Whatever the area, tasks change groups.
    if (dice_.Percent(12)) return {Move()};
    if (area == Area::kQuota || area == Area::kWeights || area == Area::kOther)
      group_ = DrawBusyGroup(sketch_, dice_);
    return (this->*kByArea.at(int(area)))();
  }

 private:
  std::string DrawMask() {
    const int vcpus = sketch_.guest.vcpus;
    if (dice_.Percent(25)) return CpuListText(dice_.Between(1, (1 << vcpus) - 1));
    const int first = dice_.Below(vcpus);
    const int last = dice_.Percent(40) ? first : dice_.Between(first, vcpus - 1);
    return CpuListText((CpuMask{2} << last) - (CpuMask{1} << first));
  }

  std::string Move() {
    return fmt::format("move: {}, to: {}", job_, dice_.Percent(20) ? "/" : group_);
  }
  std::string Tune(const std::string& how) const { return fmt::format("tune: {}, {}", job_, how); }
  std::string InGroup(const char* file, const std::string& value) const {
    return WriteStep(fmt::format("{}/{}", group_, file), value);
  }
  std::string Remake() { return (dice_.Percent(60) ? "remove: " : "create: ") + group_; }

  std::string Controller(const char* name) {
    const std::string parent = group_.substr(0, group_.rfind('/') + 1);
    return WriteStep(fmt::format("/sys/fs/cgroup/{}cgroup.subtree_control", parent),
                     fmt::format("{}{}", dice_.Percent(50) ? '+' : '-', name));
  }

  Steps Cpusets() {
    const int draw = dice_.Below(100);
    const std::string value = dice_.Percent(8) ? "\\n" : mask_;
    if (draw < 25) return {InGroup("cpuset.cpus", value)};
    if (draw < 32) return {Remake()};
    if (sketch_.guest.v1) {
      const char* flag = dice_.Among({"cpuset.sched_load_balance", "cpuset.cpu_exclusive"});
      const char* state = dice_.Among({"0", "1"});
      if (draw < 45) return {WriteStep("/sys/fs/cgroup/cpuset.sched_load_balance", state)};
      return {draw < 70 ? InGroup(flag, state) : InGroup("cpuset.cpus", mask_)};
    }
    if (draw < 34) return {Controller("cpuset")};
    if (draw < 48) return {InGroup("cpuset.cpus.exclusive", value)};
    const std::string partition =
        InGroup("cpuset.cpus.partition", dice_.Among({"root", "root", "isolated"}));
    if (draw < 54) return {InGroup("cpuset.cpus.partition", "member")};
    if (draw < 72) return {partition};
    if (draw < 86) return {InGroup("cpuset.cpus", mask_), partition};
    // The way to a remote partition.
    Steps steps;
    for (const std::string& other : sketch_.cgroups) {
      if (other == group_ || IsBelowCpuset(group_, other))
        steps.push_back(WriteStep(other + "/cpuset.cpus.exclusive", mask_));
    }
    steps.push_back(partition);
    return steps;
  }

  Steps Hotplug() {
    const std::string down = fmt::format("offline: {}", cpu_), up = fmt::format("online: {}", cpu_);
    const int draw = dice_.Below(100);
    return draw < 55 ? Steps{down} : draw < 85 ? Steps{up} : Steps{down, up};
  }

  Steps Quota() {
    const int draw = dice_.Below(100);
    if (draw < 10) return {fmt::format("set: {{{}: {{quota: max}}}}", group_)};
    if (draw < 20) return {fmt::format("set: {{{}: {{burst: {}ms}}}}", group_, dice_.Below(4))};
    if (draw < 26) {
      return {WriteStep("/proc/sys/kernel/sched_cfs_bandwidth_slice_us",
                        dice_.Among({"500", "20000"}))};
    }
    const int period = dice_.Among({5, 10, 20, 50});
    return {fmt::format("set: {{{}: {{quota: {}ms, period: {}ms}}}}", group_,
                        dice_.Among({1, 2, 4, period}), period)};
  }

  Steps Weights() {
    const int draw = dice_.Below(100);
    if (draw < 30) return {Tune(fmt::format("nice: {}", dice_.Between(-20, 19)))};
    if (draw < 55)
      return {Tune(fmt::format("policy: {}", dice_.Among({"other", "batch", "idle"})))};
    if (draw < 70) return {InGroup("cpu.idle", dice_.Among({"0", "1"}))};
    return {
        fmt::format("set: {{{}: {{weight: {}}}}}", group_, dice_.Among({1, 10, 100, 1000, 10000}))};
  }

  Steps Slices() {
    if (dice_.Percent(15))
      return {
          WriteStep("/sys/kernel/debug/sched/base_slice_ns", dice_.Among({"300000", "10000000"}))};
    return {Tune(fmt::format("slice: {}", dice_.Among({"0", "100us", "1ms", "10ms", "100ms"})))};
  }

  Steps RealTime() {
    if (dice_.Percent(30)) return {Tune("policy: other")};
    const char* policy = dice_.Among({"fifo", "rr"});
    return {Tune(fmt::format("policy: {}, priority: {}", policy, dice_.Among({1, 10, 50})))};
  }

  Steps Deadline() {
    const int draw = dice_.Below(100);
    if (draw < 20) return {Tune(dice_.Among({"policy: other", "policy: fifo"}))};
    if (draw < 30) {
      return {WriteStep("/proc/sys/kernel/sched_rt_runtime_us",
                        dice_.Among({"-1", "200000", "600000", "950000"}))};
    }
    const int period = dice_.Among({5, 10, 40});
    const int runtime = period * dice_.Among({100, 300, 600});
    std::string how = fmt::format("policy: deadline, runtime: {}us, period: {}ms", runtime, period);
    if (dice_.Percent(25)) how += fmt::format(", deadline: {}us", period * 700);
    return {Tune(how + (dice_.Percent(25) ? ", reclaim: true" : ""))};
  }

  Steps Server() {
    const std::string folder =
        fmt::format("/sys/kernel/debug/sched/fair_server/cpu{}/", dice_.Percent(20) ? 0 : cpu_);
    const std::string runtime =
        WriteStep(folder + "runtime", dice_.Among({"0", "2000000", "5000000", "50000000"}));
    const std::string period =
        WriteStep(folder + "period", dice_.Among({"20000000", "50000000", "1000000000"}));
    const int draw = dice_.Below(100);
    if (draw < 25) return RealTime();
    if (draw < 55) return {draw < 45 ? runtime : period};
    // 6.12 often refuses to lower a server's bandwidth unless it has just been raised.
    return draw < 70 ? Steps{runtime, period} : Steps{period, runtime};
  }

  Steps Affinity() { return {Tune(fmt::format(R"(cpus: "{}")", mask_))}; }

  Steps Lifetimes() {
    if (dice_.Percent(35)) return {Remake()};
    if (dice_.Percent(10) && !sketch_.guest.v1) return {Controller("cpu")};
    return {
        fmt::format("signal: {}, with: {}", job_, dice_.Among({"STOP", "CONT", "CONT", "KILL"}))};
  }

  Steps Other() {
    const int draw = dice_.Below(100);
    const char* flag = dice_.Among({"0", "1"});
    if (draw < 15) return {InGroup("cgroup.freeze", flag)};
    if (draw < 25) return {InGroup("cgroup.pressure", flag)};
    if (draw < 35) return {WriteStep("/proc/sys/kernel/sched_autogroup_enabled", flag)};
    const char* bound = dice_.Among({"min", "max"});
    if (draw < 50)
      return {Tune(fmt::format("util_{}: {}", bound, dice_.Among({0, 200, 700, 1024})))};
    if (draw < 65) {
      return {WriteStep(fmt::format("{}/cpu.uclamp.{}", group_, bound),
                        dice_.Among({"0", "30", "max"}))};
    }
    return {WriteStep(
        "/sys/kernel/debug/sched/features",
        dice_.Among({"NO_DELAY_DEQUEUE", "NO_DELAY_ZERO", "NO_RUN_TO_PARITY", "NO_PLACE_LAG",
                     "NEXT_BUDDY", "HRTICK", "HRTICK_DL", "NO_TTWU_QUEUE", "NO_RT_PUSH_IPI"}))};
  }

  const Sketch& sketch_;
  Dice& dice_;
  std::string group_;
  const std::string job_;
  const int cpu_;
  const std::string mask_;
};

// With `brief`, it runs for moments between waking others and waiting for them.
Steps DrawActions(const Areas& areas, bool brief, Dice& dice) {
  const std::string run =
      brief ? "run=50us..400us" : dice.Among({"run=20us..200us", "run=100us..2ms", "run=1ms..6ms"});
  const std::string sleep =
      brief ? "sleep=50us..500us"
            : dice.Among({"sleep=50us..500us", "sleep=200us..4ms", "sleep=2ms..20ms"});
  Steps actions = {run};
  if (Has(areas, Area::kLocks) && dice.Percent(80)) {
    const int lock = dice.Below(2);
    actions = {fmt::format("lock={}", lock), run, fmt::format("unlock={}", lock)};
    if (lock == 0 && dice.Percent(40))
      actions.insert(actions.begin() + 2, {"lock=1", run, "unlock=1"});
    if (dice.Percent(25)) actions.insert(actions.begin() + 1, sleep);
  }
  if (dice.Percent(20)) actions.emplace_back("yield");
  if (brief) {
    actions.emplace_back(dice.Among({"wake=0", "wait=0"}));
  } else if (dice.Percent(25)) {
    actions.emplace_back(dice.Among({"wake=0", "wait=0", "wake=1,wait=0", "wake=0,wait=1"}));
  }
  if (Has(areas, Area::kAffinity) && dice.Percent(25)) actions.emplace_back("hop");
  if (Has(areas, Area::kWeights) && dice.Percent(15)) actions.emplace_back("nice=-10..10");
  if (Has(areas, Area::kRealTime) && dice.Percent(15)) actions.emplace_back("policy=other..rr");
  if (Has(areas, Area::kLifetimes) && dice.Percent(40)) {
    actions.insert(actions.end(),
                   {dice.Among({"fork=100us..3ms", "thread=100us..3ms"}), "sleep=5ms..20ms"});
  }
  if (dice.Percent(brief ? 30 : 70)) actions.push_back(sleep);
  return actions;
}

}  // namespace

std::vector<std::string> DrawOperation(Area area, const Sketch& sketch, Dice& dice) {
  return Operation(sketch, dice).Of(area);
}

std::string DrawKnobWrite(const Knob& knob, const Sketch& sketch, Dice& dice) {
  const std::string path =
      knob.file.starts_with('/') ? knob.file : DrawBusyGroup(sketch, dice) + '/' + knob.file;
  return WriteStep(path, dice.Among(knob.values));
}

std::string DrawSleep(Dice& dice) {
  const int draw = dice.Below(200);
  // The promises of the auditor take some hundred milliseconds to break.
  return draw < 1    ? "sleep: 700ms"
         : draw < 8  ? "sleep: 120ms..200ms"
         : draw < 80 ? "sleep: 10ms..30ms"
                     : "sleep: 1ms..8ms";
}

SketchJob DrawJob(const Areas& areas, const Sketch& sketch, Dice& dice) {
  // A stall makes a race only if another CPU wakes or moves a task meanwhile.
  const bool brief = !sketch.stalls.empty() && dice.Percent(55);
  SketchJob job{.threads = dice.Percent(brief ? 60 : 20) ? dice.Between(2, 3) : 1,
                .actions = DrawActions(areas, brief, dice)};
  if (Has(areas, Area::kOther) && dice.Percent(40)) job.first = {dice.Among({"session", "cookie"})};
  // What a job starts with must not be refused, so the rest is left to steps.
  const std::string& group = dice.Among(sketch.cgroups);
  if (IsLeaf(group, sketch) && dice.Percent(85)) job.fields.push_back("cgroup: " + group);
  // Rivals on one CPU are what most of the fair class is about.
  if (!Has(areas, Area::kDeadline) && dice.Percent(50)) job.fields.emplace_back("cpus: 1");
  if (Has(areas, Area::kWeights) && dice.Percent(40))
    job.fields.push_back(fmt::format("nice: {}", dice.Between(-20, 19)));
  const bool real_time =
      Has(areas, Area::kRealTime) || Has(areas, Area::kServer) || Has(areas, Area::kLocks);
  if (real_time && dice.Percent(25)) {
    job.fields.push_back(
        fmt::format("policy: fifo, priority: {}, start: 20ms", dice.Among({1, 10, 50})));
  } else if (Has(areas, Area::kSlices) && dice.Percent(50)) {
    job.fields.push_back(fmt::format("slice: {}", dice.Among({"100us", "1ms", "20ms"})));
  }
  return job;
}

Areas AreasOf(const Sketch& sketch) {
  constexpr std::array<const char*, kAreas> kSigns = {
      "cpuset.",  "offline: ",   "quota",  "weight", "slice: ", "fifo",
      "deadline", "fair_server", "tune: ", "lock=",  "signal",  "features"};
  const std::string text = TestYaml("", sketch);
  Areas areas;
  for (int area = 0; area < kAreas; ++area) {
    if (text.find(kSigns.at(area)) != std::string::npos) areas.push_back(Area(area));
  }
  return areas;
}

}  // namespace kverdict
