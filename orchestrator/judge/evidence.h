// A run's trials, sorted for judging.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <set>

#include "judge/judge.h"

namespace kverdict {

using Round = std::vector<const Trial*>;  // One for each arm, all with the same seed.

// Whole rounds only, up to the first gap.
struct CellEvidence {
  std::vector<Round> rounds, confirmations;
  std::vector<std::vector<const Trial*>> by_arm;  // Also those of unfinished rounds.
  int disturbed = 0;
};

class Evidence {
 public:
  Evidence(const Matrix& matrix, std::uint64_t seed, const std::vector<Trial>& trials);

  const Matrix& matrix() const { return matrix_; }
  const CellEvidence& of(const Cell& cell) const { return cells_[&cell - matrix_.cells.data()]; }
  const Trial* Find(const std::string& id) const;

  // Empty if that kernel is not on trial.
  const std::string& ControlOf(const std::string& kernel) const;

  bool Showed(const std::string& kernel, const std::string& splat) const;

  // The same whatever the order of the trials, and as more of them come.
  const Trial& FirstToShow(const std::string& kernel, const std::string& splat) const;

  // These add to `wanted` what has not run yet.
  void WantRounds(const Cell& cell, Purpose purpose, int count,
                  std::vector<WantedTrial>& wanted) const;
  // The boot of `trial` again: on its control kernel, or as a replay. Returns those that have run.
  std::vector<const Trial*> WantRepeats(const Trial& trial, Purpose purpose, int count,
                                        std::vector<WantedTrial>& wanted) const;

  const Cell& CellOf(const Trial& trial) const { return *by_cell_.at(trial.cell); }
  std::size_t ArmOf(const Trial& trial) const;

 private:
  std::vector<Round> Gather(const Cell& cell, Purpose purpose, CellEvidence& evidence) const;

  const Matrix& matrix_;
  std::uint64_t seed_;
  // Flat tables: at thousands of cells, judging is bound by cache misses.
  boost::unordered_flat_map<std::string_view, const Trial*> by_id_;
  boost::unordered_flat_map<std::string_view, const Cell*> by_cell_;
  std::vector<CellEvidence> cells_;
  std::set<std::pair<std::string, std::string>> splats_;  // A kernel and a title.
  std::map<std::pair<std::string, std::string>, const Trial*> first_;
};

// Of that kind, and with that title unless it is empty.
bool HasFault(const Trial& trial, Fault::Kind kind, const std::string& title = {});

bool Crashed(const Trial& trial);

}  // namespace kverdict
