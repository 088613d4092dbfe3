// Programs that the host's release lacks, or has too old: fetched from Debian into the cache.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "kernel/entry.h"

namespace kverdict {

struct DebianTool {
  std::vector<std::string> packages;
  std::string suite;
  std::string architecture;                    // As dpkg names it. Empty: the host's.
  bool with_dependencies = false;              // The C library too.
  std::map<std::string, std::string> scripts;  // To put beside the packages' files, by name.
};

bool HasTool(const DebianTool& tool, const fs::path& cache);

// The folder that it is unpacked in, which is kept while this process lives. Uses the network only
// the first time. Throws HostError.
fs::path FetchTool(const DebianTool& tool, const fs::path& cache);

}  // namespace kverdict
