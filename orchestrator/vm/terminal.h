// Joining a guest's console to our standard input and output.
#pragma once

#include <termios.h>

#include <filesystem>
#include <optional>
#include <string>

#include "util/fd.h"

namespace kverdict {

// While it exists the user's terminal is raw, so that Ctrl-C reaches the guest.
class Terminal {
 public:
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  // The pseudo-terminal for QEMU's end.
  const std::filesystem::path& device() const { return device_; }

  // Passes on what is waiting in either direction. Throws Interrupted at Ctrl-].
  void Relay();

 private:
  Fd ours_;
  Fd theirs_;
  std::filesystem::path device_;
  std::optional<termios> saved_;
  std::string typed_;
  bool listening_ = false;
};

}  // namespace kverdict
