// One entry of the cache: making it, using it and taking it away, beside other processes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "util/files.h"
#include "util/lock.h"

namespace kverdict {

// While a copy lives, the entry is not pruned, nor any that it is layered on.
using EntryLock = std::shared_ptr<FileLock>;

// The name of the entry that is made of `parts`.
std::string KeyOf(const std::vector<std::string>& parts);

// The folders of one kind that are named as entries are, the most recently used first.
std::vector<fs::path> EntriesOf(const fs::path& cache, const std::string& kind);

// Null if there is no such entry.
EntryLock LockEntry(const fs::path& entry);

// Calls `make` if there is no such entry, and keeps the entry from pruning while this process
// lives. False if `make` gave null.
bool KeepEntry(const fs::path& entry, const std::function<EntryLock()>& make);

void MarkUsed(const fs::path& entry);

// Frees the key at once. The files go when the cache is pruned and nobody holds them.
void DiscardEntry(const fs::path& entry);

// Whoever makes what `name` stands for takes this first. Calls `on_wait` if it has to wait.
FileLock LockKey(const fs::path& cache, const std::string& name,
                 const std::function<void()>& on_wait = {});

// Pruning takes this exclusively, so that it never sees a folder between its making and its lock.
FileLock LockCache(const fs::path& cache, FileLock::Kind kind);

struct Label {
  std::string description;
  std::vector<std::string> needs;  // The entries that it is layered on, as KIND/KEY.
  std::uintmax_t bytes = 0;
};

// An entry that was published without a label is measured.
Label LabelOf(const fs::path& entry);

// The folder of an entry in the making. It is removed unless published; if we die, the next pruning
// does that.
class StagingDir {
 public:
  explicit StagingDir(const fs::path& cache);

  const fs::path& path() const { return folder_->path(); }

  EntryLock Publish(const fs::path& entry, const std::string& description,
                    const std::vector<std::string>& needs = {});

 private:
  EntryLock lock_;
  std::optional<TempDir> folder_;
};

// A digest of the names and sizes under `folder`, and of as much more as is asked.
enum class Depth { kSizes, kTimes, kContent };
std::string DigestOfFolder(const fs::path& folder, Depth depth);

}  // namespace kverdict
