// Where one build happens: a writable view of a source and of the objects built from it so far.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernel/entry.h"
#include "kernel/kernel.h"
#include "kernel/sandbox.h"
#include "kernel/toolchain.h"

namespace kverdict {

struct Ran {
  int status = 0;
  std::string log;  // Without Kbuild's line for each step, and with paths from the top of the tree.
};

// Kbuild reuses an object only under the same paths. In the sandbox, overlays put every build at
// /linux and /objects. Without it, builds run one at a time, on copies at one place in the cache.
class Workspace {
 public:
  // `source` and `layers` are cache entries, the lowest layer first.
  Workspace(const fs::path& source, const std::vector<fs::path>& layers, const Toolchain& toolchain,
            const BuildSettings& settings);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  // A script reads what we put here as $IN.
  fs::path in() const { return scratch_.path() / "in"; }

  // Runs a shell script at the top of the source, with the objects in $OBJ and an empty $OUT.
  // $CROSS is the prefix of the architecture's binutils, and $ARCH_FOLDER its part of the source.
  // Throws HostError if it fails through no fault of the code.
  Ran Run(const std::string& script, const std::vector<std::string>& arguments = {},
          const std::function<void()>& on_step = {});

  // What the last script left in $OUT, if it is a regular file.
  bool CopyOut(const std::string& name, const fs::path& destination) const;
  std::optional<std::string> ReadOut(const std::string& name) const;

  // Moves what was written into `staging`, as its folders "linux" and "objects". `changed` names
  // the files that were changed in the source.
  void KeepLayers(const fs::path& staging, const std::vector<std::string>& changed);

 private:
  std::vector<std::string> CommandLine(const std::vector<std::string>& argv) const;

  const BuildSettings& settings_;
  const ArchitectureNames& architecture_;
  StagingDir scratch_;
  std::optional<FileLock> exclusive_, in_use_;  // On the one place, without a sandbox.
  fs::path written_;                            // Holds "linux" and "objects".
  fs::path seen_;                               // The same, as a script sees it.
  std::vector<std::string> mounts_;
  std::vector<OverlayMount> overlays_;
};

// A path that a build saw, from the top of the tree.
std::string WithoutWorkspace(const std::string& path);

}  // namespace kverdict
