// Finding the first patch or commit at which a test fails.
#pragma once

#include "review/probe.h"

namespace kverdict {

enum class Finds { kGood, kBad, kCannotTell };

// A failure counts only if it is of the same kind as in `known`: a build, a crash or a criterion.
Finds Compare(const Results& probed, const CellResult& known);

// Of the steps 1 to `count`, where 0 is good and `count` bad: those that may be the first bad one.
// There are several if some cannot be told.
std::vector<std::size_t> Search(std::size_t count, const std::function<Finds(std::size_t)>& test);

struct Bisection {
  std::vector<std::string> suspects;  // Commits. One, unless some had to be stepped over.
  Results at_bad;
  std::string trouble;  // Why there was nothing to look for.
};

// Runs `cell` at `commit`, against `good`; or if `cell` is empty, all that the user asked for.
using CommitProbe = std::function<Results(const std::string& good, const std::string& commit,
                                          const std::string& cell)>;

// Follows the first cell that fails at `bad_ref`.
// Throws InputError, and what `run` throws.
Bisection BisectCommits(const std::filesystem::path& repository, const std::string& good_ref,
                        const std::string& bad_ref, const CommitProbe& run,
                        const Listener& listener);

// One line.
std::string Conclusion(const std::filesystem::path& repository, const Bisection& bisection);

}  // namespace kverdict
