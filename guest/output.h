// What jobs write. It goes to files in memory, so that writing never wakes the agent.
#pragma once

#include <string>

#include "guest/kernel_file.h"

namespace kverdict::guest {

inline constexpr std::string_view kOutputDir = "/run/kverdict/output";

struct Tail {
  std::string text;  // At most the last kOutputLimit bytes.
  bool truncated = false;
};

Tail ReadTail(const fs::path& path);

// Frees the memory of all but the tail, once there is much of it. Returns whether there was.
bool DropHead(const fs::path& path);

// Throws Refused if kOutputDir is full, since some job's write has then been lost.
void CheckOutputRoom();

}  // namespace kverdict::guest
