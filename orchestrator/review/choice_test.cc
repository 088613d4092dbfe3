// What a review chooses from a diff: the order of its tests, and a BPF scheduler.
#include <gmock/gmock.h>

#include "review/bpf_review.h"
#include "review/urgency.h"

namespace kverdict {
namespace {

Patch PatchOf(const std::string& path, const std::string& function = "") {
  return {.diff = "diff --git a/" + path + " b/" + path + "\n--- a/" + path + "\n+++ b/" + path +
                  "\n@@ -1,2 +1,2 @@ " + function + "\n nearby\n-old\n+new\n"};
}

TEST(Urgency, TheChangedFunctionCountsMoreThanTheLinesAroundIt) {
  std::vector<Cell> cells = {
      {.covers = {"nearby"}}, {.covers = {"Throttl"}}, {.covers = {"psi"}}, {}};
  SetUrgency(cells, {PatchOf("kernel/sched/fair.c", "void throttle_cfs_rq()")});
  std::vector<int> urgencies;
  std::ranges::transform(cells, std::back_inserter(urgencies), &Cell::urgency);
  EXPECT_THAT(urgencies, testing::ElementsAre(1, 2, 0, 0));
}

TEST(SchedulerFor, OnlyASeriesThatKeepsToSchedExtGetsOne) {
  const Patch simple = PatchOf("tools/sched_ext/scx_simple.bpf.c"),
              ext = PatchOf("kernel/sched/ext.c");
  EXPECT_EQ(SchedulerFor({simple, ext}).value().example, "scx_simple");
  EXPECT_EQ(SchedulerFor({ext, PatchOf("Documentation/a.rst")}).value().example, "scx_qmap");
  EXPECT_FALSE(SchedulerFor({ext, PatchOf("kernel/sched/core.c")}));
  EXPECT_FALSE(SchedulerFor({PatchOf("Documentation/a.rst")}));
}

}  // namespace
}  // namespace kverdict
