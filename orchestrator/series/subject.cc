#include "series/subject.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "util/text.h"

namespace kverdict {
namespace {

void ReadTags(const std::string& tags, Subject& subject) {
  static const RE2 patch(R"(patch|\brf[ct])", RE2::Latin1);
  static const RE2 pull(R"(\bpull\b)", RE2::Latin1);
  static const RE2 resend(R"(re-?(send|sent|post))", RE2::Latin1);
  // A dotted version with a longer tail, as in "PATCH v6.12 2/3", is a kernel's.
  static const RE2 version(R"((?:^|patch|rf[ct]|[ ,/_-])v ?(\d{1,3})(\.\d)?(?:$|[ ,/_]))",
                           RE2::Latin1);
  static const RE2 number(R"((?:^|[^\w.]|patch)(\d{1,9})(\.\d+|[a-z])? ?(?:/|of) ?(\d{1,9})\b)",
                          RE2::Latin1);
  subject.tagged |= RE2::PartialMatch(tags, patch);
  subject.pull |= RE2::PartialMatch(tags, pull);
  subject.resend |= RE2::PartialMatch(tags, resend);
  std::string fraction;
  if (RE2::PartialMatch(tags, version, &subject.version, &fraction)) {
    subject.resend |= !fraction.empty();
  }
  if (int n = 0; RE2::PartialMatch(tags, number, &n, &fraction, &subject.total)) {
    subject.number = n;
    subject.fractional = !fraction.empty();
    subject.tagged = true;
  }
}

}  // namespace

Subject ParseSubject(std::string_view text) {
  static const RE2 reply(
      R"((?i)(re|aw|sv|antw|odp|fwd?|wg|回复|答复|回覆)(\[\d+\]|\^\d+)? ?(:|：))");
  const std::string line = fmt::format("{}", fmt::join(Words(text), " "));
  Subject subject;
  std::string_view rest = line;
  while (true) {
    // After the tag, as in "[PATCH] Re: a bug", it is a patch that answers a report.
    if (re2::StringPiece probe(rest); !subject.tagged && RE2::Consume(&probe, reply)) {
      subject.reply = true;
    }
    const std::size_t close = rest.find(']');
    if (!rest.starts_with('[') || close == std::string_view::npos) break;
    ReadTags(Lower(rest.substr(1, close - 1)), subject);
    rest = Trim(rest.substr(close + 1));
  }
  subject.title = rest;
  return subject;
}

}  // namespace kverdict
