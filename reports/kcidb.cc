// KernelCI's KCIDB, version 5.3: a checkout and a build for each kernel, and a test for each cell.

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "reports/formats.h"
#include "reports/wording.h"
#include "util/sha256.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr const char* kOrigin = "kverdict";

// "a/threads=8" is "kverdict.a.threads_8".
std::string DottedPath(const std::string& id) {
  static const RE2 kForeign("[^A-Za-z0-9_-]");
  std::string path = kOrigin;
  for (std::string part : Split(InertLine(id), '/')) {
    RE2::GlobalReplace(&part, kForeign, "_");
    if (!part.empty()) path += "." + part;
  }
  return path;
}

// The kernel under test: one that has patches, or else the last that the cell ran on.
std::string KernelOnTrial(const CellResult& cell, const std::vector<KernelRecord>& kernels) {
  const KernelRecord* best = nullptr;
  for (const KernelRecord& kernel : kernels) {
    const bool ran = std::ranges::count(cell.arms, kernel.name, &ArmRecord::kernel) > 0;
    if (ran && (best == nullptr || kernel.patches.size() >= best->patches.size())) best = &kernel;
  }
  return (best != nullptr ? *best : kernels.back()).name;
}

}  // namespace

std::string RenderKcidb(const Results& results, const ReportSettings& settings) {
  using nlohmann::json;
  constexpr std::array kStatuses = {"PASS",  "FAIL", "DONE",
                                    "ERROR", "SKIP", "SKIP"};  // By Verdict.
  constexpr std::size_t kExcerptLimit = 16384;
  const Provenance& run = results.provenance;
  const auto id = [&](const char* kind, const std::string& name) {
    const std::string digest =
        Sha256OfParts({run.started, run.directory, CommandLine(run.command), kind, name});
    return fmt::format("{}:{}-{:.32}", kOrigin, kind, digest);
  };
  std::vector<KernelRecord> kernels = results.kernels;
  if (kernels.empty()) kernels.push_back({.name = "none was built"});

  json checkouts = json::array(), builds = json::array(), tests = json::array();
  for (const KernelRecord& kernel : kernels) {
    checkouts.push_back({{"id", id("checkout", kernel.name)},
                         {"origin", kOrigin},
                         {"comment", InertLine(KernelSummary(kernel))},
                         {"start_time", run.started},
                         {"valid", true}});
    const auto blames_build = [&](const CellResult& cell) {
      return std::ranges::any_of(cell.findings, [&](const Finding& finding) {
        return finding.kernel == kernel.name && finding.fault.kind == Fault::Kind::kBuild;
      });
    };
    const char* failure = std::ranges::any_of(results.cells, blames_build) ? "FAIL" : "ERROR";
    builds.push_back({{"id", id("build", kernel.name)},
                      {"checkout_id", id("checkout", kernel.name)},
                      {"origin", kOrigin},
                      {"comment", InertLine(kernel.name)},
                      {"architecture", ToString(kernel.architecture)},
                      {"compiler", InertLine(kernel.compiler)},
                      {"status", kernel.release.empty() ? failure : "PASS"}});
  }
  for (const CellResult& cell : CellsForMachines(results)) {
    tests.push_back({{"id", id("test", cell.id)},
                     {"build_id", id("build", KernelOnTrial(cell, kernels))},
                     {"origin", kOrigin},
                     {"path", DottedPath(cell.id)},
                     {"comment", InertLine(cell.reason.empty() ? cell.title : cell.reason)},
                     {"status", kStatuses.at(static_cast<std::size_t>(cell.verdict))},
                     {"start_time", run.started},
                     {"environment", {{"comment", InertLine("QEMU, " + CellSetting(cell))}}},
                     {"log_excerpt", Head(CellDetails(cell, settings), kExcerptLimit)},
                     {"misc", {{"verdict", ToString(cell.verdict)}}}});
  }
  return json{{"version", {{"major", 5}, {"minor", 3}}},
              {"checkouts", checkouts},
              {"builds", builds},
              {"tests", tests}}
             .dump(1, ' ', false, json::error_handler_t::replace) +
         "\n";
}

}  // namespace kverdict
