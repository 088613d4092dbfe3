#include "workloads/report.h"

#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "workloads/flags.h"

namespace workload {

void WriteReport(const Report& report) {
  const char* path = std::getenv("KVERDICT_METRICS");
  if (path == nullptr) return;
  nlohmann::json json = {{"workload", report.workload},
                         {"values", report.values},
                         {"withheld", report.withheld},
                         {"histograms", nlohmann::json::object()}};
  for (const auto& [name, histogram] : report.histograms) {
    nlohmann::json buckets = nlohmann::json::array();
    for (const auto& [middle, count] : histogram->Buckets()) {
      buckets.push_back({Seconds(middle), count});
    }
    json["histograms"][name] = {{"min", Seconds(histogram->min())},
                                {"max", Seconds(histogram->max())},
                                {"mean", histogram->mean_seconds()},
                                {"buckets", buckets}};
  }
  std::FILE* file = std::fopen(path, "w");
  if (file == nullptr || std::fprintf(file, "%s\n", json.dump().c_str()) < 0 ||
      std::fclose(file) != 0) {
    Die(std::string("write ") + path);
  }
}

}  // namespace workload
