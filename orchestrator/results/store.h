// Results on disk. A run directory holds:
//
//   results.json        Results
//   trials/NAME.json    a TrialDetail
//   boots/ID/           a boot's input, console.log, results.jsonl and boot.json (a BootRecord)
#pragma once

#include <filesystem>

#include "results/results.h"

namespace kverdict {

inline constexpr const char* kResultsFile = "results.json";

void SaveResults(const Results& results, const std::filesystem::path& run);

// Throws InputError if `run` is not a run directory that this version can read.
Results LoadResults(const std::filesystem::path& run);

void SaveDetail(const TrialDetail& detail, const std::filesystem::path& file);

// Empty if the trial has none. Throws InputError.
TrialDetail LoadDetail(const std::filesystem::path& run, const Trial& trial);

void SaveBoot(const BootRecord& boot, const std::filesystem::path& file);

// Throws InputError.
BootRecord LoadBoot(const std::filesystem::path& file);

}  // namespace kverdict
