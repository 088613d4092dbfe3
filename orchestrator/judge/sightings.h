// Where each kernel showed which splat.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "judge/evidence.h"

namespace kverdict {

class Sightings {
 public:
  explicit Sightings(const Evidence& evidence);

  // Whether `kernel` showed that splat. `cell` is where the other kernel did.
  bool Showed(const std::string& kernel, const Fault& splat, const std::string& cell) const;

  // The kernel that did, among `kernel` and the other builds of its source that checks use; or
  // null.
  const std::string* BuildThatShowed(const std::string& kernel, const Fault& splat,
                                     const std::string& cell) const;

  // The one trial that is followed up for all in which `trial`'s kernel showed this splat and its
  // control did not. It is the same whatever the order of the trials, and as more of them come.
  const Trial& Representative(const Trial& trial, const Fault& splat) const;

  // Many warnings print once in a boot, in whichever of its trials comes to them first.
  bool InBootOf(const Trial& trial, const Fault& splat) const;

 private:
  // Splats that are alike to the letter.
  struct Group {
    const Fault* splat;
    std::set<std::string_view> cells, boots;
    std::vector<const Trial*> trials;  // Rounds, confirmations and checks, in the matrix's order.
  };

  std::vector<const Group*> Alike(const std::string& kernel, const Fault& splat) const;
  Group& GroupOf(const std::string& kernel, const Fault& splat);

  const Evidence& evidence_;
  std::map<std::string, std::deque<Group>> by_kernel_;
  mutable std::map<const Group*, const Trial*> representatives_;
};

// Whether a busy host, and not the kernel, may have caused it.
bool HostMayHaveCaused(const Fault& fault, const Trial& trial);

}  // namespace kverdict
