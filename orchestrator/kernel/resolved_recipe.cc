#include "kernel/resolved_recipe.h"

#include "series/diff.h"

namespace kverdict {
namespace {

// Raise it when the same inputs come to give another kernel, or an entry another layout.
constexpr const char* kCacheFormat = "1";

}  // namespace

std::string ResolvedRecipe::Key() const {
  std::vector<std::string> parts = {ConfigKey(), tree->digest};
  for (const Patch& patch : patches) parts.push_back(patch.diff);
  return KeyOf(parts);
}

std::string ResolvedRecipe::ConfigKey() const {
  std::vector<std::string> parts = {kCacheFormat,
                                    settings.sandbox ? "sandboxed" : "unsandboxed",
                                    toolchain.compiler,
                                    toolchain.linker,
                                    config.whole ? "whole" : "tiny",
                                    FormatConfig(config.options)};
  parts.insert(parts.end(), toolchain.variables.begin(), toolchain.variables.end());
  // Entries that name no architecture are x86's.
  if (toolchain.architecture != Architecture::kX86) {
    parts.push_back(ToString(toolchain.architecture));
  }
  return KeyOf(parts);
}

// The trees of one directory or repository are built over one another.
std::string ResolvedRecipe::ColdBuildKey() const {
  const bool layered = settings.sandbox && tree->source.kind != Source::Kind::kTarball;
  return KeyOf({"foundation", ConfigKey(), layered ? tree->source.path.string() : tree->digest});
}

void ResolvedRecipe::Announce(const std::string& phase) const {
  if (settings.on_progress) settings.on_progress({phase});
}

FileLock ResolvedRecipe::Lock(const std::string& key) const {
  return LockKey(settings.cache, key, [&] { Announce("waiting for another build"); });
}

ResolvedRecipe Resolve(const Recipe& recipe, const BuildSettings& settings) {
  const auto announce = [&](const std::string& phase) {
    if (settings.on_progress) settings.on_progress({phase});
  };
  ResolvedRecipe resolved{
      settings, std::make_shared<Tree>(IdentifyTree(recipe.source, settings.cache, announce)),
      FindToolchain(recipe.make, recipe.architecture),
      ReadConfigRequest(recipe.config, settings.flavours, recipe.architecture), recipe.patches};
  AddPahole(resolved.toolchain, FormatConfig(resolved.config.options), settings.cache);
  return resolved;
}

ResolvedRecipe BaseOf(const ResolvedRecipe& recipe) {
  ResolvedRecipe base{recipe.settings, recipe.tree, recipe.toolchain, recipe.config, {}, false};
  for (const Patch& patch : recipe.patches) {
    for (const std::string& symbol : AddedKconfigSymbols(patch)) {
      std::erase_if(base.config.options, [&](const ConfigOption& option) {
        return option.symbol == symbol && option.origin == ConfigOption::Origin::kUser;
      });
    }
  }
  return base;
}

}  // namespace kverdict
