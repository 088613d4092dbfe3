#include "kernel/tree.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/log.h"
#include "kernel/package.h"
#include "util/error.h"
#include "util/process.h"
#include "util/sha256.h"
#include "util/text.h"

namespace kverdict {
namespace {

void RequireKernelTree(const std::string& name, bool has_makefile, bool has_kconfig) {
  if (has_makefile && has_kconfig) return;
  throw InputError(Location{name}, fmt::format("not a kernel source: it has no {} at its top",
                                               has_makefile ? "Kconfig" : "Makefile"));
}

Tree IdentifyTarball(const fs::path& path, const std::string& description, const fs::path& cache) {
  if (!fs::is_regular_file(path)) throw InputError(Location{path}, "there is no such tarball");
  return {{Source::Kind::kTarball, path}, RememberedDigest(path, cache), description};
}

Tree IdentifyPackage(const std::string& name, const fs::path& cache,
                     const std::function<void(const std::string& phase)>& announce) {
  std::optional<SourcePackage> package = FindSourcePackage(name, cache);
  if (!package) {
    announce("fetching " + name);
    package = FetchSourcePackage(name, cache);
  }
  Tree tree =
      IdentifyTarball(package->tarball, std::string(Trim(name + " " + package->version)), cache);
  tree.package = package->in_use;
  return tree;
}

Tree IdentifyDirectory(const fs::path& path, const fs::path& cache) {
  if (!fs::is_directory(path)) throw InputError(Location{path}, "there is no such directory");
  RequireKernelTree(path, fs::exists(path / "Makefile"), fs::exists(path / "Kconfig"));
  Manifest manifest = ManifestOfDirectory(path, cache);
  return {{Source::Kind::kDirectory, path},
          Sha256(FormatManifest(manifest)),
          path,
          std::move(manifest)};
}

Tree IdentifyCommit(const fs::path& repository, const std::string& ref) {
  const auto resolve = [&](const std::string& name) {
    const Finished found = Execute({.argv = {"git", "-C", repository, "rev-parse", "--quiet",
                                             "--verify", "--end-of-options", name}});
    if (found.status > 1) {
      throw InputError(Location{repository}, "git cannot read it", Inert(Trim(found.err)));
    }
    return std::string(Trim(found.out));
  };
  const std::string commit = resolve(ref + "^{commit}");
  if (commit.empty()) {
    throw InputError(Location{repository}, fmt::format("has no commit '{}'", InertLine(ref)),
                     "fetch it, or name another");
  }
  const std::string description = fmt::format("{} at {}", repository.string(), commit);
  RequireKernelTree(description, !resolve(commit + ":Makefile").empty(),
                    !resolve(commit + ":Kconfig").empty());
  return {{Source::Kind::kGit, repository, commit}, resolve(commit + "^{tree}"), description};
}

// Kbuild refuses a source that was built in, and would take its objects for ours.
void RemoveBuildProducts(const fs::path& tree) {
  if (!fs::exists(tree / ".config") && !fs::exists(tree / "include/config")) return;
  const std::vector<std::string> keep = SourceFilesIn(tree);
  std::vector<fs::path> products;
  for (const auto& file : fs::recursive_directory_iterator(tree)) {
    const fs::path path = file.path().lexically_relative(tree);
    const bool generated =
        path == "include/config" ||
        (path.native().starts_with("arch/") && path.native().ends_with("/include/generated"));
    if (generated || (!fs::is_directory(file.symlink_status()) &&
                      !std::ranges::binary_search(keep, path.string()))) {
      products.push_back(file.path());
    }
  }
  for (const fs::path& product : products) RemoveTree(product);
}

void Unpack(const fs::path& tarball, const fs::path& destination) {
  const TempDir unpacked(destination.parent_path());
  // Times from the archive could lie in our future, and make would then rebuild for ever.
  const Finished tar = Execute({.argv = {"tar", "--extract", "--touch", "--no-same-owner",
                                         "--no-same-permissions", "--file", tarball},
                                .directory = unpacked.path(),
                                .environment = {{"XZ_OPT", "-T0"}, {"LC_ALL", "C"}}});
  if (tar.status != 0) {
    ThrowIfHostFault(tar.status, tar.err, unpacked.path());
    throw InputError(Location{tarball}, "cannot be unpacked", Inert(Trim(tar.err.substr(0, 500))));
  }
  fs::path top = unpacked.path();
  if (!fs::exists(top / "Makefile")) {
    for (const auto& entry : fs::directory_iterator(unpacked.path())) {
      if (!entry.is_symlink() && fs::exists(entry.path() / "Makefile")) top = entry.path();
    }
  }
  RequireKernelTree(tarball, fs::exists(top / "Makefile"), fs::exists(top / "Kconfig"));
  fs::rename(top, destination);
  RemoveTree(destination / ".git");
  RemoveBuildProducts(destination);
}

}  // namespace

Tree IdentifyTree(const Source& source, const fs::path& cache,
                  const std::function<void(const std::string& phase)>& announce) {
  switch (source.kind) {
    case Source::Kind::kPackage:
      return IdentifyPackage(source.name, cache, announce);
    case Source::Kind::kDirectory:
      return IdentifyDirectory(source.path, cache);
    case Source::Kind::kGit:
      return IdentifyCommit(source.path, source.name.empty() ? "HEAD" : source.name);
    default:
      return IdentifyTarball(source.path, source.path, cache);
  }
}

const Manifest* ManifestOf(const Tree& tree) {
  if (!tree.manifest && tree.source.kind == Source::Kind::kGit) {
    tree.manifest = ManifestOfCommit(tree.source.path, tree.source.name);
  }
  return tree.manifest ? &*tree.manifest : nullptr;
}

void ExportFiles(const Tree& tree, const Manifest& files, const fs::path& destination) {
  if (tree.source.kind == Source::Kind::kGit) {
    CheckOutFiles(tree.source.path, tree.source.name, files, destination);
  } else {
    CopyFiles(tree.source.path, files, destination);
  }
}

fs::path SourceEntry(const Tree& tree, const fs::path& cache) {
  return cache / "sources" / KeyOf({"source", tree.digest});
}

EntryLock StoreSource(const Tree& tree, const fs::path& cache,
                      const std::function<void(const std::string& phase)>& announce) {
  const fs::path entry = SourceEntry(tree, cache);
  const FileLock key_lock =
      LockKey(cache, entry.filename(), [&] { announce("waiting for another build"); });
  if (EntryLock in_use = LockEntry(entry)) {
    if (SourceIsIntact(entry)) return in_use;
    DiscardEntry(entry);
  }
  announce("unpacking");
  StagingDir staging(cache);
  const fs::path files = staging.path() / "tree";
  if (const Manifest* manifest = ManifestOf(tree)) {
    fs::create_directory(files);
    ExportFiles(tree, *manifest, files);
    WriteFileAtomically(staging.path() / "manifest", FormatManifest(*manifest));
  } else {
    Unpack(tree.source.path, files);
    if (RememberedDigest(tree.source.path, cache) != tree.digest) {
      throw HostError(tree.source.path.string() + " changed during the run", "run again");
    }
  }
  WriteFileAtomically(staging.path() / "sizes", DigestOfFolder(files, Depth::kSizes));
  return staging.Publish(entry, tree.description);
}

bool SourceIsIntact(const fs::path& entry) {
  return fs::exists(entry / "sizes") &&
         ReadFile(entry / "sizes") == DigestOfFolder(entry / "tree", Depth::kSizes);
}

}  // namespace kverdict
