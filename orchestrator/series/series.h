// Patches, as series really arrive.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "series/base.h"
#include "series/prerequisites.h"
#include "series/target_tree.h"

namespace kverdict {

struct Patch {
  std::string subject;  // Without its [PATCH ...] prefix; for a bare diff, the file's name.
  std::string author;
  std::string message_id;
  std::string message;  // The commit message below the subject.
  std::string diff;     // Decoded, for "git apply -p1".
  std::string origin;   // The file that it came from, to name in errors.
  std::string email;    // The author's.
};

struct Series {
  int version = 1;
  std::string title;         // The cover letter's subject, else the first patch's.
  std::string message_id;    // What a reply answers: the cover letter, else the first patch.
  std::string subject_line;  // That mail's, with its tags.
  std::string sender;        // Its address, if it is known.
  std::vector<std::string> recipients;
  std::string cover;
  std::string base_commit;              // From a base-commit: line.
  std::optional<NamedBase> named_base;  // From the prose of the cover letter or a message.
  std::vector<Patch> patches;           // In the order they apply; never empty.
  std::vector<std::string> notes;       // What was left out or reordered, and why.
  std::optional<TargetTree> target;     // From the subject.
  std::vector<Prerequisite> prerequisites;
};

// `name` is a file, a folder, "-" for standard input, or a git range in the repository that
// holds `directory`. Throws InputError.
Series ReadSeries(const std::string& name, const std::filesystem::path& directory = ".");

}  // namespace kverdict
