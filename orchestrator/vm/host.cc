#include "vm/host.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <system_error>
#include <thread>

#include "util/error.h"
#include "util/fd.h"
#include "util/files.h"
#include "util/text.h"
#include "vm/procfs.h"

namespace kverdict {
namespace {

constexpr std::chrono::milliseconds kLoadWindow{200};
constexpr double kBusyShare = 0.25;

// A set of CPUs is named by its lowest member, which is unique across packages.
int LowestCpu(const fs::path& list, int otherwise) {
  const std::vector<int> cpus = ParseCpuList(ReadAttribute(list));
  return cpus.empty() ? otherwise : cpus.front();
}

int LastLevelCache(const fs::path& cpu) {
  int cache = LowestCpu(cpu / "topology/core_siblings_list", 0);
  double highest = 0;
  for (int index = 0;; ++index) {
    const fs::path folder = cpu / fmt::format("cache/index{}", index);
    const auto level = ParseNumber(ReadAttribute(folder / "level"));
    if (!level) return cache;
    if (*level > highest) cache = LowestCpu(folder / "shared_cpu_list", cache);
    highest = std::max(highest, *level);
  }
}

std::map<int, int> NodesOfCpus(const fs::path& folder) {
  std::map<int, int> nodes;
  for (const int node : ParseCpuList(ReadAttribute(folder / "online"))) {
    const fs::path list = folder / fmt::format("node{}/cpulist", node);
    for (const int cpu : ParseCpuList(ReadAttribute(list))) nodes[cpu] = node;
  }
  return nodes;
}

// Software hypervisors such as PVM offer /dev/kvm too, and stall on an ordinary kernel.
std::optional<std::string> KvmObstacle(const fs::path& root, std::string_view cpuinfo) {
  if (!fs::exists(root / "dev/kvm")) return "there is no /dev/kvm";
  const std::vector<std::string> flags = Words(FieldOf(cpuinfo, "flags"));
  if (std::ranges::count(flags, "vmx") + std::ranges::count(flags, "svm") == 0) {
    return "/dev/kvm is not backed by hardware: the CPU has neither vmx nor svm";
  }
  if (!fs::exists(root / "sys/module/kvm_intel") && !fs::exists(root / "sys/module/kvm_amd")) {
    return "/dev/kvm is not backed by hardware: neither kvm_intel nor kvm_amd is loaded";
  }
  if (!Fd(open((root / "dev/kvm").c_str(), O_RDWR | O_CLOEXEC))) {
    return fmt::format("cannot open /dev/kvm: {} (join the group that owns it)",
                       std::generic_category().message(errno));
  }
  return std::nullopt;
}

}  // namespace

Host ProbeHost(const fs::path& root) {
  const fs::path folder = root / "sys/devices/system/cpu";
  const std::vector<int> isolated = ParseCpuList(ReadAttribute(folder / "isolated"));
  const std::vector<int> allowed = AllowedCpus(root / "proc/self");
  std::map<int, int> nodes = NodesOfCpus(root / "sys/devices/system/node");

  Host host;
  for (const int id : ParseCpuList(ReadAttribute(folder / "online"))) {
    const fs::path cpu = folder / fmt::format("cpu{}", id);
    host.cpus.push_back({.id = id,
                         .core = LowestCpu(cpu / "topology/thread_siblings_list", id),
                         .cache = LastLevelCache(cpu),
                         .node = nodes[id],
                         .isolated = std::ranges::binary_search(isolated, id),
                         .allowed = std::ranges::binary_search(allowed, id),
                         .governor = ReadAttribute(cpu / "cpufreq/scaling_governor")});
  }
  if (std::ranges::none_of(host.cpus, &HostCpu::allowed)) {
    throw HostError("cannot find a CPU to run on in " + folder.string(), "mount /sys and /proc");
  }
  const std::string cpuinfo = ReadAttribute(root / "proc/cpuinfo");
  host.model = FieldOf(cpuinfo, "model name");
  host.kvm_obstacle = KvmObstacle(root, cpuinfo);
  return host;
}

std::vector<std::string> NoiseWarnings(const Host& host, const std::map<int, double>& load) {
  std::map<std::string, std::vector<int>> governed;
  std::set<int> our_cores;
  for (const HostCpu& cpu : host.cpus) {
    if (!cpu.allowed) continue;
    our_cores.insert(cpu.core);
    if (!cpu.governor.empty() && cpu.governor != "performance") {
      governed[cpu.governor].push_back(cpu.id);
    }
  }
  std::vector<int> busy;
  std::vector<int> busy_siblings;
  for (const HostCpu& cpu : host.cpus) {
    if (our_cores.contains(cpu.core) && load.contains(cpu.id) && load.at(cpu.id) > kBusyShare) {
      (cpu.allowed ? busy : busy_siblings).push_back(cpu.id);
    }
  }

  std::vector<std::string> warnings;
  warnings.reserve(governed.size() + 2);
  for (const auto& [governor, cpus] : governed) {
    warnings.push_back(
        fmt::format("the '{}' governor varies the speed of CPU {}; "
                    "'cpupower frequency-set -g performance' holds it",
                    governor, fmt::join(cpus, ",")));
  }
  if (!busy.empty()) {
    warnings.push_back(fmt::format("other work is running on CPU {}, in cores that guests use",
                                   fmt::join(busy, ",")));
  }
  if (!busy_siblings.empty()) {
    warnings.push_back(
        fmt::format("other work is running on CPU {}, SMT siblings of CPUs that guests use",
                    fmt::join(busy_siblings, ",")));
  }
  return warnings;
}

std::vector<std::string> NoiseWarnings(const Host& host) {
  auto before = IdleTimes();
  std::this_thread::sleep_for(kLoadWindow);
  std::map<int, double> load;
  for (const auto& [cpu, idle] : IdleTimes()) {
    load[cpu] = 1 - std::chrono::duration<double>(idle - before[cpu]) / kLoadWindow;
  }
  return NoiseWarnings(host, load);
}

}  // namespace kverdict
