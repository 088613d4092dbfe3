// The parsers behind OutputFormats(). Each throws OutputError.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "metrics/output.h"

namespace kverdict {

// The JSON that the workload `program` wrote to KVERDICT_METRICS.
Measurements ParseWorkload(const std::string& program, std::string_view json);

Measurements ParseCyclictest(const JobOutput& output);
Measurements ParseEbizzy(const JobOutput& output);
Measurements ParseHackbench(const JobOutput& output);
Measurements ParseKtap(const JobOutput& output);
Measurements ParseRtAppLogs(const JobOutput& output);
Measurements ParseSchbench(const JobOutput& output);
Measurements ParseStressNg(const JobOutput& output);

// Gives `name` one more value, which hides no earlier one. A metric that has once been withheld
// stays so, and one that is not finite is withheld.
void AddValue(const std::string& name, double value, Measurements& to);
void Withhold(const std::string& name, const std::string& why, Measurements& to);

// For a program that ran several times. A metric that only some runs gave has only their values.
Measurements JoinRuns(const std::vector<Measurements>& runs);

// `whole` reads as "cyclictest's histogram" does.
OutputError UnreadableLine(std::string_view whole, std::string_view line);

// A program's name for something as one word of a metric's name: "cpu-online" is "cpu_online".
std::string MetricWord(std::string_view text);

}  // namespace kverdict
