// A matrix made ready for this host: each cell's mode, and each kernel's recipe.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "judge/judge.h"
#include "kernel/kernel.h"
#include "matrix/matrix.h"
#include "results/results.h"
#include "vm/host.h"

namespace kverdict {

using Seconds = std::chrono::duration<double>;

struct Plan {
  Matrix matrix;
  std::map<std::string, Recipe> recipes;  // Of the kernels that arms name, and their controls.
  std::string message_id;                 // Of the subject's series.
  PlanRecord record;
  std::vector<std::string> notes;
  int guests = 1;  // How many the host can run side by side, at most.
};

// Patches that have been read already, by the name that a KernelSpec has for them.
using KnownSeries = std::map<std::filesystem::path, std::vector<Patch>>;

// `mode` is unset for auto. Each cell gets `checks`. Reads the series, and builds nothing. Throws
// InputError.
Plan MakePlan(Matrix matrix, const Host& host, std::optional<Mode> mode,
              const std::filesystem::path& flavours, const KnownSeries& known = {},
              const std::vector<std::string>& checks = {});

Recipe RecipeOf(const KernelSpec& spec, const std::filesystem::path& flavours,
                const KnownSeries& known = {});

// Those of the arms that will run, in the order to build them.
std::vector<std::string> KernelsToBuild(const Plan& plan);

// The first trials of a run.
std::vector<WantedTrial> FirstTrials(const Plan& plan, std::uint64_t seed);

// Names what a cell runs and how it is judged, short of its kernels and the files in its guests.
std::string CellDigest(const Cell& cell);

// Names all that decides what a trial records, short of the kernel and the files in its guest.
std::string InputDigest(const Cell& cell, const Arm& arm, const Scenario& scenario);

}  // namespace kverdict
