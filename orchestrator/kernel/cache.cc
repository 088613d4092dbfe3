#include "kernel/cache.h"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "kernel/entry.h"
#include "util/error.h"
#include "util/interrupt.h"

namespace kverdict {
namespace {

struct Listed {
  CacheEntry entry;
  std::vector<std::string> needs;

  std::string name() const { return entry.kind + "/" + entry.key; }
};

// The least recently used first. The caller has locked the cache.
std::vector<Listed> Inventory(const fs::path& cache) {
  std::vector<Listed> all;
  for (const char* kind : {"boots", "kernels", "sources", "packages", "programs"}) {
    for (const fs::path& path : EntriesOf(cache, kind)) {
      const Label label = LabelOf(path);
      all.push_back(
          {{kind, path.filename(), label.description, label.bytes, fs::last_write_time(path)},
           label.needs});
    }
  }
  std::ranges::stable_sort(all, {}, [](const Listed& listed) { return listed.entry.last_used; });
  return all;
}

// Moves into `bin` the staging folders that no living process holds.
void SweepStagingDirs(const fs::path& cache, const fs::path& bin) {
  for (const auto& staging : fs::directory_iterator(cache / "drafts")) {
    // Their owners remove them without the lock, so one may vanish at any time.
    std::error_code gone;
    try {
      if (FileLock::Try(staging.path() / ".")) {
        fs::rename(staging.path(), bin / staging.path().filename(), gone);
      }
    } catch (const HostError&) {
      continue;
    }
  }
}

}  // namespace

fs::path CacheDirectory() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value == nullptr ? "" : value);
  };
  if (const fs::path own = variable("KVERDICT_CACHE"); !own.empty()) return fs::absolute(own);
  if (const fs::path xdg = variable("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg / "kverdict";
  if (const fs::path home = variable("HOME"); !home.empty()) {
    return fs::absolute(home / ".cache/kverdict");
  }
  throw HostError("there is no place for the cache, since HOME is not set", "set KVERDICT_CACHE");
}

std::vector<CacheEntry> ListCache(const fs::path& cache) {
  if (!fs::exists(cache)) return {};
  const FileLock cache_lock = LockCache(cache, FileLock::Kind::kShared);
  std::vector<CacheEntry> entries;
  for (const Listed& listed : Inventory(cache)) entries.push_back(listed.entry);
  return entries;
}

std::vector<CacheEntry> PruneCache(const fs::path& cache, std::uintmax_t limit) {
  if (!fs::exists(cache)) return {};
  // Deleting a source takes seconds, so it happens as the bin goes, after the cache is unlocked.
  const StagingDir bin(cache);
  const FileLock cache_lock = LockCache(cache, FileLock::Kind::kExclusive);
  SweepStagingDirs(cache, bin.path());

  std::vector<Listed> all = Inventory(cache);
  std::uintmax_t total = 0;
  std::map<std::string, int> needed;
  for (const Listed& listed : all) {
    total += listed.entry.bytes;
    for (const std::string& name : listed.needs) ++needed[name];
  }

  std::vector<CacheEntry> removed;
  for (std::size_t i = 0; i < all.size() && total > limit;) {
    ThrowIfInterrupted();
    Listed& listed = all[i++];
    const fs::path path = cache / listed.name();
    if (needed[listed.name()] > 0 || !fs::exists(path) || !FileLock::Try(path)) continue;
    fs::rename(path, bin.path() / (listed.entry.kind + listed.entry.key));
    total -= listed.entry.bytes;
    removed.push_back(listed.entry);
    for (const std::string& name : listed.needs) {
      if (--needed[name] == 0) i = 0;  // An older entry may have come free.
    }
  }
  return removed;
}

}  // namespace kverdict
