// One mail, and the mailbox that it comes in. A bare diff counts as a mail without headers.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "series/diff_parser.h"
#include "series/series.h"
#include "series/subject.h"
#include "util/error.h"

namespace kverdict {

struct Person {
  std::string name;
  std::string email;
};

// By either name or address, as people write from more than one. Someone unknown may be anyone.
bool SamePerson(const Person& first, const Person& second);

struct Mail {
  Location where;
  std::string raw;  // Until it is decoded.
  bool bare = false;
  std::string subject_line;
  Subject subject;
  Person sender;  // Who may not be the patch's author.
  std::vector<std::string> recipients;
  std::vector<std::string> parents;  // The message IDs above it in the thread, the nearest first.
  std::optional<std::chrono::sys_seconds> date;
  bool stable_review = false;  // It has the header that the stable maintainers' scripts add.
  Patch patch;

  // Known once it is decoded.
  std::string body;  // All but the diff.
  ParsedDiff diff;
  // The patch has a Subject: line of its own, inside the mail. In a reply, `subject` is that one.
  bool own_subject = false;
  bool scissors = false;  // The patch stands below a line such as "-- >8 --".
  std::vector<std::string> notes;
  // Why the diff cannot be read. That matters only if the mail is taken, so it is thrown then.
  std::optional<InputError> damage;

  const std::string& id() const { return patch.message_id; }
  bool has_diff() const { return damage || !diff.files.empty(); }
};

// Its subject and its place in the input, for a note or an error.
std::string Named(const Mail& mail);

bool LooksLikeMail(std::string_view text);

// Reads no more than the headers, which is quick. Both throw InputError.
Mail ReadHeaders(std::string_view text, const Location& where);
std::vector<Mail> SplitMails(std::string text, const std::string& file);

}  // namespace kverdict
