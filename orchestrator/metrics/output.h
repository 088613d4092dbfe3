// Turning what a job printed into metrics.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace kverdict {

// What a test with `cost` counts. docs/cost.md defines each.
inline constexpr std::array<std::string_view, 8> kCostCounts = {
    "instructions", "all_instructions", "atomics", "line_moves", "lines",
    "ipis",         "irqs_off",         "spinning"};

inline std::string CostMetric(std::string_view count) { return "cost." + std::string(count); }

// Times are in seconds; ratios are fractions.
enum class Unit { kNumber, kCount, kSeconds, kRatio };

struct Bucket {
  double value = 0;  // Seconds.
  std::int64_t count = 0;
};

// Names are dotted words, such as "latency.p99", without the job's name in front.
struct Measurements {
  std::map<std::string, double> values;
  std::map<std::string, std::vector<double>> repeats;     // As in a Trial.
  std::map<std::string, std::string> withheld;            // What cannot be judged, and why.
  std::map<std::string, std::vector<Bucket>> histograms;  // Ascending; no empty buckets.
};

struct JobOutput {
  std::string_view out, err;
  std::string_view metrics;  // The file that KVERDICT_METRICS named.
  // How the program was started, as text for a shell: the command line or the script, and the
  // environment. Some options change a unit and leave no trace in the output.
  std::string_view command;
};

// A program whose output we understand. One that we ship and its upstream namesake share a
// format, and so their metrics' names.
struct OutputFormat {
  std::string name;
  // All that it can yield. A name may hold one "*", for a part that only the output tells.
  std::map<std::string, Unit> metrics;
  // Throws OutputError. Never makes up a value: what the output lacks is absent.
  Measurements (*parse)(const JobOutput&);
  // Those of its metrics, and of a job's own, that say how fast the machine is. Only in kvm do
  // they mean that; an emulator gives them its own speed.
  std::set<std::string> speeds;
};

const std::vector<OutputFormat>& OutputFormats();

// The format named like the program, if there is one.
const OutputFormat* FindOutputFormat(std::string_view name);

// How to make one value of several.
enum class Pick { kFirst, kLast, kMin, kMax, kSum, kMean, kPercentiles };

inline constexpr std::array<std::string_view, 7> kPickNames = {"first", "last", "min",        "max",
                                                               "sum",   "mean", "percentiles"};

// Where to find one metric of a program that has no format.
struct Extraction {
  std::string name;
  // An RE2 pattern with one group, which is matched in standard error and then in standard output.
  // If empty, `json` is a dotted path into the metrics file, or else standard output.
  std::string pattern;
  std::string json;
  double scale = 1;          // From the program's unit to ours.
  std::optional<Pick> pick;  // Unset: several values are repeats.
  Unit unit = Unit::kNumber;

  bool operator==(const Extraction&) const = default;
};

// Gives or withholds `extraction.name`. Throws OutputError.
Measurements Extract(const Extraction& extraction, const JobOutput& output);

// Why `pattern` is not a valid RE2 pattern with `groups` groups (any number if unset).
std::optional<std::string> PatternProblem(const std::string& pattern, std::optional<int> groups);

// The output is not what the format or extraction promised.
class OutputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace kverdict
