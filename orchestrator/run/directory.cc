#include "run/directory.h"

#include <fmt/format.h>

#include "run/written_kernels.h"
#include "util/sha256.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr const char* kInputsFile = "inputs";

}  // namespace

RunInputs InputsOf(const Plan& plan, std::uint64_t seed, const BuildSettings& build,
                   const fs::path& programs) {
  std::vector<std::string> tests, modes, kernels, files;
  std::set<std::string> payloads;
  for (const Cell& cell : plan.matrix.cells) {
    tests.push_back(CellDigest(cell));
    modes.push_back(ToString(cell.mode) + cell.obstacle);
    for (const Arm& arm : cell.arms) {
      for (const std::string_view path : Lines(arm.payload_id)) payloads.emplace(path);
    }
  }
  for (const std::string& name : KernelsToBuild(plan)) {
    const Recipe& recipe = plan.recipes.at(name);
    kernels.push_back(name + ForecastBuild(recipe, build).key);
    if (!recipe.scheduler) continue;
    kernels.push_back(Sha256OfParts(recipe.scheduler->Command()));
    payloads.emplace(recipe.scheduler->program);
  }
  files.reserve(payloads.size());
  for (const std::string& path : payloads) files.push_back(DigestOfPath(path));
  return {{"the seed", std::to_string(seed)},
          {"the tests", Sha256OfParts(tests)},
          {"the mode", Sha256OfParts(modes)},
          {"a kernel", Sha256OfParts(kernels)},
          {"a program or file", Sha256OfParts(files)},
          {"kverdict's guest programs", DigestOfPath(programs)}};
}

void CheckRunDirectory(const fs::path& run, bool resume) {
  const bool begun = fs::exists(run / kInputsFile);
  if (resume && !begun) throw InputError(Location{run}, "there is no run to resume here");
  if (resume || !fs::exists(run) || (fs::is_directory(run) && fs::is_empty(run))) return;
  throw InputError(
      Location{run}, "exists already, and is not overwritten",
      begun ? "add --resume to carry that run on, or name another --out" : "name another --out");
}

FileLock TakeRunDirectory(const fs::path& run, const RunInputs& inputs, bool resume) {
  CheckRunDirectory(run, resume);
  std::error_code error;
  fs::create_directories(run, error);
  if (error) throw HostError(fmt::format("cannot create {}: {}", run.string(), error.message()));
  std::optional<FileLock> lock = FileLock::Try(run);
  if (!lock) throw InputError(Location{run}, "another kverdict is running here");
  const std::string stored = resume ? ReadFile(run / kInputsFile) : "";
  std::string text;
  std::vector<std::string> changed;
  for (const auto& [part, digest] : inputs) {
    const std::string line = fmt::format("{}: {}\n", part, digest);
    if (resume && stored.find(line) == std::string::npos) changed.push_back(part);
    text += line;
  }
  if (!changed.empty()) {
    throw InputError(
        Location{run},
        fmt::format("cannot resume: {} changed since this run began", fmt::join(changed, " and ")),
        "name another --out, without --resume");
  }
  WriteFileAtomically(run / kInputsFile, text);
  fs::create_directories(run / "boots");
  for (const auto& entry : fs::directory_iterator(run / "boots")) {
    if (entry.path().filename().native().starts_with("unfinished-")) RemoveTree(entry.path());
  }
  return std::move(*lock);
}

}  // namespace kverdict
