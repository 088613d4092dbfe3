#include "vm/console.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <re2/re2.h>

#include "util/files.h"
#include "util/text.h"

namespace kverdict {
namespace {

std::string TitlesIn(const std::string& console, const SplatRules& rules = {}) {
  std::string titles;
  for (const Splat& splat : FindSplats(console, rules))
    titles += splat.kind + ": " + splat.title + "\n";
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

TEST(Console, AnyBytesGiveInertText) {
  EXPECT_TRUE(rc::check([](const std::string& noise) {
    const std::vector<Splat> splats =
        FindSplats("<0>[    1.000000] Kernel panic - not syncing: " + noise);
    RC_ASSERT(!splats.empty());
    RC_ASSERT(splats[0].title == Inert(splats[0].title));
    RC_ASSERT(splats[0].excerpt == Inert(splats[0].excerpt));
  }));
}

}  // namespace
}  // namespace kverdict
