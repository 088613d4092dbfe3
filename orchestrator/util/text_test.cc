#include "util/text.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>

namespace kverdict {
namespace {

TEST(Text, LinesAcceptEitherEnding) {
  EXPECT_THAT(Lines("a\r\n\nb"), testing::ElementsAre("a", "", "b"));
}

TEST(Text, NumbersAreWholeAndFinite) {
  EXPECT_EQ(ParseNumber("-1.5e3"), -1500);
  for (const char* bad : {"", "1x", "nan", "inf", "1e999"}) EXPECT_FALSE(ParseNumber(bad)) << bad;
}

TEST(Text, InertShowsWhatATerminalWouldObey) {
  EXPECT_EQ(Inert("é\x1b[2J\xff\n"), "é\\x1b[2J\ufffd\n");
  EXPECT_EQ(InertLine("a\nb"), "a\\x0ab");
}

TEST(Text, InertTextStaysAsItIs) {
  EXPECT_TRUE(rc::check([](const std::string& bytes) {
    const std::string once = InertLine(bytes);
    RC_ASSERT(InertLine(once) == once);
    RC_ASSERT(std::none_of(once.begin(), once.end(), [](unsigned char c) { return c < 0x20; }));
  }));
}

TEST(Text, ShellQuoteKeepsOneWord) {
  EXPECT_EQ(ShellQuote("a/b=1"), "a/b=1");
  EXPECT_EQ(ShellQuote("it's $x"), "'it'\\''s $x'");
}

TEST(Text, SuggestsTheNearestName) {
  EXPECT_EQ(DidYouMean("Acept", {"given", "accept"}), "did you mean 'accept'?");
}

}  // namespace
}  // namespace kverdict
