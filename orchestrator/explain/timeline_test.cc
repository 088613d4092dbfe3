#include "explain/timeline.h"

#include <gtest/gtest.h>

#include <random>

#include "explain/differences.h"

namespace kverdict {
namespace {

using enum Sighting::Kind;

Sighting SwitchTo(double time, int pid, bool preempted = false) {
  return {.kind = kSwitch,
          .time = time,
          .pid = pid,
          .name = "hog",
          .preempted = preempted,
          .priority = 120};
}

// Two jobs share one CPU from 10 s after the boot, and the first has it until `handover`.
Timeline Rivals(double handover) {
  return DrawTimeline({SwitchTo(9, 1),
                       {.kind = kRelease, .time = 10, .pid = 50},
                       {.kind = kWake, .time = 10, .pid = 50},
                       {.kind = kRelease, .time = 10, .pid = 51},
                       {.kind = kWake, .time = 10, .pid = 51},
                       SwitchTo(10, 50),
                       SwitchTo(10 + handover, 51, true),
                       SwitchTo(11.5, 1, true)},
                      {1, {{0, "a"}, {0, "b"}}, 1});
}

TEST(Timeline, ChargesRunningAndWaitingToJobs) {
  const Figures figures = BehaviourOf(Rivals(0.25));
  EXPECT_EQ(figures.at("a: CPU time").value, 0.25);
  EXPECT_EQ(figures.at("a: longest wait for a CPU").value, 0.75);
  EXPECT_EQ(figures.at("a: preemptions").value, 1);
  EXPECT_EQ(figures.at("b: CPU time").value, 0.75);
  EXPECT_EQ(figures.at("b: mean wait after a wake-up").value, 0.25);
  EXPECT_EQ(figures.at("CPU 0: time idle").value, 0);
}

TEST(Timeline, AChildBelongsToItsParentsJob) {
  const Timeline timeline = DrawTimeline({{.kind = kRelease, .pid = 50},
                                          SwitchTo(0, 50),
                                          {.kind = kFork, .time = 1, .pid = 60},
                                          SwitchTo(2, 60),
                                          SwitchTo(3, 7),
                                          SwitchTo(4, 0)},
                                         {1, {{0, "a"}}});
  EXPECT_EQ(timeline.tasks.at(timeline.turns.at(1).task).name, "a/1");
  EXPECT_EQ(timeline.tasks.at(timeline.turns.at(2).task).job, "");
}

TEST(Timeline, AWakeUpThatFindsTheTaskRunningStartsNoWait) {
  const Timeline timeline = DrawTimeline({{.kind = kRelease, .pid = 50},
                                          SwitchTo(0, 50),
                                          {.kind = kWake, .time = 1, .pid = 50},
                                          SwitchTo(2, 0),
                                          SwitchTo(9, 1)},
                                         {1, {{0, "a"}}});
  EXPECT_EQ(BehaviourOf(timeline).at("a: longest wait for a CPU").value, 0);
}

TEST(Timeline, AGroupIsThrottledUntilItsLastThrottleEnds) {
  const auto of_group = [](Sighting::Kind kind, double time) {
    return Sighting{.kind = kind, .time = time, .name = "g"};
  };
  const Figures figures = BehaviourOf(DrawTimeline(
      {SwitchTo(0, 0), of_group(kThrottle, 1), of_group(kThrottle, 2), of_group(kUnthrottle, 3),
       of_group(kUnthrottle, 5), of_group(kThrottle, 8), SwitchTo(9, 1)},
      {1}));
  EXPECT_EQ(figures.at("group g: longest throttle").value, 4);
  EXPECT_EQ(figures.at("group g: throttled up to the end for").value, 1);
}

TEST(Differences, RunsPartAtTheFirstOtherDecision) {
  EXPECT_FALSE(FirstParting(Rivals(0.25), Rivals(0.2505), Rivals(0.25)));
  const Parting parting = FirstParting(Rivals(0.5), Rivals(0.25), Rivals(0.25)).value_or(Parting{});
  EXPECT_EQ(parting.time, 0.25);
  EXPECT_EQ(parting.before, "a/0");
  EXPECT_EQ(parting.subject_at, 0.5);
  EXPECT_FALSE(parting.by_chance);
  EXPECT_TRUE(FirstParting(Rivals(0.5), Rivals(0.25), Rivals(0.125)).value_or(Parting{}).by_chance);
}

TEST(Differences, WhatTheBaseDoesByChanceIsLeftOut) {
  const auto figures = [](double steady, double noisy) {
    return Figures{{"steady", {steady, Unit::kCount}}, {"noisy", {noisy, Unit::kCount}}};
  };
  const auto found = LargestDifferences(figures(14, 900), figures(79, 100), figures(80, 500));
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].name, "steady");
}

Probes SomeProbes() {
  return {{.symbols = {{"__switch_to", {0x100, 16}}, {"pick.isra.0", {0x200, 16}}},
           .scheduler = {"pick"}},
          {"pick"}};
}

TEST(Probes, ReadsWholeLinesOnly) {
  const auto seen = SomeProbes().Read(
      "probe 3b9aca00 2 100 0 6 1 676f68 0 78 100000 0 0\ncount 0 200 a\nprobe 1 0 200\nprobe 1 0 "
      "20");
  ASSERT_EQ(seen.size(), 3U);
  EXPECT_EQ(std::tie(seen[0].time, seen[0].pid, seen[0].name, seen[0].weight),
            std::make_tuple(1.0, 6, std::string("hog"), 1024.0));
  EXPECT_EQ(seen[1].calls.at("pick"), 10);
  EXPECT_EQ(seen[2].name, "pick");
}

TEST(Probes, NoOutputTakesATurnOutOfTheTrial) {
  const std::vector<std::string> words = {" 0", " 1", " 2", " ffffffff", " 3b9aca00", " x"};
  std::mt19937 dice(1);
  std::size_t turns = 0;
  for (int round = 0; round < 200; ++round) {
    std::string output;
    for (int line = 0; line < 40; ++line) {
      output += "probe" + words[dice() % words.size()] + " 0 100";
      for (auto count = 8 + dice() % 3; count > 0; --count) output += words[dice() % words.size()];
      output += '\n';
    }
    const Timeline timeline = DrawTimeline(SomeProbes().Read(output), {2, {{0, "a"}}});
    for (const Timeline::Turn& turn : timeline.turns) {
      ASSERT_TRUE(turn.from >= 0 && turn.to <= timeline.end && turn.cpu >= 0 && turn.cpu < 2);
      ASSERT_LT(turn.task, timeline.tasks.size());
      ++turns;
    }
  }
  EXPECT_GT(turns, 100U);
}

}  // namespace
}  // namespace kverdict
