// Running scenarios that nobody wrote, steered by the code that they reach.
#pragma once

#include "explore/operations.h"
#include "explore/runner.h"

namespace kverdict {

// The code that a series changed.
struct Aim {
  std::set<Block> blocks;
  std::vector<std::string> files, functions;
};

struct ExploreRequest {
  int scenarios = 0;  // The budget, if it is not zero.
  Seconds time{};     // Otherwise. What has been found by then is still shrunk.
  bool stop_at_blame = false;
  std::filesystem::path corpus;  // Gets what reached new code; none if empty.
  bool reads_corpus = false;
  std::vector<Knob> knobs;
  Aim aim;
};

struct Explored {
  Exploration exploration;
  std::set<Block> blocks;  // Of the subject.
  std::vector<KernelRecord> kernels;
};

// Explores the plan's kExploredSubject, and compares with its kExploredBase if it has one. What it
// does depends only on the request and the seed, so boots that settings.out already has are only
// read. An interruption gives an exploration that is not `done`.
Explored Explore(const Plan& plan, const ExploreRequest& request, Hypervisor& hypervisor,
                 const RunSettings& settings);

}  // namespace kverdict
