// The one line ending that we do not read.
#pragma once

#include "util/error.h"
#include "util/text.h"

namespace kverdict {

// Such a file would be one line, and all of it a comment if it starts with one.
inline void RefuseCarriageReturnsAlone(std::string_view text, const Location& where) {
  const std::string_view inner = Trim(text);
  if (inner.find('\n') == std::string_view::npos && inner.find('\r') != std::string_view::npos) {
    throw InputError(where, "its lines end in CR alone", "save it with LF or CRLF line endings");
  }
}

}  // namespace kverdict
