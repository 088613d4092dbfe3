// Results for people and for other programs. A report reads only the run directory.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "results/results.h"

namespace kverdict {

struct ReportSettings {
  std::filesystem::path run;  // The run directory, as replay commands should name it.
  bool colour = false;
  bool verbose = false;  // Every cell's table, however many cells passed.
};

// text, html, mail, ktap, junit, kcidb.
const std::vector<std::string>& ReportFormats();

std::string RenderReport(const std::string& format, const Results& results,
                         const ReportSettings& settings);

}  // namespace kverdict
