#include "series/assemble.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "series/advice.h"
#include "series/excerpt.h"
#include "series/git.h"
#include "util/text.h"

namespace kverdict {
namespace {

// The core kernel's C is indented with tabs. Drivers and imported code are not always.
void CheckTabs(const Mail& mail) {
  static const RE2 core(R"((kernel|mm)/.*\.[ch])", RE2::Latin1);
  static const RE2 statement(R"( {7,}[^ *].*[;{])", RE2::Latin1);
  if (mail.patch.diff.find('\t') != std::string::npos) return;
  for (const FileDiff& file : mail.diff.files) {
    if (!RE2::FullMatch(file.path(), core)) continue;
    int spaced = 0;
    for (const Hunk& hunk : file.hunks) {
      for (const DiffLine& line : hunk.lines) {
        if (line.kind == DiffLine::Kind::kContext && RE2::FullMatch(line.text, statement) &&
            ++spaced > 1) {
          throw InputError(
              mail.where,
              fmt::format("mangled diff: tabs were turned into spaces, as in the hunk at {}:{}",
                          InertLine(file.path()), hunk.old_start),
              "get the patch as git format-patch or git send-email wrote it");
        }
      }
    }
  }
}

// A text that was cut between two hunks is a well-formed diff; only its diffstat tells.
void CheckDiffstat(const Mail& mail, std::vector<std::string>& notes) {
  static const RE2 summary(
      R"((?m)^ \d+ files? changed(?:, (\d{1,9}) insertions?\(\+\))?(?:, (\d{1,9}) deletions?\(-\))?$)",
      RE2::Latin1);
  std::string insertions;
  std::string deletions;
  if (!RE2::PartialMatch(mail.diff.preamble, summary, &insertions, &deletions)) return;
  const int stated = std::stoi("0" + insertions) + std::stoi("0" + deletions);
  int found = 0;
  for (const FileDiff& file : mail.diff.files) {
    found += CountLines(file, DiffLine::Kind::kAdded) + CountLines(file, DiffLine::Kind::kRemoved);
  }
  if (found == stated) return;
  const std::string cause =
      fmt::format("the diffstat of {} counts {} changed lines, but its diff has {}",
                  Excerpt(mail.subject_line), stated, found);
  if (found < stated && Trim(mail.diff.trailer).empty()) {
    throw InputError(mail.where, cause + "; was it cut short?",
                     "if the diff was edited on purpose, remove the diffstat");
  }
  notes.push_back(cause);
}

void ReadBaseTrailers(const Mail& mail, Series& series) {
  static const RE2 trailer(R"((?im)^base-commit:(.*)$)", RE2::Latin1);
  static const RE2 revision(R"(\w[\w./-]{0,199})");
  re2::StringPiece rest(mail.body);
  for (std::string value; RE2::FindAndConsume(&rest, trailer, &value);) {
    const std::vector<std::string> words = Words(value);
    if (words.empty() || !RE2::FullMatch(words[0], revision)) {
      throw InputError(mail.where, "base-commit: names no commit: " + Excerpt(Trim(value)));
    }
    const std::string& commit = words[0];
    if (commit.starts_with(series.base_commit)) {
      series.base_commit = commit;
    } else if (!series.base_commit.starts_with(commit)) {
      throw InputError(mail.where,
                       fmt::format("the series has two base-commit: lines, {} and {}",
                                   series.base_commit, commit),
                       "remove the one that is wrong");
    }
  }
}

void ReadPrerequisites(const Chosen& chosen, Series& series) {
  std::set<std::string> known;
  const auto add = [&](const std::vector<Prerequisite>& found) {
    for (const Prerequisite& one : found) {
      if (known.insert(one.value).second) series.prerequisites.push_back(one);
    }
  };
  // A patch may name another of the same series.
  for (const Mail& mail : chosen.patches) known.insert(mail.id());
  if (chosen.cover) {
    add(PrerequisiteSentences(chosen.cover->body, Prose::kCoverLetter));
    add(PrerequisiteTrailers(chosen.cover->body));
  }
  for (const Mail& mail : chosen.patches) {
    if (!mail.bare) add(PrerequisiteSentences(mail.diff.preamble, Prose::kCoverLetter));
    if (&mail == chosen.patches.data())
      add(PrerequisiteSentences(mail.patch.message, Prose::kCommitMessage));
    add(PrerequisiteTrailers(mail.body));
  }
  if (const auto advice = PrerequisiteAdvice(series)) series.notes.push_back(*advice);
}

// Only git can tell whether binary data is whole: it decodes and inflates it.
void CheckBinaryData(const Mail& mail) {
  if (std::ranges::all_of(mail.diff.files,
                          [](const FileDiff& file) { return file.binary.empty(); }))
    return;
  const Finished git = RunPlainGit({"git", "apply", "--numstat"}, mail.patch.diff, TempDir());
  if (git.status != 0 || git.err.find("error: ") != std::string::npos) {
    throw InputError(mail.where, "mangled diff: damaged binary data: " + Excerpt(Trim(git.err)));
  }
}

}  // namespace

Series Assemble(Chosen chosen) {
  Series series{.version = chosen.version, .notes = std::move(chosen.notes)};
  for (const Mail& mail : chosen.patches) {
    if (mail.damage) throw InputError(*mail.damage);
    if (!mail.has_diff()) ThrowNoDiff(mail);
    CheckBinaryData(mail);
    CheckTabs(mail);
    CheckDiffstat(mail, series.notes);
    std::ranges::copy(mail.notes, std::back_inserter(series.notes));
  }

  const Mail& first = chosen.patches.front();
  const Mail& lead = chosen.cover ? *chosen.cover : first;
  series.title = lead.patch.subject;
  series.message_id = lead.patch.message_id;
  if (!lead.bare) series.subject_line = lead.subject_line;
  series.sender = lead.sender.email;
  series.recipients = lead.recipients;
  series.target = lead.subject.target ? lead.subject.target : first.subject.target;
  if (chosen.cover) {
    series.cover = Trim(lead.body);
    series.named_base = FindNamedBase(series.cover, Prose::kCoverLetter);
    ReadBaseTrailers(lead, series);
  }
  // What stands below the "---" line is a patch's own cover letter.
  if (!series.named_base && !first.bare) {
    series.named_base = FindNamedBase(first.diff.preamble, Prose::kCoverLetter);
  }
  if (!series.named_base)
    series.named_base = FindNamedBase(first.patch.message, Prose::kCommitMessage);
  // Patches that were formatted one by one each name the one before as their base.
  for (const Mail& mail : chosen.patches) {
    if (series.base_commit.empty()) ReadBaseTrailers(mail, series);
  }
  ReadPrerequisites(chosen, series);
  for (Mail& mail : chosen.patches) series.patches.push_back(std::move(mail.patch));
  return series;
}

}  // namespace kverdict
