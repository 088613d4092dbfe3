#include "cpusets/check.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "cpusets/model.h"
#include "util/text.h"

namespace kverdict {
namespace {

using SnapshotFiles = std::map<std::string, std::string>;

// Any other program might change cpusets or CPUs while the agent reads them.
bool LeavesCpusetsAlone(const guest::Job& job) {
  constexpr std::array kPassive = {"cpuburner", "ebizzy",   "forkbuild",
                                   "ping-pong", "schbench", "taskmix"};
  return std::ranges::count(kPassive, job.argv.at(0)) > 0;
}

bool SetsItsOwnMask(const guest::Job& job) {
  return std::ranges::any_of(job.argv, [](const std::string& word) {
    return word.find("hop") != std::string::npos || word.starts_with("--cpus");
  });
}

std::optional<CpusetChange> ChangeOfWrite(const guest::Step& step) {
  using enum CpusetChange::Kind;
  static const RE2 kOnlineFile(R"(/sys/devices/system/cpu/cpu(\d\d?)/online)");
  const std::string_view value = Trim(step.text);
  if (int cpu = 0; RE2::FullMatch(step.path, kOnlineFile, &cpu) && cpu < 64)
    return CpusetChange{value == "0" ? kOffline : kOnline, "", CpuMask{1} << cpu};
  if (step.path.starts_with("/sys/devices/system/cpu/")) return CpusetChange{};
  if (!step.path.starts_with(guest::kCgroupRoot)) return std::nullopt;
  const std::string path = step.path.substr(guest::kCgroupRoot.size());
  CpusetChange change{.cpuset = ParentOfCpuset(path)};
  const std::optional<CpuMask> cpus = ParseCpuMask(value);
  change.cpus = cpus.value_or(0);
  if (path.ends_with("/cpuset.cpus") && cpus) change.kind = kCpus;
  if (path.ends_with("/cpuset.cpus.exclusive") && cpus) change.kind = kExclusive;
  if (path.ends_with("/cpuset.cpus.partition")) {
    change.kind = kPartition;
    if (value != "member")
      change.partition = value == "root" ? Partition::kRoot : Partition::kIsolated;
  }
  // A write of no bytes never reaches the file.
  if (step.text.empty() || path.find("/cpu.") != std::string::npos) return std::nullopt;
  return change;
}

std::optional<CpusetChange> ChangeOf(const guest::Step& step, bool failed) {
  // One that failed half way may have enabled a controller.
  if (step.action == guest::Action::kCreate) return CpusetChange{};
  if (failed) return std::nullopt;
  if (step.action == guest::Action::kWrite) return ChangeOfWrite(step);
  if (step.action == guest::Action::kMove) return CpusetChange{CpusetChange::Kind::kMove};
  if (step.action == guest::Action::kRemove) return CpusetChange{.cpuset = '/' + step.cgroup};
  return std::nullopt;
}

Fault FaultOfRule(const BrokenRule& broken, const guest::CpusetSnapshot& snapshot,
                  const SnapshotFiles& files) {
  std::string excerpt = fmt::format(
      "{}: group {}, {} is {}, and should be {}. {}\n{}:\n", broken.rule, broken.cpuset,
      broken.what, broken.found, broken.wanted, broken.promise,
      snapshot.cleaned_up ? "After the clean-up" : fmt::format("After {} steps", snapshot.steps));
  for (auto [key, text] : files) {
    std::ranges::replace(text, '\n', ';');
    if (!text.empty()) excerpt += fmt::format("  {}: {}\n", key, text);
  }
  return {.kind = Fault::Kind::kSplat,
          .title = TitleOfRule(broken.rule),
          .excerpt = Inert(excerpt),
          .origin = SplatOrigin{SplatKind::kRule, broken.rule, broken.what}};
}

std::optional<Fault> FirstCpusetFault(const guest::Trial& trial, const guest::TrialResult& result) {
  std::set<std::string> unconfined;
  for (const guest::Job& job : trial.jobs) {
    if (job.scheduling.cpus.empty() && !SetsItsOwnMask(job)) unconfined.insert(job.name);
  }
  SnapshotFiles files;
  std::optional<CpusetState> before;
  std::size_t done = 0;
  for (const guest::CpusetSnapshot& snapshot : result.audit->cpusets) {
    for (const std::string& key : snapshot.gone) files.erase(key);
    for (const auto& [key, text] : snapshot.changed) files[key] = text;
    // A kernel without cpusets.
    if (!files.contains("/cpuset.cpus.effective") && !files.contains("/cpuset.effective_cpus"))
      continue;
    const std::optional<CpusetState> state = ReadCpusetState(files);
    if (!state)
      return FaultOfRule({"cpuset-formats", "Each file has the format that is documented.", "/",
                          "a file at or below it", "unreadable", "readable"},
                         snapshot, files);
    std::vector<CpusetChange> changes;
    for (; done < std::min(snapshot.steps, result.steps.size()); ++done) {
      const guest::Step& step = trial.steps[done];
      if (!step.scheduling.cpus.empty()) unconfined.erase(step.job);
      if (const auto change = ChangeOf(step, result.steps[done].error != 0))
        changes.push_back(*change);
    }
    // A task of the root that was put there while a CPU was offline does not gain that CPU.
    if (before && before->online != state->online) {
      std::erase_if(unconfined, [&](const std::string& job) {
        return !state->jobs.contains(job) || state->jobs.at(job).cpuset.empty();
      });
    }
    std::optional<BrokenRule> broken = CheckCpusetState(*state, unconfined);
    if (!broken && before) broken = CheckCpusetChange(*before, changes, *state);
    if (broken) return FaultOfRule(*broken, snapshot, files);
    before = state;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Fault> CheckCpusets(const guest::Trial& trial, const guest::TrialResult& result,
                                  const std::vector<std::string>& allowed) {
  if (!result.audit || !std::ranges::all_of(trial.jobs, LeavesCpusetsAlone)) return std::nullopt;
  std::optional<Fault> fault = FirstCpusetFault(trial, result);
  const auto allows = [&](const std::string& pattern) {
    return RE2::PartialMatch(fault->title, pattern);
  };
  return fault && std::ranges::any_of(allowed, allows) ? std::nullopt : fault;
}

}  // namespace kverdict
