// A run's events on standard error: one line that is redrawn on a terminal, plain lines elsewhere.
#pragma once

#include <chrono>
#include <set>
#include <string>

#include "run/events.h"

namespace kverdict {

// "45 s", "6 min", "1.5 h".
std::string RoughDuration(Seconds time);

class ProgressDisplay {
 public:
  ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  void operator()(const StepBegun& event) { Line(event.text); }
  void operator()(const KernelProgress& event);
  void operator()(const KernelEnded& event);
  void operator()(const WaveBegun& event);
  void operator()(const BootEnded& event);
  void operator()(const BootRepeated& event);
  void operator()(const FaultSeen& event);
  void operator()(const FailureConfirmed& event) {
    Line("confirmed: " + event.cell + " fails, " + event.reason);
  }
  void operator()(const ExploringProgress& event);

 private:
  using Clock = std::chrono::steady_clock;

  void Line(const std::string& text);
  void Status(const std::string& text);

  const bool terminal_;

  std::string status_, phase_;
  int tenth_ = 0;
  Clock::time_point began_;  // Of the phase or the wave.
  WaveBegun wave_;
  std::size_t boots_done_ = 0;
  Seconds cost_left_{}, cost_run_{};
  std::set<std::string> faults_;
};

}  // namespace kverdict
