#include "run/kernels.h"

#include "kernel/built_source.h"
#include "util/sha256.h"
#include "util/text.h"

namespace kverdict {

Fault FaultOf(const HostError& error) {
  const std::string text = error.what();
  const std::size_t end = std::min(text.find('\n'), text.size());
  return {Fault::Kind::kHost, text.substr(0, end), std::string(Trim(text.substr(end)))};
}

Fault FaultOf(const BuildFailure& failure) {
  using enum Fault::Kind;
  if (failure.auditor)
    return {kUnaudited, "the auditor cannot be built into it: " + failure.summary, failure.excerpt};
  if (failure.patched) return {kBuild, "does not build: " + failure.summary, failure.excerpt};
  return {kHost, "does not build, even without patches: " + failure.summary, failure.excerpt};
}

void Kernels::Start(const std::string& name) {
  BuildSettings settings = settings_;
  settings.on_progress = [this, name](const BuildProgress& progress) {
    listener_(KernelProgress{name, progress.phase, progress.fraction});
  };
  started_[name] = std::async(std::launch::async, BuildKernel, plan_.recipes.at(name), settings);
}

void Kernels::Build(const std::string& name) {
  if (Has(name)) return;
  if (!started_.contains(name)) Start(name);
  try {
    const auto outcome = started_.at(name).get();
    if (const auto* failure = std::get_if<BuildFailure>(&outcome)) {
      built_[name] = FaultOf(*failure);
    } else {
      built_[name] = std::get<Kernel>(outcome);
    }
  } catch (const HostError& error) {
    built_[name] = FaultOf(error);
  }
  const Kernel* kernel = std::get_if<Kernel>(&built_.at(name));
  listener_(kernel != nullptr ? KernelEnded{name, kernel->release, kernel->cached}
                              : KernelEnded{name});
}

std::vector<KernelRecord> Kernels::Records() const {
  std::vector<KernelRecord> records;
  for (const auto& [name, outcome] : built_) {
    const Kernel kernel =
        std::holds_alternative<Kernel>(outcome) ? std::get<Kernel>(outcome) : Kernel{};
    const Recipe& recipe = plan_.recipes.at(name);
    KernelRecord& record = records.emplace_back(KernelRecord{.name = name,
                                                             .key = kernel.key,
                                                             .release = kernel.release,
                                                             .source = kernel.source,
                                                             .source_digest = kernel.source_digest,
                                                             .config_digest = kernel.config_digest,
                                                             .image_digest = kernel.image_digest,
                                                             .compiler = kernel.compiler,
                                                             .make = recipe.make,
                                                             .notes = kernel.notes,
                                                             .warnings = kernel.warnings,
                                                             .cached = kernel.cached,
                                                             .dropped_rules = kernel.dropped_rules,
                                                             .architecture = recipe.architecture});
    if (recipe.scheduler) record.scheduler = recipe.scheduler->Command();
    for (const Patch& patch : recipe.patches) {
      record.patches.push_back({patch.subject, patch.author, patch.message_id, Sha256(patch.diff)});
    }
    for (const ConfigFile& config : recipe.config) record.config.push_back(config.path);
  }
  return records;
}

KernelLookup Kernels::LookupIn(const std::string& name) {
  return {std::bind_front(&Kernels::Decode, this, name),
          [&kernel = std::get<Kernel>(built_.at(name))](const std::string& file) {
            return SourceFile(kernel, file);
          },
          std::bind_front(&Kernels::SymbolsOf, this, name)};
}

const SymbolTable& Kernels::SymbolsOf(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const Kernel& kernel = std::get<Kernel>(built_.at(name));
  if (!symbols_.contains(name))
    symbols_.emplace(name, kernel.symbols ? FunctionsOf(kernel) : Functions());
  return symbols_.at(name);
}

std::string Kernels::Decode(const std::string& name, const std::string& excerpt) {
  const std::lock_guard lock(mutex_);
  const auto [entry, fresh] = decoded_.try_emplace({name, excerpt}, excerpt);
  if (fresh) entry->second = DecodeTrace(std::get<Kernel>(built_.at(name)), excerpt);
  return entry->second;
}

}  // namespace kverdict
