// Turning a recipe into a kernel, once.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "series/series.h"
#include "target/bpf_scheduler.h"
#include "target/shape.h"
#include "target/source.h"

namespace kverdict {

struct ConfigFile {
  std::filesystem::path path;
  // A flavour of ours: it takes what the tree offers, and what it does not get is only a note.
  bool shipped = false;
};

struct Recipe {
  Source source;
  std::vector<Patch> patches;
  // Fragments in order, over the default flavour; or first a whole .config, which replaces that
  // flavour. What the agent needs is added last.
  std::vector<ConfigFile> config;
  std::vector<std::string> make;  // Variables, such as LLVM=1.
  Architecture architecture = Architecture::kX86;
  bool audited = false;  // With the auditor, and with its basic blocks counted.
  std::optional<BpfScheduler> scheduler;
};

struct Kernel {
  std::string key;  // Names the cache entry: a digest of all that went in.
  std::filesystem::path image;
  std::string image_digest;
  std::optional<std::filesystem::path> symbols;  // A vmlinux with line numbers.
  std::string release;
  std::string source;  // For people: "linux-source-6.12 6.12.122-1", a path, a commit.
  std::string source_digest, config_digest, compiler;
  std::vector<std::string> notes;     // Options that were added for the agent or are undefined.
  std::vector<std::string> warnings;  // The compiler's, beyond those of the unpatched build.
  bool cached = false;
  std::shared_ptr<void> in_use;                 // While a copy lives, the entry is not pruned.
  std::optional<std::filesystem::path> config;  // The final .config; none for a prebuilt image.
  bool sandboxed = false;  // Built in the sandbox, so its files are read only in one.
  std::vector<std::string> dropped_rules;
  Architecture architecture = Architecture::kX86;
  std::optional<BpfScheduler> scheduler;  // Its `program` is set, also for an example.
};

// The code does not compile or link. Trouble with the host is a HostError instead.
struct BuildFailure {
  std::string summary;  // The first error.
  std::string excerpt;
  bool patched = false;  // The same recipe builds without its patches.
  bool auditor = false;  // It builds without the auditor.
};

struct BuildProgress {
  std::string phase;               // "unpacking", "compiling", "waiting for another build", ...
  std::optional<double> fraction;  // Of the phase, where it can be estimated.
};

struct BuildSettings {
  std::filesystem::path cache;
  std::filesystem::path flavours;  // Holds server.config and agent.config.
  int jobs = 1;
  bool sandbox = true;
  std::function<void(const BuildProgress&)> on_progress;
  std::chrono::seconds time_limit = std::chrono::hours(4);  // For each step.
  // If set, another machine does the building, into the same cache.
  std::function<std::optional<BuildFailure>(const Recipe&, const BuildSettings&)> elsewhere;
};

// What BuildKernel would have to do.
enum class BuildCost { kCached, kIncremental, kCold };

struct BuildForecast {
  std::string key;  // Empty if its source or a tool has yet to be fetched or installed.
  BuildCost cost = BuildCost::kCold;
  std::string cold_build_key;  // Recipes with the same one share a single cold build.
  std::string reason;          // Why it is not cached.
  double size = 1;             // The work of a cold build, as a multiple of the default flavour's.
};

// Builds and unpacks nothing. Throws InputError for a bad ref or a malformed config file.
BuildForecast ForecastBuild(const Recipe& recipe, const BuildSettings& settings);

// Finds, without compiling, what BuildKernel would refuse: a patch that does not apply or an
// option that Kconfig drops. Throws InputError. Quick when the kernel is cached.
void CheckRecipe(const Recipe& recipe, const BuildSettings& settings);

// Safe to call from several threads and processes. Throws InputError, HostError and Interrupted.
std::variant<Kernel, BuildFailure> BuildKernel(const Recipe& recipe, const BuildSettings& settings);

// Adds "file:line" to each line of a console excerpt that has a "symbol+0x1/0x2" of this kernel.
std::string DecodeTrace(const Kernel& kernel, const std::string& excerpt);

}  // namespace kverdict
