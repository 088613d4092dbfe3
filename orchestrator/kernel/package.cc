#include "kernel/package.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "util/error.h"
#include "util/process.h"
#include "util/text.h"

namespace kverdict {
namespace {

// The first that has the package is used, so a version that Debian has released wins.
constexpr std::array<std::string_view, 3> kDebianSuites = {
    "trixie trixie-security trixie-backports", "bookworm bookworm-security", "unstable"};

fs::path PackageEntry(const std::string& name, const fs::path& cache) {
  return cache / "packages" / KeyOf({"package", name});
}

// The name is kept, since it tells tar how the file is compressed.
std::optional<fs::path> TarballIn(const fs::path& folder, const std::string& name) {
  for (const char* suffix : {".tar.xz", ".tar.bz2"}) {
    if (fs::is_regular_file(folder / (name + suffix))) return folder / (name + suffix);
  }
  return std::nullopt;
}

SourcePackage StorePackage(const fs::path& deb, const std::string& name, const fs::path& cache) {
  const fs::path files = deb.parent_path() / "files";
  OutputOf({.argv = {"dpkg-deb", "--extract", deb, files}});
  const std::optional<fs::path> tarball = TarballIn(files / "usr/src", name);
  if (!tarball) throw InputError(fmt::format("the package {} has no tarball in /usr/src", name));
  const std::string version(Trim(OutputOf({.argv = {"dpkg-deb", "--field", deb, "Version"}})));
  StagingDir staging(cache);
  fs::copy_file(*tarball, staging.path() / tarball->filename());
  WriteFileAtomically(staging.path() / "version", version);
  const fs::path entry = PackageEntry(name, cache);
  DiscardEntry(entry);
  return {entry / tarball->filename(), version, staging.Publish(entry, name + " " + version)};
}

std::string ListOfPackages(std::vector<std::string> names) {
  std::ranges::sort(names, [](const std::string& one, const std::string& other) {
    return strverscmp(one.c_str(), other.c_str()) < 0;
  });
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return InertLine(fmt::format("{}", fmt::join(names, ", ")));
}

}  // namespace

std::optional<SourcePackage> FindSourcePackage(const std::string& name, const fs::path& cache) {
  if (const auto installed = TarballIn("/usr/src", name)) {
    if (!FindProgram("dpkg-query")) return SourcePackage{*installed};
    return SourcePackage{*installed,
                         Execute({.argv = {"dpkg-query", "-Wf", "${Version}", "--", name}}).out};
  }
  const fs::path entry = PackageEntry(name, cache);
  EntryLock in_use = LockEntry(entry);
  const std::optional<fs::path> fetched = TarballIn(entry, name);
  if (!in_use || !fetched || !fs::exists(entry / "version")) return std::nullopt;
  MarkUsed(entry);
  return SourcePackage{*fetched, ReadFile(entry / "version"), std::move(in_use)};
}

SourcePackage FetchSourcePackage(const std::string& name, const fs::path& cache,
                                 const fs::path& keyring) {
  const FileLock lock = LockKey(cache, PackageEntry(name, cache).filename());
  if (auto meanwhile = FindSourcePackage(name, cache)) return std::move(*meanwhile);
  const std::string cannot = "cannot fetch " + InertLine(name);
  if (!FindProgram("apt-get")) {
    throw HostError(cannot + ", since this host has no apt",
                    "name a tarball, a directory or a git repository with --source");
  }

  const StagingDir scratch(cache);
  std::vector<std::string> on_offer;
  const auto offers = [&](const PrivateApt& apt) {
    std::ranges::copy(apt.PackagesNamed("linux-source-"), std::back_inserter(on_offer));
    return std::ranges::count(on_offer, name) > 0;
  };
  const PrivateApt own(scratch.path(), std::nullopt);
  if (offers(own)) return StorePackage(own.Download({name}).at(0), name, cache);

  const DebianMirror mirror = own.Mirror();
  if (mirror.archive.empty() && !own.complaint().empty()) throw HostError(cannot, own.complaint());
  if (mirror.archive.empty()) {
    throw HostError(cannot + ": this host's apt sources lack it, and none of them is Debian's",
                    fmt::format("set {} to the URL of a Debian mirror, or choose another source{}",
                                kMirrorVariable,
                                on_offer.empty() ? "" : "; on offer: " + ListOfPackages(on_offer)));
  }
  if (!fs::exists(keyring)) {
    throw HostError(cannot + ", since Debian's signatures cannot be checked",
                    "install debian-archive-keyring");
  }
  std::string complaint;
  for (const std::string_view suites : kDebianSuites) {
    const PrivateApt other(scratch.path(), SourcesList(mirror, suites, keyring));
    if (offers(other)) return StorePackage(other.Download({name}).at(0), name, cache);
    if (complaint.empty()) complaint = other.complaint();
  }
  const std::string others = "on offer: " + ListOfPackages(on_offer);
  if (!complaint.empty()) {
    throw HostError(cannot + ": it is in none of the releases that apt could read",
                    complaint + "\n" + others);
  }
  throw InputError("Debian has no package " + InertLine(name), others);
}

}  // namespace kverdict
