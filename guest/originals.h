// What files held before a trial changed them, and how to put that back.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "guest/kernel_file.h"

namespace kverdict::guest {

// The writes that take `path` from reading `current` to reading `original`.
std::vector<std::string> RestoringWrites(const fs::path& path, std::string_view original,
                                         std::string_view current);

class Originals {
 public:
  // Only the first call for a path counts. A file that cannot be read has nothing to put back.
  void Remember(const fs::path& path);

  // Which CPUs are online and the scheduler's knobs, which jobs change without telling the agent.
  void RememberScheduler();

  // Those that were remembered after that. It reads no other file.
  void TryToRestoreWritten() const;

  // Throws std::exception if a file that still exists does not read as it did.
  void Restore() const;

 private:
  std::vector<Setting> files_;
  std::size_t unwritten_ = 0;  // How many of the first are from RememberScheduler().
};

}  // namespace kverdict::guest
