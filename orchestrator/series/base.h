// The base that an author names in prose.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kverdict {

struct NamedBase {
  std::string ref;       // A commit's hash, whole or abbreviated, or a tag such as v6.12-rc3.
  std::string sentence;  // Where the author says so, on one line.
};

// A cover letter is about the series. A commit message is mostly about history, so there a sentence
// counts only if it speaks of this patch or series.
enum class Prose { kCoverLetter, kCommitMessage };

// Nothing if the text names no base, or more than one.
std::optional<NamedBase> FindNamedBase(std::string_view text, Prose prose);

}  // namespace kverdict
