// Small operations on text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kverdict {

std::string_view Trim(std::string_view text);

std::string Lower(std::string_view text);

// Keeps empty pieces: "a,,b" has three.
std::vector<std::string> Split(std::string_view text, char separator);

// The pieces between runs of white space.
std::vector<std::string> Words(std::string_view text);

// Lines without their LF or CRLF. A final line ending starts no new line.
std::vector<std::string_view> Lines(std::string_view text);

std::string_view WithoutByteOrderMark(std::string_view text);

// The whole text as a finite decimal number.
std::optional<double> ParseNumber(std::string_view text);

// Valid UTF-8 that a terminal only displays: control characters and direction overrides other than
// newline and tab become visible escapes such as \x1b, and bad bytes become U+FFFD.
std::string Inert(std::string_view text);

// As Inert, and on one line.
std::string InertLine(std::string_view text);

// One word for a POSIX shell.
std::string ShellQuote(std::string_view word);

// "did you mean 'x'?" for the candidate nearest to `name`; empty if there are no candidates.
std::string DidYouMean(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace kverdict
