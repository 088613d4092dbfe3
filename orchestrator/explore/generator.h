// New scenarios, and changes to ones that were worth keeping. Pure.
#pragma once

#include <array>

#include "explore/operations.h"

namespace kverdict {

// What the search knows so far.
struct Guidance {
  std::vector<std::string> functions;  // In which a CPU may be stalled.
  std::vector<std::string> aimed_functions;
  Areas aimed_areas;
  std::vector<Knob> knobs;
  // By area: how many scenarios had it, and how many of them ended their boot, which is costly.
  std::array<int, kAreas> tried{}, fatal{};
};

SketchGuest DrawGuest(Dice& dice);

Sketch DrawSketch(const SketchGuest& guest, const Guidance& guidance, Dice& dice);

Sketch Mutate(Sketch sketch, const Guidance& guidance, Dice& dice);

// What code with these names of files and functions seems to be about.
Areas AreasSuggestedBy(const std::vector<std::string>& names);

}  // namespace kverdict
