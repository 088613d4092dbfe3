#include "run/engine.h"

#include <gmock/gmock.h>

#include "matrix/testing.h"
#include "results/store.h"
#include "run/splat_reading.h"
#include "run/stored_plan.h"
#include "run/testing.h"
#include "run/written_kernels.h"
#include "util/interrupt.h"
#include "util/text.h"

namespace kverdict {
namespace {

using namespace std::chrono_literals;
using enum Verdict;

class EngineTest : public testing::Test {
 protected:
  EngineTest() {
    for (const std::string name : {"base", "subject"}) {
      folder_.Write(name, FakeImage(name));
    }
    settings_ = {.programs = folder_.path() / "workloads",
                 .build = {.cache = folder_.path() / "cache"}};
  }

  std::string Yaml(const std::string& limit, const std::string& sleep,
                   const std::string& image = "subject") const {
    return "kernels: {base: {image: base}, subject: {image: " + image +
           "}}\n"
           "tests: {t: {axes: {n: [1, 2]}, cgroups: {g: {}}, steps: [{sleep: " +
           sleep + "}], accept: [always g.quota_ratio < " + limit + "]" + more_ + "}}";
  }

  Plan Planned(const std::string& limit = "1.2", const std::string& sleep = "1s") const {
    Plan plan = MakePlan(folder_.Load(Yaml(limit, sleep)), {.cpus = {{}}}, mode_, {});
    plan.record.matrices = {folder_.path() / "m.yaml"};
    plan.record.kernels = WrittenKernels(plan.matrix, {}, settings_.build.cache);
    return plan;
  }

