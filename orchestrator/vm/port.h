// Saving what a guest writes to a serial port.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "util/fd.h"

namespace kverdict {

// The name by which QEMU can open one of our descriptors.
std::filesystem::path PathOf(const Fd& fd);

// QEMU ignores a failed write, and a pipe that fills would stall the guest at a moment of the
// host's choosing. So QEMU writes to a file in memory, and we copy from there.
class Port {
 public:
  Port(std::filesystem::path destination, std::size_t limit);

  std::filesystem::path inlet() const { return PathOf(memory_); }

  // Saves what has arrived since the last call, and returns it. Throws HostError.
  std::string Drain();

  bool flooded() const { return flooded_; }

 private:
  std::filesystem::path destination_;
  std::size_t limit_;
  Fd memory_;
  Fd file_;
  std::size_t saved_ = 0;
  bool flooded_ = false;
};

}  // namespace kverdict
