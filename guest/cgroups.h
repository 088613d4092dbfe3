// The hierarchy at kCgroupRoot, which trials test, and a second one that holds a group for each
// job.
#pragma once

#include <string>
#include <vector>

#include "guest/kernel_file.h"

namespace kverdict::guest {

// Whichever of cpuacct (v1) and a v2 hierarchy without controllers the plan leaves free. Neither
// has a say in scheduling, and either gives a job's processes and their CPU time in one read.
inline constexpr std::string_view kAccountRoot = "/run/kverdict/accounts";

// Mounts both. Throws Refused.
void MountCgroups(CgroupVersion version);

fs::path CgroupPath(const std::string& name);

// Makes the folder, with the controllers that `trial` uses in it. Throws Refused.
void MakeCgroup(CgroupVersion version, const Trial& trial, const Cgroup& cgroup);

// Throws Refused.
void RemoveCgroup(const std::string& name);

// Whether a write to `path` is undone by ResetCgroups.
bool GoesWithCgroups(const fs::path& path);

// Lets every group run, since a task that is throttled or frozen cannot even exit.
void LiftCgroupLimits(CgroupVersion version);

// Removes every group, whoever made it. Throws std::exception.
void ResetCgroups(CgroupVersion version);

}  // namespace kverdict::guest
