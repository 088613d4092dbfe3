#include "series/choose.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "series/bounds.h"
#include "series/excerpt.h"

namespace kverdict {
namespace {

using Mails = std::vector<const Mail*>;

constexpr const char* kSayWhich =
    "give one series at a time, or list the patches in order in a quilt 'series' file";

std::string Named(const Mail& mail) {
  return fmt::format("{} ({})", Excerpt(mail.subject_line), ToString(mail.where));
}

bool IsCover(const Mail& mail) { return mail.subject.number == 0 && !mail.subject.fractional; }

bool IsPullRequest(const Mail& mail) {
  static const RE2 phrase(R"((?i)are available in the git repository at)", RE2::Latin1);
  return !mail.subject.number &&
         (mail.subject.pull || (!mail.subject.tagged && RE2::PartialMatch(mail.body, phrase)));
}

bool Answers(const Mail& answer, const Mail& mail) {
  return !answer.in_reply_to.empty() && answer.in_reply_to == mail.patch.message_id;
}

template <typename Test>
bool AnyCommonFile(const Mail& first, const Mail& second, Test test) {
  std::map<std::string_view, const FileDiff*> files;
  for (const FileDiff& file : first.diff.files) files[file.path()] = &file;
  return std::ranges::any_of(second.diff.files, [&](const FileDiff& file) {
    return files.contains(file.path()) && test(*files[file.path()], file);
  });
}

// Whether `newer` can be a reworking of `older`, and not another patch.
bool Reworks(const Mail& newer, const Mail& older) {
  return newer.subject.title == older.subject.title || Answers(newer, older) ||
         AnyCommonFile(newer, older, [](const FileDiff& a, const FileDiff& b) {
           return a.old_blob.empty() || (a.old_blob != b.new_blob && a.new_blob != b.old_blob);
         });
}

std::multiset<std::string> LinesOfKind(const Mail& mail, DiffLine::Kind kind) {
  std::multiset<std::string> lines;
  for (const FileDiff& file : mail.diff.files) {
    for (const Hunk& hunk : file.hunks) {
      for (const DiffLine& line : hunk.lines) {
        if (line.kind == kind) lines.insert(line.text);
      }
    }
  }
  return lines;
}

bool Undoes(const Mail& later, const Mail& earlier) {
  using enum DiffLine::Kind;
  return LinesOfKind(later, kAdded) == LinesOfKind(earlier, kRemoved) &&
         LinesOfKind(later, kRemoved) == LinesOfKind(earlier, kAdded);
}

// From the headers alone, since decoding costs a process a mail.
void CheckCounts(const std::vector<Mail>& mails, const std::string& name) {
  CheckMailCount(mails.size(), {name});
  std::map<int, std::set<std::string_view>> titles;
  for (const Mail& mail : mails) {
    if (mail.subject.reply) continue;
    CheckPatchCount(std::max(mail.subject.total, mail.subject.number.value_or(0)), mail.where);
    if (!mail.subject.number && (mail.subject.tagged || mail.in_reply_to.empty())) {
      titles[mail.subject.version].insert(mail.subject.title);
    }
  }
  if (!titles.empty()) CheckPatchCount(titles.rbegin()->second.size(), {name});
}

class Chooser {
 public:
  explicit Chooser(const std::string& name) : where_{name} {}

  Chosen Run(std::vector<Mail>& all) {
    Mails mails = WithoutDiscussion(all);
    KeepNewestVersion(mails);
    const bool numbered = std::ranges::any_of(
        mails, [](const Mail* mail) { return IsCover(*mail) || mail->subject.total > 1; });
    for (const Mail* mail : numbered ? ByNumber(mails) : AsTheyCome(mails)) {
      chosen_.patches.push_back(*mail);
    }
    CheckPatchCount(chosen_.patches.size(), where_);
    return std::move(chosen_);
  }

 private:
  void LeaveOut(const Mail& mail, std::string_view why) {
    chosen_.notes.push_back(fmt::format("left out {}: {}", Named(mail), why));
  }

