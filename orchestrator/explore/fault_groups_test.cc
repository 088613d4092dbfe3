#include "explore/fault_groups.h"

#include <gmock/gmock.h>

namespace kverdict {
namespace {

Fault SplatCalled(const std::string& title) {
  return {.kind = Fault::Kind::kSplat, .title = title};
}

void See(FaultGroups& groups, const std::string& title, std::size_t steps) {
  groups.Count(SplatCalled(title));
  groups.Queue({{.fault = SplatCalled(title)}, {.steps = {steps, SketchStep{"offline: 1"}}}});
}

TEST(FaultGroups, FollowsUpTheShortestUntilOneRepeats) {
  FaultGroups groups(false);
  for (const std::size_t steps : {9, 4, 6}) See(groups, "oops", steps);
  for (const int steps : {4, 6}) {
    std::vector<Lead> leads = groups.TakeLeads(3);
    ASSERT_EQ(leads.size(), 1);
    EXPECT_EQ(CountSteps(leads[0].sketch), steps);
    EXPECT_THAT(groups.TakeLeads(3), testing::IsEmpty());
    leads[0].discovery.repeats = steps == 6;
    groups.Conclude(leads[0]);
  }
  EXPECT_THAT(groups.TakeLeads(3), testing::IsEmpty());
}

TEST(FaultGroups, AShrunkScenarioServesEachFaultThatItShows) {
  FaultGroups groups(false);
  See(groups, "warning", 20);
  See(groups, "oops", 20);
  std::vector<Lead> leads = groups.TakeLeads(1);
  ASSERT_EQ(leads.size(), 1);
  leads[0].sketch.steps.resize(2);
  leads[0].shown_alone = {SplatCalled("warning"), SplatCalled("oops"), SplatCalled("uncounted")};
  groups.Conclude(leads[0]);
  leads = groups.TakeLeads(1);
  ASSERT_EQ(leads.size(), 1);
  EXPECT_EQ(leads[0].discovery.name, "oops");
  EXPECT_EQ(CountSteps(leads[0].sketch), 2);
}

TEST(FaultGroups, KeepsWhatIsSeenDuringAFollowUp) {
  FaultGroups groups(true);
  See(groups, "oops", 5);
  const Lead lead = groups.TakeLeads(3).at(0);
  groups.Count(SplatCalled("oops"));
  groups.CountOnBase(SplatCalled("oops"));
  groups.Conclude(lead);
  EXPECT_EQ(groups.discoveries().at(0).scenarios, 2);
  EXPECT_TRUE(groups.discoveries().at(0).on_base);
}

TEST(FaultGroups, WhatTheBaseLacksComesFirst) {
  FaultGroups groups(true);
  groups.CountOnBase(SplatCalled("old"));
  See(groups, "old", 5);
  See(groups, "new", 5);
  const std::vector<Lead> leads = groups.TakeLeads(3);
  ASSERT_EQ(leads.size(), 2);
  EXPECT_EQ(leads[0].discovery.name, "new");
}

}  // namespace
}  // namespace kverdict
