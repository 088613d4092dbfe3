#include "series/range.h"

#include <fmt/core.h>

#include "series/bounds.h"
#include "series/diff.h"
#include "series/excerpt.h"
#include "util/process.h"
#include "util/text.h"

namespace kverdict {
namespace {

// Plumbing, so that the user's taste in diffs (prefixes, colour, context, drivers) has no say.
Patch ShowCommit(const std::string& commit, const std::filesystem::path& directory) {
  const std::string shown =
      OutputOf({.argv = {"git", "diff-tree", "--patch", "--binary", "--find-renames", "--unified=3",
                         "--root", "--always", "--encoding=UTF-8",
                         "--format=%s%x00%an%x00%ae%x00%b%x00", commit, "--"},
                .directory = directory,
                .environment = {{"GIT_DIFF_OPTS", ""}}});
  Patch patch{.origin = "commit " + commit.substr(0, 12)};
  std::size_t at = 0;
  for (std::string* field : {&patch.subject, &patch.author, &patch.email, &patch.message}) {
    const std::size_t end = shown.find('\0', at);
    *field = Trim(shown.substr(at, end - at));
    at = end + 1;
  }
  patch.diff = shown.substr(at);
  return patch;
}

}  // namespace

bool LooksLikeRange(const std::string& name) {
  return name.ends_with("^!") || name.ends_with("^-") ||
         (name.find("..") != std::string::npos && name.find("../") == std::string::npos);
}

Series ReadRange(const std::string& range, const std::filesystem::path& directory) {
  const Location where{range};
  const Finished listed = Execute(
      {.argv = {"git", "rev-list", "--reverse", "--topo-order", "--parents",
                fmt::format("--max-count={}", kMaxPatches + 1), "--end-of-options", range, "--"},
       .directory = directory});
  if (listed.status != 0) {
    throw InputError(where, "neither a file nor a git range", Inert(Trim(listed.err)));
  }
  const std::vector<std::string_view> commits = Lines(listed.out);
  if (commits.size() > kMaxPatches) {
    throw InputError(where, fmt::format("holds more than the limit of {} patches", kMaxPatches));
  }

  Series series;
  std::string previous;
  std::size_t bytes = 0;
  for (const std::string_view line : commits) {
    const std::vector<std::string> ids = Words(line);
    const std::string parent = ids.size() > 1 ? ids[1] : "";
    if (ids.size() > 2 || (!previous.empty() && parent != previous)) {
      throw InputError(where,
                       fmt::format("the range has a merge or a fork at commit {:.12}", ids[0]),
                       "rebase it into one line of commits, or give its diff: git diff A B");
    }
    if (previous.empty()) series.base_commit = parent;
    previous = ids[0];

    Patch patch = ShowCommit(ids[0], directory);
    CheckSeriesSize(bytes += patch.diff.size(), where);
    patch.diff = FormatDiff(FilesOf(patch));
    if (patch.diff.empty()) {
      series.notes.push_back(fmt::format("left out {} ({}): it changes nothing",
                                         Excerpt(patch.subject), patch.origin));
    } else {
      series.patches.push_back(std::move(patch));
    }
  }
  if (series.patches.empty()) throw InputError(where, "the range holds no patch");
  series.title = series.patches.front().subject;
  return series;
}

}  // namespace kverdict
