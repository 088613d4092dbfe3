// A recipe with all that it names looked up, and the cache keys that follow from it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernel/config.h"
#include "kernel/toolchain.h"
#include "kernel/tree.h"

namespace kverdict {

struct ResolvedRecipe {
  const BuildSettings& settings;
  std::shared_ptr<const Tree> tree;
  Toolchain toolchain;
  ConfigRequest config;
  std::vector<Patch> patches;
  // A base that is built only for its objects may lack an option that the patches make possible.
  bool checks_options = true;

  // Of all that goes in.
  std::string Key() const;
  // Of all but the source and the patches. Kernels with the same one can share objects.
  std::string ConfigKey() const;
  // Recipes with the same one need only one cold build between them.
  std::string ColdBuildKey() const;

  fs::path Entry() const { return settings.cache / "kernels" / Key(); }

  void Announce(const std::string& phase) const;
  // Waits until nobody else is building what `key` stands for.
  FileLock Lock(const std::string& key) const;
};

// Throws InputError and HostError.
ResolvedRecipe Resolve(const Recipe& recipe, const BuildSettings& settings);

// Without the patches and the options that they bring: the base that everybody else has.
ResolvedRecipe BaseOf(const ResolvedRecipe& recipe);

}  // namespace kverdict
