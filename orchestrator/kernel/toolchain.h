// The compiler and linker that a recipe's make variables select.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "target/shape.h"

namespace kverdict {

// The PATH of every build, whatever the user's is.
inline constexpr const char* kBuildPath = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

struct Toolchain {
  std::vector<std::string> variables;          // NAME=VALUE, each name once.
  std::string compiler, linker;                // The first line of their --version.
  std::vector<std::filesystem::path> folders;  // What a build must see of it beyond /usr.
  Architecture architecture = Architecture::kX86;
};

// Throws InputError for a bad variable and HostError for a missing program.
Toolchain FindToolchain(const std::vector<std::string>& variables, Architecture architecture);

// Why FindToolchain would fail for want of a cross compiler, or AddPahole would use the network.
std::optional<std::string> MissingTool(const std::vector<std::string>& variables,
                                       Architecture architecture, std::string_view config,
                                       const std::filesystem::path& cache);

// If `config` asks for BTF and the host's pahole is too old, fetches one. Throws HostError.
void AddPahole(Toolchain& toolchain, std::string_view config, const std::filesystem::path& cache);

}  // namespace kverdict
