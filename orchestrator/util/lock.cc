#include "util/lock.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <thread>

#include "util/error.h"
#include "util/interrupt.h"

namespace kverdict {

std::optional<FileLock> FileLock::Try(const std::filesystem::path& path, Kind kind) {
  const int create = std::filesystem::exists(path) ? 0 : O_CREAT;
  Fd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC | create, 0666));
  if (!fd) ThrowErrno("cannot open the lock " + path.string());
  if (flock(fd.get(), (kind == Kind::kShared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0) {
    return FileLock(std::move(fd));
  }
  if (errno != EWOULDBLOCK) ThrowErrno("cannot lock " + path.string());
  return std::nullopt;
}

FileLock FileLock::Take(const std::filesystem::path& path, Kind kind) {
  while (true) {
    if (auto lock = Try(path, kind)) return std::move(*lock);
    ThrowIfInterrupted();
    std::this_thread::sleep_for(kPollInterval);
  }
}

}  // namespace kverdict
