#include "util/files.h"

#include <gmock/gmock.h>

#include "util/error.h"
#include "util/lock.h"
#include "util/sha256.h"

namespace kverdict {
namespace {

TEST(Files, AtomicWriteReplacesAndLeavesNothingElse) {
  const TempDir folder;
  const fs::path file = folder.path() / "a/b";
  WriteFileAtomically(file, "old");
  WriteFileAtomically(file, "new");
  EXPECT_EQ(ReadFile(file), "new");
  EXPECT_EQ(std::distance(fs::directory_iterator(file.parent_path()), {}), 1);
}

TEST(Files, EndlessInputIsRefusedAtItsLimit) {
  EXPECT_THAT([] { ReadInput("/dev/zero", 1 << 20); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("limit of 1 MB")));
}

TEST(Files, UnreadableInputNamesTheCause) {
  EXPECT_THAT([] { ReadInput("/", 10); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("Is a directory")));
}

TEST(Files, TempDirGoesUnlessPublished) {
  const TempDir parent;
  {
    const TempDir dropped(parent.path());
    TempDir kept(parent.path());
    WriteFileAtomically(kept.path() / "file", "x");
    kept.Publish(parent.path() / "kept");
  }
  EXPECT_EQ(ReadFile(parent.path() / "kept/file"), "x");
  EXPECT_EQ(std::distance(fs::directory_iterator(parent.path()), {}), 1);
}

TEST(FileLock, ExcludesUntilReleased) {
  const TempDir folder;
  const fs::path path = folder.path() / "lock";
  {
    const FileLock reader = FileLock::Take(path, FileLock::Kind::kShared);
    EXPECT_TRUE(FileLock::Try(path, FileLock::Kind::kShared));
    EXPECT_FALSE(FileLock::Try(path));
  }
  EXPECT_TRUE(FileLock::Try(path));
}

TEST(Sha256, MatchesTheStandardAndSeparatesParts) {
  const TempDir folder;
  WriteFileAtomically(folder.path() / "f", "abc");
  EXPECT_EQ(Sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(Sha256OfFile(folder.path() / "f"), Sha256("abc"));
  EXPECT_NE(Sha256OfParts({"ab", "c"}), Sha256OfParts({"a", "bc"}));
}

}  // namespace
}  // namespace kverdict
