#include "guest/cgroups.h"

#include <sys/mount.h>
#include <sys/stat.h>

#include <cerrno>
#include <initializer_list>
#include <set>
#include <system_error>
#include <thread>

#include "guest/clock.h"
#include "guest/words.h"

namespace kverdict::guest {
namespace {

using namespace std::chrono_literals;

constexpr const char* kSubtreeControl = "cgroup.subtree_control";

// With the first of `choices` that the kernel accepts.
void MountHierarchy(const fs::path& path, const char* type,
                    std::initializer_list<const char*> choices, const char* what) {
  mkdir(path.c_str(), 0755);
  for (const char* options : choices) {
    if (mount(type, path.c_str(), type, 0, options) == 0) return;
  }
  const int error = errno;
  throw Refused{{std::string("mount ") + what, error}};
}

// The controllers whose files the trial writes or needs in `group` itself.
std::set<std::string> ControllersOf(const Trial& trial, const Cgroup& group) {
  const fs::path folder = CgroupPath(group.name);
  const std::string offered = ReadText(CgroupPath("cgroup.controllers")).text;
  std::set<std::string> controllers;
  const auto add = [&](const fs::path& path) {
    if (path.parent_path() != folder) return;
    const std::string file = path.filename();
    const std::string controller = file.substr(0, file.find('.'));
    if (HasWord(offered, controller)) controllers.insert(controller);
  };
  add(folder / "cpu.weight");
  for (const std::string& path : trial.needs) add(path);
  for (const Setting& setting : trial.settings) add(setting.path);
  for (const Cgroup& any : trial.cgroups) {
    for (const Setting& setting : any.settings) add(setting.path);
  }
  for (const Step& step : trial.steps) {
    if (step.action == Action::kWrite) add(step.path);
  }
  return controllers;
}

// Children come before their parents.
std::vector<fs::path> GroupsBelow(const fs::path& folder) {
  std::vector<fs::path> groups;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_directory()) groups.push_back(entry.path());
  }
  return {groups.rbegin(), groups.rend()};
}

}  // namespace

void MountCgroups(CgroupVersion version) {
  const bool v2 = version == CgroupVersion::kV2;
  // Without favordynmods, moving a process holds the agent for an RCU grace period.
  MountHierarchy(v2 ? kCgroupRoot : kAccountRoot, "cgroup2", {"favordynmods", ""}, "cgroup v2");
  if (v2) {
    MountHierarchy(kAccountRoot, "cgroup", {"cpuacct"}, "cpuacct (CONFIG_CGROUP_CPUACCT)");
  } else {
    // In cpuset_v2_mode a new group has its parent's CPUs, and gets back one that was unplugged.
    MountHierarchy(kCgroupRoot, "cgroup", {"cpu,cpuacct,cpuset,cpuset_v2_mode", "cpu,cpuacct"},
                   "cgroup v1 with cpu and cpuacct");
  }
}

fs::path CgroupPath(const std::string& name) {
  return name.empty() ? fs::path(kCgroupRoot) : fs::path(kCgroupRoot) / name;
}

void MakeCgroup(CgroupVersion version, const Trial& trial, const Cgroup& cgroup) {
  if (version == CgroupVersion::kV2) {
    const std::set<std::string> controllers = ControllersOf(trial, cgroup);
    fs::path ancestor = kCgroupRoot;
    for (const fs::path& part : fs::path(cgroup.name)) {
      for (const auto& name : controllers) MustWrite(ancestor / kSubtreeControl, '+' + name);
      ancestor /= part;
    }
  }
  if (mkdir(CgroupPath(cgroup.name).c_str(), 0755) != 0) {
    const int error = errno;
    throw Refused{{"create cgroup " + cgroup.name, error}};
  }
}

void RemoveCgroup(const std::string& name) {
  if (rmdir(CgroupPath(name).c_str()) != 0) {
    const int error = errno;
    throw Refused{{"remove cgroup " + name, error}};
  }
}

bool GoesWithCgroups(const fs::path& path) {
  if (!IsBelow(path, kCgroupRoot)) return false;
  return path.parent_path() != kCgroupRoot ||
         HasWord("cgroup.subtree_control cgroup.procs cgroup.threads tasks",
                 path.filename().native());
}

void LiftCgroupLimits(CgroupVersion version) {
  for (const fs::path& group : GroupsBelow(kCgroupRoot)) {
    if (version == CgroupVersion::kV2) {
      WriteText(group / "cpu.max", "max");
      WriteText(group / "cgroup.freeze", "0");
    } else {
      WriteText(group / "cpu.cfs_quota_us", "-1");
    }
  }
}

void ResetCgroups(CgroupVersion version) {
  // A task that has been reaped can stay in its group until it has left its CPU.
  const Nanos deadline = Now() + 1s;
  for (const fs::path root : {kCgroupRoot, kAccountRoot}) {
    for (const fs::path& group : GroupsBelow(root)) {
      while (rmdir(group.c_str()) != 0) {
        const std::error_code error(errno, std::generic_category());
        if (Now() > deadline) throw std::system_error(error, "cannot remove " + group.string());
        std::this_thread::sleep_for(5ms);
      }
    }
  }
  if (version == CgroupVersion::kV1) return;
  const fs::path control = CgroupPath(kSubtreeControl);
  const std::string enabled = ReadText(control).text;
  std::string_view rest = enabled;
  for (auto name = TakeWord(rest); !name.empty(); name = TakeWord(rest)) {
    if (const int error = WriteText(control, '-' + std::string(name))) {
      throw std::system_error(error, std::generic_category(), "cannot empty " + control.string());
    }
  }
}

}  // namespace kverdict::guest
