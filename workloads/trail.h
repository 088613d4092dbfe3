// Which CPUs a thread has been seen on.
#pragma once

#include <sched.h>

#include <bitset>
#include <cstdint>

#include "workloads/report.h"

namespace workload {

class Trail {
 public:
  void Look() {
    const int cpu = sched_getcpu();
    if (cpu == last_ || cpu < 0 || cpu >= kMostCpus) return;
    migrations_ += last_ >= 0 ? 1 : 0;
    seen_.set(cpu);
    last_ = cpu;
  }

  void Merge(const Trail& other) {
    migrations_ += other.migrations_;
    seen_ |= other.seen_;
  }

  std::int64_t migrations() const { return migrations_; }

  void AddTo(Report& report) const {
    constexpr int kExactBits = 53;  // Of a double.
    report.values["migrations"] = static_cast<double>(migrations_);
    report.values["cpus_seen"] = static_cast<double>(seen_.count());
    if ((seen_ >> kExactBits).none()) {
      report.values["cpu_mask"] = static_cast<double>(seen_.to_ullong());
    } else {
      report.withheld["cpu_mask"] = "it ran on a CPU above 52";
    }
  }

 private:
  static constexpr int kMostCpus = 8192;

  int last_ = -1;
  std::int64_t migrations_ = 0;
  std::bitset<kMostCpus> seen_;
};

}  // namespace workload
