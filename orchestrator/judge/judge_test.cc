#include "judge/judge.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <random>

#include "judge/checks.h"
#include "judge/simulated_run.h"

namespace kverdict {
namespace {

using enum Verdict;
using Kind = Fault::Kind;

class JudgeTest : public testing::Test, protected SimulatedRun {
 protected:
  Verdict Outcome(const std::string& clauses, const Script& script) {
    Load("arms: {base: {}, subject: {}}, " + clauses);
    return Simulate(script);
  }

  // With a criterion that holds.
  Verdict WithFault(Kind kind, const std::function<bool(const Trial&)>& struck, bool fatal = false,
                    const std::string& more = {}) {
    return Outcome(more + "accept: [subject.j.cpus < 2]", [&](Trial& trial) {
      if (!struck(trial)) return;
      trial.faults.push_back({kind, "trouble"});
      if (fatal) trial.metrics = {{"kernel.crashed", 1}};
    });
  }

  static void Untouched(Trial&) {}
  static bool OnBoth(const Trial&) { return true; }
};

TEST_F(JudgeTest, AClearPassStopsEarly) {
  EXPECT_EQ(Outcome("accept: [subject.j.cpus < 2]", Untouched), kPass);
  EXPECT_EQ(results.trials.size(), 6);
}

TEST_F(JudgeTest, EqualSamplesDoNotProveZeroVariance) {
  EXPECT_EQ(Outcome("accept: [subject.j.cpus < 1.0001]", Untouched), kInconclusive);
  EXPECT_EQ(Outcome("accept: [subject.j.cpus <= base.j.cpus]", Untouched), kInconclusive);
}

TEST_F(JudgeTest, AnEstimateFailsOnlyOnFreshSeeds) {
  EXPECT_EQ(Outcome("accept: [subject.j.cpus < 0.5]", Untouched), kFail);
  EXPECT_EQ(Count(Purpose::kConfirm), 2 * 7);
  std::set<std::uint64_t> seeds;
  for (const Trial& trial : results.trials) seeds.insert(trial.seed);
  EXPECT_EQ(seeds.size(), results.trials.size() / 2);

  EXPECT_NE(Outcome("accept: [subject.j.cpus < 0.5]",
                    [](Trial& trial) {
                      if (trial.purpose == Purpose::kConfirm) trial.metrics["j.cpus"] = 0.1;
                    }),
            kFail);
}

TEST_F(JudgeTest, OneTrialBreaksAnInvariant) {
  EXPECT_EQ(Outcome("accept: [always subject.j.cpus < 2]",
                    [](Trial& trial) { trial.metrics["j.cpus"] = trial.round == 2 ? 2 : 1; }),
            kFail);
  EXPECT_EQ(cell().witness, "t/subject/2");
  EXPECT_EQ(Count(Purpose::kConfirm), 0);
}

TEST_F(JudgeTest, NamesTheTapTestsThatFailed) {
  matrix = folder.Load(
      "tests: {t: {jobs: {j: {run: cpuburner, parser: ktap}}, accept: [j.failed == 0]}}");
  Simulate([](Trial& trial) {
    trial.metrics = {{"j.failed", 1}, {"j.test.good", 1}, {"j.test.bad", 0}, {"k.test.other", 0}};
  });
  EXPECT_THAT(cell().criteria.at(0).reason, testing::EndsWith(": bad"));
}

TEST_F(JudgeTest, AnUnmetGivenComesAheadOfAccept) {
  for (const std::string given : {"base.j.cpus > 2", "sometimes base.j.cpus > 2"}) {
    EXPECT_EQ(Outcome("given: [" + given + "], accept: [always subject.j.cpus > 2]", Untouched),
              kInconclusive);
  }
  EXPECT_EQ(WithFault(Kind::kRefusal, OnSubject, false, "given: [base.j.cpus > 2], "), kFail);
}

TEST_F(JudgeTest, NothingPassesUnjudged) {
  const auto lose = [](Trial& trial) {
    if (trial.round == 2) trial.metrics.erase("j.cpus");
  };
  EXPECT_EQ(Outcome("accept: [subject.j.cpus < 2]", lose), kInconclusive);
  EXPECT_EQ(Outcome("accept: [always subject.j.cpus < 2]", lose), kInconclusive);
  EXPECT_EQ(Outcome("measure: j.cpus", Untouched), kInconclusive);
  EXPECT_EQ(Outcome("accept: [{check: subject.j.cpus < 2, needs: kvm}]", Untouched), kSkip);
  EXPECT_EQ(results.verdict, kInconclusive);
  EXPECT_THAT(results.caveats, testing::ElementsAre(testing::HasSubstr("not measured")));
}

TEST_F(JudgeTest, OnlyTheSubjectsOwnFaultsFail) {
  const std::vector<std::tuple<Kind, Verdict, Verdict, Verdict>> table = {
      // On the subject, on the base, on both.
      {Kind::kHost, kError, kError, kError},
      {Kind::kNoise, kInconclusive, kInconclusive, kInconclusive},
      {Kind::kBuild, kFail, kError, kFail},
      {Kind::kRefusal, kFail, kError, kError},
      {Kind::kLeftover, kFail, kError, kError},
      {Kind::kLost, kInconclusive, kInconclusive, kInconclusive},
      {Kind::kNoLoad, kInconclusive, kInconclusive, kInconclusive},
      {Kind::kLacking, kFail, kSkip, kSkip},
      {Kind::kJob, kFail, kError, kError},
      {Kind::kSplat, kFail, kPass, kPass}};
  for (const auto& [kind, subject, base, both] : table) {
    EXPECT_EQ(WithFault(kind, OnSubject), subject) << int(kind);
    EXPECT_EQ(WithFault(kind, OnBase), base) << int(kind);
    EXPECT_EQ(WithFault(kind, OnBoth), both) << int(kind);
  }
  EXPECT_EQ(WithFault(Kind::kSplat, OnSubject, true), kFail);
  EXPECT_EQ(WithFault(Kind::kSplat, OnBase, true), kError);
  EXPECT_EQ(WithFault(Kind::kSplat, OnBoth, true), kError);
}

TEST_F(JudgeTest, ASplatThatDoesNotRepeatIsKeptButNotBlamed) {
  EXPECT_EQ(WithFault(Kind::kSplat, [](const Trial& trial) { return trial.id == "t/subject/2"; }),
            kInconclusive);
  EXPECT_EQ(cell().findings.at(0).count, 1);
}

TEST_F(JudgeTest, ACheckThatWasCutShortIsNoEvidence) {
  Load("arms: {one: {kernel: subject}, two: {kernel: subject}}, accept: [one.j.cpus < 2]");
  AddChecks(matrix, {"debug"}, folder.path() / "flavours");
  EXPECT_EQ(Simulate(Untouched), kPass);
  EXPECT_THAT(results.caveats, testing::IsEmpty());
  const std::vector<Script> cuts = {
      [](Trial& trial) {
        trial.faults = {{Kind::kJob, "too slow"}};
      },
      [](Trial& trial) {
        trial.faults = {{Kind::kSplat, "hang"}};
        trial.metrics["kernel.crashed"] = 1;
      },
      [](Trial& trial) {
        trial.faults = {{.kind = Kind::kSplat, .origin = SplatOrigin{SplatKind::kLockdep}}};
      }};
  for (const Script& cut : cuts) {
    Simulate([&](Trial& trial) {
      if (IsCheckKernel(trial.kernel) && trial.arm == "two") cut(trial);
    });
    EXPECT_EQ(results.verdict, kPass);
    EXPECT_THAT(results.caveats, testing::ElementsAre("1 of 2 trials on debug were cut short"));
    Simulate([&](Trial& trial) {
      if (IsCheckKernel(trial.kernel)) cut(trial);
    });
    EXPECT_EQ(results.verdict, kInconclusive);
  }
}

TEST_F(JudgeTest, AnotherBuildOfTheBaseExcusesOnlyARareSplat) {
  results.plan.tests_rates = true;
  Load("accept: [j.cpus < 2]");
  AddChecks(matrix, {"debug", "kasan"}, folder.path() / "flavours");
  const auto verdict = [&](bool on_debug, bool rare) {
    return Simulate([&](Trial& trial) {
      const bool first_seed = trial.purpose == Purpose::kCheck || trial.round == 1;
      if (trial.kernel == "subject+kasan" ? first_seed || !rare
                                          : on_debug && trial.kernel.ends_with("+debug"))
        trial.faults = {{Kind::kSplat, "trouble"}};
    });
  };
  EXPECT_EQ(verdict(false, true), kInconclusive);
  EXPECT_EQ(verdict(true, true), kPass);
  EXPECT_EQ(verdict(true, false), kFail);
}

TEST_F(JudgeTest, AFlakyJobIsNotBlamed) {
  EXPECT_EQ(WithFault(Kind::kJob, [](const Trial& trial) { return trial.id == "t/subject/2"; }),
            kError);
}

TEST_F(JudgeTest, AGivenMayExpectTheBaseToCrash) {
  const auto crash = [](bool subject_too) {
    return [=](Trial& trial) {
      if (trial.round != 2 || (OnSubject(trial) && !subject_too)) return;
      trial.faults.push_back({Kind::kSplat, "oops"});
      trial.metrics = {{"kernel.crashed", 1}};
    };
  };
  const std::string clauses =
      "given: [sometimes base.kernel.crashed == 1], accept: [subject.kernel.crashed == 0]";
  EXPECT_EQ(Outcome(clauses, crash(false)), kPass);
  EXPECT_EQ(Outcome(clauses, crash(true)), kFail);
}

TEST_F(JudgeTest, AnXfailCoversCriteriaButNoSplat) {
  EXPECT_EQ(Outcome("xfail: known, accept: [always subject.j.cpus > 2]", Untouched), kXfail);
  EXPECT_EQ(Outcome("xfail: known, accept: [always subject.j.cpus < 2]", Untouched), kPass);
  EXPECT_THAT(results.caveats, testing::ElementsAre("1 marked xfail passed"));
  EXPECT_EQ(WithFault(Kind::kSplat, OnSubject, false, "xfail: known, "), kFail);
}

TEST_F(JudgeTest, ARareFaultIsNotBlamedThoughItReplays) {
  for (const Kind kind : {Kind::kSplat, Kind::kRefusal, Kind::kLeftover}) {
    std::uint64_t seed = 0;
    EXPECT_EQ(WithFault(kind,
                        [&](const Trial& trial) {
                          if (trial.id == "t/subject/2") seed = trial.seed;
                          return OnSubject(trial) && trial.seed == seed;
                        }),
              kInconclusive);
    EXPECT_THAT(cell().findings.at(0).reason, testing::HasSubstr("may be chance"));
  }
}

TEST_F(JudgeTest, AFrequentSplatIsBlamedThoughItIsNotSteady) {
  EXPECT_EQ(WithFault(Kind::kSplat,
                      [](const Trial& trial) {
                        return OnSubject(trial) && (trial.round == 1 || trial.round % 2 == 0);
                      }),
            kFail);
}

TEST_F(JudgeTest, ARefusalIsTriedOnTheBase) {
  Load("accept: [j.cpus < 2]");
  const auto refuse = [](Trial& trial) {
    trial.faults.push_back({Kind::kRefusal, "cannot write"});
  };
  EXPECT_EQ(Simulate(refuse), kError);
  EXPECT_FALSE(cell().findings.at(0).blamed);
  Load("adds: cpu.new, accept: [j.cpus < 2]");
  EXPECT_EQ(Simulate(refuse), kFail);
}

TEST_F(JudgeTest, ARefusalIsOneFaultWhateverValueTheSeedChose) {
  Load("accept: [j.cpus < 2]");
  EXPECT_EQ(Simulate([](Trial& trial) {
              if (OnSubject(trial))
                trial.faults = {{Kind::kRefusal, "cannot write " + std::to_string(trial.seed)}};
            }),
            kFail);
}

TEST_F(JudgeTest, AFaultInOneConfirmationEndsUnblamed) {
  EXPECT_EQ(Outcome("accept: [subject.j.cpus < 0.5]",
                    [](Trial& trial) {
                      if (trial.id == "t/subject/confirm-3")
                        trial.faults = {{Kind::kJob, "job fails"}};
                    }),
            kError);
}

TEST_F(JudgeTest, ABrokenInvariantWithoutItsLoadIsNoFailure) {
  for (const auto& [kind, verdict] :
       {std::pair(Kind::kNoLoad, kInconclusive), {Kind::kLost, kFail}}) {
    EXPECT_EQ(Outcome("accept: [always subject.j.cpus > 2]",
                      [kind = kind](Trial& trial) {
                        trial.faults.push_back({kind, "job 'hog'"});
                      }),
              verdict);
  }
}

TEST_F(JudgeTest, AGivenThatWasSkippedRulesOutAPass) {
  EXPECT_EQ(Outcome("given: [{check: base.j.cpus > 9, needs: kvm}], accept: [subject.j.cpus < 2]",
                    Untouched),
            kSkip);
  EXPECT_EQ(results.verdict, kInconclusive);
}

TEST_F(JudgeTest, ALaterValueDoesNotHideAnEarlierOne) {
  const auto twice = [](Trial& trial) { trial.repeats["j.cpus"] = {900, 1}; };
  EXPECT_EQ(Outcome("accept: [always subject.j.cpus < 10]", twice), kFail);
  EXPECT_EQ(Outcome("accept: [subject.j.cpus < 10]", twice), kInconclusive);
  EXPECT_EQ(Outcome("accept: [subject.j.cpus < 1000]", twice), kPass);
  EXPECT_EQ(Outcome("accept: [always subject.j.cpus == base.j.cpus]", twice), kPass);
}

TEST_F(JudgeTest, AnEmulatorsSpeedIsCalledSo) {
  Outcome("accept: [subject.j.operations_per_second > 0.5]",
          [](Trial& trial) { trial.metrics["j.operations_per_second"] = 1; });
  EXPECT_THAT(results.caveats, testing::ElementsAre(testing::HasSubstr("not hardware's")));
}

TEST_F(JudgeTest, AHangInADisturbedBootRulesOutAPass) {
  ASSERT_EQ(Outcome("accept: [subject.j.cpus < 2]", Untouched), kPass);
  Trial attempt = *std::ranges::find_if(results.trials, OnSubject);
  attempt.id += "/disturbed-1";
  attempt.purpose = Purpose::kDisturbed;
  attempt.faults = {{Kind::kNoise, "noisy"}};
  results.trials.push_back(attempt);
  EXPECT_EQ(Judge(matrix, results).verdict, kPass);
  results.trials.back().faults.push_back(
      {.kind = Kind::kSplat, .title = "hang", .origin = SplatOrigin{SplatKind::kSilent}});
  EXPECT_EQ(Judge(matrix, results).verdict, kInconclusive);
}

TEST_F(JudgeTest, AChangedPromiseExcusesOnlyTheTestThatItNames) {
  for (const auto& [named, verdict] : {std::pair("one-cpu", kXfail), {"cpu", kFail}}) {
    matrix = MatrixFolder().Load(
        "tests: {one-cpu: {jobs: {j: {run: cpuburner}}, accept: [always j.cpus > 2]}}");
    results.plan.excuses = {{Excuse::Kind::kChangedPromise, named, kSubject, "why"}};
    EXPECT_EQ(Simulate(Untouched), verdict);
  }
}

TEST_F(JudgeTest, AWaiverHoldsThroughItsLastDay) {
  results.plan.excuses = {{Excuse::Kind::kWaiver, "t", "", "known", "2030-01-31"}};
  for (const auto& [day, verdict] : {std::pair("2030-01-31", kXfail), {"2030-02-01", kFail}}) {
    results.provenance.started = day;
    EXPECT_EQ(WithFault(Kind::kSplat, OnSubject), verdict);
    EXPECT_EQ(cell().waived, verdict == kXfail);
  }
}

TEST_F(JudgeTest, AnInterruptedRunNeverPasses) {
  Outcome("accept: [subject.j.cpus < 2]", Untouched);
  results.complete = false;
  EXPECT_EQ(Judge(matrix, results).verdict, kInconclusive);
}

// Plain runs and reviews of cells with a given, an estimate and an invariant.
class JudgeProperty : public testing::Test, protected SimulatedRun {
 protected:
  void Draw(bool review) {
    results = {.plan = {.review = review}};
    Load("given: [always j.cpu_time > 0.5s], accept: [j.cpus < 1.1, always j.cpus < 5]");
  }

