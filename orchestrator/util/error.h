// The two ways to fail that say nothing about a kernel: bad input, and a broken host.
// What a kernel does wrong is never an exception; it is a value that gets judged.
#pragma once

#include <stdexcept>
#include <string>

namespace kverdict {

struct Location {
  std::string file;
  int line = 0;  // From 1; 0 when the whole file is meant.
  int column = 0;
};

// "file:line:column", leaving out what is not known.
std::string ToString(const Location& location);

// The user can fix this by changing a file or an argument. `hint` is the way out.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& cause, const std::string& hint = {});
  InputError(const Location& where, const std::string& cause, const std::string& hint = {});
};

// The harness or the host broke.
class HostError : public std::runtime_error {
 public:
  explicit HostError(const std::string& cause, const std::string& hint = {});
};

// Throws HostError with `action` and the text of errno.
[[noreturn]] void ThrowErrno(const std::string& action);

}  // namespace kverdict
