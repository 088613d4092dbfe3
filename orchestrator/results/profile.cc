#include "results/profile.h"

#include <fmt/core.h>

#include <sstream>

#include "results/store.h"
#include "util/files.h"

namespace kverdict {
namespace {

constexpr const char* kVariableLine = "variable";

// Of each round, once.
std::vector<std::string> ArtifactsOf(const char* name, const Results& results,
                                     const std::string& cell, const std::string& kernel,
                                     const fs::path& run) {
  constexpr std::uintmax_t kLargest = 256 << 20;
  std::map<int, fs::path> files;
  for (const Trial& trial : results.trials) {
    if (trial.cell != cell || trial.kernel != kernel || trial.purpose != Purpose::kRound) continue;
    // A run directory may have come from someone else, so its names do not lead anywhere.
    const fs::path file = run / "trials" / fs::path(trial.detail).stem() / name;
    if (!trial.detail.empty() && fs::is_regular_file(fs::symlink_status(file)))
      files.emplace(trial.round, file);
  }
  std::vector<std::string> texts;
  texts.reserve(files.size());
  for (const auto& entry : files) texts.push_back(ReadInput(entry.second, kLargest));
  return texts;
}

}  // namespace

std::string EncodeProfile(const Profile& profile) {
  std::string text;
  for (const auto& [count, amounts] : profile.code) {
    for (const auto& [address, amount] : amounts)
      text += fmt::format("{} {:x} {:.6g}\n", count, address, amount);
  }
  for (const auto& [name, amount] : profile.variables)
    text += fmt::format("{} {} {:.6g}\n", kVariableLine, name, amount);
  return text;
}

Profile MeanProfile(const Results& results, const std::string& cell, const std::string& kernel,
                    const fs::path& run) {
  Profile mean;
  const std::vector<std::string> texts = ArtifactsOf(kProfileArtifact, results, cell, kernel, run);
  for (const std::string& text : texts) {
    std::istringstream lines(text);
    double amount = 0;
    for (std::string count, place; lines >> count >> place >> amount;) {
      (count == kVariableLine ? mean.variables[place]
                              : mean.code[count][std::strtoull(place.c_str(), nullptr, 16)]) +=
          amount / double(texts.size());
    }
  }
  return mean;
}

std::map<std::string, double> MeanStacks(const Results& results, const std::string& cell,
                                         const std::string& kernel, const fs::path& run) {
  std::map<std::string, double> mean;
  const std::vector<std::string> texts = ArtifactsOf(kStacksArtifact, results, cell, kernel, run);
  for (const std::string& text : texts) {
    std::istringstream lines(text);
    double amount = 0;
    for (std::string stack; lines >> stack >> amount;)
      mean[stack] += amount / kFoldedOperations / double(texts.size());
  }
  return mean;
}

}  // namespace kverdict
