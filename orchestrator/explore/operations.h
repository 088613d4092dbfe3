// The things that a scenario can do: its steps, and its tasks' actions.
#pragma once

#include <algorithm>
#include <set>

#include "explore/dice.h"
#include "explore/sketch.h"

namespace kverdict {

// A scenario draws from only a few areas, so that the states that it gets into last.
enum class Area {
  kCpusets,
  kHotplug,
  kQuota,
  kWeights,
  kSlices,
  kRealTime,
  kDeadline,
  kServer,
  kAffinity,
  kLocks,
  kLifetimes,
  kOther,  // The freezer, PSI, clamps, core scheduling, sessions and scheduler features.
};
inline constexpr int kAreas = int(Area::kOther) + 1;

using Areas = std::vector<Area>;  // One that is in it twice is drawn twice as often.

inline bool Has(const Areas& areas, Area area) { return std::ranges::count(areas, area) > 0; }

// A file that the user wants written too, such as one that a series adds.
struct Knob {
  std::string file;  // Absolute, or that of a cgroup.
  std::vector<std::string> values;
};

// One step, or a few that belong together. `sketch` has a cgroup and a job.
std::vector<std::string> DrawOperation(Area area, const Sketch& sketch, Dice& dice);
std::string DrawKnobWrite(const Knob& knob, const Sketch& sketch, Dice& dice);
std::string DrawSleep(Dice& dice);

SketchJob DrawJob(const Areas& areas, const Sketch& sketch, Dice& dice);

// Those that its steps are from.
Areas AreasOf(const Sketch& sketch);

}  // namespace kverdict
