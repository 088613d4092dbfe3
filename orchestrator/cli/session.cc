#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "cli/progress.h"
#include "cli/session.h"
#include "cluster/slurm.h"
#include "kernel/cache.h"
#include "kernel/source_file.h"
#include "matrix/quantity.h"
#include "reports/report.h"
#include "util/files.h"
#include "util/installation.h"
#include "util/interrupt.h"
#include "util/numbered_folder.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr const char* kRunsFolder = "kverdict-runs";

// With `resume`, the newest run of that name.
fs::path DefaultDirectory(const std::string& name, bool resume) {
  if (resume) return LastNumberedFolder(kRunsFolder, name);
  // Ours until the program ends, since a run writes nothing while its kernels are being checked.
  static const NewNumberedFolder kReserved(kRunsFolder, name);
  return kReserved.path();
}

}  // namespace

ExitStatus ExitStatusOf(Verdict verdict) {
  if (verdict == Verdict::kPass) return kExitPass;
  if (verdict == Verdict::kFail) return kExitFail;
  return verdict == Verdict::kError ? kExitError : kExitInconclusive;
}

bool UseColour(std::FILE* stream) {
  const char* refusal = std::getenv("NO_COLOR");
  return isatty(fileno(stream)) != 0 && (refusal == nullptr || *refusal == '\0');
}

MatrixSettings MatrixSettingsOf(const RunOptions& options) {
  MatrixSettings settings{GuestPrograms(), ShippedData("kernels"), options.only};
  settings.read_source = [](const Source& source, const fs::path& file) {
    return ReadSourceFile(source, file, CacheDirectory(), [&](const std::string& phase) {
      fmt::print(stderr, "source: {}\n", InertLine(phase));
    });
  };
  settings.architecture = options.architecture;
  if (!options.source.empty()) settings.source = ParseSource(options.source);
  for (const std::string& binding : options.kernels) {
    const std::vector<std::string> names = Split(binding, '=');
    if (names.size() != 2 || !settings.rebound.emplace(names[0], names[1]).second) {
      throw InputError(
          fmt::format("--kernel {}: expected NAME=OTHER, once for each NAME", InertLine(binding)));
    }
  }
  for (const std::string& param : options.params) {
    const std::size_t equals = param.find('=');
    if (equals == std::string::npos)
      throw InputError(fmt::format("--param {}: expected NAME=VALUE", InertLine(param)));
    settings.params[param.substr(0, equals)] = param.substr(equals + 1);
  }
  return settings;
}

BuildSettings BuildSettingsOf(const RunOptions& options) {
  const int cpus = int(std::ranges::count(ProbeHost().cpus, true, &HostCpu::allowed));
  return {.cache = CacheDirectory(),
          .flavours = ShippedData("kernels"),
          .jobs = options.jobs > 0 ? std::min(options.jobs, cpus) : cpus,
          .sandbox = !options.no_sandbox};
}

std::optional<Mode> ModeOf(const RunOptions& options) {
  const auto* name = std::ranges::find(kModeNames, options.mode);
  return name == kModeNames.end() ? std::nullopt : std::optional(Mode(name - kModeNames.begin()));
}

Plan PlanOf(const RunOptions& options, const Host& host) {
  std::vector<fs::path> files;
  std::ranges::transform(options.matrices, std::back_inserter(files), FindMatrix);
  return MakePlan(LoadMatrix(files, MatrixSettingsOf(options)), host, ModeOf(options),
                  ShippedData("kernels"));
}

RunSettings RunSettingsOf(const RunOptions& options, const std::string& name) {
  const Host host = ProbeHost();

  CacheLimit();  // A bad one is refused now, not after the run.
  return {
      .out = options.out.empty() ? DefaultDirectory(name, options.resume) : fs::path(options.out),
      .programs = GuestPrograms(),
      .build = BuildSettingsOf(options),
      .guests = options.jobs > 0 ? options.jobs : std::numeric_limits<int>::max(),
      .fresh = options.fresh,
      .resume = options.resume,
      .fail_fast = options.fail_fast,
      .soak = options.soak.empty() ? Seconds() : ParseDuration(options.soak),
      .provenance = {.version = KVERDICT_VERSION,
                     .command = options.command,
                     .directory = fs::current_path(),
                     .matrix = fs::absolute(FindMatrix(options.matrices.at(0))).lexically_normal(),
                     .seed = options.seed,
                     .only = options.only,
                     .rebound = MatrixSettingsOf(options).rebound,
                     .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
                     .host_cpu = host.model,
                     .host_cpus = static_cast<int>(host.cpus.size())}};
}

Results WithProgress(RunSettings& settings, const std::function<Results()>& work) {
  ProgressDisplay display;
  settings.listener = [&](const RunEvent& event) { std::visit(display, event); };
  Results results = work();
  settings.listener = [](const RunEvent&) {};
  try {
    if (results.complete) PruneCache(settings.build.cache, CacheLimit());
  } catch (const std::exception& error) {
    fmt::print(stderr, "the cache was not pruned: {}\n", Inert(error.what()));
  }
  return results;
}

int Announce(const Results& results, const fs::path& run, bool verbose) {
  fmt::print(stderr, "\n");
  fmt::print("{}", RenderReport("text", results, {run, UseColour(stdout), verbose}));
  fmt::print("The run is in {}.{}\n", InertLine(run.string()),
             results.complete ? "" : " Add --resume to the same command to carry on.");
  return ExitStatusOf(results.verdict);
}

Testbed TestbedOf(RunOptions options, const std::string& name) {
  if (options.matrices.empty()) options.matrices = {ShippedData("matrices") / "regression.yaml"};
  Testbed testbed{.matrix = MatrixSettingsOf(options),
                  .mode = ModeOf(options),
                  .run = RunSettingsOf(options, name)};
  std::ranges::transform(options.matrices, std::back_inserter(testbed.matrices), FindMatrix);
  if (options.executor == "local") {
    testbed.host = ProbeHost();
    testbed.hypervisor = OpenLibvirt({options.connect, CacheDirectory()});
    return testbed;
  }
  if (!options.connect.empty()) throw InputError("--connect does not go with --executor slurm");
  const auto slurm = std::make_shared<Slurm>(CacheDirectory());
  testbed.host = slurm->host();
  testbed.hypervisor = slurm;
  testbed.run.build.elsewhere = std::bind_front(&Slurm::Build, slurm);
  return testbed;
}

}  // namespace kverdict
