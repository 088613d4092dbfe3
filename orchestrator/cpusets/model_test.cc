#include "cpusets/model.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace kverdict {
namespace {

using Files = std::map<std::string, std::string>;
using Kind = CpusetChange::Kind;

void AddCpuset(Files& files, const std::string& path, const std::vector<std::string>& values) {
  const std::array names = {"", ".exclusive", ".partition", ".effective", ".exclusive.effective"};
  for (std::size_t i = 0; i < names.size(); ++i)
    files[path + "/cpuset.cpus" + names[i]] = values[i];
}

// Four CPUs: a local partition with an isolated one below it, and a remote partition.
Files Sound() {
  Files files = {{"online", "0-3"},
                 {"domains", "0 0\n1 1\n2 2\n3 3"},
                 {"/cpuset.cpus.effective", "0"},
                 {"/cpuset.cpus.isolated", "2"},
                 {"job work", "/a 1"}};
  AddCpuset(files, "/a", {"1-2", "", "root", "1", "1-2"});
  AddCpuset(files, "/a/b", {"2", "", "isolated", "2", "2"});
  AddCpuset(files, "/c", {"", "3", "member", "0", "3"});
  AddCpuset(files, "/c/d", {"", "3", "root", "3", "3"});
  return files;
}

CpusetState StateWith(Files changes) {
  changes.merge(Sound());
  return ReadCpusetState(changes).value();
}

std::string RuleBrokenBy(const Files& changes) {
  return CheckCpusetState(StateWith(changes), {"work"}).value_or(BrokenRule{}).rule;
}

TEST(CpusetModel, NamesTheRuleThatAStateBreaks) {
  EXPECT_EQ(RuleBrokenBy({}), "");
  EXPECT_EQ(RuleBrokenBy({{"/cpuset.cpus.effective", "0,3"}}), "cpuset-effective");
  EXPECT_EQ(RuleBrokenBy({{"/c/cpuset.cpus.effective", "3"}}), "cpuset-effective");
  EXPECT_EQ(RuleBrokenBy({{"/cpuset.cpus.isolated", "1-2"}}), "cpuset-isolated");
  EXPECT_EQ(RuleBrokenBy({{"job work", "/a 0"}}), "cpuset-affinity");
  EXPECT_EQ(RuleBrokenBy({{"domains", "0 0-1\n1 0-1\n2 2\n3 3"}}), "cpuset-domains");
  EXPECT_EQ(RuleBrokenBy({{"/c/d/cpuset.cpus.exclusive", "0"}}), "cpuset-exclusive-effective");
  EXPECT_EQ(RuleBrokenBy({{"/c/d/cpuset.cpus.exclusive.effective", ""}}),
            "cpuset-partition-validity");
  EXPECT_EQ(RuleBrokenBy({{"/c/d/cpuset.cpus.exclusive.effective", "1,3"}}), "cpuset-exclusivity");
}

TEST(CpusetModel, AllowsWhatTheDocumentLeavesOpen) {
  const Files offline = {{"online", "0-1,3"}, {"domains", ""}, {"/a/b/cpuset.cpus.effective", ""}};
  for (const char* isolated : {"", "2"}) {
    Files files = offline;
    files["/cpuset.cpus.isolated"] = isolated;
    EXPECT_EQ(RuleBrokenBy(files), "");
  }
}

std::string RuleBrokenBy(const Files& before, const std::vector<CpusetChange>& changes,
                         const Files& after) {
  return CheckCpusetChange(StateWith(before), changes, StateWith(after))
      .value_or(BrokenRule{})
      .rule;
}

TEST(CpusetModel, NamesTheRuleThatAChangeBreaks) {
  const Files invalid = {{"/a/b/cpuset.cpus.partition", "isolated invalid (why)"}};
  EXPECT_EQ(RuleBrokenBy({}, {}, {{"/a/cpuset.cpus", "1"}}), "cpuset-reads-back");
  EXPECT_EQ(RuleBrokenBy({}, {{Kind::kCpus, "/a", 0b10}}, {}), "cpuset-reads-back");
  EXPECT_EQ(RuleBrokenBy({}, {{Kind::kCpus, "/c", 0b1}}, {{"/c/cpuset.cpus", "0"}}), "");
  EXPECT_EQ(RuleBrokenBy({}, {{Kind::kOnline}}, invalid), "cpuset-partition-kept");
  EXPECT_EQ(RuleBrokenBy({}, {{Kind::kOffline, "", 0b100}}, invalid), "");
  const Files member = {{"/a/b/cpuset.cpus.partition", "member"},
                        {"/a/cpuset.cpus.effective", "1-2"}};
  EXPECT_EQ(RuleBrokenBy(member, {{Kind::kPartition, "/a/b", 0, Partition::kIsolated}}, invalid),
            "cpuset-partition-granted");
}

RC_GTEST_PROP(CpuList, ReadsBackWhatItPrints, (CpuMask mask)) {
  RC_PRE(mask != 0U);
  RC_ASSERT(ParseCpuMask(CpuListText(mask)).value() == mask);
}

RC_GTEST_PROP(CpusetModel, TakesAnyTextFromAGuest, (const std::string& text)) {
  Files files = Sound();
  const std::string key = (*rc::gen::elementOf(files)).first;
  files[*rc::gen::element(key, "/" + text)] = text;
  if (const auto state = ReadCpusetState(files)) {
    CheckCpusetState(*state, {});
    RC_ASSERT(!CheckCpusetChange(*state, {}, *state));
  }
}

}  // namespace
}  // namespace kverdict
