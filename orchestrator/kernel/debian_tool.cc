#include "kernel/debian_tool.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernel/apt.h"
#include "util/error.h"
#include "util/text.h"

namespace kverdict {
namespace {

fs::path EntryOfTool(const DebianTool& tool, const fs::path& cache) {
  return cache / "packages" /
         KeyOf({fmt::format("tool {} {} {} {}", tool.packages, tool.suite, tool.architecture,
                            tool.scripts)});
}

EntryLock UnpackTool(const DebianTool& tool, const fs::path& cache, const fs::path& entry) {
  const std::string description(Trim(
      fmt::format("{} of Debian's {} {}", tool.packages.front(), tool.suite, tool.architecture)));
  const std::string cannot = "cannot fetch " + description;
  if (!FindProgram("apt-get")) throw HostError(cannot + ", since this host has no apt");
  const StagingDir scratch(cache);
  const DebianMirror mirror = PrivateApt(scratch.path(), std::nullopt).Mirror();
  if (mirror.archive.empty()) {
    throw HostError(cannot + ": apt could read no source of Debian's",
                    fmt::format("set {} to the URL of a Debian mirror", kMirrorVariable));
  }
  const PrivateApt apt(scratch.path(), SourcesList(mirror, tool.suite, kDebianKeyring),
                       tool.architecture);
  if (!apt.complaint().empty()) throw HostError(cannot, apt.complaint());
  StagingDir staging(cache);
  for (const fs::path& deb : apt.Download(tool.packages, tool.with_dependencies))
    OutputOf({.argv = {"dpkg-deb", "--extract", deb, staging.path()}});
  for (const auto& [name, text] : tool.scripts) {
    WriteFileAtomically(staging.path() / name, text);
    fs::permissions(staging.path() / name, fs::perms{0755});
  }
  return staging.Publish(entry, description);
}

}  // namespace

bool HasTool(const DebianTool& tool, const fs::path& cache) {
  return fs::exists(EntryOfTool(tool, cache));
}

fs::path FetchTool(const DebianTool& tool, const fs::path& cache) {
  fs::path entry = EntryOfTool(tool, cache);
  KeepEntry(entry, [&] { return UnpackTool(tool, cache, entry); });
  return entry;
}

}  // namespace kverdict
