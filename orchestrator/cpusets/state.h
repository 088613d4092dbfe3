// A guest's cpusets at one moment, as its files give them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace kverdict {

using CpuMask = std::uint64_t;

// "0-2,5". Unset for anything else, and for a CPU above 63.
std::optional<CpuMask> ParseCpuMask(std::string_view text);
// "none" for no CPU.
std::string CpuListText(CpuMask mask);

enum class Partition { kMember, kRoot, kIsolated };

struct Cpuset {
  // What the user asked for.
  CpuMask cpus = 0, exclusive = 0;
  Partition partition = Partition::kMember;
  // What the kernel made of it.
  bool valid = false;  // A valid partition root.
  CpuMask effective = 0;
  CpuMask granted = 0;  // cpuset.cpus.exclusive.effective

  // The CPUs of which it would make a partition.
  CpuMask wanted() const { return exclusive != 0 ? exclusive : cpus; }
};

struct PlacedJob {
  std::string cpuset;
  CpuMask allowed = 0;
};

struct CpusetState {
  std::map<std::string, Cpuset> cpusets;  // The root is "", and its child "/a".
  std::map<std::string, PlacedJob> jobs;
  CpuMask online = 0;
  CpuMask isolated_at_boot = 0, tickless = 0;
  std::optional<CpuMask> isolated;  // cpuset.cpus.isolated, where the kernel has it.
  bool has_exclusive = false;       // The kernel has cpuset.cpus.exclusive.
  std::map<int, CpuMask> domains;   // What each CPU balances with. Empty if that is not known.
};

// From the files of a guest::CpusetSnapshot. Unset if one cannot be read.
std::optional<CpusetState> ReadCpusetState(const std::map<std::string, std::string>& files);

inline std::string ParentOfCpuset(const std::string& path) {
  return path.substr(0, path.rfind('/'));
}

inline bool IsBelowCpuset(const std::string& path, const std::string& ancestor) {
  return path.starts_with(ancestor + '/');
}

}  // namespace kverdict