  Verdict JudgedAgain(const Results& stored, const std::string& yaml) const {
    return Rejudge(stored, {folder_.Write("edited.yaml", yaml)}, {settings_.programs},
                   settings_.build.cache)
        .verdict;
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
  std::string more_;  // Further keys of the test.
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
  more_ = ", timeout: '${n}0s'";
  guests_.tamper = [](FakeBoot& boot) {
    if (!boot.subject || boot.first_time_limit != 10s) return;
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
  EXPECT_EQ(JudgedAgain(stored, Yaml("1.2", "1s")), kPass);
  EXPECT_EQ(JudgedAgain(stored, Yaml("1.05", "1s")), kFail);
  EXPECT_THROW(JudgedAgain(stored, Yaml("1.2", "2s")), InputError);
  EXPECT_THROW(JudgedAgain(stored, Yaml("1.2", "1s", "base")), InputError);
  Results interrupted = stored;
  interrupted.complete = false;
  EXPECT_EQ(JudgedAgain(interrupted, Yaml("1.2", "1s")), kInconclusive);
}

TEST_F(EngineTest, ResumingKeepsWhatASoakFound) {
  settings_.fresh = true;
  settings_.soak = 1h;
  guests_.tamper = [&](FakeBoot& boot) {
    if (guests_.boots < 6) return;
    guest::TrialResult result =
        guest::DecodeReport(boot.lines[0] + boot.lines[1] + boot.lines[2]).trials.at(0);
    result.samples.back().cgroups.at("g").usage = 1s;
    boot.lines[2] = EncodeResult(result);
  };
  const Results soaked = Run();
  ASSERT_EQ(soaked.verdict, kFail);
  settings_.resume = true;
  settings_.soak = {};
  const Results resumed = Run();
  EXPECT_EQ(resumed.verdict, kFail);
  EXPECT_EQ(resumed.trials.size(), soaked.trials.size());
  EXPECT_EQ(resumed.boots.size(), soaked.boots.size());
  EXPECT_EQ(guests_.boots, 0);

  RemoveTree(settings_.out / "boots");
  EXPECT_EQ(Run().verdict, kFail);
}

TEST_F(EngineTest, AHangInADisturbedBootIsKept) {
  mode_ = Mode::kTcg;
  guests_.tamper = [&](FakeBoot& boot) {
    if (guests_.boots > 1) return;
    boot.lines.resize(2);
    boot.outcome = {.end = BootEnd::kHung, .disturbance = 0.5};
  };
  const Results results = Run();
  EXPECT_EQ(results.verdict, kInconclusive);
  EXPECT_EQ(results.cells[0].reason, "subject: hang");
}

TEST_F(EngineTest, AForgedMarkerHidesNoSplat) {
  guests_.tamper = [](FakeBoot& boot) {
    if (boot.subject)
      boot.console += "<12>[    1.000000] kverdict-agent: trial 99\n<3>[    2.000000] bad news\n";
  };
  EXPECT_EQ(Run().verdict, kFail);
}

TEST_F(EngineTest, TheConsoleShowsAllThatATestMustSee) {
  settings_.fresh = true;
  for (const std::string more : {"", ", splats: {deny: odd}", ", guest: {cmdline: quiet}"}) {
    more_ = more;
    Run();
    EXPECT_EQ(std::ranges::count(guests_.cmdline, "ignore_loglevel"), more.empty() ? 0 : 1) << more;
  }
}

TEST(Statement, IsKnownByItsTextAndItsNeighbours) {
  const char* source =
      "f()\n{\n\tif (a) {\n\t\t/* why */\n\t\tWARN_ON(1);\n\t}\n\tif (b)\n\t\tWARN_ON( 1 );\n}\n";
  EXPECT_EQ(StatementAt(source, 5), (Statement{"WARN_ON(1);", "if(a){", "if(b)", 1, 2}));
  EXPECT_EQ(StatementAt(source, 8), (Statement{"WARN_ON(1);", "if(b)", "", 2, 2}));
  EXPECT_EQ(StatementAt(source, 10), std::nullopt);
}

TEST_F(EngineTest, AnUrgentCellFailsBeforeTheOthersRunAndAResumedRunAgrees) {
  more_ = ", isolate: true";
  Plan plan = Planned("1.05");
  plan.matrix.cells.at(1).urgency = 1;
  settings_.out = folder_.path() / "urgent";
  settings_.fail_fast = true;
  std::vector<std::string> told;
  settings_.listener = [&](const RunEvent& event) {
    if (const auto* failure = std::get_if<FailureConfirmed>(&event)) told.push_back(failure->cell);
  };
  const Results first = RunPlan(plan, guests_, settings_);
  EXPECT_EQ(first.verdict, kFail);
  EXPECT_THAT(told, testing::ElementsAre("t/n=2"));
  EXPECT_THAT(first.trials, testing::Each(testing::Field(&Trial::cell, "t/n=2")));

  settings_.fail_fast = false;
  settings_.resume = true;
  const Results whole = RunPlan(plan, guests_, settings_);
  EXPECT_EQ(whole.cells.at(0).verdict, kFail);
  EXPECT_EQ(whole.trials.size(), 2 * first.trials.size());
}

TEST_F(EngineTest, ATrialThatLostItsBpfSchedulerNeverPasses) {
  const auto verdict_with = [&](const guest::Attachment& attachment) {
    settings_.fresh = true;
    guests_.tamper = [&](FakeBoot& boot) {
      guest::TrialResult result = Steady({.steps = {{}}});
      if (boot.subject) result.attachment = attachment;
      for (std::size_t i = 2; i + 1 < boot.lines.size(); i += 2)
        boot.lines[i] = EncodeResult(result);
    };
    return Run().cells.at(0).verdict;
  };
  EXPECT_EQ(verdict_with({.throughout = true, .at_end = true}), kPass);
  EXPECT_EQ(verdict_with({.throughout = true, .at_end = true, .partial = true}), kInconclusive);
  EXPECT_EQ(verdict_with({.at_end = true, .hotplugged = true}), kSkip);
  EXPECT_EQ(verdict_with({.hotplugged = true}), kFail);
  EXPECT_EQ(verdict_with({.at_end = true}), kFail);
  EXPECT_EQ(verdict_with({.at_end = true, .hotplugged = true, .dump = "stall"}), kInconclusive);
}

}  // namespace
}  // namespace kverdict
