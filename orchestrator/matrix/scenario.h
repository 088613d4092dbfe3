// One arm at one seed: what the guest is told, and how to read what it answers.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "guest/protocol.h"
#include "matrix/expression.h"

namespace kverdict {

// What a guest's file system needs beside the agent. Keys are paths in the guest.
struct Payload {
  std::set<std::string> workloads;                        // Ours, by name.
  std::map<std::string, std::filesystem::path> programs;  // With their libraries.
  std::map<std::string, std::filesystem::path> files;
  bool shell = false;
  std::set<std::string> selftests;  // Built from each kernel's source, such as "cgroup/test_cpu".
};

struct JobReading {
  const OutputFormat* format = nullptr;
  std::vector<Extraction> extractions;
  bool may_fail = false;
  std::string command;  // As in JobOutput; only if there is a format.
};

// Which part of a file's text is meant: the word after `key`, a pattern's group, or all of it.
struct Excerption {
  std::string key, pattern;
  double scale = 1;
  Unit unit = Unit::kNumber;

  bool operator==(const Excerption&) const = default;
};

struct StepReading {
  std::string event;  // For charts; empty if it changes nothing.
  std::string check;  // What must be so, in words; empty if nothing is expected.
  int error = 0;
  std::optional<std::string> equals, matches;
  std::string metric;
  Excerption part;
};

struct ProbeReading {
  Excerption part;
  bool level = false;  // Its last value counts, not its growth.

  bool operator==(const ProbeReading&) const = default;
};

struct CostReading {
  std::string window;                   // Empty for the whole trial.
  std::vector<std::string> in, except;  // Kernel functions, with all that they call.
  // What the counts are divided by: a metric, or else how often these functions were called.
  std::string per;
  std::vector<std::string> per_call;
  bool usual = false;  // Leave out what only a few operations do.
};

struct Scenario {
  guest::Trial trial;
  Payload payload;
  // Each in the order of the trial's own list.
  std::vector<JobReading> jobs;
  std::vector<StepReading> steps;
  std::vector<ProbeReading> probes;
  std::optional<CostReading> cost;
  std::vector<std::string> windows;
  guest::Nanos estimate{};  // Of guest time.
  bool random = false;      // The matrix draws something from the seed.
};

// The marks that bound a window. One that is never ended lasts to the trial's end.
inline std::string BeginOf(const std::string& window) { return window + ".begin"; }
inline std::string EndOf(const std::string& window) { return window + ".end"; }

// "a/b" has the metrics "a.b.*".
std::string OwnerOf(const guest::Cgroup& cgroup);

}  // namespace kverdict
