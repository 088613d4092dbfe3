#include "run/replay.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/entry.h"
#include "results/store.h"
#include "run/boot_input.h"
#include "run/reading.h"
#include "util/sha256.h"
#include "util/text.h"
#include "vm/console.h"

namespace kverdict {
namespace {

struct Observed {
  std::optional<guest::TrialResult> result;
  std::vector<std::string> splats;
};

Observed ObserveTrial(const fs::path& folder, std::size_t position) {
  Observed observed;
  const guest::Report report = guest::DecodeReport(ReadFile(folder / kReportFile));
  if (position < report.trials.size()) observed.result = report.trials[position];
  for (const Splat& splat : FindSplats(ReadFile(folder / kConsoleFile))) {
    if (splat.trial.value_or(position) == position) observed.splats.push_back(splat.title);
  }
  return observed;
}

std::vector<std::string> Differences(const Observed& then, const Observed& now) {
  std::vector<std::string> differences;
  if (then.splats != now.splats) {
    differences.push_back(fmt::format("the splats were [{}], and are [{}]",
                                      fmt::join(then.splats, "; "), fmt::join(now.splats, "; ")));
  }
  if (then.result == now.result) return differences;
  if (!then.result || !now.result) {
    differences.emplace_back(now.result ? "it ran to its end this time"
                                        : "it did not end this time");
    return differences;
  }
  const auto sample = std::ranges::mismatch(then.result->samples, now.result->samples).in1;
  differences.push_back(
      sample != then.result->samples.end()
          ? fmt::format("the samples differ from {:.3f} s on", InSeconds(sample->at))
          : "the jobs or the steps ended otherwise");
  return differences;
}

}  // namespace

const Trial& FindTrial(const Results& results, const std::string& id) {
  std::vector<std::string> ids;
  for (const Trial& trial : results.trials) {
    if (trial.id == id) return trial;
    ids.push_back(trial.id);
  }
  throw InputError(fmt::format("unknown trial '{}'", InertLine(id)),
                   InertLine(DidYouMean(id, ids)));
}

Kernel CachedKernel(const KernelRecord& record, const Results& results, const fs::path& cache) {
  const fs::path entry = cache / "kernels" / fs::path(record.key).filename();
  const EntryLock hold = LockEntry(entry);
  if (!hold || !fs::exists(entry / "image") ||
      Sha256OfFile(entry / "image") != record.image_digest) {
    throw HostError(
        fmt::format("the cache no longer holds the kernel '{}'", InertLine(record.name)),
        InertLine(
            fmt::format("to build it, run again: {}", fmt::join(results.provenance.command, " "))));
  }
  return {.key = record.key,
          .image = entry / "image",
          .image_digest = record.image_digest,
          .symbols = entry / "symbols",
          .source_digest = record.source_digest,
          .in_use = hold,
          .sandboxed = true,
          .architecture = record.architecture};
}

Replayed Replay(const std::string& id, Hypervisor& hypervisor, const ReplaySettings& settings) {
  const Results results = LoadResults(settings.run);
  const Trial& trial = FindTrial(results, id);
  if (trial.boot.empty()) throw InputError("that trial never booted");
  const fs::path original = settings.run / "boots" / fs::path(trial.boot).filename();
  BootInput input = LoadBootInput(original);
  const Kernel kernel = CachedKernel({.name = trial.kernel,
                                      .key = input.kernel,
                                      .image_digest = input.image_digest,
                                      .architecture = input.shape.architecture},
                                     results, settings.cache);
  if (settings.trace) {
    guest::Plan plan = guest::DecodePlan(input.plan);
    plan.trials.at(trial.position).trace = true;
    plan.trials.resize(trial.position + 1);
    input.plan = EncodePlan(plan);
  }

  TempDir output(settings.run / "replays", "unfinished-");
  const TempDir scratch;
  BootRequest request = PrepareBoot(input, kernel.image, settings.run, scratch.path());
  request.output = output.path();
  if (settings.debug) {
    request.gdb_socket = scratch.path() / "gdb";
    settings.debug(*request.gdb_socket, kernel);
  }
  hypervisor.Boot(request);

  Replayed replayed{.mode = input.mode};
  for (int number = 1; replayed.folder.empty() || fs::exists(replayed.folder); ++number) {
    replayed.folder = settings.run / "replays" / std::to_string(number);
  }
  output.Publish(replayed.folder);
  const Observed now = ObserveTrial(replayed.folder, trial.position);
  replayed.differences = Differences(ObserveTrial(original, trial.position), now);
  replayed.splats = now.splats;
  replayed.traced = now.result && !now.result->trace.empty();
  if (replayed.traced) WriteFileAtomically(replayed.folder / "trace.txt", now.result->trace);
  return replayed;
}

}  // namespace kverdict
