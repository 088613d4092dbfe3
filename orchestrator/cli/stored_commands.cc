// The verbs that start from what is already on disk.
#include <fmt/core.h>

#include <algorithm>

#include "cli/debugger.h"
#include "cli/session.h"
#include "explain/explain.h"
#include "judge/run_comparison.h"
#include "kernel/cache.h"
#include "reports/explanation.h"
#include "reports/perfetto.h"
#include "reports/report.h"
#include "reports/timelines.h"
#include "results/store.h"
#include "run/directory.h"
#include "run/replay.h"
#include "run/stored_plan.h"
#include "series/describe.h"
#include "util/files.h"
#include "util/installation.h"
#include "util/interrupt.h"
#include "util/text.h"

namespace kverdict {

int ReportCommand(const std::string& run, const std::string& format, bool verbose) {
  fmt::print("{}", RenderReport(format, LoadResults(run),
                                {run, UseColour(stdout), verbose, ShippedData("pages")}));
  return kExitPass;
}

int CompareCommand(const std::string& first, const std::string& second) {
  const Results a = LoadResults(first), b = LoadResults(second);
  fmt::print("{}", RenderComparison(a, b, CompareFigures(a, b), UseColour(stdout)));
  return kExitPass;
}

int JudgeCommand(const std::string& run, const RunOptions& options) {
  std::vector<fs::path> files;
  std::ranges::transform(options.matrices, std::back_inserter(files), FindMatrix);
  const Results results =
      Rejudge(LoadResults(run), files, MatrixSettingsOf(options), CacheDirectory());
  if (!options.out.empty()) {
    CheckRunDirectory(options.out, false);
    fs::create_directories(options.out);
    for (const char* part : {"boots", "payloads", "trials"}) {
      if (!fs::exists(fs::path(run) / part)) continue;
      fs::copy(fs::path(run) / part, fs::path(options.out) / part, fs::copy_options::recursive);
    }
    SaveResults(results, options.out);
  }
  fmt::print("{}", RenderReport("text", results, {run, UseColour(stdout), options.verbose}));
  return ExitStatusOf(results.verdict);
}

int ReplayTrialCommand(const std::string& run, const std::string& trial, bool gdb,
                       const std::string& stop, bool trace, const std::string& connect) {
  ReplaySettings settings{run, CacheDirectory(), trace};
  if (gdb) {
    settings.debug = [&](const fs::path& socket, const Kernel& kernel) {
      OfferDebugger({run, trial, socket, stop}, kernel);
    };
  }
  const auto hypervisor = OpenLibvirt({connect, settings.cache});
  CatchInterrupts();
  const Replayed replayed = Replay(trial, *hypervisor, settings);
  const bool comparable = replayed.mode == Mode::kVirtual && !trace && !gdb;
  if (replayed.differences.empty()) {
    fmt::print("{} matched: every sample, all output and any splat came out the same\n",
               InertLine(trial));
  } else if (comparable) {
    fmt::print("{} did not match\n", InertLine(trial));
    for (const std::string& one : replayed.differences) fmt::print("  {}\n", InertLine(one));
  } else {
    fmt::print("{} ran again and differs, as it may {}\n", InertLine(trial),
               replayed.mode != Mode::kVirtual ? "in real time" : "under a tracer or a debugger");
  }
  for (const std::string& splat : replayed.splats) fmt::print("splat: {}\n", InertLine(splat));
  fmt::print("console: {}\n", InertLine((replayed.folder / kConsoleFile).string()));
  if (replayed.traced)
    fmt::print("trace: {}\n", InertLine((replayed.folder / "trace.txt").string()));
  if (trace && !replayed.traced) {
    throw HostError("there is no trace: the kernel lacks tracing, or the trial did not end");
  }
  return comparable && !replayed.differences.empty() ? kExitInconclusive : kExitPass;
}

int ExplainCommand(const std::string& run, const std::string& cell,
                   const std::vector<std::string>& events, const RunOptions& options) {
  const ExplainSettings settings{
      run,
      cell,
      events,
      MatrixSettingsOf({}),
      BuildSettingsOf(options),
      [](const std::string& news) { fmt::print(stderr, "{}\n", InertLine(news)); }};
  const auto hypervisor = OpenLibvirt({options.connect, settings.build.cache});
  CatchInterrupts();
  const Explanation explanation = Explain(settings, *hypervisor);
  const fs::path page = explanation.folder / "timelines.html";
  WriteFileAtomically(page, RenderTimelines(explanation, ShippedData("pages")));
  fmt::print("{}\ntimelines: {}\n", RenderExplanation(explanation), InertLine(page.string()));
  for (const TracedRun& traced : explanation.runs) {
    const fs::path trace = explanation.folder / (traced.role + ".pftrace");
    WriteFileAtomically(trace, PerfettoTrace(traced.timeline));
    fmt::print("for Perfetto: {}\n", InertLine(trace.string()));
  }
  return kExitPass;
}

int TrialYamlCommand(const std::string& run, const std::string& trial) {
  fmt::print("{}", TrialAsYaml(LoadResults(run), trial, MatrixSettingsOf({}), CacheDirectory()));
  return kExitPass;
}

int SeriesCommand(const std::string& name, bool json) {
  const Series series = ReadSeries(name);
  fmt::print("{}", json ? SeriesJson(series) : SeriesText(series));
  return kExitPass;
}

}  // namespace kverdict
