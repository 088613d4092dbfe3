#include "kernel/kernel.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/apply.h"
#include "kernel/audited.h"
#include "kernel/kbuild.h"
#include "kernel/log.h"
#include "kernel/package.h"
#include "kernel/prebuilt.h"
#include "kernel/resolved_recipe.h"
#include "kernel/sched_ext.h"
#include "kernel/starting_point.h"

namespace kverdict {
namespace {

using Outcome = std::variant<Built, BuildFailure>;

Configured ConfigOf(const Built& built) {
  return {ReadFile(built.entry / "config"), built.record.undefined};
}

std::optional<StartingPoint> StartingPointOnEntry(const fs::path& entry) {
  const std::optional<Built> built = FindKernel(entry);
  return built ? StartingPointOn(*built) : std::nullopt;
}

std::optional<StartingPoint> WarmStartingPoint(const ResolvedRecipe& base) {
  if (!base.settings.sandbox) return std::nullopt;
  return NearestKernel(*base.tree, base.ConfigKey(), base.settings.cache);
}

StartingPoint ColdStartingPoint(const ResolvedRecipe& recipe) {
  const fs::path& cache = recipe.settings.cache;
  if (recipe.settings.sandbox) {
    if (auto near = NearestSource(*recipe.tree, cache)) return std::move(*near);
  }
  return {
      SourceEntry(*recipe.tree, cache),
      StoreSource(*recipe.tree, cache, [&](const std::string& phase) { recipe.Announce(phase); })};
}

Workspace WorkspaceOn(const StartingPoint& start, const ResolvedRecipe& recipe) {
  std::vector<fs::path> layers;
  layers.reserve(start.layers.size());
  for (const Built& layer : start.layers) layers.push_back(layer.entry);
  return {start.source, layers, recipe.toolchain, recipe.settings};
}

// All that comes before compiling. `changed` gets the paths that differ from the starting point's.
std::variant<Configured, BuildFailure> Prepare(Workspace& workspace, const StartingPoint& start,
                                               const ResolvedRecipe& recipe,
                                               std::vector<std::string>& changed) {
  ApplyChanges(workspace, *recipe.tree, start.changes);
  changed = start.changes.paths();
  const auto configure = [&](const ResolvedRecipe& whose, const Configured& earlier) {
    recipe.Announce("configuring");
    return Configure(workspace, whose.toolchain, whose.config, earlier.text);
  };
  const ResolvedRecipe base = BaseOf(recipe);
  std::variant<Configured, BuildFailure> config;
  if (start.layers.empty() || AffectsConfig(changed)) {
    config = configure(base, {});
  } else {
    config = ConfigOf(start.layers.back());
  }

  if (!recipe.patches.empty()) {
    recipe.Announce("applying patches");
    std::vector<std::string> patched;
    try {
      patched = ApplyPatches(workspace, recipe.patches, recipe.tree->description);
    } catch (const InputError&) {
      VerifyStartingPoint(start);
      throw;
    }
    changed.insert(changed.end(), patched.begin(), patched.end());
    // From the base's .config, as a user would: a new option then takes its default.
    const auto* unpatched = std::get_if<Configured>(&config);
    if (unpatched == nullptr || AffectsConfig(patched)) {
      config = configure(recipe, unpatched != nullptr ? *unpatched : Configured{});
    }
  }
  if (recipe.checks_options && std::holds_alternative<Configured>(config)) {
    AuditConfig(recipe.config, std::get<Configured>(config));
  }
  return config;
}

// An unpatched kernel records the warnings of its whole tree, though it compiled only a part.
std::vector<std::string> WarningsToRecord(const ResolvedRecipe& recipe, const StartingPoint& start,
                                          const std::string& log) {
  std::vector<std::string> printed = WarningsIn(log);
  if (start.layers.empty()) return recipe.patches.empty() ? printed : std::vector<std::string>{};
  std::vector<std::string> known = start.layers.back().record.warnings;
  if (!recipe.patches.empty()) return NewWarnings(known, printed);
  for (const std::string& path : start.changes.paths()) {
    std::erase_if(known,
                  [&](const std::string& warning) { return warning.starts_with(path + ":"); });
  }
  for (const std::string& warning : NewWarnings(known, printed)) known.push_back(warning);
  return known;
}

std::string DescriptionOf(const ResolvedRecipe& recipe, const std::string& release) {
  std::string text = fmt::format("{} from {}", release, recipe.tree->description);
  if (!recipe.patches.empty()) text += fmt::format(" with \"{}\"", recipe.patches.back().subject);
  if (recipe.patches.size() > 1) text += fmt::format(" and {} more", recipe.patches.size() - 1);
  return text;
}

// The caller has the lock on the recipe's key.
Outcome BuildOn(const StartingPoint& start, const ResolvedRecipe& recipe) {
  const auto failed = [&](const BuildFailure& failure) {
    VerifyStartingPoint(start);
    return failure;
  };
  MarkUsed(start.source);
  for (const Built& layer : start.layers) MarkUsed(layer.entry);
  Workspace workspace = WorkspaceOn(start, recipe);
  std::vector<std::string> changed;
  const auto prepared = Prepare(workspace, start, recipe, changed);
  if (const auto* failure = std::get_if<BuildFailure>(&prepared)) return failed(*failure);
  const auto& config = std::get<Configured>(prepared);

  StagingDir staging(recipe.settings.cache);
  const auto result =
      Compile(workspace, recipe.toolchain, config.text, start.layers.empty() ? nullptr : &changed,
              recipe.settings, staging.path());
  if (const auto* failure = std::get_if<BuildFailure>(&result)) return failed(*failure);
  const auto& compiled = std::get<Compiled>(result);

  Record record{.config_key = recipe.ConfigKey(),
                .source = start.source.filename(),
                .release = compiled.release,
                .undefined = config.undefined,
                .warnings = WarningsToRecord(recipe, start, compiled.log)};
  std::vector<std::string> needs = {"sources/" + record.source};
  if (!start.layers.empty()) {
    record.below = start.layers.back().entry.filename();
    record.below_digest = start.layers.back().record.layers_digest;
    needs.push_back("kernels/" + record.below);
  }
  workspace.KeepLayers(staging.path(), changed);
  WriteFileAtomically(staging.path() / "config", compiled.config);
  WriteFileAtomically(staging.path() / "log", compiled.log);
  // What a patch built is never built on by another: it could have left anything in the objects.
  if (const Manifest* manifest = recipe.patches.empty() ? ManifestOf(*recipe.tree) : nullptr) {
    WriteFileAtomically(staging.path() / "manifest", FormatManifest(*manifest));
  }
  SealKernel(staging.path(), record, !recipe.patches.empty());
  DiscardEntry(recipe.Entry());
  return Built{recipe.Entry(), record,
               staging.Publish(recipe.Entry(), DescriptionOf(recipe, record.release), needs)};
}

Outcome BuildUnpatched(const ResolvedRecipe& recipe) {
  if (const auto warm = WarmStartingPoint(recipe)) return BuildOn(*warm, recipe);
  std::optional<FileLock> lock = recipe.Lock(recipe.ColdBuildKey());
  if (const auto warm = WarmStartingPoint(recipe)) {
    lock.reset();
    return BuildOn(*warm, recipe);
  }
  return BuildOn(ColdStartingPoint(recipe), recipe);
}

void Check(const ResolvedRecipe& recipe) {
  const ResolvedRecipe base = BaseOf(recipe);
  std::optional<StartingPoint> start = StartingPointOnEntry(base.Entry());
  if (!start) start = WarmStartingPoint(base);
  if (!start) start = ColdStartingPoint(base);
  Workspace workspace = WorkspaceOn(*start, recipe);
  std::vector<std::string> changed;
  Prepare(workspace, *start, recipe, changed);
}

Outcome BuildPatched(const ResolvedRecipe& recipe) {
  const ResolvedRecipe base = BaseOf(recipe);
  std::optional<StartingPoint> start = StartingPointOnEntry(base.Entry());
  if (!start) {
    Check(recipe);  // A reject should not have to wait for a cold build.
    const FileLock lock = base.Lock(base.Key());
    start = StartingPointOnEntry(base.Entry());
    if (!start) {
      const Outcome outcome = BuildUnpatched(base);
      // The patches may be what repairs the build.
      if (std::holds_alternative<BuildFailure>(outcome)) {
        const std::optional<StartingPoint> warm = WarmStartingPoint(base);
        return BuildOn(warm ? *warm : ColdStartingPoint(base), recipe);
      }
      start = StartingPointOn(std::get<Built>(outcome));
      if (!start) throw HostError("the cache changed under the build", "run again");
    }
  }
  Outcome outcome = BuildOn(*start, recipe);
  if (auto* failure = std::get_if<BuildFailure>(&outcome)) failure->patched = true;
  return outcome;
}

Kernel KernelOf(const Built& built, const ResolvedRecipe& recipe, bool cached) {
  MarkUsed(built.entry);
  return {.key = recipe.Key(),
          .image = built.entry / "image",
          .image_digest = built.record.image_digest,
          .symbols = built.entry / "symbols",
          .release = built.record.release,
          .source = recipe.tree->description,
          .source_digest = recipe.tree->digest,
          .config_digest = built.record.config_digest,
          .compiler = recipe.toolchain.compiler,
          .notes = AuditConfig(recipe.config, ConfigOf(built)),
          .warnings = recipe.patches.empty() ? std::vector<std::string>{} : built.record.warnings,
          .cached = cached,
          .in_use = built.in_use,
          .config = built.entry / "config",
          .sandboxed = recipe.settings.sandbox,
          .architecture = recipe.toolchain.architecture};
}

}  // namespace

BuildForecast ForecastBuild(const Recipe& recipe, const BuildSettings& settings) try {
  if (recipe.audited) return ForecastAudited(recipe, settings);
  const Source& source = recipe.source;
  if (source.kind == Source::Kind::kImage) return ForecastPrebuilt(recipe, settings);
  const ConfigRequest config =
      ReadConfigRequest(recipe.config, settings.flavours, recipe.architecture);
  const std::string options = FormatConfig(config.options);
  auto missing = MissingTool(recipe.make, recipe.architecture, options, settings.cache);
  if (source.kind == Source::Kind::kPackage && !FindSourcePackage(source.name, settings.cache))
    missing = source.name + " is not installed, and will be fetched";
  if (missing) {
    return {.cold_build_key = KeyOf({source.name, options}),
            .reason = *missing,
            .size = RelativeSize(config)};
  }
  const ResolvedRecipe resolved = Resolve(recipe, settings);
  const ResolvedRecipe base = BaseOf(resolved);
  const auto forecast = [&](BuildCost cost, const std::string& reason) {
    return BuildForecast{resolved.Key(), cost, base.ColdBuildKey(), reason,
                         RelativeSize(resolved.config)};
  };
  if (FindKernel(resolved.Entry())) return forecast(BuildCost::kCached, "");
  const bool damaged = fs::exists(resolved.Entry());
  if (!resolved.patches.empty() && StartingPointOnEntry(base.Entry())) {
    return forecast(BuildCost::kIncremental,
                    damaged ? "its cache entry is damaged" : "only its base is cached");
  }
  if (const auto warm = WarmStartingPoint(base)) {
    return forecast(
        BuildCost::kIncremental,
        fmt::format("{} of its files differ from a cached kernel's", warm->changes.size()));
  }
  if (damaged) return forecast(BuildCost::kCold, "its cache entry is damaged");
  return forecast(BuildCost::kCold,
                  fs::exists(SourceEntry(*resolved.tree, settings.cache))
                      ? "this source has not been built with this config and compiler"
                      : "this source has not been built");
} catch (const fs::filesystem_error& error) {
  throw HostError(error.what());
}

void CheckRecipe(const Recipe& recipe, const BuildSettings& settings) try {
  if (recipe.source.kind == Source::Kind::kImage) {
    ForecastPrebuilt(recipe, settings);
    return;
  }
  const ResolvedRecipe resolved = Resolve(recipe, settings);
  if (const auto built = FindKernel(resolved.Entry())) {
    AuditConfig(resolved.config, ConfigOf(*built));
  } else {
    Check(resolved);
  }
} catch (const fs::filesystem_error& error) {
  throw HostError(error.what());
}

std::variant<Kernel, BuildFailure> BuildKernel(const Recipe& recipe,
                                               const BuildSettings& settings) try {
  if (recipe.scheduler) return BuildWithScheduler(recipe, settings);
  if (recipe.audited) return BuildAudited(recipe, settings);
  if (recipe.source.kind == Source::Kind::kImage) return AdoptPrebuilt(recipe, settings);
  const ResolvedRecipe resolved = Resolve(recipe, settings);
  if (const auto built = FindKernel(resolved.Entry())) return KernelOf(*built, resolved, true);
  if (settings.elsewhere) {
    resolved.Announce("building on another machine");
    if (const auto failure = settings.elsewhere(recipe, settings)) return *failure;
    if (const auto built = FindKernel(resolved.Entry())) return KernelOf(*built, resolved, false);
    throw HostError("the other machine built another kernel",
                    "it needs the same compiler and cache");
  }
  const FileLock lock = resolved.Lock(resolved.Key());
  if (const auto built = FindKernel(resolved.Entry())) return KernelOf(*built, resolved, true);
  const Outcome outcome =
      resolved.patches.empty() ? BuildUnpatched(resolved) : BuildPatched(resolved);
  if (const auto* failure = std::get_if<BuildFailure>(&outcome)) return *failure;
  return KernelOf(std::get<Built>(outcome), resolved, false);
} catch (const fs::filesystem_error& error) {
  throw HostError(error.what());
}

}  // namespace kverdict
