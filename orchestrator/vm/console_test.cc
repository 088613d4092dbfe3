#include "vm/console.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <re2/re2.h>

#include "util/files.h"
#include "util/text.h"

namespace kverdict {
namespace {

std::string TitlesIn(const std::string& console, const SplatRules& rules = {}) {
  constexpr std::array kKinds = {"message", "warning",   "lockdep", "oops",
                                 "panic",   "hung-task", "lockup"};
  std::string titles;
  for (const Splat& splat : FindSplats(console, rules))
    titles += kKinds.at(std::size_t(splat.origin.kind)) + std::string(": ") + splat.title + "\n";
  return titles;
}

// Each log was captured from one of our guests, and lies beside what it must yield.
TEST(Console, NamesEachCapturedFaultWhateverItsAddresses) {
  int logs = 0;
  for (const auto& entry : fs::directory_iterator("testdata")) {
    if (entry.path().extension() != ".log") continue;
    ++logs;
    std::string console = ReadFile(entry.path());
    const std::string expected = ReadFile(fs::path(entry.path()).replace_extension(".titles"));
    EXPECT_EQ(TitlesIn(console), expected) << entry.path();
    RE2::GlobalReplace(&console, R"(\+0x[0-9a-f]+/)", "+0x1/");
    EXPECT_EQ(TitlesIn(console), expected) << entry.path();
  }
  EXPECT_GE(logs, 8);
}

TEST(Console, DenyWinsAndADeathCannotBeAllowed) {
  const std::string console = "<3>[    1.000000] disk 7 is odd\n<6>[    5.000000] all is well\n";
  EXPECT_EQ(TitlesIn(console), "message: disk N is odd\n");
  EXPECT_EQ(TitlesIn(console, {{"odd"}, {"well"}}), "message: all is well\n");
  EXPECT_EQ(TitlesIn(console, {{"odd"}, {"disk"}}), "message: disk N is odd\n");
  EXPECT_NE(TitlesIn(ReadFile("testdata/panic.log"), {{"."}, {}}), "");
}

// Most kernels print it before the console shows levels; PREEMPT_RT prints it after.
TEST(Console, AComplaintAboutOurCommandLineIsNoSplat) {
  EXPECT_EQ(TitlesIn("<2>[    0.000000] Kernel compiled without mitigations, ignoring "
                     "'mitigations'; system may still be vulnerable\n"),
            "");
}

TEST(Console, ReadsAWarningInEachFormThatKernelsPrint) {
  const std::vector<std::pair<std::string, int>> openings = {
      {"CPU: 1 PID: 7 at kernel/sched/fair.c:52 pick+0x1/0x9", 52},
      {"CPU: 1 PID: 7 at pick+0x1/0x9", 0},
      {"kernel/sched/fair.c:52 at pick+0x1/0x9, CPU#1: init/1", 52},
      {"[a < b] kernel/sched/fair.c:52 at pick.isra.0+0x1/0x9, CPU#1: init/1", 52},
      {"at pick+0x1/0x9, CPU#1: init/1", 0}};
  for (const auto& [opening, line] : openings) {
    const std::vector<Splat> splats = FindSplats("<4>[    1.000000] WARNING: " + opening + "\n");
    ASSERT_EQ(splats.size(), 1) << opening;
    EXPECT_EQ(splats[0].title, "WARNING in pick");
    EXPECT_EQ(splats[0].origin.line, line);
    EXPECT_EQ(splats[0].origin.file, line == 0 ? "" : "kernel/sched/fair.c");
  }
}

TEST(Console, AWarningsOwnTextBelongsToItWithoutCutHere) {
  const std::string console =
      "<4>[    1.000000] odd weight 7\n"
      "<4>[    1.000050] WARNING: a.c:5 at pick+0x1/0x9, CPU#1: init/1\n";
  EXPECT_EQ(FindSplats(console).at(0).origin.message, "odd weight N");
  EXPECT_EQ(TitlesIn(console, {{"odd weight"}, {}}), "");
}

TEST(Console, TwoWarningsInOneFunctionAreTwo) {
  const auto at = [](const std::string& line) {
    return "<4>[    1.000000] WARNING: CPU: 0 PID: 1 at a.c:" + line + " pick+0x1/0x9\n";
  };
  EXPECT_EQ(FindSplats(at("5") + at("9") + at("5")).size(), 2);
}

TEST(Console, GivesThePlaceAndStackOfABug) {
  const SplatOrigin origin = FindSplats(ReadFile("testdata/bug.log")).at(0).origin;
  EXPECT_EQ(origin.line, 9927);
  EXPECT_THAT(origin.stack,
              testing::ElementsAre("inject_fault", "cpu_weight_write_u64", "cgroup_file_write",
                                   "kernfs_fop_write_iter", "vfs_write", "ksys_write"));
}

TEST(Console, AnyBytesGiveInertText) {
  EXPECT_TRUE(rc::check([](const std::string& noise) {
    const std::vector<Splat> splats =
        FindSplats("<0>[    1.000000] Kernel panic - not syncing: " + noise);
    RC_ASSERT(!splats.empty());
    RC_ASSERT(splats[0].title == Inert(splats[0].title));
    RC_ASSERT(splats[0].excerpt == Inert(splats[0].excerpt));
  }));
}

TEST(Console, OnlyAnErrorOfABpfSchedulerIsASplat) {
  EXPECT_EQ(TitlesIn("<3>[    1.000000] sched_ext: BPF scheduler \"a\" disabled (runtime error)\n"),
            "warning: BPF scheduler \"a\" disabled (runtime error)\n");
  EXPECT_EQ(TitlesIn("<6>[    1.000000] sched_ext: BPF scheduler \"a\" disabled (unregistered from "
                     "user space)\n"),
            "");
}

}  // namespace
}  // namespace kverdict
