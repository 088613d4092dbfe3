// A scenario in the matrix language, kept in the pieces that are drawn, changed and left out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kverdict {

// The scenarios of one boot have the same.
struct SketchGuest {
  int vcpus = 4;
  std::string topology;  // As in "threads: 2".
  std::string cmdline;
  bool v1 = false;

  bool operator==(const SketchGuest&) const = default;
};

struct SketchJob {
  std::string name;  // "job" and a digit.
  int threads = 1;
  std::vector<std::string> first, actions;  // Of taskmix.
  std::vector<std::string> fields;          // As in "nice: 5".

  bool operator==(const SketchJob&) const = default;
};

// Each is the inside of a step's map, as in "offline: 2". Several run together.
using SketchStep = std::vector<std::string>;

struct Sketch {
  SketchGuest guest;
  std::uint64_t seed = 0;
  std::vector<std::string> cgroups;  // Parents first. Each level is "g" and a digit of its own.
  std::vector<SketchJob> jobs;
  std::vector<SketchStep> steps;
  std::string stalls;  // The inside of that map; empty for none.

  bool operator==(const Sketch&) const = default;
};

inline bool IsSleep(const std::string& step) { return step.starts_with("sleep:"); }

int CountSteps(const Sketch& sketch);

// An entry of a matrix's `tests`, which fails if the kernel shows any splat. It needs the auditor.
std::string TestYaml(const std::string& name, const Sketch& sketch);

std::string EncodeSketch(const Sketch& sketch);
std::optional<Sketch> DecodeSketch(const std::string& text);

}  // namespace kverdict
