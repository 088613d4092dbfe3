// A reply for a mailing list, as "git send-email" takes it.

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "reports/answer.h"
#include "reports/formats.h"
#include "reports/text.h"
#include "reports/wording.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr std::size_t kMailColumns = 72;
constexpr std::size_t kMostPassesInMail = 8;

// RFC 2047's words also let a subject be folded anywhere, and keep one that looks encoded as text.
std::string SubjectHeader(const std::string& title) {
  std::string shown = InertLine(title);
  RE2::Replace(&shown, "^(?i:re: *)+", "");
  static const RE2 kPlain("[!-~]{1,58}( [!-~]{1,58})*");
  std::string header, line = "Subject: Re:";
  const auto add = [&](const std::string& word) {
    if (line.size() + 1 + word.size() > kMailColumns) header += std::exchange(line, {}) + "\n";
    line += " " + word;
  };
  if (RE2::FullMatch(shown, kPlain) && shown.find("=?") == std::string::npos) {
    for (const std::string& word : Words(shown)) add(word);
  } else {
    for (std::string_view rest = shown; !rest.empty();) {
      const std::string_view part = Head(rest, 15);
      std::string word = "=?UTF-8?q?";
      for (const unsigned char byte : part) {
        word += std::isalnum(byte) != 0 ? std::string(1, char(byte)) : fmt::format("={:02X}", byte);
      }
      add(word + "?=");
      rest.remove_prefix(part.size());
    }
  }
  return header + line + "\n";
}

// Without its brackets; empty if it is none.
std::string BareId(const std::string& message_id) {
  static const RE2 kId(R"(<?([!-;=?-~]{1,900})>?)");
  std::string id;
  return RE2::FullMatch(message_id, kId, &id) ? id : "";
}

std::string ThreadHeaders(const std::string& message_id) {
  const std::string id = BareId(message_id);
  if (id.empty()) return {};
  return fmt::format("In-Reply-To:{0}<{1}>\nReferences:{0}<{1}>\n", id.size() > 57 ? "\n " : " ",
                     id);
}

// Without names, which leaves nothing that needs encoding.
std::string AddressHeader(const char* name, const std::vector<std::string>& addresses,
                          std::set<std::string>& seen) {
  static const RE2 kAddress(R"([\w.+=%-]{1,64}@[\w.-]{1,255})");
  std::string header, line = name;
  for (const std::string& address : addresses) {
    if (!RE2::FullMatch(address, kAddress) || !seen.insert(Lower(address)).second) continue;
    if (line != name) line += ',';
    if (line.size() + address.size() + 2 > kMailColumns && line != name)
      header += std::exchange(line, {}) + "\n";
    line += " " + address;
  }
  return line == name ? "" : header + line + "\n";
}

// Mail tools act on a line that starts with "From ", "---" or "Tested-by:", and only at the margin.
std::string OffTheMargin(const std::string& text) {
  static const RE2 kActive(
      R"(^(From |--|>|diff |Index: |[A-Za-z-]+-by:|[Cc][Cc]:|[Tt][Oo]:|Fixes:|Link:))");
  std::string body;
  for (const std::string_view line : Lines(text)) {
    body.append(RE2::PartialMatch(std::string(line), kActive) ? ". " : "").append(line) += '\n';
  }
  return body;
}

TextLayout BeginBody(const Results& results) {
  TextLayout layout({.columns = kMailColumns - 2, .strict = true});
  layout.Heading(VerdictWord(results.verdict) + "  ",
                 results.plan.review ? RunSummary(results) : Headline(results), Tone::kPlain);
  return layout;
}

// A reader of the list gets the series from the archive.
void WriteHowToRepeat(TextLayout& layout, const Results& results) {
  const std::string id = results.thread.input.empty() ? "" : BareId(results.message_id);
  const std::string mailbox = id.empty() || id.starts_with('-') ? "" : "series.mbox";
  layout.Paragraph(0, fmt::format("To repeat it, with kverdict {}:", results.provenance.version));
  if (!mailbox.empty()) layout.Command(2, {"b4", "mbox", "-n", mailbox, id});
  layout.Command(2, CommandToRepeat(results, mailbox));
}

// As much as fits.
std::string ReviewBody(const Results& results, std::size_t header_lines, bool verbose) {
  constexpr std::size_t kMostLines = 40;
  std::string body;
  for (const AnswerSize& size :
       {AnswerSize{}, AnswerSize{4, 260, false}, AnswerSize{3, 190, false},
        AnswerSize{2, 190, false}, AnswerSize{1, 190, false}, AnswerSize{1, 125, false}}) {
    TextLayout layout = BeginBody(results);
    WriteAnswer(layout, results, size);
    WriteHowToRepeat(layout, results);
    body = layout.text();
    if (verbose || header_lines + Lines(body).size() <= kMostLines) break;
  }
  return body;
}

std::string RunBody(const Results& results, const ReportSettings& settings) {
  TextLayout layout = BeginBody(results);
  Results told{.cells = results.cells};
  const std::size_t omitted =
      results.cells.size() <= kMostPassesInMail || settings.verbose
          ? 0
          : std::erase_if(told.cells, [](const CellResult& cell) {
              const bool compares = cell.change == Change::kNotCompared && cell.arms.size() > 1;
              return cell.verdict == Verdict::kPass && cell.change != Change::kFixed && !compares;
            });
  // A replay needs the sender's run directory.
  for (CellResult& cell : told.cells) cell.witness.clear();
  WriteCells(layout, told, settings);
  if (omitted > 0) layout.Paragraph(0, Counted(omitted, "other cell") + " passed.");

  layout.Blank();
  layout.Paragraph(0, "How it was measured:");
  layout.Blank();
  WriteKernels(layout, results, false);
  for (const std::string& note : MethodNotes(results)) layout.Paragraph(0, note);
  layout.Paragraph(0, fmt::format("The host: {}, {}.", results.provenance.host_cpu,
                                  Counted(results.provenance.host_cpus, "CPU")));
  layout.Blank();
  WriteHowToRepeat(layout, results);
  return layout.text();
}

}  // namespace

std::string RenderMail(const Results& results, const ReportSettings& settings) {
  const MailThread& thread = results.thread;
  std::set<std::string> seen;
  // The first line is how git knows a mailbox.
  std::string headers =
      "From kverdict Mon Sep 17 00:00:00 2001\n" + AddressHeader("To:", thread.to, seen);
  headers += AddressHeader("Cc:", thread.cc, seen) +
             SubjectHeader(thread.subject.empty() ? results.title : thread.subject) +
             ThreadHeaders(results.message_id) +
             "MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\n"
             "Content-Transfer-Encoding: 8bit\n\n";
  return headers +
         OffTheMargin(results.plan.review
                          ? ReviewBody(results, std::ranges::count(headers, '\n'), settings.verbose)
                          : RunBody(results, settings));
}

}  // namespace kverdict
