#include "vm/machine.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <pugixml.hpp>
#include <sstream>
#include <utility>

#include "util/text.h"
#include "vm/device_tree.h"
#include "vm/liveness_page.h"
#include "vm/machine_type.h"

namespace kverdict {
namespace {

struct Timing {
  int shift;  // An instruction takes 2^shift ns.
  std::chrono::microseconds turn;
};

// By Resolution.
constexpr std::array<Timing, 3> kTimings = {{{3, std::chrono::microseconds(400)},
                                             {3, std::chrono::microseconds(50)},
                                             {2, std::chrono::microseconds(20)}}};

using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

pugi::xml_node Element(pugi::xml_node parent, const char* name, Attributes attributes = {},
                       const std::string& text = {}) {
  pugi::xml_node node = parent.append_child(name);
  for (const auto& [key, value] : attributes) node.append_attribute(key) = value.c_str();
  if (!text.empty()) node.text() = text.c_str();
  return node;
}

// In QEMU's options a comma starts the next setting, unless it is doubled.
std::string OptionValue(const std::filesystem::path& path) {
  return fmt::format("{}", fmt::join(Split(path.string(), ','), ",,"));
}

bool HasSpares(const GuestShape& shape, Mode mode, Spares kind) {
  return mode == Mode::kVirtual && MachineTypeOf(shape.architecture).spares == kind;
}

int SlotsPerVcpu(const GuestShape& shape, Mode mode) {
  return mode == Mode::kVirtual && !HasSpares(shape, mode, Spares::kNone) ? 2 : 1;
}

// QEMU's CPUs: the guest's and the spares. None is needed after the last.
int SlotsOf(const GuestShape& shape, Mode mode) {
  return shape.vcpus * SlotsPerVcpu(shape, mode) -
         (HasSpares(shape, mode, Spares::kUnlisted) ? 1 : 0);
}

// When a turn ends, QEMU spends the next vCPU's turn on running timers, so a plain spin starves
// the vCPU behind it for good. So each is followed, in QEMU's order, by one that the kernel never
// starts and that loses the turn in its place. On x86, these are the -device options for all but
// vCPU 0.
std::vector<std::string> VcpusWithSpares(const GuestShape& shape, const Topology& topology) {
  const MachineType& type = MachineTypeOf(shape.architecture);
  const int vcpus = shape.vcpus;
  std::vector<std::string> devices;
  const int per_socket = vcpus / topology.caches;
  for (int vcpu = 1; vcpu < vcpus; ++vcpu) {
    for (const int slot : {vcpus + vcpu, vcpu}) {
      devices.push_back(fmt::format("{}-{}-cpu,socket-id={},core-id={},thread-id={}",
                                    type.emulated_cpu, type.architecture, slot / per_socket,
                                    slot % per_socket / topology.threads, slot % topology.threads));
    }
  }
  return devices;
}

void AddPins(pugi::xml_node domain, Mode mode, const Placement& placement) {
  const pugi::xml_node tune = Element(domain, "cputune");
  // In virtual time one thread runs all vCPUs, and it inherits the emulator's pin; but libvirt
  // takes that of a lone vCPU for the vCPU's own.
  const bool own_threads = mode != Mode::kVirtual || placement.vcpus.size() == 1;
  for (std::size_t vcpu = 0; own_threads && vcpu < placement.vcpus.size(); ++vcpu) {
    Element(tune, "vcpupin",
            {{"vcpu", std::to_string(vcpu)}, {"cpuset", std::to_string(placement.vcpus[vcpu])}});
  }
  Element(tune, "emulatorpin", {{"cpuset", fmt::format("{}", fmt::join(placement.emulator, ","))}});
}

void AddFeatures(pugi::xml_node domain, const MachineType& type, Mode mode) {
  const pugi::xml_node features = Element(domain, "features");
  for (const std::string& feature : type.features) Element(features, feature.c_str());
  if (type.has_device_tree) Element(features, "gic", {{"version", "3"}});
  // Each vCPU has a core to itself. Told so, Linux uses the spinlocks and TLB flushes of bare
  // metal, and not those made for vCPUs that the host preempts.
  if (mode == Mode::kKvm && !type.kvm_dedicated_hint.empty()) {
    Element(Element(features, "kvm"), type.kvm_dedicated_hint.c_str(), {{"state", "on"}});
  }
}

void AddCpu(pugi::xml_node domain, const GuestShape& shape, Mode mode, const Topology& topology) {
  const pugi::xml_node cpu =
      Element(domain, "cpu",
              {{"mode", mode == Mode::kKvm ? "host-passthrough" : "custom"}, {"check", "none"}});
  const MachineType& type = MachineTypeOf(shape.architecture);
  const auto require = [&](const std::vector<std::string>& features) {
    for (const std::string& feature : features) {
      Element(cpu, "feature", {{"policy", "require"}, {"name", feature}});
    }
  };
  if (mode != Mode::kKvm) {
    Element(cpu, "model", {{"fallback", "forbid"}}, type.emulated_cpu);
    require(type.emulated_cpu_features);
  } else if (topology.threads > 1) {
    require(type.kvm_smt_features);
  }
  // QEMU gives each socket a last-level cache.
  if (!type.has_device_tree)
    Element(cpu, "topology",
            {{"sockets", std::to_string(topology.caches * SlotsPerVcpu(shape, mode))},
             {"cores", std::to_string(shape.vcpus / topology.caches / topology.threads)},
             {"threads", std::to_string(topology.threads)}});
  if (topology.nodes == 1) return;
  const pugi::xml_node numa = Element(cpu, "numa");
  const int each =
      shape.vcpus / topology.nodes * (type.has_device_tree ? SlotsPerVcpu(shape, mode) : 1);
  for (int node = 0; node < topology.nodes; ++node) {
    Element(numa, "cell",
            {{"id", std::to_string(node)},
             {"cpus", fmt::format("{}-{}", node * each,
                                  std::min((node + 1) * each, SlotsOf(shape, mode)) - 1)},
             {"memory", std::to_string((shape.memory_bytes >> 20) / topology.nodes)},
             {"unit", "MiB"}});
  }
}

void AddQemuOptions(pugi::xml_node domain, const BootRequest& request, const Topology& topology,
                    const HostResources& host) {
  const pugi::xml_node options = Element(domain, "qemu:commandline");
  const auto add = [&](const std::string& option, const std::string& value) {
    Element(options, "qemu:arg", {{"value", option}});
    Element(options, "qemu:arg", {{"value", value}});
  };
  // Not libvirt's <serial>: a daemon passes that through virtlogd, which rotates what it writes.
  const std::string console = OptionValue(host.console);
  add("-chardev", host.keyboard ? fmt::format("pipe,id=console,path={},logfile={}",
                                              OptionValue(*host.keyboard), console)
                                : "file,id=console,path=" + console);
  add("-chardev", "file,id=results,path=" + OptionValue(host.results));
  for (const auto& [option, value] : MachineTypeOf(request.shape.architecture).options)
    add(option, value);
  if (host.firmware) add("-L", *host.firmware);
  // libvirt needs a new UUID for each domain, and the kernel would stir it into its random pool.
  add("-uuid", "00000000-0000-0000-0000-000000000000");
  if (request.mode != Mode::kKvm) add("-seed", std::to_string(request.seed));
  if (request.mode == Mode::kVirtual) {
    const Timing timing = kTimings.at(static_cast<std::size_t>(request.shape.resolution));
    add("-icount", fmt::format("shift={},sleep=off", timing.shift));
    add("-rtc", "clock=vm,base=2020-01-01T00:00:00");
    // QEMU moves to the next vCPU when a timer fires. This filter is there only for its timer.
    add("-netdev", "hubport,id=turns,hubid=0");
    add("-object",
        fmt::format("filter-buffer,id=turn,netdev=turns,interval={}", timing.turn.count()));
  }
  if (HasSpares(request.shape, request.mode, Spares::kHotpluggable)) {
    for (const std::string& vcpu : VcpusWithSpares(request.shape, topology)) add("-device", vcpu);
  }
  if (request.shape.counted) {
    add("-plugin",
        fmt::format("file={},out={}", OptionValue(host.counter), OptionValue(host.counts)));
  }
  if (request.probes) {
    add("-plugin", fmt::format("file={},in={},out={}", OptionValue(host.tracer),
                               OptionValue(host.probes), OptionValue(host.events)));
  }
  if (request.gdb_socket) {
    add("-chardev", "socket,id=gdb,server=on,wait=off,path=" +
                        OptionValue(std::filesystem::absolute(*request.gdb_socket)));
    add("-gdb", "chardev:gdb");
  }
  const auto set = [&](const char* name, const std::string& value) {
    Element(options, "qemu:env", {{"name", name}, {"value", value}});
  };
  if (!host.preload.empty()) set("LD_PRELOAD", fmt::format("{}", fmt::join(host.preload, ":")));
  if (host.liveness) set(kLivenessVariable, *host.liveness);
}

}  // namespace

std::chrono::seconds LockupThreshold(Mode mode) {
  // In real time the host can hold a vCPU up, which must not look like a lockup.
  return std::chrono::seconds(mode == Mode::kVirtual ? 10 : 20);
}

std::string KernelCommandLine(const GuestShape& shape, Mode mode) {
  const MachineType& type = MachineTypeOf(shape.architecture);
  const auto threshold = LockupThreshold(mode).count();
  std::vector<std::string> words = {
      type.console_arguments + " console_msg_format=syslog",
      "loglevel=5 printk.time=1 printk.devkmsg=on panic=-1 oops=panic nokaslr",
      // A hung task's stack is printed at this log level only on the way to a panic.
      fmt::format("softlockup_panic=1 watchdog_thresh={} hung_task_panic=1", threshold / 2),
      fmt::format("sysctl.kernel.hung_task_timeout_secs={}", threshold),
      "sysctl.kernel.hung_task_check_interval_secs=2", type.probe_arguments + " cryptomgr.notests"};
  if (mode != Mode::kKvm) words.push_back(type.emulation_arguments + " mitigations=off");
  if (mode == Mode::kVirtual)
    words.push_back(fmt::format("{} nr_cpus={}", type.virtual_time_arguments, shape.vcpus));
  words.insert(words.end(), shape.cmdline.begin(), shape.cmdline.end());
  return fmt::format("{}", fmt::join(words, " "));
}

std::string DeviceTreeOf(const BootRequest& request) {
  if (!MachineTypeOf(request.shape.architecture).has_device_tree) return {};
  return DeviceTree(request.shape, SlotsPerVcpu(request.shape, request.mode), request.seed);
}

std::string DomainXml(const BootRequest& request, const Placement& placement,
                      const HostResources& host) {
  const GuestShape& shape = request.shape;
  const MachineType& type = MachineTypeOf(shape.architecture);
  pugi::xml_document document;
  const pugi::xml_node domain =
      Element(document, "domain",
              {{"type", request.mode == Mode::kKvm ? "kvm" : "qemu"},
               {"xmlns:qemu", "http://libvirt.org/schemas/domain/qemu/1.0"}});
  Element(domain, "name", {}, host.name);
  const int nodes = placement.topology.nodes;
  Element(domain, "memory", {{"unit", "MiB"}},
          std::to_string((shape.memory_bytes >> 20) / nodes * nodes));
  const int slots = SlotsOf(shape, request.mode);
  Element(domain, "vcpu",
          {{"current",
            std::to_string(HasSpares(shape, request.mode, Spares::kHotpluggable) ? 1 : slots)}},
          std::to_string(slots));
  AddPins(domain, request.mode, placement);

  const pugi::xml_node os = Element(domain, "os");
  Element(os, "type", {{"arch", type.architecture}, {"machine", type.machine}}, "hvm");
  Element(os, "kernel", {}, request.kernel.string());
  Element(os, "initrd", {}, request.initramfs.string());
  Element(os, "cmdline", {}, KernelCommandLine(shape, request.mode));
  if (type.has_device_tree) Element(os, "dtb", {}, host.device_tree.string());
  AddFeatures(domain, type, request.mode);
  AddCpu(domain, shape, request.mode, placement.topology);
  Element(domain, "on_reboot", {}, "destroy");

  const pugi::xml_node devices = Element(domain, "devices");
  Element(devices, "emulator", {}, host.emulator.string());
  Element(devices, "controller", {{"type", "usb"}, {"model", "none"}});
  Element(devices, "memballoon", {{"model", "none"}});
  if (!host.owner.empty()) {
    const pugi::xml_node label =
        Element(domain, "seclabel", {{"type", "static"}, {"model", "dac"}, {"relabel", "no"}});
    Element(label, "label", {}, host.owner);
  }
  AddQemuOptions(domain, request, placement.topology, host);

  std::ostringstream text;
  document.save(text, "  ", pugi::format_indent | pugi::format_no_declaration);
  return text.str();
}

}  // namespace kverdict
