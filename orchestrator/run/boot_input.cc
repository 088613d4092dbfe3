#include "run/boot_input.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "util/error.h"
#include "util/files.h"

namespace kverdict {
namespace {

constexpr const char* kInputFile = "input.json";
constexpr std::uintmax_t kInputLimit = 256 << 20;

nlohmann::json ShapeJson(const GuestShape& shape) {
  nlohmann::json json = {{"vcpus", shape.vcpus},
                         {"memory_bytes", shape.memory_bytes},
                         {"resolution", shape.resolution},
                         {"cmdline", shape.cmdline}};
  if (const auto& topology = shape.topology) {
    json["topology"] = {topology->nodes, topology->caches, topology->threads};
    if (topology->clusters > 0) json["clusters"] = topology->clusters;
    if (!topology->capacities.empty()) json["capacities"] = topology->capacities;
  }
  // Stored runs have digests of shapes from before there was a choice.
  if (shape.architecture != Architecture::kX86) json["architecture"] = shape.architecture;
  if (shape.counted) json["counted"] = true;
  return json;
}

std::string Dumped(const nlohmann::json& json) {
  return json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::string EncodeShape(const GuestShape& shape) { return Dumped(ShapeJson(shape)); }

void SaveBootInput(const BootInput& input, const fs::path& folder) {
  WriteFileAtomically(folder / kInputFile, Dumped({{"kernel", input.kernel},
                                                   {"image_digest", input.image_digest},
                                                   {"payload", input.payload},
                                                   {"plan", input.plan},
                                                   {"shape", ShapeJson(input.shape)},
                                                   {"mode", ToString(input.mode)},
                                                   {"seed", input.seed}}));
}

BootInput LoadBootInput(const fs::path& folder) try {
  const auto json = nlohmann::json::parse(ReadInput(folder / kInputFile, kInputLimit));
  const nlohmann::json& shape = json.at("shape");
  // A run directory may have come from someone else, so its names do not lead anywhere.
  const auto name = [&](const char* key) {
    return fs::path(json.at(key).get<std::string>()).filename();
  };
  const auto* mode = std::ranges::find(kModeNames, json.at("mode").get<std::string>());
  if (mode == kModeNames.end())
    throw InputError(Location{folder / kInputFile}, "damaged: unknown mode");
  BootInput input{
      name("kernel"),
      json.at("image_digest"),
      name("payload"),
      json.at("plan"),
      {shape.at("vcpus"), shape.at("memory_bytes"), shape.at("resolution"), shape.at("cmdline")},
      Mode(mode - kModeNames.begin()),
      json.at("seed")};
  input.shape.architecture = shape.value("architecture", Architecture::kX86);
  if (std::size_t(input.shape.architecture) >= kArchitectureNames.size())
    throw InputError(Location{folder / kInputFile}, "damaged: unknown architecture");
  input.shape.counted = shape.value("counted", false);
  if (shape.contains("topology")) {
    input.shape.topology = {shape["topology"].at(0), shape["topology"].at(1),
                            shape["topology"].at(2), shape.value("clusters", 0),
                            shape.value("capacities", std::vector<int>())};
  }
  return input;
} catch (const nlohmann::json::exception& error) {
  throw InputError(Location{folder / kInputFile}, fmt::format("damaged: {}", error.what()));
}

GuestFiles FilesFor(const Payload& payload, fs::path programs, Architecture architecture,
                    const fs::path& cache) {
  GuestFiles files{.architecture = architecture};
  const bool native = architecture == Architecture::kX86;
  if (!native) programs += "-" + ToString(architecture);
  const auto ours = [&](const std::string& name) {
    if (fs::exists(programs / name)) return programs / name;
    throw HostError("cannot find " + (programs / name).string(),
                    native ? "build or install kverdict again" : HowToInstall(architecture));
  };
  files.copies["/init"] = ours("kverdict-agent");
  files.copies.insert(payload.files.begin(), payload.files.end());
  for (const auto& [path, program] : payload.programs) AddProgram(files, path, program);
  // The user's program of the same name comes first.
  for (const std::string& name : payload.workloads) {
    files.copies.emplace(fmt::format("{}/{}", guest::kProgramDir, name), ours(name));
  }
  if (payload.shell) AddShell(files, cache);
  return files;
}

BootRequest PrepareBoot(const BootInput& input, const fs::path& image, const fs::path& run,
                        const fs::path& scratch) {
  BootRequest request{image, scratch / "initramfs", input.shape, input.mode, input.seed};
  for (const guest::Trial& trial : guest::DecodePlan(input.plan).trials) {
    request.time_limits.push_back(trial.time_limit);
  }
  // The kernel unpacks one archive after another.
  WriteInitramfs({.texts = {{std::string(guest::kPlanPath), input.plan}}}, request.initramfs);
  WriteFileAtomically(request.initramfs,
                      ReadFile(run / "payloads" / input.payload) + ReadFile(request.initramfs));
  return request;
}

}  // namespace kverdict
