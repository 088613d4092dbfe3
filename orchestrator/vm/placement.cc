#include "vm/placement.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "vm/machine_type.h"

namespace kverdict {
namespace {

struct Core {
  std::vector<int> allowed;
  std::vector<int> siblings;  // Allowed or not.
  int cache = 0;
  int node = 0;
  int kind = 0;
  bool isolated = false;
};

using Cores = std::vector<Core>;

// The best for a vCPU come first: isolated ones, then fast ones, then those far from CPU 0 and its
// housekeeping.
Cores FreeCores(const Host& host, const std::set<int>& taken) {
  std::map<int, Core, std::greater<>> by_id;
  for (const HostCpu& cpu : host.cpus) {
    Core& core = by_id[cpu.core];
    core.siblings.push_back(cpu.id);
    if (!cpu.allowed) continue;
    core.allowed.push_back(cpu.id);
    core.cache = cpu.cache;
    core.node = cpu.node;
    core.kind = cpu.kind;
    core.isolated = cpu.isolated;
  }
  Cores cores;
  for (const auto& [id, core] : by_id) {
    const bool used = std::ranges::any_of(core.siblings, [&](int c) { return taken.contains(c); });
    if (!core.allowed.empty() && !used) cores.push_back(core);
  }
  std::ranges::stable_sort(cores, {},
                           [](const Core& core) { return std::pair(!core.isolated, core.kind); });
  return cores;
}

// Those of `cores` that are of the same kind as the best of `all`.
Cores ForVcpus(Cores cores, const Cores& all) {
  std::erase_if(cores, [&](const Core& core) { return core.kind != all.front().kind; });
  return cores;
}

// Host cores for `vcpus`, arranged as `topology` says, in the order of the guest's cores.
std::optional<Cores> Arrange(const Cores& free, int vcpus, const Topology& topology) {
  const int per_cache = vcpus / topology.caches / topology.threads;
  const int per_node = vcpus / topology.nodes / topology.threads;
  std::map<std::pair<int, int>, Cores> caches;
  std::map<int, Cores> nodes;
  Cores chosen;
  for (const Core& core : free) {
    if (std::ssize(core.allowed) < topology.threads) continue;
    Cores& cache = caches[{core.node, core.cache}];
    cache.push_back(core);
    if (std::ssize(cache) != per_cache) continue;
    Cores& node = nodes[core.node];
    node.insert(node.end(), cache.begin(), cache.end());
    if (std::ssize(node) != per_node) continue;
    chosen.insert(chosen.end(), node.begin(), node.end());
    if (std::ssize(chosen) * topology.threads == vcpus) return chosen;
  }
  return std::nullopt;
}

// The fewest nodes, and then the fewest caches, that hold equal parts of the guest.
std::optional<Topology> Tightest(const Cores& cores, int vcpus) {
  for (int nodes = 1; nodes <= vcpus; ++nodes) {
    for (int caches = nodes; caches <= vcpus; caches += nodes) {
      const Topology topology{.nodes = nodes, .caches = caches};
      if (vcpus % caches == 0 && Arrange(cores, vcpus, topology)) return topology;
    }
  }
  return std::nullopt;
}

// Deals the vCPUs out over `chosen`, and gives the emulator the least valuable other core.
std::optional<Placement> Assign(const Cores& chosen, const Cores& free, int vcpus, int threads,
                                bool emulator_apart) {
  Placement placement;
  std::vector<int> cpus;
  for (const Core& core : chosen) {
    cpus.insert(cpus.end(), core.allowed.begin(), core.allowed.begin() + threads);
    placement.reserved.insert(core.siblings.begin(), core.siblings.end());
  }
  for (int vcpu = 0; vcpu < vcpus; ++vcpu) placement.vcpus.push_back(cpus[vcpu % cpus.size()]);
  if (!emulator_apart) {
    for (const Core& core : chosen) {
      placement.emulator.insert(placement.emulator.end(), core.allowed.begin(), core.allowed.end());
    }
    std::ranges::sort(placement.emulator);
    return placement;
  }
  // One of another kind is of no use to a vCPU. One in the guest's own cache leaves other caches
  // whole for other guests.
  const auto cost = [&](const Core& core) {
    return std::tuple(core.kind == chosen.front().kind, core.isolated,
                      core.cache != chosen.front().cache, core.allowed.front());
  };
  const Core* spare = nullptr;
  for (const Core& core : free) {
    if (placement.reserved.contains(core.allowed.front())) continue;
    if (spare == nullptr || cost(core) < cost(*spare)) spare = &core;
  }
  if (spare == nullptr) return std::nullopt;
  placement.emulator = spare->allowed;
  placement.reserved.insert(spare->siblings.begin(), spare->siblings.end());
  return placement;
}

std::optional<Placement> PlaceKvm(const Cores& all, const Cores& free, const GuestShape& shape) {
  const auto topology = shape.topology ? shape.topology : Tightest(ForVcpus(all, all), shape.vcpus);
  if (!topology) return std::nullopt;
  const auto chosen = Arrange(ForVcpus(free, all), shape.vcpus, *topology);
  if (!chosen) return std::nullopt;
  auto placement = Assign(*chosen, free, shape.vcpus, topology->threads, true);
  if (placement) placement->topology = *topology;
  return placement;
}

std::optional<Placement> PlaceTcg(const Cores& all, const Cores& free, int vcpus) {
  const Cores usable = ForVcpus(free, all);
  const int count = std::min(vcpus, static_cast<int>(ForVcpus(all, all).size()));
  if (count == 0 || std::ssize(usable) < count) return std::nullopt;
  const auto tightest = Tightest(ForVcpus(all, all), count);
  const auto chosen =
      tightest ? Arrange(usable, count, *tightest) : Cores(usable.begin(), usable.begin() + count);
  if (!chosen) return std::nullopt;
  return Assign(*chosen, free, vcpus, 1, std::ssize(all) > count);
}

// A busy sibling cannot move virtual time, so siblings are used once whole cores have run out.
std::optional<Placement> PlaceVirtual(const Host& host, const Cores& free, int vcpus,
                                      const std::set<int>& taken) {
  const auto any = std::ranges::find_if(
      host.cpus, [&](const HostCpu& cpu) { return cpu.allowed && !taken.contains(cpu.id); });
  if (any == host.cpus.end()) return std::nullopt;
  const int cpu = free.empty() ? any->id : free.front().allowed.front();
  return Placement{.vcpus = std::vector<int>(vcpus, cpu), .emulator = {cpu}, .reserved = {cpu}};
}

std::optional<std::string> ShapeObstacle(const GuestShape& shape) {
  const int most = MachineTypeOf(shape.architecture).most_vcpus;
  if (shape.vcpus < 1 || shape.vcpus > most) {
    return fmt::format("a guest has 1 to {} vCPUs, not {}", most, shape.vcpus);
  }
  const auto [nodes, caches, threads, clusters, capacities] = shape.topology.value_or(Topology{});
  if (shape.architecture != Architecture::kArm64 && (clusters > 0 || !capacities.empty()))
    return "only an arm64 guest has clusters and capacities; see --arch";
  if (shape.counted && shape.architecture == Architecture::kPower)
    return "costs are not counted on POWER";
  if (std::min({nodes, caches, threads}) < 1 || caches % nodes != 0 || shape.vcpus % caches != 0 ||
      shape.vcpus / caches % threads != 0) {
    return fmt::format("{} vCPUs do not divide into {} nodes, {} caches and {} threads a core",
                       shape.vcpus, nodes, caches, threads);
  }
  return std::nullopt;
}

// What of a placement bears on a guest's speed.
auto SpanOf(const Host& host, const Placement& placement) {
  std::set<int> kinds, cores, caches, nodes;
  for (const HostCpu& cpu : host.cpus) {
    if (std::ranges::count(placement.vcpus, cpu.id) == 0) continue;
    kinds.insert(cpu.kind);
    cores.insert(cpu.core);
    caches.insert(cpu.cache);
    nodes.insert(cpu.node);
  }
  const bool emulator_apart = std::ranges::count(placement.emulator, placement.vcpus.front()) == 0;
  return std::tuple(kinds, cores.size(), caches.size(), nodes.size(), emulator_apart);
}

}  // namespace

std::optional<Placement> Place(const Host& host, const GuestShape& shape, Mode mode,
                               const std::set<int>& taken) {
  if (ShapeObstacle(shape)) return std::nullopt;
  const Cores all = FreeCores(host, {});
  const Cores free = FreeCores(host, taken);
  if (mode == Mode::kKvm) return PlaceKvm(all, free, shape);
  auto placement = mode == Mode::kTcg ? PlaceTcg(all, free, shape.vcpus)
                                      : PlaceVirtual(host, free, shape.vcpus, taken);
  if (placement) placement->topology = shape.topology.value_or(Topology{});
  return placement;
}

std::optional<std::string> Obstacle(const Host& host, const GuestShape& shape, Mode mode) {
  if (auto obstacle = ShapeObstacle(shape)) return obstacle;
  if (mode == Mode::kKvm && shape.architecture != Architecture::kX86)
    return ToString(shape.architecture) + " is only emulated";
  if (mode == Mode::kKvm && host.kvm_obstacle) return host.kvm_obstacle;
  if (Place(host, shape, mode)) return std::nullopt;

  const Cores all = FreeCores(host, {});
  const auto cores = std::ssize(all);
  if (cores == 0) return "this process may use no CPU";
  const Topology topology = shape.topology.value_or(Topology{});
  const int needed = shape.vcpus / topology.threads + 1;
  if (cores < needed) {
    return fmt::format("{} vCPUs and the emulator need {} host cores, and this process may use {}",
                       shape.vcpus, needed, cores);
  }
  if (const auto alike = std::ssize(ForVcpus(all, all)); alike < needed - 1) {
    return fmt::format(
        "{} vCPUs need {} host cores of one kind, and the kind that guests get has {}; "
        "use taskset to choose another kind",
        shape.vcpus, needed - 1, alike);
  }
  if (!shape.topology) {
    return fmt::format("{} vCPUs neither fit in one of the host's caches nor divide among several",
                       shape.vcpus);
  }
  return fmt::format("the host's cores cannot give {} vCPUs {} nodes, {} caches, {} threads a core",
                     shape.vcpus, topology.nodes, topology.caches, topology.threads);
}

bool ServesAsWellAsWholeHost(const Host& host, const GuestShape& shape, Mode mode) {
  if (mode == Mode::kVirtual) return true;
  Host whole = host;
  for (HostCpu& cpu : whole.cpus) cpu.allowed = true;
  const auto ours = Place(host, shape, mode);
  const auto best = Place(whole, shape, mode);
  if (!ours || !best) return false;
  const bool shares_a_core = std::ranges::any_of(host.cpus, [&](const HostCpu& cpu) {
    return !cpu.allowed && ours->reserved.contains(cpu.id);
  });
  return !shares_a_core && SpanOf(host, *ours) == SpanOf(host, *best);
}

int Capacity(const Host& host, const GuestShape& shape, Mode mode) {
  if (Obstacle(host, shape, mode)) return 0;
  std::set<int> taken;
  int guests = 0;
  while (auto placement = Place(host, shape, mode, taken)) {
    taken.merge(placement->reserved);
    ++guests;
  }
  return guests;
}

}  // namespace kverdict
