#include "explore/generator.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

namespace kverdict {
namespace {

constexpr std::size_t kMostSketchSteps = 48;

// An area in which the kernel is known to come to harm is drawn less often.
Area DrawArea(const Guidance& guidance, Dice& dice) {
  for (;;) {
    // Of the fixes to a stable kernel, a quarter are in cpusets.
    const int area = dice.Percent(20) ? int(Area::kCpusets) : dice.Below(kAreas);
    const int harm = 200 * guidance.fatal.at(area) / (guidance.tried.at(area) + 10);
    if (!dice.Percent(std::min(harm, 85))) return Area(area);
  }
}

Areas DrawAreas(const Guidance& guidance, Dice& dice) {
  const bool aimed = !guidance.aimed_areas.empty() && dice.Percent(70);
  const Area main = aimed ? dice.Among(guidance.aimed_areas) : DrawArea(guidance, dice);
  Areas areas = {main, main, main};
  if (main == Area::kCpusets) areas.insert(areas.end(), {main, main, main});
  for (int others = dice.Between(0, 3); others > 0; --others)
    areas.push_back(DrawArea(guidance, dice));
  // Whatever keeps state for each CPU meets hotplug.
  const bool per_cpu = main == Area::kCpusets || main == Area::kDeadline || main == Area::kServer;
  if (per_cpu && dice.Percent(50)) areas.push_back(Area::kHotplug);
  if (main == Area::kDeadline && dice.Percent(40)) areas.push_back(Area::kCpusets);
  // A lock's holder inherits a deadline as it does a priority.
  if (main == Area::kLocks && dice.Percent(50)) areas.insert(areas.end(), 2, Area::kDeadline);
  return areas;
}

std::vector<std::string> DrawCgroups(Dice& dice) {
  std::vector<std::string> cgroups;
  for (int i = 1, count = dice.Between(1, 4); i <= count; ++i) {
    const bool nested = !cgroups.empty() && dice.Percent(60);
    cgroups.push_back(fmt::format("{}g{}", nested ? dice.Among(cgroups) + "/" : "", i));
  }
  return cgroups;
}

// Functions in which a run queue's lock is let go, or a task is chosen before it is locked; of
// those, ones that these areas get to.
const char* DrawRaceWindow(const Areas& areas, Dice& dice) {
  std::vector<const char*> windows = {"sched_balance_newidle, sched_balance_rq",
                                      "try_to_wake_up, sched_ttwu_pending"};
  if (Has(areas, Area::kRealTime) || Has(areas, Area::kDeadline) || Has(areas, Area::kLocks))
    windows.push_back("find_lock_lowest_rq, find_lock_later_rq, double_rq_lock");
  if (Has(areas, Area::kAffinity) || Has(areas, Area::kCpusets) || Has(areas, Area::kHotplug))
    windows.push_back("__sched_setaffinity, migration_cpu_stop, move_queued_task");
  if (dice.Percent(50)) windows.push_back("task_rq_lock, __task_rq_lock");
  return dice.Among(windows);
}

std::string DrawStalls(const Areas& areas, const Guidance& guidance, Dice& dice) {
  const bool aimed = !guidance.aimed_functions.empty() && dice.Percent(70);
  const std::vector<std::string>& pool = aimed ? guidance.aimed_functions : guidance.functions;
  const char* length = dice.Among({"30us", "200us", "1ms"});
  if (dice.Percent(35))
    return fmt::format("in: [{}], one_in: 8, for: {}", DrawRaceWindow(areas, dice), length);
  if (pool.empty() || (!aimed && dice.Percent(40)))
    return fmt::format("one_in: {}, for: {}", dice.Among({300, 3000}), length);
  std::set<std::string> functions;
  for (int i = aimed ? dice.Between(1, 2) : 8; i > 0; --i) functions.insert(dice.Among(pool));
  return fmt::format("in: [{}], one_in: {}, for: {}", fmt::join(functions, ", "),
                     dice.Among({2, 10, 60}), length);
}

bool CanGoTogether(const std::string& step) { return !step.starts_with("signal:"); }

std::vector<SketchStep> DrawSteps(const Areas& areas, const Sketch& sketch,
                                  const Guidance& guidance, Dice& dice) {
  bool knob_written = false;
  const auto draw = [&] {
    if (!guidance.knobs.empty() && dice.Percent(25)) {
      knob_written = true;
      return std::vector{DrawKnobWrite(dice.Among(guidance.knobs), sketch, dice)};
    }
    return DrawOperation(dice.Among(areas), sketch, dice);
  };
  std::vector<SketchStep> steps;
  for (std::string& step : draw()) steps.push_back({std::move(step)});
  if (dice.Percent(sketch.stalls.empty() ? 8 : 30) && CanGoTogether(steps.back().front())) {
    if (std::string other = draw().back(); CanGoTogether(other)) steps.back().push_back(other);
  }
  // A new setting often acts only at the next period, which is 100 ms by default.
  if (knob_written && dice.Percent(35)) steps.push_back({"sleep: 120ms..250ms"});
  // What cpusets do does not depend on time.
  const bool timeless = steps.back().front().find("cpuset.") != std::string::npos;
  if (dice.Percent(timeless ? 10 : 60)) steps.push_back({DrawSleep(dice)});
  return steps;
}

}  // namespace

SketchGuest DrawGuest(Dice& dice) {
  const int draw = dice.Below(100);
  if (draw < 35) return {4};
  if (draw < 40) return {4, "", "kverdict.polling_idle=1"};
  if (draw < 55) return {3};
  if (draw < 63) return {2};
  if (draw < 73) return {4, "", "preempt=full"};
  if (draw < 83) return {4, "threads: 2"};
  if (draw < 89) return {4, "nodes: 2"};
  if (draw < 95) return {4, "", "isolcpus=3"};
  return {.vcpus = 4, .v1 = true};
}

Sketch DrawSketch(const SketchGuest& guest, const Guidance& guidance, Dice& dice) {
  const Areas areas = DrawAreas(guidance, dice);
  const bool cpusets = areas.front() == Area::kCpusets;
  Sketch sketch{guest, dice.Seed(), DrawCgroups(dice)};
  if (dice.Percent(guidance.aimed_functions.empty() ? 30 : 45))
    sketch.stalls = DrawStalls(areas, guidance, dice);
  for (int i = 1, count = cpusets ? dice.Between(1, 2) : dice.Between(2, 5); i <= count; ++i) {
    sketch.jobs.push_back(DrawJob(areas, sketch, dice));
    sketch.jobs.back().name = fmt::format("job{}", i);
  }
  // Long enough for the jobs to have started, which a real-time one would hold up.
  sketch.steps = {{"sleep: 25ms..35ms"}};
  for (int i = cpusets ? dice.Between(6, 18) : dice.Between(3, 10); i > 0; --i) {
    std::ranges::move(DrawSteps(areas, sketch, guidance, dice), std::back_inserter(sketch.steps));
  }
  if (!cpusets) sketch.steps.push_back({DrawSleep(dice)});
  return sketch;
}

Sketch Mutate(Sketch sketch, const Guidance& guidance, Dice& dice) {
  Areas areas = AreasOf(sketch);
  areas.push_back(DrawAreas(guidance, dice).front());
  std::vector<SketchStep>& steps = sketch.steps;
  sketch.seed = dice.Seed();
  for (int changes = dice.Between(1, 4); changes > 0; --changes) {
    const int draw = dice.Below(100);
    // The first step lets the jobs start.
    const auto place = steps.begin() + dice.Between(1, int(steps.size()));
    if (draw < 50 && steps.size() < kMostSketchSteps) {
      const std::vector<SketchStep> added = DrawSteps(areas, sketch, guidance, dice);
      steps.insert(place, added.begin(), added.end());
    } else if (draw < 65) {
      if (place != steps.end()) steps.erase(place);
    } else if (draw < 75) {
      if (place != steps.end())
        std::iter_swap(place, steps.begin() + dice.Between(1, int(steps.size()) - 1));
    } else if (draw < 88) {
      SketchJob& job = sketch.jobs[dice.Below(sketch.jobs.size())];
      const std::string name = job.name;
      job = DrawJob(areas, sketch, dice);
      job.name = name;
    } else {
      sketch.stalls = dice.Percent(75) ? DrawStalls(areas, guidance, dice) : "";
    }
  }
  return sketch;
}

Areas AreasSuggestedBy(const std::vector<std::string>& names) {
  constexpr std::array<const char*, kAreas> kWords = {
      "cpuset|partition|topology|domain|isolat",
      "online|offline|activate|dying|hotplug|topology",
      "throttl|bandwidth|runtime|quota",
      "weight|shares|nice|idle|pelt|load_avg|lag|fair",
      "slice|eevdf|deadline|vruntime|entity|entities|yield",
      R"(_rt\b|\brt[_.]|cpupri|prio|class)",
      R"(_dl\b|\bdl_|deadline\.c|cpudl)",
      "server",
      "affin|allowed|migrat|balance|ttwu|wake",
      "setprio|boost|rt_?mutex|futex|proxy",
      "fork|exit|dead_|css_|new_task|move_task|change_group",
      "psi|uclamp|sched_core|core_sched|autogroup|freez"};
  Areas areas;
  for (int area = 0; area < kAreas; ++area) {
    const RE2 words(kWords.at(area));
    if (std::ranges::any_of(names, [&](auto& name) { return RE2::PartialMatch(name, words); }))
      areas.push_back(Area(area));
  }
  return areas;
}

}  // namespace kverdict
