#include "review/cost_blame.h"

#include <gtest/gtest.h>

namespace kverdict {
namespace {

TEST(CostBlame, NamesTheLineThatGrewThoughLinesMovedAndAFunctionWasRenamed) {
  const CostsBySource base = {{"pick", {{"a();", {"f.c:10", 100}}, {"b();", {"f.c:11", 5}}}},
                              {"old_name", {{"c();", {"f.c:20", 500}}}}};
  const CostsBySource subject = {{"pick", {{"a();", {"f.c:15", 100}}, {"b();", {"f.c:16", 45}}}},
                                 {"new_name", {{"c();", {"f.c:25", 500}}}}};
  const std::vector<CostCause> causes = BlameFunctions(base, subject);
  ASSERT_EQ(causes.size(), 1U);
  EXPECT_EQ(causes[0].name, "pick");
  EXPECT_EQ(causes[0].place, "f.c:16");
  EXPECT_EQ(causes[0].change, 40);
}

TEST(CostBlame, ARareFunctionWithOnlyABraceInCommonIsNotTheOldName) {
  const CostsBySource::mapped_type body = {{"{", {"f.c:1", 20}}, {"c();", {"f.c:2", 70}}};
  const std::vector<CostCause> causes = BlameFunctions(
      {{"a_rare_one", {{"{", {"f.c:9", 0.5}}}}, {"old_name", body}}, {{"new_name", body}});
  ASSERT_EQ(causes.size(), 1U);
  EXPECT_EQ(causes[0].name, "a_rare_one");
}

TEST(CostBlame, ANewFunctionIsNotTakenForAnOldOneThatIsGone) {
  const std::vector<CostCause> causes =
      BlameFunctions({{"gone", {{"a();", {"f.c:1", 10}}}}}, {{"added", {{"b();", {"f.c:2", 90}}}}});
  ASSERT_EQ(causes.size(), 1U);
  EXPECT_EQ(causes[0].name, "added");
  EXPECT_EQ(causes[0].change, 90);
}

}  // namespace
}  // namespace kverdict
