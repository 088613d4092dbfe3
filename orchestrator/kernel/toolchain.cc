#include "kernel/toolchain.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "kernel/debian_tool.h"
#include "util/error.h"
#include "util/files.h"
#include "util/process.h"
#include "util/text.h"

namespace kverdict {
namespace {

using MakeVariables = std::map<std::string, std::string>;

bool HasCrossTools(Architecture architecture) {
  const std::string& prefix = NamesOf(architecture).tool_prefix;
  return prefix.empty() || FindProgram(prefix + "objcopy");
}

MakeVariables ParseVariables(const std::vector<std::string>& variables, Architecture architecture) {
  MakeVariables parsed;
  for (const std::string& variable : variables) {
    const std::size_t equals = variable.find('=');
    const std::string name = variable.substr(0, equals);
    if (equals == std::string::npos || name.empty() ||
        !std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) || c == '_'; })) {
      throw InputError(fmt::format("'{}' is not a make variable", InertLine(variable)),
                       "write NAME=VALUE, such as LLVM=1");
    }
    const std::string value = variable.substr(equals + 1);
    if (name == "ARCH" && FindArchitecture(value) == architecture) continue;
    for (const char* ours : {"ARCH", "O", "M", "KBUILD_OUTPUT", "KCONFIG_CONFIG"}) {
      if (name != ours) continue;
      throw InputError(
          fmt::format("the make variable {} cannot be set", name),
          name == "ARCH" ? "use --arch, or the key 'arch'" : "kverdict builds in its cache");
    }
    parsed[name] = value;
  }
  const std::string& prefix = NamesOf(architecture).tool_prefix;
  if (prefix.empty()) return parsed;
  if (!HasCrossTools(architecture))
    throw HostError("cannot find " + prefix + "objcopy", HowToInstall(architecture));
  parsed.try_emplace("CROSS_COMPILE", prefix);
  return parsed;
}

// The command that Kbuild's top Makefile gives `variable`.
std::vector<std::string> ToolFor(MakeVariables variables, const std::string& variable,
                                 const std::string& gnu, const std::string& llvm) {
  if (std::vector<std::string> words = Words(variables[variable]); !words.empty()) return words;
  const std::string& choice = variables["LLVM"];
  if (choice.empty()) return {variables["CROSS_COMPILE"] + gnu};
  if (choice.ends_with('/')) return {choice + llvm};
  return {choice.starts_with('-') ? llvm + choice : llvm};
}

std::string VersionOf(const std::vector<std::string>& tool) {
  Command command{.argv = {"env", "-i", fmt::format("PATH={}", kBuildPath)}, .directory = "/"};
  command.argv.insert(command.argv.end(), tool.begin(), tool.end());
  command.argv.emplace_back("--version");
  const Finished finished = Execute(command);
  if (finished.status != 0 || finished.out.empty()) {
    throw HostError(fmt::format("the build needs '{}', which does not run: {}", tool.front(),
                                InertLine(Trim(finished.err))),
                    fmt::format("install it in {}, or give its absolute path", kBuildPath));
  }
  return std::string(Lines(finished.out).front());
}

// Only the parts of an installation: its prefix may well be a home directory.
void AddInstallation(const fs::path& program, std::vector<fs::path>& folders) {
  if (!program.is_absolute()) return;
  for (const fs::path& bin : {program.parent_path(), fs::canonical(program).parent_path()}) {
    if (fs::canonical(bin).string().starts_with("/usr/")) continue;
    if (bin.filename() != "bin") {
      folders.push_back(bin / program.filename());
      continue;
    }
    for (const auto& part : fs::directory_iterator(bin.parent_path())) {
      const std::string name = part.path().filename();
      if (name == "bin" || name == "lib" || name == "lib64" || name == "libexec" ||
          name == "include" || name.find("-linux") != std::string::npos) {
        folders.push_back(part.path());
      }
    }
  }
}

bool NeedsNewerPahole(const std::vector<std::string>& variables, std::string_view config) {
  // Older ones leave out of BTF what sched_ext's schedulers call.
  constexpr int kOldestMinorVersion = 26;
  const auto is_given = [](const std::string& one) { return one.starts_with("PAHOLE="); };
  if (config.find("CONFIG_DEBUG_INFO_BTF=y") == std::string_view::npos ||
      std::ranges::any_of(variables, is_given)) {
    return false;
  }
  int minor = 0;
  if (fs::exists("/usr/bin/pahole"))
    RE2::PartialMatch(VersionOf({"pahole"}), R"(v1\.(\d+))", &minor);
  return minor < kOldestMinorVersion;
}

DebianTool NewerPahole() {
  // It needs a newer C library than the host has.
  constexpr const char* kLauncher = R"sh(#!/bin/sh
top=$(dirname "$0")
libraries=$top/usr/lib/x86_64-linux-gnu
exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" "$top/usr/bin/pahole" "$@"
)sh";
  return {.packages = {"pahole"},
          .suite = "trixie",
          .with_dependencies = true,
          .scripts = {{"pahole", kLauncher}}};
}

}  // namespace

Toolchain FindToolchain(const std::vector<std::string>& variables, Architecture architecture) {
  const MakeVariables parsed = ParseVariables(variables, architecture);
  const std::vector<std::string> compiler = ToolFor(parsed, "CC", "gcc", "clang");
  const std::vector<std::string> linker = ToolFor(parsed, "LD", "ld", "ld.lld");
  Toolchain toolchain{
      .compiler = VersionOf(compiler), .linker = VersionOf(linker), .architecture = architecture};
  for (const auto& [name, value] : parsed) {
    toolchain.variables.push_back(fmt::format("{}={}", name, value));
  }
  AddInstallation(compiler.front(), toolchain.folders);
  AddInstallation(linker.front(), toolchain.folders);
  return toolchain;
}

std::optional<std::string> MissingTool(const std::vector<std::string>& variables,
                                       Architecture architecture, std::string_view config,
                                       const fs::path& cache) {
  if (!HasCrossTools(architecture)) return "its cross compiler is not installed";
  if (NeedsNewerPahole(variables, config) && !HasTool(NewerPahole(), cache))
    return "it needs a newer pahole, which will be fetched";
  return std::nullopt;
}

void AddPahole(Toolchain& toolchain, std::string_view config, const fs::path& cache) {
  if (!NeedsNewerPahole(toolchain.variables, config)) return;
  const fs::path folder = FetchTool(NewerPahole(), cache);
  toolchain.variables.push_back("PAHOLE=" + (folder / "pahole").string());
  toolchain.folders.push_back(folder);
}

}  // namespace kverdict
