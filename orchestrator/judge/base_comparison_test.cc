#include <gmock/gmock.h>

#include <random>

#include "judge/discoveries.h"
#include "judge/simulated_run.h"

namespace kverdict {
namespace {

using enum Change;

class ReviewTest : public testing::Test, protected SimulatedRun {
 protected:
  ReviewTest() { results.plan.review = true; }

  Change Reviewed(const std::string& clauses, const Script& script) {
    Load(clauses);
    Simulate(script);
    return cell().change;
  }

  static Script Values(double base, double subject) {
    return [=](Trial& trial) { trial.metrics["j.cpus"] = OnSubject(trial) ? subject : base; };
  }

  static Script Reads(const std::string& base, const std::string& subject) {
    return [=](Trial& trial) {
      const std::string& read = OnSubject(trial) ? subject : base;
      trial.checks = {{"it reads 0", read == "0", read}};
    };
  }

  static constexpr std::array kLimits = {"accept: [j.cpus < 10]", "accept: [always j.cpus < 10]"};
  static constexpr const char* kExact = "steps: [{read: /x, expect: 0}]";
};

TEST_F(ReviewTest, OnlyWhatTheSeriesBrokeFailsIt) {
  for (const char* limit : kLimits) {
    EXPECT_EQ(Reviewed(limit, Values(1, 1)), kPasses);
    EXPECT_EQ(results.verdict, Verdict::kPass);
    EXPECT_EQ(Reviewed(limit, Values(1, 20)), kBroken);
    EXPECT_EQ(results.verdict, Verdict::kFail);
    EXPECT_EQ(Reviewed(limit, Values(20, 1)), kFixed);
    EXPECT_EQ(Reviewed(limit, Values(20, 20)), kAlreadyFailing);
    EXPECT_EQ(Count(Purpose::kConfirm), 0);
  }
}

TEST_F(ReviewTest, ABaseThatIsOnlyNoisyGetsNoFurtherRounds) {
  EXPECT_EQ(Reviewed(kLimits[0],
                     [](Trial& trial) {
                       trial.metrics["j.cpus"] = OnBase(trial) && trial.round == 2 ? 9 : 1;
                     }),
            kPasses);
  EXPECT_EQ(results.trials.size(), 6);
}

TEST_F(ReviewTest, AFailureThatGetsFarWorseIsBroken) {
  for (const char* limit : kLimits) {
    EXPECT_EQ(Reviewed(limit, Values(20, 40)), kBroken);
    EXPECT_THAT(cell().reason, testing::HasSubstr("it is 40.0, and without the series 20.0"));
    EXPECT_EQ(Reviewed(limit, Values(20, 21)), kAlreadyFailing);
    EXPECT_EQ(Reviewed(limit, Values(20, 12)), kAlreadyFailing);
  }
}

TEST_F(ReviewTest, SoIsOneThatFallsToNothingOrChangesSides) {
  EXPECT_EQ(Reviewed("accept: [always j.cpus >= 0.9]", Values(0.2, 0)), kBroken);
  EXPECT_EQ(Reviewed("accept: [always j.cpus >= 0.9]", Values(0.2, 0.18)), kAlreadyFailing);
  EXPECT_EQ(Reviewed("accept: [4 <= j.cpus <= 6]", Values(9, 1)), kBroken);
}

TEST_F(ReviewTest, OneFailureOfTheBaseDoesNotExcuseASteadyOne) {
  EXPECT_EQ(Reviewed(kExact,
                     [](Trial& trial) {
                       trial.checks = {{"it reads 0", OnBase(trial) && trial.round > 1, "1"}};
                     }),
            kBroken);
}

TEST_F(ReviewTest, SeedsThatOnlyTheSubjectMetProveNothing) {
  EXPECT_EQ(Reviewed("accept: [j.cpus < 1.01]",
                     [](Trial& trial) {
                       trial.checks = {{std::to_string(trial.seed), false, "no"}};
                       if (OnSubject(trial))
                         trial.metrics["j.cpus"] = trial.round % 2 == 0 ? 0.5 : 0.9;
                     }),
            kAlreadyFailing);
}

TEST_F(ReviewTest, ABuildThatFailsWithoutTheSeriesTooIsAnError) {
  Reviewed(kLimits[0], [](Trial& trial) {
    trial.faults = {{Fault::Kind::kBuild, "does not build"}};
  });
  EXPECT_EQ(results.verdict, Verdict::kError);
}

TEST_F(ReviewTest, AKnownFailureHidesNoOtherCriterion) {
  for (const char* known : {"j.cpu_time > 9s", "always j.cpu_time > 9s"}) {
    for (const char* other : {"j.cpus < 10", "always j.cpus < 10"}) {
      const std::string clauses =
          std::string("xfail: known, accept: [") + known + ", " + other + "]";
      EXPECT_EQ(Reviewed(clauses, Values(1, 11)), kBroken) << clauses;
      EXPECT_THAT(cell().reason, testing::HasSubstr(other));
      EXPECT_EQ(Reviewed(clauses, Values(1, 1)), kAlreadyFailing) << clauses;
    }
  }
}

TEST_F(ReviewTest, AnXfailThatTheBasePassesExcusesNothing) {
  EXPECT_EQ(Reviewed("xfail: on older kernels, accept: [always j.cpus < 10]", Values(1, 20)),
            kBroken);
}

TEST_F(ReviewTest, NoiseInAKnownFailureIsSeldomBlamed) {
  std::mt19937 random(1);
  std::map<Change, int> counts;
  Load(kLimits[0]);
  for (int run = 0; run < 200; ++run) {
    Simulate([&](Trial& trial) {
      trial.metrics["j.cpus"] = std::normal_distribution(30.0, 5.0)(random);
    });
    ++counts[cell().change];
  }
  EXPECT_EQ(counts[kBroken], 0);
  EXPECT_GE(counts[kAlreadyFailing], 196);
}

TEST_F(ReviewTest, ARareBreakIsBlamedOnlyIfItIsSignificant) {
  const auto every = [](int subject, int base) {
    return [=](Trial& trial) {
      trial.metrics["j.cpus"] = trial.round % (OnSubject(trial) ? subject : base) == 2 ? 20 : 1;
    };
  };
  EXPECT_EQ(Reviewed(kLimits[1], every(100, 1)), kUndecided);
  EXPECT_THAT(cell().reason, testing::HasSubstr("may be chance"));
  EXPECT_EQ(Reviewed(kLimits[1], every(3, 1)), kBroken);
  EXPECT_EQ(Reviewed(kLimits[1], every(3, 3)), kAlreadyFailing);
  EXPECT_EQ(Reviewed(kLimits[1], every(1, 100)), kPasses);
}

TEST_F(ReviewTest, ARareBreakThatBecomesSteadyIsBroken) {
  EXPECT_EQ(Reviewed(kLimits[1],
                     [](Trial& trial) {
                       trial.metrics["j.cpus"] = OnSubject(trial) || trial.round == 2 ? 20 : 1;
                     }),
            kBroken);
}

TEST_F(ReviewTest, AnExactCheckIsComparedByWhatItRead) {
  EXPECT_EQ(Reviewed(kExact, Reads("0", "1")), kBroken);
  EXPECT_EQ(Reviewed(kExact, Reads("1", "0")), kFixed);
  EXPECT_EQ(Reviewed(kExact, Reads("1", "1")), kAlreadyFailing);
  EXPECT_EQ(Reviewed(kExact, Reads("1", "100")), kBroken);
  EXPECT_EQ(Reviewed(kExact,
                     [](Trial& trial) {
                       trial.checks = {{"it reads 0", false, OnBase(trial) ? "1" : trial.id}};
                     }),
            kBroken);
  EXPECT_EQ(Reviewed(kExact,
                     [](Trial& trial) {
                       trial.checks = {{"it reads 0", false, trial.id}};
                     }),
            kAlreadyFailing);
}

TEST_F(ReviewTest, ACheckWhoseTextDependsOnTheSeedCanStillBeBlamed) {
  EXPECT_EQ(Reviewed(kExact,
                     [](Trial& trial) {
                       trial.checks = {{std::to_string(trial.seed), OnBase(trial), "no"}};
                     }),
            kBroken);
}

TEST_F(ReviewTest, ARefusalIsComparedByItsStep) {
  const auto refuse = [](int base, int subject) {
    return [=](Trial& trial) {
      trial.steps = OnSubject(trial) ? subject : base;
      if (trial.steps < 9)
        trial.faults = {{Fault::Kind::kRefusal, "step " + std::to_string(trial.steps)}};
    };
  };
  EXPECT_EQ(Reviewed(kLimits[1], refuse(9, 2)), kBroken);
  EXPECT_EQ(Reviewed(kLimits[1], refuse(2, 9)), kFixed);
  EXPECT_EQ(Reviewed(kLimits[1], refuse(2, 2)), kAlreadyFailing);
  EXPECT_EQ(Reviewed(kLimits[1], refuse(5, 2)), kBroken);
  EXPECT_EQ(Reviewed(kLimits[1], refuse(2, 5)), kUndecided);
}

TEST_F(ReviewTest, WhatTheBaseCannotMeasureIsUndecided) {
  for (const char* limit : kLimits) {
    EXPECT_EQ(Reviewed(limit,
                       [](Trial& trial) {
                         trial.metrics["j.cpus"] = 20;
                         if (OnBase(trial)) trial.metrics.clear();
                       }),
              kUndecided);
  }
}

TEST_F(ReviewTest, AMatrixThatNeverBootsTheSeriesDoesNotPass) {
  Reviewed("arms: {base: {}}, accept: [j.cpus < 10]", Values(1, 1));
  EXPECT_EQ(results.verdict, Verdict::kInconclusive);
  EXPECT_THAT(results.caveats, testing::Contains("the series was never booted"));
}

TEST_F(ReviewTest, TheChecksOfTheSeriesCount) {
  Reviewed(kLimits[0], Values(1, 1));
  const auto with = [&](const SeriesChecks& series) {
    results.series = series;
    return Judge(matrix, results).verdict;
  };
  EXPECT_EQ(with({.done = true, .changes = 2, .uncompiled = 1}), Verdict::kPass);
  EXPECT_EQ(with({.done = true, .changes = 2, .uncompiled = 2}), Verdict::kInconclusive);
  EXPECT_EQ(with({.done = false}), Verdict::kInconclusive);
  EXPECT_EQ(with({.done = true, .broken_build = {{"patch 1 of 2"}}}), Verdict::kFail);
  EXPECT_EQ(with({.done = true, .later_faults = {{"t"}}}), Verdict::kFail);
}

TEST(Discovery, WhatTheBaseShowedInAnotherScenarioCanStillBeTheSeries) {
  Discovery discovery{
      .on_base = true, .with = {true}, .without = {false, false, false, false, false}};
  EXPECT_EQ(WeighDiscovery(discovery).outcome, RateTest::Outcome::kWanting);
  discovery.with = {true, true, true, true};
  EXPECT_EQ(WeighDiscovery(discovery).outcome, RateTest::Outcome::kHigher);
  discovery.with = {true, false, true, false};
  EXPECT_EQ(WeighDiscovery(discovery).outcome, RateTest::Outcome::kNotHigher);
}

TEST(Discovery, NoMoreBootsAreWantedOnceTheSeriesCannotBeBlamed) {
  using enum RateTest::Outcome;
  EXPECT_EQ(WeighDiscovery({.with = {true}, .without = {true}}).outcome, kNotHigher);
  EXPECT_EQ(WeighDiscovery({.on_base = true, .with = {true, false}}).outcome, kNotHigher);
  EXPECT_EQ(WeighDiscovery({.with = {true, false}, .without = {false}}).outcome, kWanting);
}

TEST_F(ReviewTest, AChangedPromiseIsCalledSo) {
  results.plan.excuses = {{Excuse::Kind::kChangedPromise, "t", kSubject, "why"}};
  EXPECT_EQ(Reviewed(kLimits[1], Values(1, 20)), kChangedOnPurpose);
}

}  // namespace
}  // namespace kverdict
