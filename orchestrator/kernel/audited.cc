#include "kernel/audited.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "kernel/kbuild.h"
#include "kernel/log.h"
#include "kernel/starting_point.h"
#include "series/diff.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr const char* kDroppedFile = "dropped";
constexpr const char* kCountedFile = "counted";

// The objects that were compiled after the auditor went in, and that call it.
constexpr const char* kListCounted = R"sh(
find "$OBJ" -name '*.o' -newer kernel/sched/kverdict/Makefile | while read -r object; do
  "${CROSS}nm" "$object" > /tmp/symbols 2>/dev/null || continue
  if grep -q 'U __sanitizer_cov_trace_pc' /tmp/symbols; then awk '$2 ~ /[tTW]/ { print $3 }' /tmp/symbols; fi
done > "$OUT/counted"
)sh";

fs::path AuditorFolder(const BuildSettings& settings) {
  return settings.flavours.parent_path() / "auditor";
}

Recipe Unaudited(Recipe recipe) {
  recipe.audited = false;
  return recipe;
}

std::string AuditedKey(const std::string& plain, const BuildSettings& settings) {
  return KeyOf({plain, DigestOfFolder(AuditorFolder(settings), Depth::kContent)});
}

std::string CountedSources(const std::vector<Patch>& patches) {
  std::string list;
  for (const Patch& patch : patches) {
    for (const FileDiff& file : FilesOf(patch)) {
      const std::string& path = file.new_path;
      if (BlocksAreCounted(path) && !path.starts_with("kernel/sched/")) list += path + '\n';
    }
  }
  return list;
}

Kernel WithAuditor(Kernel kernel, const Built& built, bool cached) {
  MarkUsed(built.entry);
  kernel.key = built.entry.filename();
  kernel.image = built.entry / "image";
  kernel.image_digest = built.record.image_digest;
  kernel.symbols = built.entry / "symbols";
  kernel.notes.clear();
  kernel.warnings.clear();
  kernel.cached = cached;
  kernel.in_use = built.in_use;
  for (const std::string& rule : Words(ReadFile(built.entry / kDroppedFile)))
    kernel.dropped_rules.push_back(InertLine(rule));
  return kernel;
}

std::variant<Built, BuildFailure> AddAuditor(const Kernel& plain, const Recipe& recipe,
                                             const BuildSettings& settings, const fs::path& entry) {
  Toolchain toolchain = FindToolchain(recipe.make, recipe.architecture);
  AddPahole(toolchain, ReadFile(*plain.config), settings.cache);
  Workspace workspace = WorkspaceOver(plain, toolchain, settings);
  StagingDir staging(settings.cache);
  if (settings.on_progress) settings.on_progress({"adding the auditor"});
  fs::copy(AuditorFolder(settings), workspace.in() / "auditor");
  WriteFileAtomically(workspace.in() / "files", CountedSources(recipe.patches));
  const Ran installed = workspace.Run(R"(sh "$IN/auditor/install" "$IN/files")");
  if (installed.status != 0) return FailureIn(installed.log);
  WriteFileAtomically(staging.path() / kDroppedFile, workspace.ReadOut(kDroppedFile).value_or(""));

  const std::vector<std::string> changed(8);  // Only their number counts, for the progress bar.
  const auto compiled =
      Compile(workspace, toolchain, ReadFile(*plain.config), &changed, settings, staging.path());
  if (const auto* failure = std::get_if<BuildFailure>(&compiled)) return *failure;
  workspace.Run(kListCounted);
  WriteFileAtomically(staging.path() / kCountedFile, workspace.ReadOut(kCountedFile).value_or(""));

  const std::optional<Built> below = OpenKernel(plain.image.parent_path());
  if (!below) throw HostError("the cache changed under the build", "run again");
  Record record{.source = below->record.source, .below = plain.key, .release = plain.release};
  // Nothing is built over it, and its source is read from the layers below.
  for (const char* layer : {"linux", "objects"}) fs::create_directory(staging.path() / layer);
  WriteFileAtomically(staging.path() / "config", std::get<Compiled>(compiled).config);
  SealKernel(staging.path(), record, true);
  DiscardEntry(entry);
  return Built{entry, record,
               staging.Publish(entry, "the auditor, in " + LabelOf(below->entry).description,
                               {"kernels/" + plain.key})};
}

}  // namespace

BuildForecast ForecastAudited(const Recipe& recipe, const BuildSettings& settings) {
  BuildForecast forecast = ForecastBuild(Unaudited(recipe), settings);
  if (forecast.key.empty()) return forecast;
  forecast.key = AuditedKey(forecast.key, settings);
  if (forecast.cost == BuildCost::kCached &&
      !FindKernel(settings.cache / "kernels" / forecast.key)) {
    forecast.cost = BuildCost::kIncremental;
    forecast.reason = "it is cached only without the auditor";
  }
  return forecast;
}

std::variant<Kernel, BuildFailure> BuildAudited(const Recipe& recipe,
                                                const BuildSettings& settings) {
  auto outcome = BuildKernel(Unaudited(recipe), settings);
  const Kernel* plain = std::get_if<Kernel>(&outcome);
  if (plain == nullptr) return outcome;
  if (!plain->sandboxed)
    return BuildFailure{.summary = "that takes a build in the sandbox", .auditor = true};
  const std::string key = AuditedKey(plain->key, settings);
  const fs::path entry = settings.cache / "kernels" / key;
  if (const auto built = FindKernel(entry)) return WithAuditor(*plain, *built, true);
  if (settings.elsewhere) {
    if (const auto failure = settings.elsewhere(recipe, settings)) return *failure;
  }
  const FileLock lock = LockKey(settings.cache, key);
  if (const auto built = FindKernel(entry)) return WithAuditor(*plain, *built, false);
  auto added = AddAuditor(*plain, recipe, settings, entry);
  if (auto* failure = std::get_if<BuildFailure>(&added)) {
    failure->auditor = true;
    return *failure;
  }
  return WithAuditor(*plain, std::get<Built>(added), false);
}

// Code elsewhere may run before the kernel is mapped, or outside it. A header elsewhere also goes
// into files that are not counted.
bool BlocksAreCounted(const std::string& file) {
  static const RE2 kCounted(
      R"(kernel/sched/[\w/-]+\.[ch]|(kernel|mm|fs|ipc|block|net)/[\w/-]+\.c)");
  return RE2::FullMatch(file, kCounted);
}

std::vector<std::string> CountedFunctions(const Kernel& kernel) {
  return Words(ReadFile(kernel.image.parent_path() / kCountedFile));
}

}  // namespace kverdict
