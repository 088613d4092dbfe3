// Downloading from Debian, with no privilege and no change to the host.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "util/files.h"
#include "util/process.h"

namespace kverdict {

inline constexpr const char* kDebianKeyring = "/usr/share/keyrings/debian-archive-keyring.gpg";
inline constexpr const char* kMirrorVariable = "KVERDICT_DEBIAN_MIRROR";

struct DebianMirror {
  std::string archive, security;  // Empty if there is none.
};

// `suites` are separated by spaces.
std::string SourcesList(const DebianMirror& mirror, std::string_view suites,
                        const fs::path& keyring);

// Apt with the host's proxies and keys, but with package lists of its own.
class PrivateApt {
 public:
  // `sources` is the text of a sources.list; without it, the host's are read. `architecture` is as
  // dpkg names it; without it, the host's.
  PrivateApt(const fs::path& parent, const std::optional<std::string>& sources,
             const std::string& architecture = {});

  // Why some list could not be read; empty if all were.
  const std::string& complaint() const { return complaint_; }

  std::vector<std::string> PackagesNamed(const std::string& prefix) const;

  // The one among its sources, unless the user names another.
  DebianMirror Mirror() const;

  // The .deb files, which last as long as this does. Throws HostError.
  std::vector<fs::path> Download(const std::vector<std::string>& names,
                                 bool with_dependencies = false) const;

 private:
  Command Apt(const std::string& program, const std::vector<std::string>& arguments) const;

  TempDir folder_;
  std::vector<std::string> options_;
  std::string complaint_;
};

}  // namespace kverdict
