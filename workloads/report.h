// The figures that a workload hands to kverdict, in seconds.
#pragma once

#include <map>
#include <string>

#include "workloads/histogram.h"

namespace workload {

struct Report {
  std::string workload;
  std::map<std::string, double> values;
  std::map<std::string, std::string> withheld;  // What this run did not measure, and why.
  std::map<std::string, const Histogram*> histograms;
};

// To the file that $KVERDICT_METRICS names, if any.
void WriteReport(const Report& report);

}  // namespace workload
