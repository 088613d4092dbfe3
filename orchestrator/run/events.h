// What a run reports while it works. The engine prints nothing.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "run/plan.h"

namespace kverdict {

struct KernelProgress {
  std::string kernel, phase;
  std::optional<double> fraction;
};

struct KernelEnded {
  std::string kernel, release;  // No release if it does not compile.
  bool cached = false;
};

struct WaveBegun {
  std::size_t boots = 0, trials = 0;
  Seconds cost{};  // A guess at the host time of all its boots.
  int guests = 1;  // Side by side.
  std::string purpose;
};

struct BootEnded {
  std::string kernel, first_trial;
  std::size_t trials = 0;
  Seconds cost{};  // Its part of the wave's.
  bool reused = false;
};

struct BootRepeated {
  std::string first_trial, reason;
};

struct FaultSeen {
  std::string trial, title;
};

struct FailureConfirmed {
  std::string cell, reason;
};

// Of a review or a bisection.
struct StepBegun {
  std::string text;
};

struct ExploringProgress {
  int scenarios = 0, budget = 0;  // The budget is zero if it is one of time.
  int blocks = 0, findings = 0;
};

using RunEvent = std::variant<StepBegun, KernelProgress, KernelEnded, WaveBegun, BootEnded,
                              BootRepeated, FaultSeen, FailureConfirmed, ExploringProgress>;

// Called from any thread, but never from two at once.
using Listener = std::function<void(const RunEvent&)>;

}  // namespace kverdict
