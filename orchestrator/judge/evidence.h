// A run's trials, sorted for judging.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "judge/judge.h"

namespace kverdict {

using Round = std::vector<const Trial*>;  // One for each arm, all with the same seed.

struct CellEvidence {
  std::vector<Round> rounds, confirmations;  // Whole ones, up to the first gap.
  std::vector<Round> all;  // Those and any others, with null for a trial that is missing.
  std::vector<std::vector<const Trial*>> by_arm;
  std::vector<const Trial*> disturbed, checks;
  int last_round = 0, last_confirmation = 0;  // Of which any trial has run.
};

class Evidence {
 public:
  Evidence(const Matrix& matrix, const Results& run);

  const Matrix& matrix() const { return matrix_; }
  const Results& run() const { return run_; }
  const PlanRecord& plan() const { return run_.plan; }
  const CellEvidence& of(const Cell& cell) const { return cells_[&cell - matrix_.cells.data()]; }
  const Trial* Find(const std::string& id) const;

  // These are null if the matrix has none.
  const Cell* CellOf(const Trial& trial) const;
  const Cell* BaseCopyOf(const Cell& cell) const;

  // The kernel that shows whether a fault is this one's own. Empty if nothing is blamed on it.
  const std::string& ControlOf(const std::string& kernel) const;

  // These add to `wanted` what has not run yet.
  void WantRounds(const Cell& cell, Purpose purpose, int count,
                  std::vector<WantedTrial>& wanted) const;
  void WantChecks(const Cell& cell, std::vector<WantedTrial>& wanted) const;
  // The fewest rounds that the cell takes, every gap among those that have run, and its checks.
  void WantMissingRounds(const Cell& cell, std::vector<WantedTrial>& wanted) const;

  // An arm of `trial` again: as a control, on the control kernel, or as a replay. The first has the
  // trial's own seed. Returns those that have run, up to the first gap.
  struct Repeats {
    Purpose purpose;
    int count;
    bool whole_boot;  // After the trials that came before it in its boot.
  };
  std::vector<const Trial*> WantRepeats(const Trial& trial, const Repeats& repeats,
                                        std::vector<WantedTrial>& wanted) const;

  std::size_t ArmOf(const Trial& trial) const;

 private:
  std::vector<Round> Gather(const Cell& cell, Purpose purpose, int last,
                            CellEvidence& evidence) const;
  std::vector<WantedTrial> ChecksOf(const Cell& cell) const;
  const Cell* Named(std::string_view id) const;

  const Matrix& matrix_;
  const Results& run_;
  // Flat tables: at thousands of cells, judging is bound by cache misses.
  boost::unordered_flat_map<std::string_view, const Trial*> by_id_;
  boost::unordered_flat_map<std::string_view, const Cell*> by_cell_;
  std::vector<CellEvidence> cells_;
};

// Null if it has none of those kinds.
const Fault* FaultOfKind(const Trial& trial, std::initializer_list<Fault::Kind> kinds);

bool Crashed(const Trial& trial);

}  // namespace kverdict
