// Takes the kernel's text apart without allocating, since samples are paid for in guest time.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace kverdict::guest {

constexpr bool IsBlank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

constexpr std::string_view Trimmed(std::string_view text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsBlank(text.back())) text.remove_suffix(1);
  return text;
}

// Removes the first word from `text` and returns it; empty when there is none left.
constexpr std::string_view TakeWord(std::string_view& text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
  std::size_t size = 0;
  while (size < text.size() && !IsBlank(text[size])) ++size;
  const std::string_view word = text.substr(0, size);
  text.remove_prefix(size);
  return word;
}

constexpr bool HasWord(std::string_view text, std::string_view wanted) {
  for (auto word = TakeWord(text); !word.empty(); word = TakeWord(text)) {
    if (word == wanted) return true;
  }
  return false;
}

// The whole of `word` as a number.
template <class Number = std::int64_t>
std::optional<Number> ToNumber(std::string_view word) {
  Number number{};
  const char* const end = word.data() + word.size();
  const auto parsed = std::from_chars(word.data(), end, number);
  if (parsed.ec != std::errc{} || parsed.ptr != end) return std::nullopt;
  return number;
}

}  // namespace kverdict::guest
