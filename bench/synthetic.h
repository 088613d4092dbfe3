// Runs without guests: the real judge, on numbers that are made up.
#pragma once

#include <fmt/core.h>

#include "judge/judge.h"
#include "matrix/testing.h"

namespace kverdict {

// Each cell asks that the subject be no more than 5% worse than the base.
inline std::string SyntheticMatrix(int cells) {
  std::string axis = "0";
  for (int i = 1; i < cells; ++i) axis += fmt::format(", {}", i);
  return "tests: {t: {axes: {n: [" + axis +
         "]}, arms: {base: {}, subject: {}}, jobs: {j: {run: cpuburner}}, "
         "accept: [subject.j.cpus < 1.05 * base.j.cpus]}}";
}

// `measure` is told whether the trial is the subject's.
inline Results SyntheticRun(const Matrix& matrix, const std::function<double(bool)>& measure) {
  Results results;
  while (true) {
    Judgement judgement = Judge(matrix, 1, results.trials);
    results.verdict = judgement.verdict;
    results.cells = std::move(judgement.cells);
    if (judgement.wanted.empty()) return results;
    for (const WantedTrial& wanted : judgement.wanted) {
      results.trials.push_back({.id = wanted.id,
                                .cell = wanted.cell->id,
                                .arm = wanted.kernel,
                                .kernel = wanted.kernel,
                                .purpose = wanted.purpose,
                                .round = wanted.round,
                                .metrics = {{"j.cpus", measure(wanted.kernel == kSubject)}}});
    }
  }
}

}  // namespace kverdict
