// What the tracer in QEMU is told to read in a kernel, and what it read. See vm/tracer.cc.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kernel/kernel.h"
#include "kernel/symbols.h"

namespace kverdict {

struct Sighting {
  enum class Kind {
    kSwitch,
    kWake,
    kFork,
    kMigration,
    kThrottle,
    kUnthrottle,
    kOffline,
    kOnline,
    kRelease,  // The agent lets a job start.
    kSplat,
    kAskedFor,
    kCalls,
  };

  Kind kind = Kind::kSwitch;
  double time = 0;  // Since the boot.
  int vcpu = 0;     // The tracer's number, which is not the kernel's.
  int cpu = 0, pid = 0;
  std::string name;  // Of a task, a group or a function.
  // Of a switch, whose `pid` is the next task's.
  bool preempted = false;  // The task before it.
  int priority = 0;
  double weight = 0, group_weight = 0, slice = 0;
  std::map<std::string, double> calls;  // From `time` to the next such sighting.
};

// What a kernel's files say of the things that are read.
struct KernelLayout {
  Functions symbols;
  std::map<std::string, std::int64_t> offsets;  // By "STRUCT.FIELD".
  std::vector<std::string> scheduler;           // Its functions.
};

// Throws HostError.
KernelLayout LayoutOf(const Kernel& kernel, const std::vector<std::string>& make,
                      const BuildSettings& settings);

class Probes {
 public:
  // `asked_for` are functions. One that this kernel lacks is never seen.
  Probes(KernelLayout layout, const std::vector<std::string>& asked_for);

  std::string Orders(int trial) const;
  // Takes any bytes.
  std::vector<Sighting> Read(std::string_view output) const;

  bool Has(const std::string& function) const;
  const SymbolTable& symbols() const { return table_; }
  std::vector<std::string> CountedFunctions() const;

 private:
  void AddSightings(const std::vector<std::uint64_t>& numbers, std::vector<Sighting>& all) const;

  KernelLayout layout_;
  SymbolTable table_;
  std::map<std::uint64_t, std::size_t> probed_;  // To its index among the probes.
  std::map<std::uint64_t, std::string> asked_for_, counted_;
};

}  // namespace kverdict
