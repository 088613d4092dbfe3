// The verbs of the nightly history.

#include <fmt/core.h>

#include <algorithm>

#include "cli/session.h"
#include "history/nightly.h"
#include "matrix/quantity.h"
#include "reports/nights.h"
#include "reports/wording.h"
#include "util/files.h"
#include "util/installation.h"
#include "util/interrupt.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr int kNightsShown = 30;
constexpr const char* kDashboardFile = "index.html";

void RefuseForeignPage(const fs::path& page) {
  if (!fs::exists(fs::symlink_status(page))) return;
  if (fs::exists(page.parent_path() / kHistoryFile) && fs::is_regular_file(page) &&
      IsDashboard(ReadFile(page)))
    return;
  throw InputError(Location{page},
                   "exists already, and is not kverdict's dashboard, so it is not overwritten",
                   "move it, or name another --out");
}

std::vector<Source> BranchesOf(const NightlyOptions& nightly, const KernelOptions& kernel) {
  std::vector<Source> branches;
  for (const std::string& branch : nightly.branches) {
    const std::string repository = kernel.source.empty() ? "." : kernel.source;
    const Source source = ParseSource(
        branch.find('#') == std::string::npos ? fmt::format("{}#{}", repository, branch) : branch);
    if (std::ranges::count(branches, source) == 0) branches.push_back(source);
  }
  if (branches.empty() && (!kernel.source.empty() || !nightly.against.empty())) {
    throw InputError("--source and --against go with --branch");
  }
  return branches;
}

}  // namespace

int NightlyCommand(const NightlyOptions& nightly, const KernelOptions& kernel, RunOptions options) {
  NightlyRequest request{
      .branches = BranchesOf(nightly, kernel),
      .against = nightly.against,
      .incoming = nightly.incoming,
      .budget = nightly.budget.empty() ? Seconds() : ParseDuration(nightly.budget),
      .explore = nightly.explore.empty() ? Seconds() : ParseDuration(nightly.explore),
      .keep = nightly.keep};
  if (!nightly.waivers.empty()) request.waivers = ReadWaivers(nightly.waivers);
  if (!nightly.incoming.empty() && !fs::is_directory(nightly.incoming)) {
    throw InputError(Location{nightly.incoming}, "not a folder");
  }
  const bool own_matrix = !options.matrices.empty();
  if (!own_matrix) options.matrices = {ShippedData("matrices") / "nightly.yaml"};
  if (options.out.empty()) options.out = kNightsFolder;
  Testbed testbed = TestbedOf(options, "nightly");
  RefuseForeignPage(fs::path(options.out) / kDashboardFile);
  MatrixSettings unread = testbed.matrix;
  unread.read_source = {};
  LoadMatrix(testbed.matrices, unread);  // A mistake in it is no night's verdict.
  request.incoming_matrices =
      own_matrix ? testbed.matrices : std::vector{ShippedData("matrices") / "regression.yaml"};
  request.incoming_base =
      KernelSpecOf({options.source}, request.incoming_matrices, options.architecture);
  request.publish = [](const Results& results, const fs::path& run) {
    WriteFileAtomically(run / "report.html",
                        RenderReport("html", results, {.run = run, .pages = ShippedData("pages")}));
    return RunSummary(results);
  };
  CatchInterrupts();
  WithProgress(testbed.run, [&] {
    RunNight(request, testbed);
    return Results{.complete = true};
  });

  const fs::path folder = options.out;
  const History history(folder / kHistoryFile);
  const std::vector<Night> nights = history.Nights(kNightsShown);
  WriteFileAtomically(folder / kDashboardFile,
                      RenderDashboard(nights, history.Trends(kNightsShown),
                                      {.run = folder, .pages = ShippedData("pages")}));
  fmt::print("{}The dashboard is {}.\n", RenderNights({nights.at(0)}, {}, UseColour(stdout)),
             InertLine((folder / kDashboardFile).string()));
  return ExitStatusOf(VerdictOf(nights.at(0)));
}

int HistoryCommand(const std::string& given, const std::vector<std::string>& only) {
  const fs::path folder = given.empty() ? kNightsFolder : given;
  if (!fs::exists(folder / kHistoryFile))
    throw InputError(Location{folder}, "no night has run here");
  const History history(folder / kHistoryFile);
  std::vector<Trend> trends = history.Trends(kNightsShown);
  std::erase_if(trends, [&](const Trend& trend) {
    return !only.empty() && std::ranges::none_of(only, [&](const std::string& name) {
      return trend.cell == name || trend.cell.starts_with(name + "/");
    });
  });
  fmt::print("{}", RenderNights(history.Nights(kNightsShown), trends, UseColour(stdout)));
  return kExitPass;
}

}  // namespace kverdict
