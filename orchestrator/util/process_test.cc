#include "util/process.h"

#include <gmock/gmock.h>

#include "util/error.h"

namespace kverdict {
namespace {

TEST(Execute, PassesInputEnvironmentAndDirectory) {
  const Finished finished = Execute({.argv = {"sh", "-c", "cat; echo $WORD; pwd >&2; exit 3"},
                                     .directory = "/usr",
                                     .environment = {{"WORD", "b"}},
                                     .input = "a"});
  EXPECT_EQ(finished.status, 3);
  EXPECT_EQ(finished.out, "ab\n");
  EXPECT_EQ(finished.err, "/usr\n");
}

TEST(Execute, ReportsASignal) {
  EXPECT_EQ(Execute({.argv = {"sh", "-c", "kill -TERM $$"}}).status, 128 + 15);
}

TEST(Execute, MergesOutputForAListener) {
  std::string seen;
  Execute({.argv = {"sh", "-c", "echo a; echo b >&2"},
           .on_output = [&](std::string_view text) { seen += text; }});
  EXPECT_EQ(seen, "a\nb\n");
}

TEST(Execute, StopsAtTheTimeLimit) {
  EXPECT_TRUE(
      Execute({.argv = {"sleep", "9999"}, .time_limit = std::chrono::seconds(0)}).timed_out);
}

TEST(Execute, DoesNotWaitForStragglers) {
  EXPECT_EQ(OutputOf({.argv = {"sh", "-c", "sleep 9999 & echo done"}}), "done\n");
}

TEST(Execute, NamesAMissingProgram) {
  EXPECT_THAT([] { Execute({.argv = {"no-such-program"}}); },
              testing::ThrowsMessage<HostError>(testing::HasSubstr("'no-such-program'")));
}

}  // namespace
}  // namespace kverdict
