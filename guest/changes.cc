#include "guest/changes.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "guest/cgroups.h"
#include "guest/scratch.h"

namespace kverdict::guest {
namespace {

bool Exists(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }

// A failure shows in the write that follows.
void Touch(const fs::path& path) { mknod(path.c_str(), S_IFREG | 0644, 0); }

}  // namespace

Changes::Changes(const Trial& trial, CgroupVersion version) : trial_(trial), version_(version) {
  originals_.RememberScheduler();
}

std::vector<std::string> Changes::SetUp() {
  for (const Cgroup& cgroup : trial_.cgroups) {
    if (!cgroup.deferred) MakeCgroup(version_, trial_, cgroup);
  }
  if (auto missing = MissingNeeds(); !missing.empty()) return missing;
  for (const auto& script : trial_.scripts) WriteScript(script.first, script.second);
  for (const Setting& setting : trial_.settings) Write(setting.path, setting.value);
  for (const Cgroup& cgroup : trial_.cgroups) {
    if (cgroup.deferred) continue;
    for (const Setting& setting : cgroup.settings) Write(setting.path, setting.value);
  }
  return {};
}

std::vector<std::string> Changes::MissingNeeds() const {
  // A deferred group exists for a moment if one of its files is asked for.
  std::vector<std::string> borrowed;
  for (const Cgroup& cgroup : trial_.cgroups) {
    const auto inside = [&](const auto& need) { return IsBelow(need, CgroupPath(cgroup.name)); };
    if (!cgroup.deferred || std::ranges::none_of(trial_.needs, inside)) continue;
    MakeCgroup(version_, trial_, cgroup);
    borrowed.push_back(cgroup.name);
  }
  std::vector<std::string> missing;
  std::ranges::remove_copy_if(trial_.needs, std::back_inserter(missing), Exists);
  std::for_each(borrowed.rbegin(), borrowed.rend(), RemoveCgroup);
  return missing;
}

void Changes::WriteScript(const fs::path& path, const std::string& text) {
  if (Exists(path)) {
    originals_.Remember(path);
  } else {
    std::error_code shows_in_the_write;
    fs::create_directories(path.parent_path(), shows_in_the_write);
    Touch(path);
    new_scripts_.push_back(path);
  }
  if (const int error = WriteText(path, text)) {
    throw Refused{{"write the script " + path.string(), error, false}};
  }
  chmod(path.c_str(), 0755);
}

void Changes::Write(const fs::path& path, const std::string& text) {
  if (IsScratch(path)) {
    Touch(path);
  } else if (!GoesWithCgroups(path)) {
    const std::lock_guard lock(mutex_);
    originals_.Remember(path);
  }
  MustWrite(path, text);
}

void Changes::Create(const std::string& name) {
  const auto cgroup = std::ranges::find(trial_.cgroups, name, &Cgroup::name);
  if (cgroup == trial_.cgroups.end()) {
    throw Refused{{"find a cgroup named '" + name + "'", EINVAL, false}};
  }
  MakeCgroup(version_, trial_, *cgroup);
  for (const Setting& setting : cgroup->settings) Write(setting.path, setting.value);
}

void Changes::Undo() const {
  // On 6.12 a fair server can no longer be lowered once the domains have been rebuilt. Removing a
  // cpuset does that, and so does merely reading sched_rt_runtime_us.
  originals_.TryToRestoreWritten();
  ResetCgroups(version_);
  ResetScratch();
  originals_.Restore();
  for (const fs::path& script : new_scripts_) fs::remove(script);
}

}  // namespace kverdict::guest
