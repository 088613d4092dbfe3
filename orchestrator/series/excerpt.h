// A stranger's text inside one of our messages.
#pragma once

#include <string>
#include <string_view>

#include "util/text.h"

namespace kverdict {

inline std::string Excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 120;
  return "'" + InertLine(text.substr(0, kLongest)) + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace kverdict
