#include "run/boots.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "judge/base_copies.h"
#include "kernel/entry.h"
#include "kernel/selftest.h"
#include "results/store.h"
#include "util/sha256.h"
#include "vm/console.h"

namespace kverdict {
namespace {

constexpr const char* kBootFile = "boot.json";
constexpr const char* kSchedulerPath = "/sbin/bpf-scheduler";
constexpr const char* kSealFile = "seal";

std::string SealOf(const fs::path& folder) {
  std::vector<std::string> digests;
  for (const char* name : {kConsoleFile, kReportFile, kBootFile, kCountsFile}) {
    if (fs::exists(folder / name)) digests.push_back(Sha256OfFile(folder / name));
  }
  return Sha256OfParts(digests);
}

// Unset if it is absent or damaged.
std::optional<BootRecord> OpenBoot(const fs::path& folder) {
  for (const char* name : {kSealFile, kConsoleFile, kReportFile, kBootFile}) {
    if (!fs::is_regular_file(folder / name)) return std::nullopt;
  }
  if (ReadFile(folder / kSealFile) != SealOf(folder)) return std::nullopt;
  return LoadBoot(folder / kBootFile);
}

void CopyOutput(const fs::path& from, const fs::path& to) {
  for (const char* name : {kConsoleFile, kReportFile, kCountsFile}) {
    if (fs::exists(from / name)) WriteFileAtomically(to / name, ReadFile(from / name));
  }
}

void SealBoot(const BootRecord& boot, const fs::path& folder) {
  SaveBoot(boot, folder / kBootFile);
  WriteFileAtomically(folder / kSealFile, SealOf(folder));
}

// What a stopwatch on the host ended, or what was cut short, may go otherwise next time.
bool WorthKeeping(const BootRecord& boot, const fs::path& folder) {
  return boot.end == "reset" ||
         (boot.end == "powered-off" && guest::DecodeReport(ReadFile(folder / kReportFile)).done);
}

// The console shows warnings and worse, unless a test silences it or denies other messages.
GuestShape ShapeWithLog(const BootPlan& plan, const std::string& orders) {
  static const RE2 kSilencing("quiet|loglevel=[0-4]|kernel.printk");
  static const RE2 kSilencingStep(R"(kernel.printk|\bdmesg\b|sysrq-trigger)");
  GuestShape shape = plan.machine().shape;
  if (!plan.lead().cell->denied_splats.empty() || RE2::PartialMatch(orders, kSilencingStep) ||
      std::ranges::any_of(shape.cmdline,
                          [](auto& words) { return RE2::PartialMatch(words, kSilencing); })) {
    shape.cmdline.insert(shape.cmdline.begin(), "ignore_loglevel");
  }
  return shape;
}

// Each trial's splats are those that its own test does not allow.
std::vector<FaultSeen> SplatsSoFar(const BootPlan& plan, std::string_view console) {
  std::vector<FaultSeen> seen;
  for (const Splat& splat : FindSplats(console)) {
    const WantedTrial& trial =
        plan.trials[std::min(splat.trial.value_or(0), plan.trials.size() - 1)];
    const auto unallowed =
        FindSplats(console, {trial.cell->allowed_splats, trial.cell->denied_splats});
    if (std::ranges::count(unallowed, splat.title, &Splat::title) > 0)
      seen.push_back({trial.id, splat.title});
  }
  return seen;
}

}  // namespace

std::string Boots::PayloadFor(const std::vector<Scenario>& scenarios, const Kernel& kernel) {
  Payload all;
  for (const Scenario& scenario : scenarios) {
    const Payload& one = scenario.payload;
    all.workloads.insert(one.workloads.begin(), one.workloads.end());
    all.programs.insert(one.programs.begin(), one.programs.end());
    all.files.insert(one.files.begin(), one.files.end());
    all.selftests.insert(one.selftests.begin(), one.selftests.end());
    all.shell |= one.shell;
  }
  if (kernel.scheduler) all.programs[kSchedulerPath] = kernel.scheduler->program;
  std::string contents = fmt::format("{} {} {}", ToString(kernel.architecture), all.shell,
                                     fmt::join(all.workloads, " "));
  for (const auto* part : {&all.programs, &all.files}) {
    for (const auto& [path, source] : *part) contents += "\n" + path + "\n" + source.string();
  }
  for (const std::string& name : all.selftests) contents += "\n" + name + "\n" + kernel.key;
  const std::lock_guard lock(mutex_);
  if (payloads_.contains(contents)) return payloads_.at(contents);
  const TempDir work(settings_.run / "payloads");
  for (const fs::path name : all.selftests) {
    BuildSelftest(kernel, name, settings_.build, work.path() / name.filename());
    all.files[guest::kProgramDir / name.filename()] = work.path() / name.filename();
  }
  WriteInitramfs(FilesFor(all, settings_.programs, kernel.architecture, settings_.build.cache),
                 work.path() / "archive");
  const std::string name = Sha256OfFile(work.path() / "archive").substr(0, 32) + ".cpio";
  fs::rename(work.path() / "archive", settings_.run / "payloads" / name);
  return payloads_[contents] = name;
}

BootOutput Boots::OutputOf(const BootRecord& boot) const {
  const fs::path folder = settings_.run / "boots" / boot.id;
  return {boot, ReadFile(folder / kConsoleFile), ReadFile(folder / kReportFile),
          fs::exists(folder / kCountsFile) ? ReadFile(folder / kCountsFile) : ""};
}

BootRecord Boots::Execute(const BootInput& input, const Kernel& kernel, const BootPlan& plan,
                          const fs::path& output) {
  constexpr std::array kEnds = {"powered-off", "reset", "hung", "flooded"};
  const TempDir scratch(output);
  BootRequest request = PrepareBoot(input, kernel.image, settings_.run, scratch.path());
  request.output = output;
  request.cell = OriginalId(*plan.lead().cell);
  request.on_console = [&](std::string_view console) {
    std::ranges::for_each(SplatsSoFar(plan, console), settings_.on_splat);
  };
  const BootOutcome outcome = hypervisor_.Boot(request);
  BootRecord boot{.mode = input.mode,
                  .end = kEnds.at(static_cast<std::size_t>(outcome.end)),
                  .wall_seconds = Seconds(outcome.wall_time).count(),
                  .cpu_seconds = Seconds(outcome.cpu_time).count(),
                  .disturbance = outcome.disturbance,
                  .cmdline = outcome.cmdline,
                  .hypervisor = hypervisor_.Fingerprint(input.shape, input.mode)};
  for (const Pin& pin : outcome.pins) {
    boot.pins.push_back({pin.thread, pin.cpus, Seconds(pin.waited).count()});
  }
  return boot;
}

BootRecord Boots::Obtain(const BootPlan& plan, const std::vector<Scenario>& scenarios,
                         const Kernel& kernel, int attempt) try {
  guest::Plan orders{plan.machine().cgroup_version, plan.machine().agent_cpu};
  for (const Scenario& scenario : scenarios) orders.trials.push_back(scenario.trial);
  if (kernel.scheduler) {
    orders.scheduler = kernel.scheduler->Command();
    orders.scheduler.front() = kSchedulerPath;
  }
  const std::string encoded = EncodePlan(orders);
  const BootInput input{kernel.key, kernel.image_digest,         PayloadFor(scenarios, kernel),
                        encoded,    ShapeWithLog(plan, encoded), plan.mode(),
                        plan.seed};
  const std::string key =
      KeyOf({input.image_digest, input.payload, input.plan, std::to_string(input.seed),
             hypervisor_.Fingerprint(input.shape, input.mode)});
  const std::string id =
      Sha256OfParts({key, plan.kernel, plan.lead().id, std::to_string(attempt)}).substr(0, 16);
  const fs::path folder = settings_.run / "boots" / id;
  if (auto finished = OpenBoot(folder)) return *finished;
  if (fs::exists(folder)) RemoveTree(folder);

  // Only in virtual time is a boot a function of its input, and a replay exists to test that.
  const bool cacheable = input.mode == Mode::kVirtual && plan.lead().purpose != Purpose::kReplay;
  const fs::path entry = settings_.build.cache / "boots" / key;
  TempDir work(settings_.run / "boots", "unfinished-");
  std::optional<BootRecord> boot;
  if (const EntryLock hold = cacheable && !settings_.fresh ? LockEntry(entry) : nullptr) {
    boot = OpenBoot(entry);
    if (boot) CopyOutput(entry, work.path());
    MarkUsed(entry);
  }
  const bool reused = boot.has_value();
  if (!reused) boot = Execute(input, kernel, plan, work.path());
  boot->id = id;
  boot->kernel = plan.kernel;
  boot->reused = reused;
  SaveBootInput(input, work.path());
  SealBoot(*boot, work.path());
  work.Publish(folder);

  if (cacheable && !reused && WorthKeeping(*boot, folder)) {
    const FileLock turn = LockKey(settings_.build.cache, "boots");
    StagingDir draft(settings_.build.cache);
    CopyOutput(folder, draft.path());
    SealBoot(*boot, draft.path());
    DiscardEntry(entry);
    draft.Publish(entry, fmt::format("{} on {}", plan.lead().id, kernel.release), {});
  }
  return *boot;
} catch (const fs::filesystem_error& error) {
  throw HostError(error.what());
}

}  // namespace kverdict
