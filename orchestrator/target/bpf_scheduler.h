// A sched_ext scheduler that a kernel's guests run under.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kverdict {

struct BpfScheduler {
  std::string example;            // In tools/sched_ext of the kernel's source, such as scx_simple.
  std::filesystem::path program;  // Or the user's. Absolute.
  std::vector<std::string> arguments;

  // As a matrix has it.
  std::vector<std::string> Command() const {
    std::vector<std::string> words = {example.empty() ? program.string() : example};
    words.insert(words.end(), arguments.begin(), arguments.end());
    return words;
  }

  bool operator==(const BpfScheduler&) const = default;
};

}  // namespace kverdict
