#include "series/mail.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "series/bounds.h"
#include "series/excerpt.h"
#include "util/files.h"
#include "util/process.h"
#include "util/text.h"

namespace kverdict {
namespace {

using Headers = std::map<std::string, std::string>;

int NewlinesIn(std::string_view text) { return static_cast<int>(std::ranges::count(text, '\n')); }

std::string_view FromFirstLine(std::string_view text) {
  const std::size_t blank = text.substr(0, text.find_first_not_of(" \t\r\n")).rfind('\n');
  return blank == std::string_view::npos ? text : text.substr(blank + 1);
}

// Unfolded but not decoded, under lower-case names. git mailinfo reports too few of them.
Headers HeadersOf(std::string_view text) {
  static const RE2 header(R"(([!-9;-~]+):(.*(?:\n[ \t].*)*)\n?)", RE2::Latin1);
  if (text.starts_with("From ")) text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  Headers headers;
  re2::StringPiece rest(text);
  for (std::string name, value; RE2::Consume(&rest, header, &name, &value);) {
    headers.emplace(Lower(name), fmt::format("{}", fmt::join(Words(value), " ")));
  }
  return headers;
}

std::string MessageIdIn(const std::string& value) {
  const std::size_t open = value.find('<');
  const std::size_t close = value.find('>', open);
  return close == std::string::npos ? value : value.substr(open, close - open + 1);
}

std::optional<std::time_t> ParseDate(const std::string& value) {
  std::tm time{};
  const std::string from_day = value.substr(value.find(',') + 1);
  if (strptime(from_day.c_str(), " %d %b %Y %T %z", &time) == nullptr) return std::nullopt;
  const long offset = time.tm_gmtoff;
  return timegm(&time) - offset;
}

// Runs git out of reach of the user's configuration and of any repository.
Finished MailGit(std::vector<std::string> argv, std::string_view input, const TempDir& work) {
  return Execute({.argv = std::move(argv),
                  .directory = work.path(),
                  .environment = {{"GIT_CONFIG_GLOBAL", "/dev/null"},
                                  {"GIT_CONFIG_NOSYSTEM", "1"},
                                  {"GIT_CONFIG_COUNT", "0"},
                                  {"GIT_CONFIG_PARAMETERS", ""},
                                  {"GIT_DIR", "none"},
                                  {"LC_ALL", "C"}},
                  .input = std::string(input)});
}

struct MailInfo {
  Headers headers;
  std::string message;
  std::string rest;  // From the "---" line or the diff on.
};

MailInfo RunMailinfo(std::string_view raw, const Location& where) {
  const TempDir work;
  const Finished git = MailGit(
      {"git", "mailinfo", "-k", "--encoding=UTF-8", "--quoted-cr=nowarn", "message", "rest"}, raw,
      work);
  if (git.status != 0) throw InputError(where, "cannot decode the mail: " + Excerpt(Trim(git.err)));
  return {HeadersOf(git.out), ReadFile(work.path() / "message"), ReadFile(work.path() / "rest")};
}

std::string WithoutCrs(std::string_view text) {
  std::string out;
  for (const std::string_view line : Lines(text)) out.append(line).append("\n");
  if (!text.empty() && !text.ends_with('\n')) out.pop_back();
  return out;
}

Mail ReadEnvelope(std::string_view text, const Location& where) {
  Mail mail{.where = where};
  // The "From " line may be a mailbox's and not the mail's, so the line after it decides.
  const std::size_t end = text.find('\n', text.find('\n') + 1);
  const bool crlf = end != std::string_view::npos && text[end - 1] == '\r';
  mail.raw = crlf ? WithoutCrs(text) : std::string(text);
  Headers headers = HeadersOf(mail.raw);
  mail.subject_line = headers["subject"];
  if (mail.subject_line.find("=?") != std::string::npos) {
    mail.subject_line =
        RunMailinfo("Subject: " + mail.subject_line + "\n\n", where).headers["subject"];
  }
  mail.subject = ParseSubject(mail.subject_line);
  mail.in_reply_to = MessageIdIn(headers["in-reply-to"]);
  mail.date = ParseDate(headers["date"]);
  mail.patch = {.subject = mail.subject.title,
                .message_id = MessageIdIn(headers["message-id"]),
                .origin = where.file};
  return mail;
}

std::string HintFor(const Mail& mail) {
  static const RE2 flowed(R"((?im)^(content-type:|[ \t]).*format="?flowed)", RE2::Latin1);
  static const RE2 html(R"((?im)^content-type: *text/html)", RE2::Latin1);
  if (RE2::PartialMatch(mail.raw, flowed)) {
    return "the mail is format=flowed, which rewraps text; have it sent with git send-email";
  }
  if (RE2::PartialMatch(mail.raw, html))
    return "the mail has HTML; have it sent with git send-email";
  return {};
}

}  // namespace

bool LooksLikeMail(std::string_view text) {
  text = FromFirstLine(text);
  const Headers headers = HeadersOf(text);
  return headers.contains("subject") || (text.starts_with("From ") && !headers.empty());
}

std::vector<Mail> SplitMails(std::string_view text, const std::string& file) {
  if (!LooksLikeMail(text)) {
    const std::string name = fs::path(file).filename();
    return {{.where = {file},
             .raw = std::string(text),
             .bare = true,
             .subject_line = name,
             .subject = {.title = name},
             .patch = {.subject = name, .origin = file}}};
  }
  const std::string_view box = FromFirstLine(text);
  Location where{file, 1 + NewlinesIn(text.substr(0, text.size() - box.size()))};
  std::size_t separators = 0;
  for (std::size_t at = 0; (at = box.find("\nFrom ", at)) != std::string_view::npos; ++at)
    ++separators;
  CheckMailCount(separators, {file});
  if (separators == 0 && box.find("\n>From ") == std::string_view::npos) {
    return {ReadEnvelope(box, where)};
  }

  // Given no "From " line at the top, git would take all that follows for one mail.
  const bool headless = !box.starts_with("From ");
  const TempDir work;
  const Finished git =
      MailGit({"git", "mailsplit", "-b", "-d5", "--mboxrd", "--keep-cr", "-o."},
              fmt::format("{}{}", headless ? "From - Thu Jan  1 00:00:00 1970\n" : "", box), work);
  if (git.status != 0)
    throw InputError(where, "cannot split the mailbox: " + Excerpt(Trim(git.err)));
  std::vector<Mail> mails;
  for (int i = 1, count = std::stoi(git.out); i <= count; ++i) {
    std::string raw = ReadFile(work.path() / fmt::format("{:05}", i));
    if (headless && i == 1) raw.erase(0, raw.find('\n') + 1);
    mails.push_back(ReadEnvelope(raw, where));
    where.line += NewlinesIn(raw);
  }
  return mails;
}

void Decode(Mail& mail, std::optional<int> strip) {
  try {
    if (mail.bare) {
      mail.body = WithoutCrs(mail.raw);
      mail.diff = ParseDiff(mail.raw, {.start = mail.where, .strip = strip});
      mail.patch.message = Trim(mail.diff.preamble);
    } else {
      MailInfo info = RunMailinfo(mail.raw, mail.where);
      // Headers at the top of the body stand in for the mail's, but the numbering is the mail's.
      mail.patch.subject = ParseSubject(info.headers["subject"]).title;
      if (mail.patch.subject.empty()) mail.patch.subject = "(no subject)";
      mail.patch.author = info.headers["author"];
      mail.patch.email = info.headers["email"];
      mail.patch.message = Trim(WithoutCrs(info.message));
      mail.body = WithoutCrs(info.message + info.rest);
      DiffSource source{mail.where, !mail.raw.ends_with(info.rest), strip, HintFor(mail)};
      if (!source.decoded) source.start.line += NewlinesIn(mail.raw) - NewlinesIn(info.rest);
      mail.diff = ParseDiff(info.rest, source);
    }
    mail.patch.diff = FormatDiff(mail.diff.files);
  } catch (const InputError& error) {
    mail.damage = error;
  }
}

}  // namespace kverdict
