// Splitting and decoding mail. A bare diff counts as a mail without headers.
#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "series/diff_parser.h"
#include "series/series.h"
#include "series/subject.h"
#include "util/error.h"

namespace kverdict {

struct Mail {
  Location where;
  std::string raw;
  bool bare = false;
  std::string subject_line;
  Subject subject;
  std::string in_reply_to;
  std::optional<std::time_t> date;
  Patch patch;

  // Known once it is decoded.
  std::string body;
  ParsedDiff diff;
  // Why the diff cannot be read. That matters only if the mail is taken, so it is thrown then.
  std::optional<InputError> damage;

  bool has_diff() const { return damage || !diff.files.empty(); }
};

bool LooksLikeMail(std::string_view text);

// Reads no more than the headers, which is quick. Throws InputError.
std::vector<Mail> SplitMails(std::string_view text, const std::string& file);

// `strip` is as patch's -p.
void Decode(Mail& mail, std::optional<int> strip = std::nullopt);

}  // namespace kverdict
