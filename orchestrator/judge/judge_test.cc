#include "judge/judge.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <random>

#include "judge/statistics.h"
#include "matrix/testing.h"

namespace kverdict {
namespace {

using enum Verdict;
using Kind = Fault::Kind;
using Script = std::function<void(Trial&)>;

class JudgeTest : public testing::Test {
 protected:
  // Runs a cell with the arms base and subject to its end. In each trial j.cpus starts as 1.
  Verdict Outcome(const std::string& clauses, const Script& script) {
    matrix_ = MatrixFolder().Load(
        "tests: {t: {arms: {base: {}, subject: {}}, jobs: {j: {run: cpuburner}}, " + clauses +
        "}}");
    trials_.clear();
    for (last_ = Judge(matrix_, 1, trials_); !last_.wanted.empty();
         last_ = Judge(matrix_, 1, trials_)) {
      for (const WantedTrial& wanted : last_.wanted) {
        script(trials_.emplace_back(Trial{.id = wanted.id,
                                          .cell = "t",
                                          .arm = wanted.cell->arms[wanted.arm].name,
                                          .kernel = wanted.kernel,
                                          .seed = wanted.seed,
                                          .purpose = wanted.purpose,
                                          .round = wanted.round,
                                          .metrics = {{"j.cpus", 1}, {"kernel.crashed", 0}},
                                          .boot = "b"}));
      }
    }
    return last_.cells[0].verdict;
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

  long Count(Purpose purpose) const {
    return std::ranges::count(trials_, purpose, &Trial::purpose);
  }

  static void Untouched(Trial&) {}
  static bool OnSubject(const Trial& trial) { return trial.kernel == "subject"; }
  static bool OnBase(const Trial& trial) { return trial.kernel == "base"; }
  static bool OnBoth(const Trial&) { return true; }

  Matrix matrix_;
  std::vector<Trial> trials_;
  Judgement last_;
};

TEST_F(JudgeTest, AClearPassStopsEarly) {
  EXPECT_EQ(Outcome("accept: [subject.j.cpus < 2]", Untouched), kPass);
  EXPECT_EQ(trials_.size(), 6);
}

TEST_F(JudgeTest, EqualSamplesDoNotProveZeroVariance) {
  EXPECT_EQ(Outcome("accept: [subject.j.cpus < 1.0001]", Untouched), kInconclusive);
  EXPECT_EQ(Outcome("accept: [subject.j.cpus <= base.j.cpus]", Untouched), kInconclusive);
}

TEST_F(JudgeTest, AnEstimateFailsOnlyOnFreshSeeds) {
  EXPECT_EQ(Outcome("accept: [subject.j.cpus < 0.5]", Untouched), kFail);
  EXPECT_EQ(Count(Purpose::kConfirm), 2 * 7);
  std::set<std::uint64_t> seeds;
  for (const Trial& trial : trials_) seeds.insert(trial.seed);
  EXPECT_EQ(seeds.size(), trials_.size() / 2);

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
  EXPECT_EQ(last_.cells[0].witness, "t/subject/2");
  EXPECT_EQ(Count(Purpose::kConfirm), 0);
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
  EXPECT_EQ(last_.verdict, kInconclusive);
  EXPECT_THAT(last_.caveats, testing::ElementsAre(testing::HasSubstr("not measured")));
}

TEST_F(JudgeTest, OnlyTheSubjectsOwnFaultsFail) {
  const std::vector<std::tuple<Kind, Verdict, Verdict, Verdict>> table = {
      // On the subject, on the base, on both.
      {Kind::kHost, kError, kError, kError},
      {Kind::kNoise, kInconclusive, kInconclusive, kInconclusive},
      {Kind::kBuild, kFail, kError, kFail},
      {Kind::kRefusal, kFail, kError, kFail},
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
  EXPECT_EQ(last_.cells[0].findings.at(0).count, 1);
  EXPECT_EQ(Count(Purpose::kControl), 12);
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
  EXPECT_THAT(last_.caveats, testing::ElementsAre("1 marked xfail passed"));
  EXPECT_EQ(WithFault(Kind::kSplat, OnSubject, false, "xfail: known, "), kFail);
}

TEST_F(JudgeTest, TheOrderOfTrialsDoesNotMatter) {
  EXPECT_TRUE(rc::check([&](unsigned seed) {
    std::mt19937 random(seed);
    const Verdict verdict = Outcome("accept: [subject.j.cpus < 1.1]", [&](Trial& trial) {
      trial.metrics["j.cpus"] = std::normal_distribution(1 + seed % 3 * 0.1, 0.05)(random);
    });
    std::ranges::shuffle(trials_, random);
    const Judgement again = Judge(matrix_, 1, trials_);
    RC_ASSERT(again.wanted.empty() && again.verdict == verdict);
  }));
}

TEST(Statistics, MatchesPublishedTables) {
  EXPECT_NEAR(*Summarise(std::vector<double>{1, 2, 3}).half_width, 9.925 / std::sqrt(3), 0.001);
  EXPECT_NEAR(SignTest(7, 7), 1.0 / 128, 1e-12);
  EXPECT_NEAR(SignTest(9, 10), 11.0 / 1024, 1e-12);
  EXPECT_NEAR(FisherTest(3, 3, 7), 1.0 / 120, 1e-12);
  EXPECT_NEAR(MissableRate(3), 1 - std::cbrt(0.05), 1e-9);
}

TEST(Statistics, AnIntervalFollowsShiftAndScale) {
  EXPECT_TRUE(rc::check([](std::vector<std::int16_t> numbers, std::int16_t shift) {
    numbers.insert(numbers.end(), {0, 1});
    std::vector<double> plain(numbers.begin(), numbers.end()), moved = plain;
    for (double& one : moved) one = shift - 3 * one;
    const Estimate before = Summarise(plain), after = Summarise(moved);
    RC_ASSERT(std::abs(after.mean - (shift - 3 * before.mean)) < 1e-6);
    RC_ASSERT(std::abs(*after.half_width - 3 * *before.half_width) < 1e-6);
  }));
}

}  // namespace
}  // namespace kverdict
