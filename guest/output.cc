#include "guest/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <cerrno>

namespace kverdict::guest {
namespace {

constexpr off_t kTailSize = kOutputLimit;

}  // namespace

Tail ReadTail(const fs::path& path) {
  const Fd fd(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status {};
  if (fstat(fd.get(), &status) != 0) return {};
  const off_t size = std::min(status.st_size, kTailSize);
  Tail tail{std::string(size, '\0'), size < status.st_size};
  const ssize_t got = pread(fd.get(), tail.text.data(), size, status.st_size - size);
  tail.text.resize(std::max<ssize_t>(got, 0));
  return tail;
}

bool DropHead(const fs::path& path) {
  constexpr off_t kBlockSize = 512;
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || status.st_blocks * kBlockSize < 2 * kTailSize) {
    return false;
  }
  const Fd fd(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  return fallocate(fd.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
                   status.st_size - kTailSize) == 0;
}

void CheckOutputRoom() {
  struct statvfs room {};
  if (statvfs(kOutputDir.data(), &room) == 0 && room.f_blocks > 0 && room.f_bavail == 0) {
    throw Refused{{"keep up with the output of the jobs", ENOSPC, false}};
  }
}

}  // namespace kverdict::guest
