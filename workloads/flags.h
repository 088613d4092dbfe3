// A workload's command line. Bad input ends the program with status 2.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "workloads/timing.h"

namespace workload {

struct Flag {
  char letter;  // 0 if it has none.
  const char* name;
  const char* argument;  // Null for a switch.
  const char* help;
  std::function<void(const std::string&)> take;  // Throws std::invalid_argument.
};

// Adds --help, and --json FILE for the report.
void ParseFlags(int argc, char** argv, const char* summary, std::vector<Flag> flags);

// These throw std::invalid_argument.
double ToNumber(const std::string& text, double least, double most);
std::int64_t ToCount(const std::string& text, std::int64_t least, std::int64_t most);
Nanos ToDuration(const std::string& text, Nanos bare_unit = std::chrono::seconds(1));
std::vector<std::string> ToList(const std::string& text);

// Prints `action` with the text of errno, and exits with status 1.
[[noreturn]] void Die(const std::string& action);

}  // namespace workload
