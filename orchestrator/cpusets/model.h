// What cgroup-v2.rst says that cpusets must be. Pure.
//
// The document leaves open when some partitions become invalid. So the model takes from the guest
// which partitions are valid, checks that the document allows this, and works out the rest.
#pragma once

#include <set>
#include <vector>

#include "cpusets/state.h"

namespace kverdict {

struct BrokenRule {
  std::string rule, promise;
  std::string cpuset;
  std::string what, found, wanted;
};

// A step that the kernel has carried out.
struct CpusetChange {
  enum class Kind { kCpus, kExclusive, kPartition, kOffline, kOnline, kMove, kOther };

  Kind kind = Kind::kOther;  // kOther may change anything below `cpuset`, as its removal does.
  std::string cpuset;
  CpuMask cpus = 0;
  Partition partition = Partition::kMember;
};

// What must hold at any moment. `unconfined` names the jobs that were never given a mask of their
// own, and so have all the CPUs of their cpuset.
std::optional<BrokenRule> CheckCpusetState(const CpusetState& state,
                                           const std::set<std::string>& unconfined);

// What must hold of the way from one state to the next. The changes were made at the same moment.
std::optional<BrokenRule> CheckCpusetChange(const CpusetState& before,
                                            const std::vector<CpusetChange>& changes,
                                            const CpusetState& after);

}  // namespace kverdict
