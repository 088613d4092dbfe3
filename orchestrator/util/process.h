// Running a program to its end. No shell is involved, so arguments stay text.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kverdict {

struct Command {
  std::vector<std::string> argv;    // argv[0] is looked up in our PATH unless it has a slash.
  std::filesystem::path directory;  // Empty: ours.
  std::map<std::string, std::string> environment;  // Added to ours.
  std::string input;
  std::optional<std::chrono::seconds> time_limit;
  // If set, gets standard output and error as they come, merged, and neither is kept.
  std::function<void(std::string_view)> on_output;
};

struct Finished {
  int status = 0;  // The exit code, or 128 plus the signal.
  bool timed_out = false;
  std::string out;
  std::string err;
};

// The child has a process group of its own, which is killed if we are interrupted or the time is
// up; the child itself also dies with us. Throws HostError if it cannot start, and Interrupted.
Finished Execute(const Command& command);

// The standard output of a command that must succeed; otherwise HostError, with its complaint.
std::string OutputOf(const Command& command);

std::optional<std::filesystem::path> FindProgram(const std::string& name);

}  // namespace kverdict
