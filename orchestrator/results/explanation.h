// What one trial did on two kernels, as a tracer saw it. Times are in seconds from its start.
// Names in here come from a guest, and are not to be trusted.
#pragma once

#include <filesystem>

#include "results/results.h"

namespace kverdict {

struct Timeline {
  struct Task {
    int pid = 0;
    std::string job;   // Empty for the kernel's threads and the agent.
    std::string name;  // "JOB/2" for a job's third task; otherwise the kernel's name for it.
  };
  // A task's time on a CPU, from one switch to the next.
  struct Turn {
    std::size_t task = 0;
    int cpu = 0;
    double from = 0, to = 0;
    double waited = 0;                               // Runnable, before it.
    bool woken = false;                              // That wait began with a wake-up.
    bool preempted = false;                          // It was still runnable afterwards.
    int priority = 0;                                // The kernel's: 120 is nice 0.
    double weight = 0, group_weight = 0, slice = 0;  // 0 where there is none.
  };
  struct Wake {
    std::size_t task = 0;
    int cpu = 0;
    double time = 0;
  };
  struct Migration {
    std::size_t task = 0;
    double time = 0;
    std::string by;  // The kernel function.
  };
  // A time in which a group was throttled on a CPU, or with no group, in which the CPU was offline.
  struct Stop {
    std::string group;
    int cpu = 0;
    double from = 0, to = 0;
  };

  int cpus = 0;
  double end = 0;
  std::vector<Task> tasks;
  std::vector<Turn> turns;                   // In the order in which they ended.
  std::map<std::size_t, double> last_waits;  // Of the tasks that still waited at the end.
  std::vector<Wake> wakes;
  std::vector<Migration> migrations;
  std::vector<Stop> stops;
  std::vector<Event> steps;
  std::vector<Event> events;            // Calls of the functions that were asked for.
  std::map<std::string, double> calls;  // Of each function that the scheduler has.
  std::optional<double> violation;      // When a splat came or a check failed.
};

struct TracedRun {
  std::string role, kernel;  // "subject" or "base", and the kernel's name in the run.
  Timeline timeline;
};

// A criterion, a check or a fault, and how it came out in each traced run.
struct Symptom {
  std::string text, why;
  std::vector<std::string> outcomes;
};

struct Figure {
  double value = 0;
  Unit unit = Unit::kNumber;
};

struct Difference {
  std::string name;
  Unit unit = Unit::kNumber;
  double subject = 0, base = 0;
};

// The first moment at which a CPU runs another of the jobs' tasks on one kernel than on the other.
struct Parting {
  double time = 0;
  int cpu = 0;
  std::string before;                  // What ran there on both until then.
  double since = 0;                    // From when.
  std::string subject, base;           // What runs next on each,
  double subject_at = 0, base_at = 0;  // and from when.
  bool by_chance = false;              // Two runs of the base have parted there by then too.
};

struct Explanation {
  std::filesystem::path folder;
  std::string trial, title, promise;
  std::vector<std::string> setting;  // The test's settings, cgroups and jobs, a line for each.
  bool identical = false;            // The traced subject gave the stored trial's very results.
  std::vector<std::string> notes;
  std::vector<TracedRun> runs;  // The subject's, and then the base's if there is a base.
  std::vector<Symptom> symptoms;
  std::string excerpt;  // Of the subject's first splat.
  // Each has the largest first.
  std::vector<Difference> behaviour, metrics, calls;
  std::optional<Parting> parting;
};

}  // namespace kverdict
