#include "cpusets/model.h"

#include <algorithm>
#include <array>
#include <bit>

namespace kverdict {
namespace {

struct ModelRule {
  const char* name;
  const char* promise;
};

constexpr ModelRule kExclusiveEffective{
    "cpuset-exclusive-effective",
    "A partition has the exclusive CPUs that it asks for and its parent has, and no others."};
constexpr ModelRule kExclusivity{"cpuset-exclusivity",
                                 "No exclusive CPU is given to two siblings or two partitions."};
constexpr ModelRule kValidity{"cpuset-partition-validity",
                              "A valid partition has exclusive CPUs, and its parent is a valid "
                              "partition or it is below none."};
constexpr ModelRule kEffective{"cpuset-effective",
                               "A cpuset has the online CPUs that it asks for and is granted, less "
                               "those of partitions below."};
constexpr ModelRule kIsolated{"cpuset-isolated",
                              "cpuset.cpus.isolated lists the CPUs of the isolated partitions."};
constexpr ModelRule kAffinity{"cpuset-affinity", "A task may run just where its cpuset allows."};
constexpr ModelRule kDomains{
    "cpuset-domains", "A CPU is balanced with the rest of its partition, unless that is isolated."};
constexpr ModelRule kReadsBack{"cpuset-reads-back",
                               "What was written to a cpuset stays until the next write."};
constexpr ModelRule kGranted{"cpuset-partition-granted",
                             "A partition that meets every condition and has no rival is valid."};
constexpr ModelRule kKept{"cpuset-partition-kept",
                          "A partition stays valid through a change that does not concern it."};

using Kind = CpusetChange::Kind;

bool Within(CpuMask part, CpuMask whole) { return (part & ~whole) == 0; }

const char* PartitionText(Partition partition) {
  return std::array{"member", "root", "isolated"}.at(static_cast<std::size_t>(partition));
}

bool Related(const std::string& a, const std::string& b) {
  return a == b || IsBelowCpuset(a, b) || IsBelowCpuset(b, a);
}

bool AreSiblings(const std::string& a, const std::string& b) {
  return a != b && !a.empty() && !b.empty() && ParentOfCpuset(a) == ParentOfCpuset(b);
}

// The valid partition that a cpuset belongs to.
std::string PartitionOf(std::string path, const CpusetState& state) {
  while (!state.cpusets.at(path).valid) path = ParentOfCpuset(path);
  return path;
}

// Keeps the first rule that is broken, since the others may only follow from it.
class Findings {
 public:
  void Expect(bool holds, const ModelRule& rule, const std::string& cpuset, const std::string& what,
              const std::string& found, const std::string& wanted) {
    if (!holds && !broken)
      broken = {rule.name, rule.promise, cpuset.empty() ? "/" : cpuset, what, found, wanted};
  }

  void ExpectBetween(CpuMask least, CpuMask found, CpuMask most, const ModelRule& rule,
                     const std::string& cpuset, const std::string& what) {
    Expect(Within(least, found) && Within(found, most), rule, cpuset, what, CpuListText(found),
           least == most          ? CpuListText(least)
           : !Within(found, most) ? "within " + CpuListText(most)
                                  : "at least " + CpuListText(least));
  }

  std::optional<BrokenRule> broken;
};

class StateChecker : public Findings {
 public:
  explicit StateChecker(const CpusetState& state) : state_(state) {}

  void CheckCpusets() {
    for (const auto& [path, cpuset] : state_.cpusets) {
      if (path.empty()) continue;
      CheckValidity(path, cpuset);
      CheckExclusive(path, cpuset);
    }
    for (const auto& [path, cpuset] : state_.cpusets) {
      const CpuMask effective = EffectiveOf(path, cpuset);
      ExpectBetween(effective, cpuset.effective, effective, kEffective, path,
                    path.empty()   ? "the root's cpuset.cpus.effective"
                    : cpuset.valid ? "a partition's cpuset.cpus.effective"
                                   : "a member's cpuset.cpus.effective");
    }
  }

  void CheckIsolated() {
    if (!state_.isolated) return;
    CpuMask isolated = 0;
    for (const auto& [path, cpuset] : state_.cpusets) {
      if (cpuset.valid && cpuset.partition == Partition::kIsolated) isolated |= KeptBy(path);
    }
    // The document does not say whether it lists CPUs that are offline or were isolated at boot.
    ExpectBetween(isolated & state_.online, *state_.isolated, isolated | state_.isolated_at_boot,
                  kIsolated, "", "cpuset.cpus.isolated");
  }

