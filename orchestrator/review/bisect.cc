#include "review/bisect.h"

#include <fmt/core.h>

#include <algorithm>

#include "review/baseline.h"
#include "util/files.h"
#include "util/process.h"
#include "util/text.h"

namespace kverdict {
namespace {

std::set<std::string> ReasonsOf(const CellResult& cell) {
  std::set<std::string> reasons;
  for (const Finding& finding : cell.findings) {
    if (finding.blamed) reasons.insert(finding.fault.title);
  }
  if (!reasons.empty()) return reasons;
  for (const CriterionResult& criterion : cell.criteria) {
    if (criterion.outcome == CriterionResult::Outcome::kBroken) reasons.insert(criterion.text);
  }
  return reasons;
}

}  // namespace

Finds Compare(const Results& probed, const CellResult& known) {
  const auto cell = std::ranges::find(probed.cells, known.id, &CellResult::id);
  if (cell->verdict == Verdict::kPass) return Finds::kGood;
  const std::set<std::string> now = ReasonsOf(*cell), then = ReasonsOf(known);
  const bool same =
      cell->verdict == Verdict::kFail && std::ranges::find_first_of(now, then) != now.end();
  return same ? Finds::kBad : Finds::kCannotTell;
}

std::vector<std::size_t> Search(std::size_t count, const std::function<Finds(std::size_t)>& test) {
  std::size_t good = 0, bad = count;
  std::set<std::size_t> untold;
  while (true) {
    std::vector<std::size_t> suspects, untried;
    for (std::size_t step = good + 1; step <= bad; ++step) {
      suspects.push_back(step);
      if (step < bad && !untold.contains(step)) untried.push_back(step);
    }
    if (untried.empty()) return suspects;
    const std::size_t step = untried[(untried.size() - 1) / 2];
    const Finds found = test(step);
    if (found == Finds::kGood) good = step;
    if (found == Finds::kBad) bad = step;
    if (found == Finds::kCannotTell) untold.insert(step);
  }
}

Bisection BisectCommits(const fs::path& repository, const std::string& good_ref,
                        const std::string& bad_ref, const CommitProbe& run,
                        const Listener& listener) {
  std::vector<std::string> good = {RequireCommit(repository, good_ref)};
  std::string bad = RequireCommit(repository, bad_ref);
  if (good[0] == bad || Execute({.argv = {"git", "merge-base", "--is-ancestor", good[0], bad},
                                 .directory = repository})
                                .status != 0) {
    throw InputError(
        fmt::format("'{}' is not an ancestor of '{}'", InertLine(good_ref), InertLine(bad_ref)));
  }
  const auto probe = [&](const std::string& commit, const std::string& cell) {
    listener(StepBegun{"trying " + DescribeCommit(repository, commit)});
    return run(good[0], commit, cell);
  };

  Bisection bisection{.at_bad = probe(bad, "")};
  const auto failure =
      std::ranges::find(bisection.at_bad.cells, Verdict::kFail, &CellResult::verdict);
  if (failure == bisection.at_bad.cells.end()) {
    bisection.trouble = fmt::format("nothing fails at {}: the verdict there is {}", bad_ref,
                                    ToString(bisection.at_bad.verdict));
    return bisection;
  }
  if (Compare(probe(good[0], failure->id), *failure) != Finds::kGood) {
    bisection.trouble = fmt::format("{} does not pass at {} either", failure->id, good_ref);
    return bisection;
  }
  std::set<std::string> untold;
  while (true) {
    // Those that halve the history best come first, merges and their sides included.
    std::vector<std::string> argv = {"git", "rev-list", "--bisect-all", bad, "--not"};
    argv.insert(argv.end(), good.begin(), good.end());
    const std::string list = OutputOf({.argv = argv, .directory = repository});
    bisection.suspects.clear();
    for (const std::string_view line : Lines(list)) bisection.suspects.push_back(Words(line).at(0));
    const auto next = std::ranges::find_if(
        bisection.suspects, [&](auto& one) { return one != bad && !untold.contains(one); });
    if (next == bisection.suspects.end()) return bisection;
    const Finds found = Compare(probe(*next, failure->id), *failure);
    if (found == Finds::kGood) good.push_back(*next);
    if (found == Finds::kBad) bad = *next;
    if (found == Finds::kCannotTell) untold.insert(*next);
  }
}

std::string Conclusion(const fs::path& repository, const Bisection& bisection) {
  if (!bisection.trouble.empty()) return bisection.trouble;
  std::string text = bisection.suspects.size() == 1
                         ? "the first bad commit is"
                         : "some commits fail for another reason, so the first bad one is among";
  for (const std::string& commit : bisection.suspects)
    text += " " + DescribeCommit(repository, commit);
  return text;
}

}  // namespace kverdict