  // Noise, and with `trouble` in 1 trial of 4 a fault, a missed given or a broken invariant.
  Script Noisy(double effect, bool trouble) {
    return [=, this](Trial& trial) {
      trial.metrics["j.cpus"] =
          std::normal_distribution(OnSubject(trial) ? effect : 1, 0.03)(random_);
      if (!trouble || random_() % 4 != 0) return;
      constexpr std::array kKinds = {Kind::kHost, Kind::kSplat,  Kind::kJob,     Kind::kNoise,
                                     Kind::kLost, Kind::kNoLoad, Kind::kRefusal, Kind::kLeftover};
      const std::size_t what = random_() % (kKinds.size() + 2);
      if (what < kKinds.size()) trial.faults.push_back({kKinds.at(what), "trouble"});
      if (what == kKinds.size()) trial.metrics["j.cpu_time"] = 0;
      if (what == kKinds.size() + 1) trial.metrics["j.cpus"] = 9;
    };
  }

  void Soak(int rounds, const Script& script) {
    for (int round = 0; round < rounds; ++round) {
      Results open = results;
      open.cells.at(0).verdict = kPass;
      Add(SoakRound(matrix, open), script);
    }
  }

  std::mt19937 random_;
};

TEST_F(JudgeProperty, TheOrderOfTrialsChangesNothing) {
  EXPECT_TRUE(rc::check([&](unsigned seed, bool review, bool trouble) {
    random_.seed(seed);
    Draw(review);
    Simulate(Noisy(1 + seed % 3 * 0.1, trouble));
    std::ranges::shuffle(results.trials, random_);
    const Judgement again = Judge(matrix, results);
    RC_ASSERT(again.wanted.empty() && again.verdict == results.verdict);
    RC_ASSERT(again.cells.at(0).reason == cell().reason &&
              again.cells.at(0).witness == cell().witness);
  }));
}

TEST_F(JudgeProperty, ATrialThatBeganAndIsMissingRulesOutAPass) {
  EXPECT_TRUE(rc::check([&](unsigned seed, bool review) {
    random_.seed(seed);
    Draw(review);
    Simulate(Noisy(0.5, false));
    Soak(int(seed % 4), Noisy(0.5, false));
    for (const Trial& trial : results.trials) results.boots.push_back({.trials = {trial.id}});
    RC_PRE(Judge(matrix, results).verdict == kPass);
    results.trials.erase(results.trials.begin() + long(random_() % results.trials.size()));
    RC_ASSERT(Judge(matrix, results).verdict != kPass);
  }));
}

TEST_F(JudgeProperty, MoreTrialsNeverEraseABrokenInvariant) {
  EXPECT_TRUE(rc::check([&](unsigned seed, bool review) {
    random_.seed(seed);
    Draw(review);
    RC_ASSERT(Simulate([](Trial& trial) { trial.metrics["j.cpus"] = OnSubject(trial) ? 9 : 1; }) ==
              kFail);
    const Script noisy = Noisy(1, true);
    Soak(1 + int(seed % 20), [&](Trial& trial) {
      if (OnSubject(trial)) noisy(trial);
    });
    RC_ASSERT(Judge(matrix, results).verdict == kFail);
  }));
}

}  // namespace
}  // namespace kverdict
