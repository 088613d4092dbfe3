// A lock between processes and between threads, which the kernel drops when its holder dies.
#pragma once

#include <filesystem>
#include <optional>
#include <utility>

#include "util/fd.h"

namespace kverdict {

class FileLock {
 public:
  enum class Kind { kExclusive, kShared };

  // `path` may be any readable file or folder; if there is none, an empty file is made.
  static std::optional<FileLock> Try(const std::filesystem::path& path,
                                     Kind kind = Kind::kExclusive);

  // Waits, but not through an interrupt.
  static FileLock Take(const std::filesystem::path& path, Kind kind = Kind::kExclusive);

 private:
  explicit FileLock(Fd fd) : fd_(std::move(fd)) {}

  Fd fd_;
};

}  // namespace kverdict