  Mails WithoutDiscussion(std::vector<Mail>& all) {
    const bool any_tagged = std::ranges::any_of(
        all, [](const Mail& mail) { return mail.subject.tagged && !mail.subject.reply; });
    Mails mails;
    const Mail* pull = nullptr;
    for (Mail& mail : all) {
      // Robots announce a merged patch, diff and all, under a subject of their own.
      if (mail.subject.reply || (any_tagged && !mail.subject.tagged && !mail.in_reply_to.empty())) {
        const bool diff = mail.raw.find("\n@@ -") != std::string::npos;
        LeaveOut(mail, diff ? "a reply, though it includes a diff" : "a reply");
        continue;
      }
      Decode(mail);
      if (IsPullRequest(mail)) {
        pull = &mail;
        LeaveOut(mail, "a pull request");
      } else if (mail.subject.tagged || mail.has_diff()) {
        mails.push_back(&mail);
      } else if (mail.bare || mail.patch.message_id.empty()) {
        throw InputError(mail.where, "holds no diff");
      } else {
        LeaveOut(mail, "not a patch");
      }
    }
    if (pull != nullptr && mails.empty()) {
      throw InputError(pull->where, "this is a pull request, not a series of patches",
                       "fetch the branch that it names, and give the range: BASE..FETCH_HEAD");
    }
    if (mails.empty()) {
      throw InputError(where_, "holds no patch, only replies or other mail",
                       "to test a diff from a reply, save the diff alone in a file");
    }
    return mails;
  }

  void KeepNewestVersion(Mails& mails) {
    std::map<int, Mails> versions;
    for (const Mail* mail : mails) versions[mail->subject.version].push_back(mail);
    chosen_.version = versions.rbegin()->first;
    mails = versions.extract(chosen_.version).mapped();
    for (const auto& [version, older] : versions) {
      CheckSuperseded(older, mails);
      for (const Mail* mail : older)
        LeaveOut(*mail, fmt::format("v{} replaces it", chosen_.version));
    }
  }

  // A higher version of one patch does not replace the patches around it.
  void CheckSuperseded(const Mails& older, const Mails& newest) const {
    const auto reworked = [&](const Mail* old) {
      return old->damage ||
             std::ranges::any_of(newest, [&](const Mail* mail) { return Reworks(*mail, *old); });
    };
    const auto retitled = [&](const Mail* old) {
      return std::ranges::none_of(
          newest, [&](const Mail* mail) { return mail->subject.title == old->subject.title; });
    };
    const bool is_series =
        std::ranges::any_of(older, [](const Mail* old) { return old->subject.total > 1; });
    const bool several = std::ranges::any_of(
        older, [&](const Mail* old) { return old->subject.title != older[0]->subject.title; });
    for (const Mail* old : older) {
      const bool apart = is_series ? old == older[0] && std::ranges::none_of(older, reworked)
                                   : !reworked(old) || (several && retitled(old));
      if (apart) {
        throw InputError(old->where,
                         fmt::format("cannot tell whether {} replaces {} or goes with it",
                                     Named(*newest[0]), Excerpt(old->subject_line)),
                         kSayWhich);
      }
      if (old->subject.total > 1 && !IsCover(*old) && !newest[0]->subject.number &&
          Answers(*newest[0], *old)) {
        throw InputError(newest[0]->where,
                         fmt::format("{} is a new version of only one patch of a series",
                                     Excerpt(newest[0]->subject_line)),
                         kSayWhich);
      }
    }
  }

  // Of two mails for one place.
  const Mail* Later(const Mail* first, const Mail* second) {
    const bool same = IsCover(*first) ? first->body == second->body
                                      : !first->damage && first->patch.diff == second->patch.diff;
    const bool same_title = first->subject.title == second->subject.title;
    bool second_wins = false;
    if (first->subject.resend != second->subject.resend) {
      second_wins = second->subject.resend;
    } else if (same_title && first->date && second->date && first->date != second->date) {
      second_wins = first->date < second->date;
    } else if (first->damage && !IsCover(*first)) {
      throw InputError(*first->damage);
    } else if (!same && !(same_title && IsCover(*first))) {
      throw InputError(second->where,
                       fmt::format("{} and {} differ, but claim the same place in the series",
                                   Excerpt(second->subject_line), Named(*first)),
                       kSayWhich);
    }
    if (second_wins) std::swap(first, second);
    LeaveOut(*second, same ? "a duplicate" : "it was sent again, changed");
    return first;
  }

