#include "kernel/entry.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "util/interrupt.h"
#include "util/sha256.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr std::size_t kKeyDigits = 32;

fs::path CacheOf(const fs::path& entry) { return entry.parent_path().parent_path(); }

fs::path LockPath(const fs::path& cache, const std::string& name) {
  fs::create_directories(cache / "locks");
  return cache / "locks" / name;
}

void Walk(const fs::path& folder,
          const std::function<void(const fs::path&, const struct stat&)>& visit) {
  std::error_code error;
  for (fs::recursive_directory_iterator it(folder, error), end; !error && it != end;
       it.increment(error)) {
    ThrowIfInterrupted();
    struct stat status {};
    if (lstat(it->path().c_str(), &status) == 0) visit(it->path(), status);
  }
}

std::uintmax_t DiskUse(const fs::path& folder) {
  std::uintmax_t bytes = 0;
  Walk(folder, [&](const fs::path&, const struct stat& status) { bytes += status.st_blocks; });
  return bytes * S_BLKSIZE;
}

}  // namespace

std::string KeyOf(const std::vector<std::string>& parts) {
  return Sha256OfParts(parts).substr(0, kKeyDigits);
}

std::vector<fs::path> EntriesOf(const fs::path& cache, const std::string& kind) {
  std::vector<std::pair<fs::file_time_type, fs::path>> found;
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator(cache / kind, gone)) {
    const std::string name = entry.path().filename();
    if (name.size() >= kKeyDigits / 2 &&
        name.find_first_not_of("0123456789abcdef") == std::string::npos &&
        entry.is_directory(gone)) {
      found.emplace_back(entry.last_write_time(gone), entry.path());
    }
  }
  std::sort(found.rbegin(), found.rend());
  std::vector<fs::path> entries;
  entries.reserve(found.size());
  for (const auto& entry : found) entries.push_back(entry.second);
  return entries;
}

EntryLock LockEntry(const fs::path& entry) {
  if (!fs::is_directory(entry)) return nullptr;
  const FileLock cache_lock = LockCache(CacheOf(entry), FileLock::Kind::kShared);
  if (!fs::is_directory(entry)) return nullptr;
  return std::make_shared<FileLock>(FileLock::Take(entry, FileLock::Kind::kShared));
}

bool KeepEntry(const fs::path& entry, const std::function<EntryLock()>& make) {
  static std::mutex mutex;
  static std::map<fs::path, EntryLock> kept;
  const std::lock_guard one_thread(mutex);
  EntryLock& hold = kept[entry];
  if (hold) return true;
  const FileLock one_process = LockKey(CacheOf(entry), entry.filename());
  hold = LockEntry(entry);
  if (!hold) hold = make();
  MarkUsed(entry);
  return hold != nullptr;
}

void MarkUsed(const fs::path& entry) { utimensat(AT_FDCWD, entry.c_str(), nullptr, 0); }

void DiscardEntry(const fs::path& entry) {
  const FileLock cache_lock = LockCache(CacheOf(entry), FileLock::Kind::kExclusive);
  if (!fs::is_directory(entry)) return;
  // The name stays free, since nobody makes a staging folder while the cache is locked.
  const fs::path name = TempDir(CacheOf(entry) / "drafts").path();
  fs::rename(entry, name);
}

FileLock LockKey(const fs::path& cache, const std::string& name,
                 const std::function<void()>& on_wait) {
  const fs::path path = LockPath(cache, name);
  if (auto lock = FileLock::Try(path)) return std::move(*lock);
  if (on_wait) on_wait();
  return FileLock::Take(path);
}

FileLock LockCache(const fs::path& cache, FileLock::Kind kind) {
  return FileLock::Take(LockPath(cache, "gate"), kind);
}

Label LabelOf(const fs::path& entry) {
  const std::string text = fs::exists(entry / "label") ? ReadFile(entry / "label") : "";
  const std::vector<std::string_view> lines = Lines(text);
  const auto bytes = lines.size() == 3 ? ParseNumber(lines[1]) : std::nullopt;
  if (!bytes || *bytes < 0) return {.bytes = DiskUse(entry)};
  return {std::string(lines[0]), Words(lines[2]), static_cast<std::uintmax_t>(*bytes)};
}

StagingDir::StagingDir(const fs::path& cache) {
  const FileLock cache_lock = LockCache(cache, FileLock::Kind::kShared);
  folder_.emplace(cache / "drafts");
  lock_ = std::make_shared<FileLock>(FileLock::Take(path(), FileLock::Kind::kShared));
}

EntryLock StagingDir::Publish(const fs::path& entry, const std::string& description,
                              const std::vector<std::string>& needs) {
  WriteFileAtomically(path() / "label", fmt::format("{}\n{}\n{}\n", InertLine(description),
                                                    DiskUse(path()), fmt::join(needs, " ")));
  const FileLock cache_lock = LockCache(CacheOf(entry), FileLock::Kind::kShared);
  folder_->Publish(entry);
  return lock_;
}

std::string DigestOfFolder(const fs::path& folder, Depth depth) {
  std::vector<std::string> files;
  Walk(folder, [&](const fs::path& path, const struct stat& status) {
    if (!S_ISREG(status.st_mode)) return;
    std::string more;
    if (depth == Depth::kContent) more = Sha256OfFile(path);
    if (depth == Depth::kTimes) {
      more = fmt::format("{}.{}", status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    }
    files.push_back(fmt::format("{} {} {}", path.native().substr(folder.native().size()),
                                status.st_size, more));
  });
  std::sort(files.begin(), files.end());
  return Sha256OfParts(files);
}

}  // namespace kverdict
