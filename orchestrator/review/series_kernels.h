// The kernel after each patch of a series.
#pragma once

#include "review/testbed.h"

namespace kverdict {

class SeriesKernels {
 public:
  // With `revert` the source has the series already, so patches are taken out of it instead.
  SeriesKernels(Candidate base, std::vector<Patch> patches, bool revert, BuildSettings build)
      : base_(std::move(base)),
        patches_(std::move(patches)),
        revert_(revert),
        build_(std::move(build)) {}

  std::size_t size() const { return patches_.size(); }

  // With the first `count` patches.
  Candidate At(std::size_t count) const;
  Recipe RecipeAt(std::size_t count) const;

  // 'patch 2 of 3, "Its subject"'.
  std::string NameOf(std::size_t count) const;

  // Turns on each Kconfig symbol that the series adds, where it can. Returns a note on each.
  std::vector<std::string> EnableNewOptions();

 private:
  bool Configures(std::size_t count) const;

  Candidate base_;
  std::vector<Patch> patches_;
  bool revert_;
  BuildSettings build_;
  // Each with the patch that needs it.
  std::vector<std::pair<std::size_t, std::filesystem::path>> fragments_;
};

}  // namespace kverdict