  Mails AsTheyCome(const Mails& mails) {
    Mails patches;
    for (const Mail* mail : mails) {
      const auto twin = std::find_if(patches.rbegin(), patches.rend(), [&](const Mail* other) {
        if (mail->has_diff() && !mail->damage && other->patch.diff == mail->patch.diff) return true;
        return other->subject.title == mail->subject.title &&
               (other->subject.resend != mail->subject.resend ||
                AnyCommonFile(*other, *mail, [](const FileDiff& a, const FileDiff& b) {
                  return a.old_blob == b.old_blob;
                }));
      });
      // A patch may be applied, reverted and applied again.
      if (twin == patches.rend() || std::any_of(patches.rbegin(), twin, [&](const Mail* between) {
            return Undoes(*between, **twin);
          })) {
        patches.push_back(mail);
      } else {
        *twin = Later(*twin, mail);
      }
    }
    return patches;
  }

  // A mail without a number, among those with.
  void PlaceUnnumbered(const Mail& mail, const Mails& mails) {
    const auto answered = [&](const Mail* other) { return Answers(*other, mail); };
    if (!mail.has_diff() && !chosen_.cover && std::ranges::any_of(mails, answered)) {
      chosen_.cover = mail;
    } else if (!mail.in_reply_to.empty() && !mail.subject.fractional) {
      LeaveOut(mail, "a reply, outside the series' numbering");
    } else {
      throw InputError(mail.where,
                       Excerpt(mail.subject_line) + " has no place in the numbered series",
                       kSayWhich);
    }
  }

  Mails ByNumber(const Mails& mails) {
    const auto in_series = [](const Mail* mail) {
      return mail->subject.number && !mail->subject.fractional;
    };
    const Mail& lead = **std::ranges::max_element(mails, {}, [&](const Mail* mail) {
      return std::pair(in_series(mail), mail->subject.resend);
    });
    std::map<int, const Mail*> places;
    bool sorted = true;
    for (const Mail* mail : mails) {
      if (!in_series(mail)) {
        PlaceUnnumbered(*mail, mails);
      } else if (mail->subject.total == lead.subject.total) {
        const auto [place, fresh] = places.emplace(*mail->subject.number, mail);
        if (!fresh) place->second = Later(place->second, mail);
        sorted &= !fresh || IsCover(*mail) || place->first == places.rbegin()->first;
      } else if (lead.subject.resend && !mail->subject.resend) {
        LeaveOut(*mail, "the series was sent again");
      } else {
        throw InputError(mail->where,
                         fmt::format("{} and {} belong to different series",
                                     Excerpt(mail->subject_line), Named(lead)),
                         kSayWhich);
      }
    }
    if (!sorted) chosen_.notes.emplace_back("sorted the patches by their numbers");
    if (places.contains(0)) chosen_.cover = *places[0];

    // An afterthought is numbered 4/3.
    const int last = std::max({1, lead.subject.total, places.rbegin()->first});
    Mails patches;
    std::vector<std::string> missing;
    for (int number = 1; number <= last; ++number) {
      if (places.contains(number)) {
        patches.push_back(places[number]);
      } else {
        missing.push_back(fmt::format("{}/{}", number, lead.subject.total));
      }
    }
    if (!missing.empty()) {
      throw InputError(where_,
                       fmt::format("v{} of the series is missing patch{} {}", chosen_.version,
                                   missing.size() > 1 ? "es" : "", fmt::join(missing, ", ")),
                       "fetch the whole thread; to test a part, list it in a quilt 'series' file");
    }
    return patches;
  }

  Location where_;
  Chosen chosen_;
};

}  // namespace

Chosen Choose(std::vector<Mail> mails, const std::string& name) {
  CheckCounts(mails, name);
  return Chooser(name).Run(mails);
}

}  // namespace kverdict
