// For unit tests: guests that are not there.
#pragma once

#include <atomic>

#include "guest/protocol.h"
#include "util/files.h"
#include "util/interrupt.h"
#include "util/text.h"
#include "vm/hypervisor.h"

namespace kverdict {

// What passes for a prebuilt kernel.
inline std::string FakeImage(const std::string& name) {
  return std::string(0x202, '\0') + "HdrS" + std::string(100, '\0') + name;
}

// What a guest and its QEMU did.
struct FakeBoot {
  bool subject = false;
  std::vector<std::string> lines;  // Of the results port.
  std::string console;
  BootOutcome outcome;
  bool then_interrupted = false;
  guest::Nanos first_time_limit{};
};

// In each trial the group g uses 55 ms of every 100, against a quota of 50.
inline guest::TrialResult Steady(const guest::Trial& trial) {
  using namespace std::chrono_literals;
  guest::TrialResult result{.steps = {trial.steps.size(), guest::StepResult{}}};
  for (int i = 0; i <= 10; ++i) {
    result.samples.push_back(
        {.at = i * 100ms,
         .mark = i == 0    ? "begin"
                 : i == 10 ? "end"
                           : "",
         .cpus = {{0, i * 40ms}},
         .cgroups = {{"g", {.usage = i * 55ms, .quota = 50ms, .period = 100ms}}}});
  }
  return result;
}

class FakeHypervisor : public Hypervisor {
 public:
  std::string Fingerprint(const GuestShape&, Mode) override { return "fake"; }

  BootOutcome Boot(const BootRequest& request) override {
    ++boots;
    cmdline = request.shape.cmdline;
    const std::string archive = ReadFile(request.initramfs);
    const guest::Plan plan = guest::DecodePlan(Lines(archive.c_str() + archive.find('{')).at(0));
    FakeBoot boot{
        ReadFile(request.kernel).ends_with("subject"), {guest::EncodeReady("1", 4)}, "boot\n"};
    for (const guest::Trial& trial : plan.trials) {
      boot.lines.insert(boot.lines.end(), {guest::EncodeBegin(), EncodeResult(Steady(trial))});
    }
    boot.lines.push_back(guest::EncodeDone());
    boot.first_time_limit = plan.trials.at(0).time_limit;
    tamper(boot);
    request.on_console(boot.console);
    if (boot.then_interrupted) throw Interrupted();
    std::string report;
    for (const std::string& line : boot.lines) report += line;
    WriteFileAtomically(request.output / kReportFile, report);
    WriteFileAtomically(request.output / kConsoleFile, boot.console);
    return boot.outcome;
  }

  std::function<void(FakeBoot&)> tamper = [](FakeBoot&) {};
  std::atomic<int> boots = 0;
  std::vector<std::string> cmdline;
};

}  // namespace kverdict
