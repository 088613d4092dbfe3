// The faults that scenarios have shown, grouped, and which sighting to follow up next. Pure.
#pragma once

#include <deque>

#include "explore/findings.h"

namespace kverdict {

bool IsBlamed(const Discovery& discovery);

class FaultGroups {
 public:
  // With `compared` there is a base, and a fault is settled once the series is blamed for it.
  // Otherwise it is settled once a matrix shows it again.
  explicit FaultGroups(bool compared) : compared_(compared) {}

  // Returns whether it is the first of its kind.
  bool Count(const Fault& fault);
  void CountOnBase(const Fault& fault);
  bool BaseHasShown(const Fault& fault) const { return of_base_.Find(fault) != nullptr; }

  // Unless its fault has not been counted.
  void Queue(const Lead& lead);

  // The shortest lead of each fault that is not settled and has had fewer than `most_leads`, the
  // most telling first. Each goes back to Conclude(). Until then its fault gets no other lead, and
  // without a base its scenario is not given out again: one cause often shows as several faults,
  // and what is shrunk for one of them is the best lead for the rest.
  std::vector<Lead> TakeLeads(int most_leads);
  void Conclude(const Lead& followed_up);

  // For a search that ends early: these are neither the base's nor the series'.
  void ForgetUntried();

  int size() const { return int(groups_.size()); }
  int unconcluded() const;
  std::vector<Discovery> discoveries() const;

  static constexpr int kMostLeads = 3;

 private:
  struct Group {
    Fault first;  // Which later ones are compared with.
    Discovery discovery;
    std::vector<Lead> queue;  // The shortest first.
    std::optional<Sketch> taken;
    int concluded = 0;
  };

  Group* GroupOf(const Fault& fault);
  Group* Named(const std::string& name);

  bool compared_;
  std::deque<Group> groups_;
  ScenarioOutcome of_base_;  // All the faults that the base has shown.
};

}  // namespace kverdict
