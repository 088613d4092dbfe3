// Ctrl-C. Whatever waits polls here at least ten times a second, and unwinds.
#pragma once

#include <chrono>
#include <exception>

namespace kverdict {

struct Interrupted : std::exception {
  const char* what() const noexcept override { return "interrupted"; }
};

inline constexpr std::chrono::milliseconds kPollInterval{50};

// From now on SIGINT, SIGTERM and SIGHUP make ThrowIfInterrupted throw, in every thread.
void CatchInterrupts();

void ThrowIfInterrupted();

}  // namespace kverdict
