// The parsers behind OutputFormats(). Each throws OutputError.
#pragma once

#include <string>
#include <string_view>

#include "metrics/output.h"

namespace kverdict {

// The JSON that the workload `program` wrote to KVERDICT_METRICS.
Measurements ParseWorkload(const std::string& program, std::string_view json);

Measurements ParseCyclictest(const JobOutput& output);
Measurements ParseEbizzy(const JobOutput& output);
Measurements ParseHackbench(const JobOutput& output);
Measurements ParseKtap(const JobOutput& output);
Measurements ParseSchbench(const JobOutput& output);
Measurements ParseStressNg(const JobOutput& output);

// A program's name for something as one word of a metric's name: "cpu-online" is "cpu_online".
std::string MetricWord(std::string_view text);

}  // namespace kverdict
