// The tarball of a Debian linux-source package, whether or not the host's release has the package.
#pragma once

#include <optional>
#include <string>

#include "kernel/apt.h"
#include "kernel/entry.h"

namespace kverdict {

struct SourcePackage {
  fs::path tarball;
  std::string version;  // Empty if dpkg does not know the tarball in /usr/src.
  EntryLock in_use;     // Null if it is installed.
};

// The installed one, or else the one that was fetched earlier. Uses no network.
std::optional<SourcePackage> FindSourcePackage(const std::string& name, const fs::path& cache);

// Downloads it into the cache: from the host's apt sources, or else from other Debian releases on
// the same mirror, which `keyring` must have signed. Changes nothing of the host's and needs no
// privilege. Throws InputError if no release has it, and HostError if apt cannot tell.
SourcePackage FetchSourcePackage(const std::string& name, const fs::path& cache,
                                 const fs::path& keyring = kDebianKeyring);

}  // namespace kverdict
