#include "review/series_kernels.h"

#include <fmt/core.h>

#include "series/diff.h"
#include "util/files.h"
#include "util/sha256.h"

namespace kverdict {

Candidate SeriesKernels::At(std::size_t count) const {
  Candidate candidate = base_;
  if (revert_) {
    for (std::size_t i = patches_.size(); i > count; --i)
      candidate.patches.push_back(Reversed(patches_[i - 1]));
    return candidate;
  }
  candidate.patches.insert(candidate.patches.end(), patches_.begin(),
                           patches_.begin() + std::ptrdiff_t(count));
  for (const auto& [patch, fragment] : fragments_) {
    if (patch < count) candidate.spec.config.push_back(fragment);
  }
  return candidate;
}

Recipe SeriesKernels::RecipeAt(std::size_t count) const {
  const Candidate candidate = At(count);
  Recipe recipe = RecipeOf(candidate.spec, build_.flavours);
  recipe.patches = candidate.patches;
  return recipe;
}

std::string SeriesKernels::NameOf(std::size_t count) const {
  return fmt::format("patch {} of {}, \"{}\"", count, patches_.size(), patches_[count - 1].subject);
}

bool SeriesKernels::Configures(std::size_t count) const try {
  CheckRecipe(RecipeAt(count), build_);
  return true;
} catch (const InputError&) {
  return false;
}

std::vector<std::string> SeriesKernels::EnableNewOptions() {
  std::vector<std::string> notes;
  for (std::size_t i = 0; i < patches_.size(); ++i) {
    for (const std::string& symbol : AddedKconfigSymbols(patches_[i])) {
      const fs::path fragment =
          build_.cache / "options" / (Sha256(symbol).substr(0, 16) + ".config");
      WriteFileAtomically(fragment, fmt::format("CONFIG_{}=y\n", symbol));
      fragments_.emplace_back(i, fragment);
      // A later patch may be the first to select it, or to give it what it depends on.
      std::size_t first = patches_.size();
      while (first > i && Configures(first)) --first;
      const bool possible = first < patches_.size();
      fragments_.back().first = first;
      if (!possible) fragments_.pop_back();
      notes.push_back(fmt::format("CONFIG_{}, which the series adds, {}", symbol,
                                  possible ? "is turned on" : "cannot be set to y in this config"));
    }
  }
  return notes;
}

}  // namespace kverdict
