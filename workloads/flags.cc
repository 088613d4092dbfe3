#include "workloads/flags.h"

#include <getopt.h>

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

namespace workload {
namespace {

constexpr int kFirstLongFlag = 256;

void PrintUsage(const char* summary, const std::vector<Flag>& flags) {
  std::printf("usage: %s [OPTION]...\n%s\n\n", program_invocation_short_name, summary);
  for (const Flag& flag : flags) {
    std::string left = flag.letter != 0 ? std::string{'-', flag.letter, ',', ' '} : "    ";
    left.append("--").append(flag.name).append(" ").append(flag.argument ? flag.argument : "");
    std::printf("  %-28s %s\n", left.c_str(), flag.help);
  }
}

}  // namespace

void ParseFlags(int argc, char** argv, const char* summary, std::vector<Flag> flags) {
  flags.push_back({0, "json", "FILE", "write all figures there as JSON ($KVERDICT_METRICS)",
                   [](const std::string& file) { setenv("KVERDICT_METRICS", file.c_str(), 1); }});
  flags.push_back({'h', "help", nullptr, "show this", [&](const std::string&) {
                     PrintUsage(summary, flags);
                     std::exit(0);
                   }});
  std::string letters;
  std::vector<option> options;
  for (const Flag& flag : flags) {
    const int code = flag.letter != 0 ? flag.letter : kFirstLongFlag + int(options.size());
    options.push_back({flag.name, flag.argument ? required_argument : no_argument, nullptr, code});
    if (flag.letter != 0) letters.append(1, flag.letter).append(flag.argument ? ":" : "");
  }
  options.push_back({});
  for (int code = 0; (code = getopt_long(argc, argv, letters.c_str(), options.data(), {})) != -1;) {
    if (code == '?') std::exit(2);
    std::size_t index = 0;
    while (options[index].val != code) ++index;
    try {
      flags[index].take(optarg != nullptr ? optarg : "");
    } catch (const std::invalid_argument& error) {
      std::fprintf(stderr, "%s: --%s: '%s' %s\n", program_invocation_short_name, flags[index].name,
                   optarg, error.what());
      std::exit(2);
    }
  }
  if (optind < argc) {
    std::fprintf(stderr, "%s: unexpected '%s'\n", program_invocation_short_name, argv[optind]);
    std::exit(2);
  }
}

double ToNumber(const std::string& text, double least, double most) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0' || std::isnan(value)) {
    throw std::invalid_argument("is not a number");
  }
  if (value < least || value > most) {
    char range[80];
    std::snprintf(range, sizeof range, "is not between %g and %g", least, most);
    throw std::invalid_argument(range);
  }
  return value;
}

std::int64_t ToCount(const std::string& text, std::int64_t least, std::int64_t most) {
  const double value = ToNumber(text, static_cast<double>(least), static_cast<double>(most));
  if (value != std::floor(value)) throw std::invalid_argument("is not a whole number");
  return static_cast<std::int64_t>(value);
}

Nanos ToDuration(const std::string& text, Nanos bare_unit) {
  const std::size_t digits = text.find_last_of("0123456789.") + 1;
  const std::string suffix = text.substr(digits);
  const double unit = suffix.empty()   ? static_cast<double>(bare_unit.count())
                      : suffix == "s"  ? 1e9
                      : suffix == "ms" ? 1e6
                      : suffix == "us" ? 1e3
                      : suffix == "ns" ? 1
                                       : throw std::invalid_argument("is not a time, as 20ms is");
  const double most = static_cast<double>(kForever.count()) / unit;
  return Nanos(std::llround(ToNumber(text.substr(0, digits), 0, most) * unit));
}

std::vector<std::string> ToList(const std::string& text) {
  std::vector<std::string> items(1);
  for (const char c : text) {
    if (c == ',') {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  return items;
}

void Die(const std::string& action) {
  std::fprintf(stderr, "%s: cannot %s: %s\n", program_invocation_short_name, action.c_str(),
               std::strerror(errno));
  std::exit(1);
}

}  // namespace workload