  void CheckJobs(const std::set<std::string>& unconfined) {
    for (const auto& [name, job] : state_.jobs) {
      // A job may have made a cpuset of its own.
      if (!state_.cpusets.contains(job.cpuset)) continue;
      const CpuMask effective = state_.cpusets.at(job.cpuset).effective;
      // A task of the root starts on the CPUs that were not isolated at boot.
      const CpuMask least = unconfined.contains(name) ? effective & ~state_.isolated_at_boot : 0;
      Expect(effective != 0, kAffinity, job.cpuset, "cpuset.cpus.effective with a task in it",
             "none", "some CPU");
      ExpectBetween(least, job.allowed, effective, kAffinity, job.cpuset, "a task's affinity");
    }
  }

  void CheckDomains() {
    for (const auto& [path, cpuset] : state_.cpusets) {
      if (!cpuset.valid) continue;
      const CpuMask balanced = cpuset.partition == Partition::kIsolated
                                   ? 0
                                   : cpuset.effective & ~state_.isolated_at_boot;
      for (const auto& [cpu, span] : state_.domains) {
        const CpuMask own = CpuMask{1} << cpu;
        if ((cpuset.effective & own) == 0) continue;
        const CpuMask wanted = (balanced & own) != 0 ? balanced : own;
        ExpectBetween(wanted, span, wanted, kDomains, path, "the span of a CPU's widest domain");
      }
    }
  }

 private:
  // The exclusive CPUs of a valid partition that it has not handed on.
  CpuMask KeptBy(const std::string& path) const {
    CpuMask kept = state_.cpusets.at(path).granted;
    for (const auto& [other, cpuset] : state_.cpusets) {
      if (cpuset.valid && IsBelowCpuset(other, path)) kept &= ~cpuset.granted;
    }
    return kept;
  }

  CpuMask EffectiveOf(const std::string& path, const Cpuset& cpuset) const {
    if (cpuset.valid) return KeptBy(path) & state_.online;
    const CpuMask offered = state_.cpusets.at(ParentOfCpuset(path)).effective;
    return (cpuset.cpus & offered) != 0 ? cpuset.cpus & offered : offered;
  }

  void CheckValidity(const std::string& path, const Cpuset& cpuset) {
    if (!cpuset.valid) return;
    const std::string parent = ParentOfCpuset(path), above = PartitionOf(parent, state_);
    Expect(above == parent || above.empty(), kValidity, path,
           "a remote partition below a partition", "valid", "invalid");
    Expect(cpuset.granted != 0, kValidity, path, "a partition with no exclusive CPU", "valid",
           "invalid");
    if (cpuset.partition == Partition::kRoot) {
      ExpectBetween(0, KeptBy(path) & state_.isolated_at_boot, 0, kValidity, path,
                    "what a balanced partition has of isolcpus");
    }
  }

  void CheckExclusive(const std::string& path, const Cpuset& cpuset) {
    const CpuMask most = cpuset.wanted() & state_.cpusets.at(ParentOfCpuset(path)).granted;
    CpuMask least = cpuset.valid ? most : 0;
    for (const auto& [other_path, other] : state_.cpusets) {
      const bool sibling = AreSiblings(path, other_path);
      if (sibling) least &= ~(other.exclusive | other.granted);
      if (sibling) {
        ExpectBetween(0, cpuset.exclusive & other.exclusive, 0, kExclusivity, path,
                      "what its cpuset.cpus.exclusive shares with a sibling's");
      }
      if (cpuset.valid && other.valid && !Related(path, other_path)) {
        ExpectBetween(0, cpuset.granted & other.granted, 0, kExclusivity, path,
                      "what it shares with another partition");
      }
    }
    // A CPU that a sibling has let go of need not come back by itself.
    if (cpuset.exclusive == 0) least = 0;
    // What an invalid partition retains is left open.
    if (!cpuset.valid && cpuset.partition != Partition::kMember) return;
    ExpectBetween(least, cpuset.granted, most, kExclusiveEffective, path,
                  cpuset.valid ? "a partition's cpuset.cpus.exclusive.effective"
                               : "a member's cpuset.cpus.exclusive.effective");
  }

  const CpusetState& state_;
};

class ChangeChecker : public Findings {
 public:
  ChangeChecker(const CpusetState& before, const std::vector<CpusetChange>& changes)
      : before_(before), changes_(changes) {}

