#include "explore/corpus.h"

#include <re2/re2.h>

#include <algorithm>

#include "util/files.h"
#include "util/sha256.h"

namespace kverdict {
namespace {

constexpr std::size_t kCorpusSize = 600;

// Ours only, the newest first.
std::vector<fs::path> CorpusFiles(const fs::path& folder) {
  std::vector<std::pair<fs::file_time_type, fs::path>> dated;
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator(folder, gone)) {
    if (RE2::FullMatch(entry.path().filename().string(), R"([0-9a-f]{16}\.scenario)"))
      dated.emplace_back(entry.last_write_time(gone), entry.path());
  }
  std::ranges::sort(dated, std::greater());
  std::vector<fs::path> files;
  files.reserve(dated.size());
  for (auto& entry : dated) files.push_back(std::move(entry.second));
  return files;
}

// As the generator makes them, and as mutation relies on.
bool IsWhole(const Sketch& sketch) {
  return sketch.guest.vcpus >= 2 && sketch.guest.vcpus <= 16 && !sketch.cgroups.empty() &&
         !sketch.jobs.empty() && !sketch.steps.empty() &&
         std::ranges::count(sketch.steps, SketchStep{}) == 0;
}

}  // namespace

std::vector<Sketch> LoadCorpus(const fs::path& folder) {
  std::vector<fs::path> files = CorpusFiles(folder);
  files.resize(std::min(files.size(), kCorpusSize));
  std::ranges::sort(files);
  std::vector<Sketch> sketches;
  for (const fs::path& file : files) {
    if (auto sketch = DecodeSketch(ReadFile(file)); sketch && IsWhole(*sketch))
      sketches.push_back(std::move(*sketch));
  }
  return sketches;
}

void AddToCorpus(const std::vector<Sketch>& sketches, const fs::path& folder) {
  for (const Sketch& sketch : sketches) {
    const std::string text = EncodeSketch(sketch);
    WriteFileAtomically(folder / (Sha256(text).substr(0, 16) + ".scenario"), text);
  }
  const std::vector<fs::path> files = CorpusFiles(folder);
  std::error_code gone;
  for (std::size_t i = kCorpusSize; i < files.size(); ++i) fs::remove(files[i], gone);
}

}  // namespace kverdict
