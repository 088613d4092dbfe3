#include "run/cost_reading.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "results/profile.h"

namespace kverdict {
namespace {

// Ten calls of pick() from schedule(), of which one takes a detour, and one tick.
constexpr std::string_view kCounts = R"(trial 1
percpu 5000
frame 1 0 ffffffff81000010 ffffffff81000100
run 0 ffffffff81000000 45 10 0 0 0 0 0
run 1 ffffffff81000100 123 10 0 10 20 0 7
run 1 ffffffff81000110 1111111111 1 0 0 0 1 17
run 1 ffffffff81000120 22 30 30 0 0 0 0
run 0 ffffffff81000200 11111 1 0 0 0 0 900
move 1 ffffffff81000100 5048 10
move 1 ffffffff81000101 ffffffff82000008 20
end
)";

class CostReadingTest : public testing::Test {
 protected:
  Trial Read(const CostReading& reading, std::string_view counts = kCounts, int position = 1) {
    Trial trial{.metrics = {{"work.operations", 10}, {"work.none", 0}}, .position = position};
    artifacts = ReadCost(reading, counts, symbols, trial);
    return trial;
  }

  const SymbolTable symbols{{{"__per_cpu_start", {0, 0x40}},
                             {"runqueues", {0x40, 0x40}},
                             {"__per_cpu_end", {0x80, 1}},
                             {"schedule", {0xffffffff81000000, 0x100}},
                             {"pick.isra.0", {0xffffffff81000100, 0x100}},
                             {"tick", {0xffffffff81000200, 0x100}},
                             {"shared", {0xffffffff82000000, 0x10}}}};
  std::map<std::string, std::string> artifacts;
};

TEST_F(CostReadingTest, CountsAreForOneOperationAndLeaveSpinningApart) {
  const auto metrics = Read({.except = {"tick"}, .per = "work.operations"}).metrics;
  EXPECT_NEAR(metrics.at("cost.instructions"), 6, 1e-9);
  EXPECT_EQ(metrics.at("cost.spinning"), 6);
  EXPECT_EQ(metrics.at("cost.atomics"), 1);
  EXPECT_EQ(metrics.at("cost.line_moves"), 3);
  EXPECT_EQ(metrics.at("cost.irqs_off"), 17);
  EXPECT_EQ(artifacts.at(kStacksArtifact), "schedule 2000\nschedule;pick 4000\n");
  EXPECT_THAT(artifacts.at(kProfileArtifact),
              testing::EndsWith("variable runqueues 1\nvariable shared 2\n"));
}

TEST_F(CostReadingTest, TheUsualPathLeavesOutWhatFewOperationsDo) {
  const auto metrics = Read({.in = {"pick"}, .per_call = {"pick"}, .usual = true}).metrics;
  EXPECT_EQ(metrics.at("cost.instructions"), 3);
  EXPECT_NEAR(metrics.at("cost.all_instructions"), 4, 1e-9);
}

TEST_F(CostReadingTest, WhatWasNotCountedIsWithheldAndNotZero) {
  for (const Trial& trial :
       {Read({}, kCounts, 0), Read({.in = {"renamed"}}), Read({.per_call = {"renamed"}}),
        Read({.per = "work.none"}), Read({.per = "work.absent"})}) {
    EXPECT_FALSE(trial.metrics.contains("cost.instructions"));
    EXPECT_TRUE(trial.withheld.contains("cost.instructions"));
  }
}

TEST_F(CostReadingTest, CountsThatAreCutAnywhereAreWithheld) {
  for (std::size_t size = 0; size + 1 < kCounts.size(); ++size)
    EXPECT_FALSE(Read({}, kCounts.substr(0, size)).metrics.contains("cost.instructions")) << size;
}

RC_GTEST_FIXTURE_PROP(CostReadingTest, DamagedCountsGiveAMetricOrAReason, (char byte)) {
  std::string counts(kCounts);
  counts[*rc::gen::inRange<std::size_t>(0, counts.size())] = byte;
  const Trial trial = Read({}, counts);
  RC_ASSERT(trial.metrics.contains("cost.ipis") != trial.withheld.contains("cost.ipis"));
}

}  // namespace
}  // namespace kverdict
