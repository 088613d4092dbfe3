#include "series/mail.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "series/bounds.h"
#include "series/excerpt.h"
#include "series/lines.h"
#include "series/mime.h"
#include "util/files.h"
#include "util/text.h"

namespace kverdict {
namespace {

std::string_view FromFirstLine(std::string_view text) {
  const std::size_t blank = text.substr(0, text.find_first_not_of(" \t\r\n")).rfind('\n');
  return blank == std::string_view::npos ? text : text.substr(blank + 1);
}

std::vector<std::string> MessageIdsIn(const std::string& value) {
  static const RE2 bracketed("(<[^<>]*>)", RE2::Latin1);
  std::vector<std::string> ids;
  re2::StringPiece rest(value);
  for (std::string id; RE2::FindAndConsume(&rest, bracketed, &id);) ids.push_back(id);
  if (ids.empty() && !value.empty()) ids.push_back(value);
  return ids;
}

std::vector<std::string> AddressesIn(std::string value) {
  static const RE2 name(R"re("[^"]*"|\([^)]*\))re", RE2::Latin1);
  static const RE2 address(R"(([\w.+=%-]+@[\w.-]+))", RE2::Latin1);
  RE2::GlobalReplace(&value, name, "");
  std::vector<std::string> addresses;
  re2::StringPiece rest(value);
  for (std::string one; RE2::FindAndConsume(&rest, address, &one);) addresses.push_back(one);
  return addresses;
}

std::optional<std::chrono::sys_seconds> ParseDate(const std::string& value) {
  const std::string from_day = value.substr(value.find(',') + 1);
  for (const char* form :
       {" %d %b %Y %T %z", " %d %b %Y %R %z", " %d %b %Y %T", "%a %b %d %T %Y %z"}) {
    std::tm time{};
    if (strptime(from_day.c_str(), form, &time) == nullptr) continue;
    const long offset = time.tm_gmtoff;
    return std::chrono::sys_seconds(std::chrono::seconds(timegm(&time) - offset));
  }
  return std::nullopt;
}

Person ParsePerson(const std::string& from) {
  static const RE2 angled(R"re("?(.*?)"? ?<([^<>]*)>.*)re", RE2::Latin1);
  static const RE2 commented(R"((.*?) \((.*)\))", RE2::Latin1);
  Person person;
  if (!RE2::FullMatch(from, angled, &person.name, &person.email) &&
      !RE2::FullMatch(from, commented, &person.email, &person.name)) {
    person.email = from;
  }
  // A list or a relay sends everyone's mail from one address of its own.
  if (const std::size_t via = person.name.find(" via "); via != std::string::npos) {
    return {person.name.substr(0, via), ""};
  }
  return person;
}

// Mail programs date the "From " line in many ways, and git mailsplit knows only some. So it is the
// headers below the line that tell it from a sentence. `current` is the mail so far.
bool StartsMail(std::string_view text, std::string_view current) {
  static const RE2 separator(R"(From (\S*\s*|.*\d:\d\d.*))", RE2::Latin1);
  static const RE2 format_patch(R"(^From [0-9a-f]{40,64} Mon Sep 17 )");
  if (!RE2::FullMatch(FirstLine(text), separator)) return false;
  const Headers headers = HeadersOf(text);
  if (!headers.contains("subject") && !headers.contains("from")) return false;
  if (!RE2::PartialMatch(text, format_patch) || headers.contains("message-id") ||
      RE2::PartialMatch(current, format_patch)) {
    return true;
  }
  // The output of git format-patch may have been pasted into a reply, or attached.
  Headers outer = HeadersOf(current);
  const std::string boundary = BoundaryOf(outer);
  if (!boundary.empty()) return current.find("\n--" + boundary + "--") != std::string_view::npos;
  return !ParseSubject(outer["subject"]).reply;
}

}  // namespace

bool SamePerson(const Person& first, const Person& second) {
  const auto unknown = [](const Person& one) { return one.name.empty() && one.email.empty(); };
  const auto same = [](const std::string& a, const std::string& b) {
    return !a.empty() && Lower(a) == Lower(b);
  };
  return unknown(first) || unknown(second) || same(first.email, second.email) ||
         same(first.name, second.name);
}

std::string Named(const Mail& mail) {
  return fmt::format("{} ({})", Excerpt(mail.subject_line), ToString(mail.where));
}

bool LooksLikeMail(std::string_view text) {
  text = FromFirstLine(text);
  const Headers headers = HeadersOf(text);
  return headers.contains("subject") || (text.starts_with("From ") && !headers.empty());
}

Mail ReadHeaders(std::string_view text, const Location& where) {
  Mail mail{.where = where};
  // The "From " line may be a mailbox's and not the mail's, so the line after it decides.
  const std::size_t end = text.find('\n', text.find('\n') + 1);
  const bool crlf = end != std::string_view::npos && text[end - 1] == '\r';
  mail.raw = crlf ? WithoutCrs(text) : std::string(text);
  Headers headers = HeadersOf(mail.raw);
  mail.subject_line = headers["subject"];
  if (mail.subject_line.find("=?") != std::string::npos) {
    mail.subject_line =
        ReadMailInfo("Subject: " + mail.subject_line + "\n\n", where, Scissors::kIgnore)
            .headers["subject"];
  }
  mail.subject = ParseSubject(mail.subject_line);
  mail.sender = ParsePerson(headers["from"]);
  mail.recipients = AddressesIn(headers["to"] + "," + headers["cc"]);
  mail.parents = MessageIdsIn(headers["in-reply-to"]);
  std::ranges::reverse_copy(MessageIdsIn(headers["references"]), std::back_inserter(mail.parents));
  mail.date = ParseDate(headers["date"]);
  mail.stable_review = headers.contains("x-stable");
  const std::vector<std::string> ids = MessageIdsIn(headers["message-id"]);
  mail.patch = {
      .subject = mail.subject.title, .message_id = ids.empty() ? "" : ids[0], .origin = where.file};
  return mail;
}

std::vector<Mail> SplitMails(std::string text, const std::string& file) {
  std::vector<Mail> mails;
  if (!LooksLikeMail(text)) {
    const std::string name = fs::path(file).filename();
    mails.push_back({.where = {file},
                     .raw = std::move(text),
                     .bare = true,
                     .subject_line = name,
                     .subject = {.title = name},
                     .patch = {.subject = name, .origin = file}});
    return mails;
  }
  static const RE2 quoted_from(R"((?m)^>(>*From ))", RE2::Latin1);
  std::string_view box = FromFirstLine(text);
  Location where{file, 1 + NewlinesIn(std::string_view(text).substr(0, text.size() - box.size()))};
  std::vector<std::string_view> pieces;
  for (std::size_t at = 0; (at = box.find("\nFrom ", at)) != std::string_view::npos;) {
    ++at;
    if (!StartsMail(box.substr(at), box.substr(0, at))) continue;
    pieces.push_back(box.substr(0, at));
    box.remove_prefix(std::exchange(at, 0));
    CheckMailCount(pieces.size() + 1, {file});
  }
  pieces.push_back(box);
  for (const std::string_view piece : pieces) {
    mails.push_back(ReadHeaders(piece, where));
    RE2::GlobalReplace(&mails.back().raw, quoted_from, R"(\1)");
    where.line += NewlinesIn(piece);
  }
  return mails;
}

}  // namespace kverdict
