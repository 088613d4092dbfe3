#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "matrix/testing.h"
#include "review/bisect.h"
#include "review/twins.h"

namespace kverdict {
namespace {

using enum Verdict;

std::pair<std::string, Verdict> Merged(Verdict before, Verdict after) {
  const Matrix one =
      MatrixFolder().Load("tests: {t: {jobs: {j: {run: cpuburner}}, accept: [j.cpus < 2]}}");
  Results results{.cells = {{.id = "t", .verdict = after}, {.id = "t@base", .verdict = before}}};
  MergeTwins(WithTwins(one, one), results);
  return {results.cells.at(0).change, results.cells.at(0).verdict};
}

TEST(Twins, OnlyWhatTheSeriesBrokeFailsIt) {
  using testing::Pair;
  EXPECT_THAT(Merged(kPass, kPass), Pair("passes", kPass));
  EXPECT_THAT(Merged(kPass, kFail), Pair("broken", kFail));
  EXPECT_THAT(Merged(kFail, kPass), Pair("fixed", kPass));
  EXPECT_THAT(Merged(kFail, kFail), Pair("already-failing", kXfail));
  EXPECT_THAT(Merged(kInconclusive, kFail), Pair("undecided", kInconclusive));
  EXPECT_THAT(Merged(kPass, kInconclusive), Pair("undecided", kInconclusive));
}

TEST(Search, TheFirstBadStepIsAlwaysAmongTheSuspects) {
  EXPECT_TRUE(rc::check([] {
    const auto count = *rc::gen::inRange<std::size_t>(1, 40);
    const auto first_bad = *rc::gen::inRange<std::size_t>(1, count + 1);
    const auto untold = *rc::gen::inRange<std::size_t>(0, 60);
    const std::vector<std::size_t> suspects = Search(count, [&](std::size_t step) {
      return step == untold ? Finds::kCannotTell : step < first_bad ? Finds::kGood : Finds::kBad;
    });
    RC_ASSERT(std::ranges::count(suspects, first_bad) == 1);
    RC_ASSERT(suspects.size() <= (untold == first_bad || untold + 1 == first_bad ? 2U : 1U));
  }));
}

}  // namespace
}  // namespace kverdict
