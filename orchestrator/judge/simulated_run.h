// For unit tests: the real judge, on trials that a script makes up.
#pragma once

#include <algorithm>

#include "judge/base_copies.h"
#include "judge/judge.h"
#include "matrix/testing.h"

namespace kverdict {

struct SimulatedRun {
  using Script = std::function<void(Trial&)>;

  // The one test "t", with the job "j" and those clauses.
  void Load(const std::string& clauses) {
    const std::string yaml = "tests: {t: {jobs: {j: {run: cpuburner}}, " + clauses + "}}";
    matrix = folder.Load(yaml);
    if (!results.plan.review) return;
    matrix = WithBaseCopies(folder.Load(yaml, {.replaced = {{kSubject, {.patches = {"series"}}}}}),
                            matrix);
    results.series.done = true;
  }

  // Runs all that the judge wants. In each trial j.cpus starts as 1.
  Verdict Simulate(const Script& script) {
    results.trials.clear();
    results.complete = true;
    for (auto wanted = JudgeInPlace(matrix, results); !wanted.empty();
         wanted = JudgeInPlace(matrix, results)) {
      if (results.trials.size() > 300) throw std::logic_error("the judge wants trials for ever");
      Add(wanted, script);
    }
    return cell().verdict;
  }

  void Add(const std::vector<WantedTrial>& wanted, const Script& script) {
    for (const WantedTrial& one : wanted) {
      Trial& trial = results.trials.emplace_back(BlankTrial(one));
      trial.metrics = {{"j.cpus", 1}, {"j.cpu_time", 1}, {"kernel.crashed", 0}};
      trial.boot = trial.id;
      script(trial);
    }
  }

  const CellResult& cell() const { return results.cells.at(0); }
  long Count(Purpose purpose) const {
    return std::ranges::count(results.trials, purpose, &Trial::purpose);
  }

  MatrixFolder folder;
  Matrix matrix;
  Results results;
};

inline bool OnSubject(const Trial& trial) { return trial.kernel == kSubject; }
inline bool OnBase(const Trial& trial) { return trial.kernel == kBase; }

}  // namespace kverdict