  void Check(const std::string& path, const Cpuset& was, const Cpuset& now) {
    const auto remakes = [&](const CpusetChange& change) {
      return change.kind == Kind::kOther &&
             (path == change.cpuset || IsBelowCpuset(path, change.cpuset));
    };
    if (std::ranges::any_of(changes_, remakes)) return;
    ReadsBack(path, Kind::kCpus, "cpuset.cpus", &CpusetChange::cpus, was.cpus, now.cpus,
              CpuListText);
    ReadsBack(path, Kind::kExclusive, "cpuset.cpus.exclusive", &CpusetChange::cpus, was.exclusive,
              now.exclusive, CpuListText);
    ReadsBack(path, Kind::kPartition, "cpuset.cpus.partition", &CpusetChange::partition,
              was.partition, now.partition, PartitionText);
    const auto spares = [&](const CpusetChange& change) { return Spares(change, path, was); };
    if (was.valid && changes_.size() <= 1 && std::ranges::all_of(changes_, spares))
      Expect(now.valid, kKept, path, "the partition", "invalid", "valid");
    if (changes_.size() == 1 && changes_[0].kind == Kind::kPartition &&
        changes_[0].cpuset == path && MustBeGranted(path, was, changes_[0].partition)) {
      Expect(now.valid, kGranted, path, "the new partition", "invalid", "valid");
    }
  }

 private:
  template <typename T>
  void ReadsBack(const std::string& path, Kind kind, const char* file, T CpusetChange::*value,
                 T was, T now, auto text) {
    std::vector<T> allowed;
    for (const CpusetChange& change : changes_) {
      if (change.kind == kind && change.cpuset == path) allowed.push_back(change.*value);
    }
    if (allowed.empty()) allowed.push_back(was);
    Expect(std::ranges::count(allowed, now) > 0, kReadsBack, path, file, text(now),
           text(allowed[0]));
  }

  bool Spares(const CpusetChange& change, const std::string& path, const Cpuset& partition) const {
    if (change.kind == Kind::kOnline || change.kind == Kind::kMove) return true;
    if (change.kind == Kind::kOffline) {
      // Unless some partition loses its last CPU.
      return std::ranges::none_of(before_.cpusets, [&](const auto& entry) {
        return entry.second.valid && Within(entry.second.effective, change.cpus);
      });
    }
    if (Related(change.cpuset, path) || !before_.cpusets.contains(change.cpuset)) return false;
    const Cpuset& changed = before_.cpusets.at(change.cpuset);
    // The partition rests on its ancestors' CPUs too.
    CpuMask needed = partition.wanted();
    for (std::string above = path; !above.empty(); above = ParentOfCpuset(above))
      needed |= before_.cpusets.at(above).cpus | before_.cpusets.at(above).exclusive;
    return ((changed.cpus | changed.exclusive | change.cpus) & needed) == 0 &&
           change.kind != Kind::kOther;
  }

  bool MustBeGranted(const std::string& path, const Cpuset& was, Partition asked) const {
    const std::string parent = ParentOfCpuset(path), above = PartitionOf(parent, before_);
    const Cpuset& giver = before_.cpusets.at(above);
    const CpuMask wanted = was.wanted();
    const bool local = above == parent;
    if (was.partition != Partition::kMember || asked == Partition::kMember || wanted == 0 ||
        !Within(wanted, giver.effective) || wanted == giver.effective ||
        (!local && (!above.empty() || was.granted != wanted))) {
      return false;
    }
    // Some kernels keep CPUs for housekeeping, and allow no balancing below an isolated partition.
    if ((before_.isolated_at_boot | before_.tickless) != 0 || giver.partition != Partition::kRoot)
      return false;
    return std::ranges::none_of(before_.cpusets, [&](const auto& entry) {
      const auto& [other_path, other] = entry;
      if (IsBelowCpuset(other_path, path)) return other.partition != Partition::kMember;
      return AreSiblings(path, other_path) &&
             ((other.cpus | other.exclusive) & (wanted | was.cpus)) != 0;
    });
  }

  const CpusetState& before_;
  const std::vector<CpusetChange>& changes_;
};

}  // namespace

std::optional<BrokenRule> CheckCpusetState(const CpusetState& state,
                                           const std::set<std::string>& unconfined) {
  StateChecker checker(state);
  checker.CheckCpusets();
  checker.CheckIsolated();
  checker.CheckJobs(unconfined);
  checker.CheckDomains();
  return checker.broken;
}

std::optional<BrokenRule> CheckCpusetChange(const CpusetState& before,
                                            const std::vector<CpusetChange>& changes,
                                            const CpusetState& after) {
  ChangeChecker checker(before, changes);
  for (const auto& [path, now] : after.cpusets) {
    if (!path.empty() && before.cpusets.contains(path))
      checker.Check(path, before.cpusets.at(path), now);
  }
  return checker.broken;
}

}  // namespace kverdict
