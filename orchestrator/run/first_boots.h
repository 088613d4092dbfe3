// The boots of a run's first trials, handed out by urgency. They are packed once, whatever their
// order, so that a base's boots are in the cache for any patch. Pure.
#pragma once

#include "run/packing.h"

namespace kverdict {

class FirstBoots {
 public:
  explicit FirstBoots(std::vector<WantedTrial> first);

  bool empty() const { return waiting_.empty(); }

  // The trials of the most urgent boots that have not been taken.
  std::vector<WantedTrial> Next() const;

  // Those of `wanted` that are to run ahead of Next(): what settles a fault or an urgent cell.
  std::vector<WantedTrial> Ahead(std::vector<WantedTrial> wanted) const;

  // The boots that `wave` has all the trials of. These are removed from it.
  std::vector<BootPlan> Take(std::vector<WantedTrial>& wave);

 private:
  std::vector<BootPlan> waiting_;
  bool has_urgent_;
};

}  // namespace kverdict
