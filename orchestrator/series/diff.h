// A patch's diff, taken apart.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "series/series.h"
#include "util/error.h"

namespace kverdict {

struct DiffLine {
  enum class Kind : char { kContext = ' ', kAdded = '+', kRemoved = '-' };
  Kind kind = Kind::kContext;
  std::string text;  // Without its sign and its newline.
  int old_line = 0;  // 0 for an added line.
  int new_line = 0;  // 0 for a removed line.
  bool ends_in_newline = true;

  bool operator==(const DiffLine&) const = default;
};

// Line numbers are the author's; the hunk may land elsewhere in another tree.
struct Hunk {
  int old_start = 0;
  int old_count = 0;
  int new_start = 0;
  int new_count = 0;
  std::string heading;  // After the second @@: usually the enclosing function.
  std::vector<DiffLine> lines;

  bool operator==(const Hunk&) const = default;
};

struct FileDiff {
  enum class Change { kModified, kAdded, kDeleted, kRenamed, kCopied };
  Change change = Change::kModified;
  std::string old_path;  // From the top of the tree; empty for an added file.
  std::string new_path;  // Empty for a deleted file.
  std::string old_mode;  // Such as 100644; empty if the diff does not say.
  std::string new_mode;
  std::string old_blob;  // From the index line; empty if there is none.
  std::string new_blob;
  std::vector<Hunk> hunks;
  std::vector<std::string> binary;  // A binary patch's encoded blocks: forwards, then backwards.

  const std::string& path() const { return new_path.empty() ? old_path : new_path; }
  bool operator==(const FileDiff&) const = default;
};

// Never empty for a patch that ReadSeries gave. Throws InputError.
std::vector<FileDiff> FilesOf(const Patch& patch);

int CountLines(const FileDiff& file, DiffLine::Kind kind);

// Without the CONFIG_ prefix, in order. A symbol that the patch only moves is not among them.
std::vector<std::string> AddedKconfigSymbols(const Patch& patch);

// The patch that undoes `patch`. Throws InputError if the diff does not hold what that takes, as
// for a copied file.
Patch Reversed(const Patch& patch);

// A diff for "git apply -p1".
std::string FormatDiff(const std::vector<FileDiff>& files);

}  // namespace kverdict
