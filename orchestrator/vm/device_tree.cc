#include "vm/device_tree.h"

#include <fmt/core.h>
#include <libfdt.h>

#include <span>
#include <stdexcept>

#include "util/sha256.h"

namespace kverdict {
namespace {

using Cells = std::vector<std::uint32_t>;

constexpr std::uint32_t kGic = 1, kUartClock = 2, kFirstCpu = 3;   // Phandles.
constexpr std::uint32_t kShared = 0, kPerCpu = 1, kLevelHigh = 4;  // Of an interrupt.

class DeviceTreeWriter {
 public:
  DeviceTreeWriter() {
    Check(fdt_create(bytes_.data(), int(bytes_.size())));
    Check(fdt_finish_reservemap(bytes_.data()));
  }

  void Node(const std::string& name, auto contents) {
    Check(fdt_begin_node(bytes_.data(), name.c_str()));
    contents();
    Check(fdt_end_node(bytes_.data()));
  }

  // Several are parted by zero bytes.
  void Text(const char* name, const std::string& text) {
    Check(fdt_property(bytes_.data(), name, text.c_str(), int(text.size()) + 1));
  }

  void Numbers(const char* name, Cells cells) {
    for (std::uint32_t& cell : cells) cell = cpu_to_fdt32(cell);
    Check(fdt_property(bytes_.data(), name, cells.data(), int(cells.size() * sizeof(cells[0]))));
  }

  void CellCounts(std::uint32_t address, std::uint32_t size) {
    Numbers("#address-cells", {address});
    Numbers("#size-cells", {size});
  }

  std::string Finish() {
    Check(fdt_finish(bytes_.data()));
    return bytes_.substr(0, fdt_totalsize(bytes_.data()));
  }

 private:
  static void Check(int error) {
    if (error != 0) throw std::logic_error(fdt_strerror(error));
  }

  std::string bytes_ = std::string(128 << 10, '\0');
};

struct CpuMapLevel {
  const char* name;
  int cpus;  // In each.
};

void AddCpuMap(DeviceTreeWriter& tree, std::span<const CpuMapLevel> levels, int first, int cpus) {
  if (levels.empty()) return tree.Numbers("cpu", {kFirstCpu + first});
  const CpuMapLevel& level = levels.front();
  for (int i = 0; i < cpus / level.cpus; ++i) {
    tree.Node(fmt::format("{}{}", level.name, i),
              [&] { AddCpuMap(tree, levels.subspan(1), first + i * level.cpus, level.cpus); });
  }
}

void AddCpuNodes(DeviceTreeWriter& tree, const GuestShape& shape, int stride) {
  const Topology topology = shape.topology.value_or(Topology{});
  tree.CellCounts(1, 0);
  for (int cpu = 0; cpu < shape.vcpus; ++cpu) {
    const std::uint32_t slot = cpu * stride, affinity = slot / 16 << 8 | slot % 16;
    tree.Node(fmt::format("cpu@{:x}", affinity), [&] {
      tree.Text("device_type", "cpu");
      tree.Text("compatible", "arm,cortex-a57");
      tree.Text("enable-method", "psci");
      tree.Numbers("reg", {affinity});
      tree.Numbers("phandle", {kFirstCpu + cpu});
      if (topology.nodes > 1)
        tree.Numbers("numa-node-id", {std::uint32_t(cpu * topology.nodes / shape.vcpus)});
      if (!topology.capacities.empty())
        tree.Numbers("capacity-dmips-mhz", {std::uint32_t(topology.capacities.at(cpu))});
    });
  }
  std::vector<CpuMapLevel> levels = {
      {"socket", shape.vcpus / topology.caches},
      {"cluster", shape.vcpus / std::max(topology.clusters, topology.caches)},
      {"core", topology.threads}};
  if (topology.threads > 1) levels.push_back({"thread", 1});
  tree.Node("cpu-map", [&] { AddCpuMap(tree, levels, 0, shape.vcpus); });
}

// Addresses and interrupts are those of QEMU's hw/arm/virt.c.
void AddDeviceNodes(DeviceTreeWriter& tree) {
  using namespace std::string_literals;
  tree.Node("intc@8000000", [&] {
    tree.Text("compatible", "arm,gic-v3");
    tree.Numbers("reg", {0, 0x8000000, 0, 0x10000, 0, 0x80a0000, 0, 0xf60000});
    tree.Numbers("interrupt-controller", {});
    tree.Numbers("#interrupt-cells", {3});
    tree.Numbers("#address-cells", {0});
    tree.Numbers("phandle", {kGic});
  });
  tree.Node("timer", [&] {
    tree.Text("compatible", "arm,armv8-timer");
    tree.Numbers("interrupts", {kPerCpu, 13, kLevelHigh, kPerCpu, 14, kLevelHigh, kPerCpu, 11,
                                kLevelHigh, kPerCpu, 10, kLevelHigh});
    tree.Numbers("always-on", {});
  });
  tree.Node("clock", [&] {
    tree.Text("compatible", "fixed-clock");
    tree.Numbers("#clock-cells", {0});
    tree.Numbers("clock-frequency", {24'000'000});
    tree.Numbers("phandle", {kUartClock});
  });
  tree.Node("serial@9000000", [&] {
    tree.Text("compatible", "arm,pl011\0arm,primecell"s);
    tree.Numbers("reg", {0, 0x9000000, 0, 0x1000});
    tree.Numbers("interrupts", {kShared, 1, kLevelHigh});
    tree.Numbers("clocks", {kUartClock, kUartClock});
    tree.Text("clock-names", "uartclk\0apb_pclk"s);
  });
  tree.Node("pcie@10000000", [&] {
    constexpr std::uint32_t kPorts = 0x1000000, kMemory = 0x2000000;
    tree.Text("compatible", "pci-host-ecam-generic");
    tree.Text("device_type", "pci");
    tree.CellCounts(3, 2);
    tree.Numbers("reg", {0x40, 0x10000000, 0, 0x100000});
    tree.Numbers("bus-range", {0, 0});
    tree.Numbers("ranges", {kPorts, 0, 0, 0, 0x3eff0000, 0, 0x10000, kMemory, 0, 0x10000000, 0,
                            0x10000000, 0, 0x2eff0000});
    // Only the serial card, in a slot whose first pin is the bus's first line, interrupts.
    tree.Numbers("#interrupt-cells", {1});
    tree.Numbers("interrupt-map-mask", {0, 0, 0, 7});
    tree.Numbers("interrupt-map", {0, 0, 0, 1, kGic, kShared, 3, kLevelHigh});
  });
}

}  // namespace

std::string DeviceTree(const GuestShape& shape, int stride, std::uint64_t seed) {
  DeviceTreeWriter tree;
  tree.Node("", [&] {
    tree.Text("compatible", "linux,dummy-virt");
    tree.CellCounts(2, 2);
    tree.Numbers("interrupt-parent", {kGic});
    tree.Node("chosen", [&] { tree.Text("rng-seed", Sha256(std::to_string(seed))); });
    tree.Node("cpus", [&] { AddCpuNodes(tree, shape, stride); });
    AddDeviceNodes(tree);
  });
  return tree.Finish();
}

}  // namespace kverdict
