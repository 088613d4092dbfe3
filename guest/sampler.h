// Reads the counters of the CPUs and of a trial's cgroups, as cheaply as the kernel allows.
#pragma once

#include <string>
#include <vector>

#include "guest/kernel_file.h"

namespace kverdict::guest {

class Sampler {
 public:
  Sampler(const std::vector<Cgroup>& cgroups, CgroupVersion version);

  // Sets the cgroups, the CPUs and the context switches.
  void Read(Sample& sample);

 private:
  // A file that holds one time.
  struct TimeFile {
    WatchedFile file;
    std::optional<Nanos> CgroupSample::*counter;
    Nanos unit;
  };
  struct Group {
    std::string name;
    WatchedFile stat;
    std::optional<WatchedFile> max;
    std::vector<TimeFile> times;
  };

  WatchedFile proc_stat_{"/proc/stat"};
  std::vector<Group> groups_;
};

}  // namespace kverdict::guest
