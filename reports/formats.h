// The renderers behind RenderReport, one for each format.
#pragma once

#include <string>

#include "reports/report.h"

namespace kverdict {

std::string RenderHtml(const Results& results, const ReportSettings& settings);
std::string RenderMail(const Results& results, const ReportSettings& settings);
// Stacks with two counts each, the base's and the subject's, as flamegraph.pl takes them.
std::string RenderFolded(const Results& results, const ReportSettings& settings);
std::string RenderKtap(const Results& results, const ReportSettings& settings);
std::string RenderJunit(const Results& results, const ReportSettings& settings);
std::string RenderKcidb(const Results& results, const ReportSettings& settings);

// A reader of a format for machines sees only cells. So where the run did not pass though no cell
// says so, as when all were skipped, one more cell does.
std::vector<CellResult> CellsForMachines(const Results& results);

// What the terminal shows under the cell's heading. Inert.
std::string CellDetails(const CellResult& cell, const ReportSettings& settings);

}  // namespace kverdict
