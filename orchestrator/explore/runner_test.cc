#include "explore/runner.h"

#include <gmock/gmock.h>

#include "explore/findings.h"
#include "matrix/testing.h"
#include "run/testing.h"

namespace kverdict {
namespace {

class ScenarioRunnerTest : public testing::Test {
 protected:
  ScenarioRunnerTest() {
    folder_.Write("subject", FakeImage("subject"));
    settings_ = {.programs = folder_.path() / "workloads",
                 .build = {.cache = folder_.path() / "cache"}};
    settings_.out = folder_.path() / "run";
    plan_ = MakePlan(folder_.Load("kernels: {subject: {image: subject}}\n"
                                  "tests: {t: {steps: [{read: /proc/version, expect: x}]}}"),
                     {.cpus = {{}}}, Mode::kVirtual, {});
    plan_.recipes[kExploredSubject] = plan_.recipes.at(kSubject);
    plan_.matrix.kernels[kExploredSubject] = plan_.matrix.kernels.at(kSubject);
  }

  std::vector<ScenarioOutcome> Run() {
    Kernels kernels(plan_, settings_.build, [](const RunEvent&) {});
    kernels.Build(kExploredSubject);
    const std::vector<Sketch> sketches(2, {.seed = 1, .steps = {{"sleep: 1ms"}}});
    return ScenarioRunner(kernels, guests_, settings_).Run(kExploredSubject, sketches);
  }

  MatrixFolder folder_;
  RunSettings settings_;
  Plan plan_;
  FakeHypervisor guests_;
};

TEST_F(ScenarioRunnerTest, GivesASplatToItsOwnScenario) {
  guests_.tamper = [](FakeBoot& boot) {
    boot.console +=
        "<12>[    1.0] kverdict-agent: trial 0\n<12>[    2.0] kverdict-agent: trial 1\n"
        "<3>[    2.1] kverdict-audit: cpudl: CPU 1, x is 1, and should be 0. It holds.\n";
  };
  const std::vector<ScenarioOutcome> outcomes = Run();
  ASSERT_EQ(outcomes.size(), 2);
  EXPECT_THAT(outcomes[0].faults, testing::IsEmpty());
  EXPECT_THAT(outcomes[1].faults, testing::SizeIs(1));
  EXPECT_EQ(guests_.boots, 1);
}

TEST_F(ScenarioRunnerTest, AScenarioThatWasNotReadIsNotClean) {
  guests_.tamper = [](FakeBoot& boot) { boot.lines.at(2) = "{\"result\": damaged\n"; };
  EXPECT_THROW(Run(), HostError);
}

}  // namespace
}  // namespace kverdict
