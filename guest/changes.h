// What a trial does to the guest apart from running jobs, kept so that it can be undone.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "guest/originals.h"

namespace kverdict::guest {

// Whatever fails throws Refused, except Undo.
class Changes {
 public:
  Changes(const Trial& trial, CgroupVersion version);

  // Makes the cgroups and returns the needs that are missing. If none is, writes the scripts and
  // the settings.
  std::vector<std::string> SetUp();

  void Write(const fs::path& path, const std::string& text);

  // Makes a cgroup of the trial, with its settings.
  void Create(const std::string& name);

  // Once no job is left. Throws std::exception.
  void Undo() const;

 private:
  std::vector<std::string> MissingNeeds() const;
  void WriteScript(const fs::path& path, const std::string& text);

  const Trial& trial_;
  CgroupVersion version_;
  std::mutex mutex_;  // For `originals_`, since steps may run at once.
  Originals originals_;
  std::vector<fs::path> new_scripts_;
};

}  // namespace kverdict::guest
