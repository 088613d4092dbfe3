#include "series/series.h"

#include <algorithm>

#include "util/error.h"
#include "util/files.h"
#include "util/process.h"
#include "util/text.h"

namespace kverdict {

Series ReadSeries(const std::string& name, const fs::path& directory) {
  const fs::path folder = directory / name;
  if (!fs::is_directory(folder)) throw InputError(Location{name}, "not a folder of patches");
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file() && entry.path().extension() == ".patch") files.push_back(entry);
  }
  std::sort(files.begin(), files.end());
  Series series;
  const TempDir work;
  for (const fs::path& file : files) {
    const std::string info = OutputOf({.argv = {"git", "mailinfo", "message", "diff"},
                                       .directory = work.path(),
                                       .input = ReadInput(file, 100 << 20)});
    Patch patch{.message = ReadFile(work.path() / "message"),
                .diff = ReadFile(work.path() / "diff"),
                .origin = file.string()};
    for (const std::string_view line : Lines(info)) {
      if (line.starts_with("Subject: ")) patch.subject = line.substr(9);
      if (line.starts_with("Author: ")) patch.author = line.substr(8);
    }
    if (patch.diff.find("diff --git ") != std::string::npos) series.patches.push_back(patch);
  }
  if (series.patches.empty()) throw InputError(Location{name}, "holds no patch");
  series.title = series.patches.front().subject;
  return series;
}

}  // namespace kverdict
