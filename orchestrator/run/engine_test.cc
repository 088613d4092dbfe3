#include "run/engine.h"

#include <gmock/gmock.h>

#include <atomic>

#include "matrix/testing.h"
#include "results/store.h"
#include "run/rejudge.h"
#include "util/interrupt.h"

namespace kverdict {
namespace {

using namespace std::chrono_literals;
using enum Verdict;

// What a guest and its QEMU did.
struct FakeBoot {
  bool subject = false;
  std::vector<std::string> lines;  // Of the results port.
  std::string console;
  BootOutcome outcome;
  bool then_interrupted = false;
};

// In each trial the group g uses 55 ms of every 100, against a quota of 50.
guest::TrialResult Steady(const guest::Trial& trial) {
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
    const std::string archive = ReadFile(request.initramfs);
    const guest::Plan plan = guest::DecodePlan(archive.c_str() + archive.find('{'));
    FakeBoot boot{
        ReadFile(request.kernel).ends_with("subject"), {guest::EncodeReady("1", 4)}, "boot\n"};
    for (const guest::Trial& trial : plan.trials) {
      boot.lines.insert(boot.lines.end(), {guest::EncodeBegin(), EncodeResult(Steady(trial))});
    }
    boot.lines.push_back(guest::EncodeDone());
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
};

class EngineTest : public testing::Test {
 protected:
  EngineTest() {
    for (const std::string name : {"base", "subject"}) {
      folder_.Write(name, std::string(0x202, '\0') + "HdrS" + std::string(100, '\0') + name);
    }
    settings_ = {.programs = folder_.path() / "workloads",
                 .build = {.cache = folder_.path() / "cache"}};
  }

  Plan Planned(const std::string& limit = "1.2", const std::string& sleep = "1s") const {
    return MakePlan(
        folder_.Load("kernels: {base: {image: base}, subject: {image: subject}}\n"
                     "tests: {t: {axes: {n: [1, 2]}, cgroups: {g: {}}, steps: [{sleep: " +
                     sleep + "}], accept: [always g.quota_ratio < " + limit + "]}}"),
        {.cpus = {{}}}, mode_, {});
  }

  Results Run() {
    if (!settings_.resume) settings_.out = folder_.path() / std::to_string(++runs_);
    guests_.boots = 0;
    return RunPlan(Planned(), guests_, settings_);
  }

