// Where a counted trial's costs arose. No matrix can give an artifact the names of these.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "results/results.h"

namespace kverdict {

inline constexpr const char* kProfileArtifact = "@profile";
// Lines of "outer;inner INSTRUCTIONS", for so many operations.
inline constexpr const char* kStacksArtifact = "@stacks.folded";
inline constexpr double kFoldedOperations = 1000;

// For one operation.
struct Profile {
  std::map<std::string, std::map<std::uint64_t, double>> code;  // By count, and then by address.
  std::map<std::string, double> variables;                      // Lines moved, by what is in them.
};

std::string EncodeProfile(const Profile& profile);

// These give the mean over the rounds of a cell on one kernel, as far as `run` still has them.
Profile MeanProfile(const Results& results, const std::string& cell, const std::string& kernel,
                    const std::filesystem::path& run);
std::map<std::string, double> MeanStacks(const Results& results, const std::string& cell,
                                         const std::string& kernel,
                                         const std::filesystem::path& run);

}  // namespace kverdict
