#include "util/error.h"

#include <cerrno>
#include <system_error>

namespace kverdict {
namespace {

std::string WithHint(const std::string& cause, const std::string& hint) {
  return hint.empty() ? cause : cause + "\n    " + hint;
}

}  // namespace

std::string ToString(const Location& location) {
  std::string text = location.file;
  if (location.line > 0) text += ":" + std::to_string(location.line);
  if (location.column > 0) text += ":" + std::to_string(location.column);
  return text;
}

InputError::InputError(const std::string& cause, const std::string& hint)
    : std::runtime_error(WithHint(cause, hint)) {}

InputError::InputError(const Location& where, const std::string& cause, const std::string& hint)
    : InputError(ToString(where) + ": " + cause, hint) {}

HostError::HostError(const std::string& cause, const std::string& hint)
    : std::runtime_error(WithHint(cause, hint)) {}

void ThrowErrno(const std::string& action) {
  const int error = errno;
  throw HostError(action + ": " + std::generic_category().message(error));
}

}  // namespace kverdict