  MatrixFolder folder_;
  RunSettings settings_;
  FakeHypervisor guests_;
  Mode mode_ = Mode::kVirtual;
  int runs_ = 0;
};

TEST_F(EngineTest, MeasuresAndStoresEachTrial) {
  EXPECT_EQ(Run().verdict, kPass);
  const Results stored = LoadResults(settings_.out);
  ASSERT_EQ(stored.trials.size(), 6);
  EXPECT_EQ(stored.boots.size(), 3);
  const Trial& trial = stored.trials[0];
  EXPECT_NEAR(trial.metrics.at("g.quota_ratio"), 1.1, 1e-9);
  EXPECT_NEAR(trial.metrics.at("g.overrun"), 0, 1e-9);  // 550 ms over 11 periods touched.
  EXPECT_NEAR(trial.metrics.at("system.idle"), 0.4, 1e-9);
  EXPECT_FALSE(trial.metrics.contains("g.nr_throttled"));
  EXPECT_NE(stored.trials[0].boot, stored.trials[1].boot);
  EXPECT_EQ(LoadDetail(settings_.out, trial).curves.at("g.cpus").value.back(), 0.55);
}

TEST_F(EngineTest, ReusesWholeBootsOnly) {
  Run();
  Run();
  EXPECT_EQ(guests_.boots, 0);
  const fs::path entry = *fs::directory_iterator(settings_.build.cache / "boots");
  WriteFileAtomically(entry / kReportFile, "damaged");
  EXPECT_EQ(Run().verdict, kPass);
  EXPECT_EQ(guests_.boots, 1);
  settings_.fresh = true;
  Run();
  EXPECT_EQ(guests_.boots, 3);
}

TEST_F(EngineTest, ResumesFromFinishedBootsIfNothingChanged) {
  settings_.fresh = true;
  guests_.tamper = [&](FakeBoot&) {
    if (guests_.boots == 3) throw Interrupted();
  };
  EXPECT_EQ(Run().verdict, kInconclusive);
  EXPECT_EQ(LoadResults(settings_.out).trials.size(), 4);
  EXPECT_THROW(RunPlan(Planned(), guests_, settings_), InputError);
  settings_.resume = true;
  EXPECT_THROW(RunPlan(Planned("1.2", "2s"), guests_, settings_), InputError);
  EXPECT_EQ(Run().verdict, kPass);
  EXPECT_EQ(guests_.boots, 1);
}

TEST_F(EngineTest, NamesASplatBeforeItsBootEnds) {
  guests_.tamper = [](FakeBoot& boot) {
    boot.console += "<3>[    1.000000] bad news\n";
    boot.then_interrupted = true;
  };
  std::string named;
  settings_.listener = [&](const RunEvent& event) {
    if (const auto* fault = std::get_if<FaultSeen>(&event)) named = fault->title;
  };
  EXPECT_EQ(Run().verdict, kInconclusive);
  EXPECT_EQ(named, "bad news");
}

TEST_F(EngineTest, OurOwnFaultsAreErrors) {
  const std::vector<std::function<void(FakeBoot&)>> faults = {
      [](FakeBoot&) { throw HostError("QEMU was killed"); },
      [](FakeBoot& boot) { boot.lines.resize(4); },
      [](FakeBoot& boot) { boot.lines.pop_back(); },
      [](FakeBoot& boot) { boot.lines[2].resize(20); },
      [](FakeBoot& boot) { boot.lines[2] = guest::EncodeResult({}); },
      [](FakeBoot& boot) { boot.lines[0] = guest::EncodeReady("1", 3); },
      [](FakeBoot& boot) { boot.outcome.end = BootEnd::kFlooded; }};
  settings_.fresh = true;
  for (const auto& fault : faults) {
    guests_.tamper = fault;
    EXPECT_EQ(Run().verdict, kError) << runs_;
  }
  guests_.tamper = [&](FakeBoot&) {
    if (guests_.boots == 1) throw HostError("QEMU was killed");
  };
  EXPECT_EQ(Run().verdict, kPass);
}

TEST_F(EngineTest, ACrashCostsOnlyItsOwnTest) {
  guests_.tamper = [](FakeBoot& boot) {
    if (!boot.subject || boot.lines.size() < 6) return;
    boot.lines.resize(2);
    boot.outcome.end = BootEnd::kReset;
  };
  const Results results = Run();
  EXPECT_EQ(results.cells[0].verdict, kFail);
  EXPECT_EQ(results.cells[0].reason, "subject: reset");
  EXPECT_EQ(results.cells[1].verdict, kPass);
}

TEST_F(EngineTest, AStrayBreakpointIsTheEmulatorsOnlyInTcg) {
  guests_.tamper = [&](FakeBoot& boot) {
    if (!boot.subject) return;
    boot.console += "<4>[    1.000000] Oops: int3: 0000 [#1] PREEMPT SMP\n";
    boot.outcome.end = BootEnd::kReset;
  };
  EXPECT_EQ(Run().verdict, kFail);
  mode_ = Mode::kTcg;
  EXPECT_EQ(Run().verdict, kInconclusive);
}

TEST_F(EngineTest, ADisturbedTrialRunsAgainVisibly) {
  mode_ = Mode::kTcg;
  guests_.tamper = [&](FakeBoot& boot) { boot.outcome.disturbance = guests_.boots == 1 ? 0.5 : 0; };
  const Results results = Run();
  EXPECT_EQ(results.verdict, kPass);
  EXPECT_EQ(std::ranges::count(results.trials, Purpose::kDisturbed, &Trial::purpose), 2);
  guests_.tamper = [](FakeBoot& boot) { boot.outcome.disturbance = 0.5; };
  EXPECT_EQ(Run().verdict, kInconclusive);
}

TEST_F(EngineTest, StoredTrialsAreJudgedAgainOnlyAsTheyWereRun) {
  const Results stored = Run();
  EXPECT_EQ(Rejudge(stored, Planned("1.05")).verdict, kFail);
  EXPECT_THROW(Rejudge(stored, Planned("1.2", "2s")), InputError);
}

}  // namespace
}  // namespace kverdict
