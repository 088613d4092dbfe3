#include "cluster/remote_job.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "kernel/entry.h"
#include "run/boot_input.h"
#include "util/error.h"
#include "util/files.h"

namespace kverdict {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostCpu, id, core, cache, node, kind, isolated)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Source, kind, path, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Patch, subject, author, message_id, message, diff, origin, email)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ConfigFile, path, shipped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recipe, source, patches, config, make, architecture, audited)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuildFailure, summary, excerpt, patched, auditor)

namespace {

using nlohmann::json;
using std::chrono::nanoseconds;

// CBOR, since a diff need not be UTF-8.
void Save(const fs::path& file, const json& value) {
  std::string bytes;
  json::to_cbor(value, bytes);
  WriteFileAtomically(file, bytes);
}

json Exchange(const fs::path& folder, const json& order, const Launcher& launch) {
  Save(folder / "order", order);
  launch(folder);
  json answer = json::from_cbor(ReadFile(folder / "answer"));
  if (answer.contains("bad input")) throw InputError(answer["bad input"].get<std::string>());
  if (answer.contains("host error")) throw HostError(answer["host error"].get<std::string>());
  return answer;
}

json DoProbe() {
  const Host host = ProbeHost();
  return {{"cpus", host.cpus}, {"model", host.model}, {"kvm", host.kvm_obstacle.value_or("")}};
}

json DoBuild(const json& order) {
  const BuildSettings settings{
      .cache = order.at("cache").get<fs::path>(),
      .flavours = order.at("flavours").get<fs::path>(),
      .jobs = int(std::ranges::count(ProbeHost().cpus, true, &HostCpu::allowed)),
      .sandbox = order.at("sandbox")};
  const auto outcome = BuildKernel(order.at("recipe"), settings);
  const auto* failure = std::get_if<BuildFailure>(&outcome);
  return failure != nullptr ? json{{"failure", *failure}} : json::object();
}

json DoBoot(const json& order, const fs::path& folder) {
  const BootInput input = LoadBootInput(folder);
  BootRequest request{order.at("kernel").get<fs::path>(),
                      order.at("initramfs").get<fs::path>(),
                      input.shape,
                      input.mode,
                      input.seed,
                      order.at("output").get<fs::path>()};
  for (const std::int64_t limit : order.at("limits")) request.time_limits.emplace_back(limit);
  if (!order.at("whole machine") &&
      !ServesAsWellAsWholeHost(ProbeHost(), input.shape, input.mode)) {
    return {{"unsuitable CPUs", true}};
  }
  const auto hypervisor = OpenLibvirt({.cache = order.at("cache").get<fs::path>()});
  if (hypervisor->Fingerprint(input.shape, input.mode) !=
      order.at("fingerprint").get<std::string>()) {
    throw HostError("a node has another QEMU, libvirt or kverdict than the submitting host");
  }
  const BootOutcome outcome = hypervisor->Boot(request);
  json pins = json::array();
  for (const Pin& pin : outcome.pins) pins.push_back({pin.thread, pin.cpus, pin.waited.count()});
  return {{"end", outcome.end},
          {"pins", pins},
          {"disturbance", outcome.disturbance},
          {"wall", outcome.wall_time.count()},
          {"cpu", outcome.cpu_time.count()},
          {"cmdline", outcome.cmdline}};
}

}  // namespace

Host ProbeRemotely(const fs::path& shared, const Launcher& launch) {
  const StagingDir folder(shared);
  const json answer = Exchange(folder.path(), json::object(), launch);
  Host host{answer.at("cpus"), answer.at("model")};
  if (const std::string obstacle = answer.at("kvm"); !obstacle.empty())
    host.kvm_obstacle = obstacle;
  return host;
}

std::optional<BuildFailure> BuildRemotely(const Recipe& recipe, const BuildSettings& settings,
                                          const Launcher& launch) {
  const StagingDir folder(settings.cache);
  const json answer = Exchange(folder.path(),
                               {{"recipe", recipe},
                                {"cache", settings.cache},
                                {"flavours", settings.flavours},
                                {"sandbox", settings.sandbox}},
                               launch);
  return answer.contains("failure") ? std::optional(answer["failure"].get<BuildFailure>())
                                    : std::nullopt;
}

std::optional<BootOutcome> BootRemotely(const BootRequest& request, const std::string& fingerprint,
                                        bool whole_machine, const fs::path& cache,
                                        const Launcher& launch) {
  const StagingDir folder(cache);
  SaveBootInput({.shape = request.shape, .mode = request.mode, .seed = request.seed},
                folder.path());
  json order = {{"kernel", request.kernel},
                {"initramfs", fs::absolute(request.initramfs)},
                {"output", fs::absolute(request.output)},
                {"cache", cache},
                {"fingerprint", fingerprint},
                {"whole machine", whole_machine},
                {"limits", json::array()}};
  for (const nanoseconds limit : request.time_limits) order["limits"].push_back(limit.count());
  const json answer = Exchange(folder.path(), order, launch);
  if (answer.contains("unsuitable CPUs")) return std::nullopt;
  BootOutcome outcome{answer.at("end"),
                      {},
                      answer.at("disturbance"),
                      nanoseconds(answer.at("wall").get<std::int64_t>()),
                      nanoseconds(answer.at("cpu").get<std::int64_t>()),
                      answer.at("cmdline")};
  for (const json& pin : answer.at("pins")) {
    outcome.pins.push_back({pin.at(0), pin.at(1), nanoseconds(pin.at(2).get<std::int64_t>())});
  }
  return outcome;
}

void RunRemoteJob(const fs::path& folder) {
  const json order = json::from_cbor(ReadFile(folder / "order"));
  json answer;
  try {
    answer = order.contains("recipe")   ? DoBuild(order)
             : order.contains("kernel") ? DoBoot(order, folder)
                                        : DoProbe();
  } catch (const InputError& error) {
    answer = {{"bad input", error.what()}};
  } catch (const HostError& error) {
    answer = {{"host error", error.what()}};
  }
  Save(folder / "answer", answer);
}

}  // namespace kverdict
