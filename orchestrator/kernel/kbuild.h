// The steps of a build in a workspace: changing the source, configuring and compiling.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "kernel/config.h"
#include "kernel/tree.h"
#include "kernel/workspace.h"

namespace kverdict {

// Turns the workspace's source into `tree`. Only the files that differ get a new time.
void ApplyChanges(Workspace& workspace, const Tree& tree, const Changes& changes);

// Whether a change to these files can change a .config.
bool AffectsConfig(const std::vector<std::string>& paths);

// Lays the request over `earlier`, a .config, or if that is empty over what the request starts
// from.
std::variant<Configured, BuildFailure> Configure(Workspace& workspace, const Toolchain& toolchain,
                                                 const ConfigRequest& request,
                                                 const std::string& earlier);

// For make.
std::vector<std::string> CompileArguments(const Toolchain& toolchain, const std::string& config,
                                          int jobs);

struct Compiled {
  std::string release;
  std::string config;  // Kbuild may have brought it up to date.
  std::string log;
};

// Writes "image" and "symbols" into `staging`. `changed` is null for a build from nothing.
std::variant<Compiled, BuildFailure> Compile(Workspace& workspace, const Toolchain& toolchain,
                                             const std::string& config,
                                             const std::vector<std::string>* changed,
                                             const BuildSettings& settings,
                                             const fs::path& staging);

}  // namespace kverdict
