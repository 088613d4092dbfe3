// What a mail's subject says of its place in a series.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kverdict {

struct Subject {
  std::string title;    // Without the bracketed tags that lead it.
  bool tagged = false;  // As a patch: PATCH, RFC, or a number.
  bool reply = false;   // Or a forward.
  bool pull = false;
  bool resend = false;
  bool fractional = false;  // Numbered as 1.5/3 is.
  int version = 1;
  std::optional<int> number;  // 0 for a cover letter.
  int total = 0;
};

Subject ParseSubject(std::string_view text);

}  // namespace kverdict
