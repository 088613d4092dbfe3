#include "cli/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <utility>

#include "reports/wording.h"
#include "util/text.h"

namespace kverdict {

std::string RoughDuration(Seconds time) {
  const double seconds = std::max(time.count(), 1.0);
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                        : fmt::format("{:.1f} h", seconds / 3600);
}

ProgressDisplay::ProgressDisplay() : terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressDisplay::~ProgressDisplay() {
  if (terminal_) Status("");
}

void ProgressDisplay::Line(const std::string& text) {
  std::fputs(fmt::format("{}{}\n", terminal_ ? "\r\x1b[K" : "", InertLine(text)).c_str(), stderr);
  if (terminal_) Status(status_);
}

void ProgressDisplay::Status(const std::string& text) {
  if (!terminal_) return Line(text);
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  status_ = text;
  const std::size_t room = size.ws_col > 0 ? size.ws_col - 1 : 79;
  std::fputs(fmt::format("\r\x1b[K{}", Head(InertLine(text), room)).c_str(), stderr);
}

void ProgressDisplay::operator()(const KernelProgress& event) {
  std::string text = fmt::format("kernel {}: {}", event.kernel, event.phase);
  const bool new_phase = std::exchange(phase_, text) != text;
  if (new_phase) began_ = Clock::now();
  const double done = event.fraction.value_or(0);
  const int tenth = static_cast<int>(done * 10);
  if (std::exchange(tenth_, tenth) == tenth && !new_phase && !terminal_) return;
  if (done > 0) text += fmt::format(", {:.0f}%", 100 * done);
  if (done > 0.05) {
    text +=
        fmt::format(", about {} left", RoughDuration((Clock::now() - began_) * (1 - done) / done));
  }
  Status(text);
}

void ProgressDisplay::operator()(const KernelEnded& event) {
  status_.clear();
  Line(fmt::format("kernel {}: {}", event.kernel,
                   event.release.empty()
                       ? "not built"
                       : event.release + (event.cached ? ", from the cache" : ", built")));
}

void ProgressDisplay::operator()(const WaveBegun& event) {
  wave_ = event;
  began_ = Clock::now();
  boots_done_ = 0;
  cost_left_ = event.cost;
  cost_run_ = {};
  status_.clear();
  Line(fmt::format("{} in {}{}, about {}", Counted(event.trials, "trial"),
                   Counted(event.boots, "boot"), event.purpose.empty() ? "" : " " + event.purpose,
                   RoughDuration(event.cost / event.guests)));
}

void ProgressDisplay::operator()(const BootEnded& event) {
  cost_left_ -= event.cost;
  if (!event.reused) cost_run_ += event.cost;
  std::string text =
      fmt::format("boot {} of {}: {}{}{}", ++boots_done_, wave_.boots, event.first_trial,
                  event.trials > 1 ? fmt::format(" and {} more", event.trials - 1) : "",
                  event.reused ? " (reused)" : "");
  // The first few have shared the clock with others that are not done yet.
  const double pace = std::cmp_greater(boots_done_, wave_.guests) && cost_run_ > Seconds()
                          ? (Clock::now() - began_) / cost_run_
                          : 1.0 / wave_.guests;
  if (boots_done_ < wave_.boots)
    text += fmt::format("; about {} left", RoughDuration(cost_left_ * pace));
  Status(text);
}

void ProgressDisplay::operator()(const BootRepeated& event) {
  Line(fmt::format("running {} again: {}", event.first_trial, event.reason));
}

void ProgressDisplay::operator()(const ExploringProgress& event) {
  Status(fmt::format("exploring: {}{} scenarios, {} basic blocks, {}", event.scenarios,
                     event.budget > 0 ? fmt::format(" of {}", event.budget) : "", event.blocks,
                     Counted(event.findings, "finding")));
}

void ProgressDisplay::operator()(const FaultSeen& event) {
  if (faults_.insert(event.title).second) Line(fmt::format("{}: {}", event.trial, event.title));
}

}  // namespace kverdict
