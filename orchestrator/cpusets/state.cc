#include "cpusets/state.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <bit>

#include "util/text.h"

namespace kverdict {
namespace {

bool ReadMask(std::string_view text, CpuMask& mask) {
  const std::optional<CpuMask> parsed = ParseCpuMask(text);
  mask = parsed.value_or(0);
  return parsed.has_value();
}

bool ReadPartition(const std::string& text, Cpuset& cpuset) {
  cpuset.partition = text.starts_with("root")       ? Partition::kRoot
                     : text.starts_with("isolated") ? Partition::kIsolated
                                                    : Partition::kMember;
  cpuset.valid = text == "root" || text == "isolated";
  return cpuset.partition != Partition::kMember || text == "member";
}

bool ReadCpusetFile(const std::string& key, const std::string& text, CpusetState& state) {
  Cpuset& cpuset = state.cpusets[ParentOfCpuset(key)];
  const std::string name = key.substr(key.rfind('/') + 1);
  if (name == "cpuset.cpus") return ReadMask(text, cpuset.cpus);
  if (name == "cpuset.cpus.partition") return ReadPartition(text, cpuset);
  if (name == "cpuset.cpus.isolated") return ReadMask(text, state.isolated.emplace());
  if (name == "cpuset.cpus.exclusive.effective") return ReadMask(text, cpuset.granted);
  if (name == "cpuset.cpus.exclusive") {
    state.has_exclusive = true;
    return ReadMask(text, cpuset.exclusive);
  }
  return name == "cpuset.sched_load_balance" || ReadMask(text, cpuset.effective);
}

bool ReadDomains(const std::string& text, CpusetState& state) {
  for (const std::string_view line : Lines(text)) {
    int cpu = 0;
    std::string span;
    if (!RE2::FullMatch(std::string(line), R"((\d\d?) (\S+))", &cpu, &span) ||
        !ReadMask(span, state.domains[cpu])) {
      return false;
    }
  }
  return true;
}

bool ReadSnapshotEntry(const std::string& key, const std::string& text, CpusetState& state) {
  if (key.starts_with('/')) return ReadCpusetFile(key, text, state);
  if (key == "online") return ReadMask(text, state.online);
  if (key == "isolated") return ReadMask(text, state.isolated_at_boot);
  if (key == "nohz_full") return text == "(null)" || ReadMask(text, state.tickless);
  if (key == "domains") return ReadDomains(text, state);
  const std::size_t space = text.rfind(' ');
  if (!key.starts_with("job ") || space == std::string::npos) return false;
  PlacedJob& job = state.jobs[key.substr(4)];
  job.cpuset = text.starts_with("/ ") ? "" : text.substr(0, space);
  return ReadMask(text.substr(space + 1), job.allowed);
}

}  // namespace

std::optional<CpuMask> ParseCpuMask(std::string_view text) {
  static const RE2 kRange(R"((\d\d?)(?:-(\d\d?))?)");
  CpuMask mask = 0;
  if (Trim(text).empty()) return mask;
  for (const std::string& range : Split(Trim(text), ',')) {
    std::string from, to;
    if (!RE2::FullMatch(range, kRange, &from, &to)) return std::nullopt;
    const int first = std::stoi(from), last = to.empty() ? first : std::stoi(to);
    if (first > last || last > 63) return std::nullopt;
    for (int cpu = first; cpu <= last; ++cpu) mask |= CpuMask{1} << cpu;
  }
  return mask;
}

std::string CpuListText(CpuMask mask) {
  std::string text;
  while (mask != 0) {
    const int first = std::countr_zero(mask), last = first + std::countr_one(mask >> first) - 1;
    text += fmt::format("{}{}", text.empty() ? "" : ",", first);
    if (last > first) text += fmt::format("-{}", last);
    mask &= ~CpuMask{1} << last;
  }
  return text.empty() ? "none" : text;
}

std::optional<CpusetState> ReadCpusetState(const std::map<std::string, std::string>& files) {
  CpusetState state;
  bool balanced = true;
  for (const auto& [key, text] : files) {
    if (!ReadSnapshotEntry(key, text, state)) return std::nullopt;
    balanced &= key != "/cpuset.sched_load_balance" || text == "1";
  }
  // The domains of cgroup v1 follow other rules.
  if (!balanced) state.domains.clear();
  if (!state.cpusets.contains("")) return std::nullopt;
  for (auto& [path, cpuset] : state.cpusets) {
    if (path.empty()) {
      cpuset.partition = Partition::kRoot;
      cpuset.valid = true;
      cpuset.granted = ~CpuMask{0};
    } else if (!state.cpusets.contains(ParentOfCpuset(path))) {
      return std::nullopt;
    } else if (!state.has_exclusive && cpuset.valid) {
      cpuset.granted = cpuset.cpus & state.cpusets.at(ParentOfCpuset(path)).granted;
    }
  }
  return state;
}

}  // namespace kverdict
