#include "vm/machine.h"

#include <fmt/format.h>

#include <array>
#include <pugixml.hpp>
#include <sstream>
#include <utility>

#include "util/text.h"

namespace kverdict {
namespace {

struct Pace {
  int shift;  // An instruction takes 2^shift ns.
  std::chrono::microseconds turn;
};

// By Resolution.
constexpr std::array<Pace, 3> kPaces = {{{3, std::chrono::microseconds(400)},
                                         {3, std::chrono::microseconds(50)},
                                         {2, std::chrono::microseconds(20)}}};

// The oldest model that runs x86-64-v2 programs. Unlike qemu64 it can describe SMT.
constexpr const char* kEmulatedCpu = "Nehalem";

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

int SlotsPerVcpu(Mode mode) { return mode == Mode::kVirtual ? 2 : 1; }

// When a turn ends, QEMU 7 spends the next vCPU's turn on running timers, so a plain spin starves
// the vCPU behind it for good. So each is followed, in QEMU's order, by one that the kernel never
// starts and that loses the turn in its place. These are the -device options for all but vCPU 0.
std::vector<std::string> VcpusWithSpacers(int vcpus, const Topology& topology) {
  std::vector<std::string> devices;
  const int per_socket = vcpus / topology.caches;
  for (int vcpu = 1; vcpu < vcpus; ++vcpu) {
    for (const int slot : {vcpus + vcpu, vcpu}) {
      devices.push_back(fmt::format("{}-x86_64-cpu,socket-id={},core-id={},thread-id={}",
                                    kEmulatedCpu, slot / per_socket,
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

void AddCpu(pugi::xml_node domain, const GuestShape& shape, Mode mode, const Topology& topology) {
  const pugi::xml_node cpu =
      Element(domain, "cpu",
              {{"mode", mode == Mode::kKvm ? "host-passthrough" : "custom"}, {"check", "none"}});
  const auto require = [&](const char* feature) {
    Element(cpu, "feature", {{"policy", "require"}, {"name", feature}});
  };
  if (mode != Mode::kKvm) {
    Element(cpu, "model", {{"fallback", "forbid"}}, kEmulatedCpu);
    require("rdrand");  // The way by which the seed reaches the kernel.
    require("rdtscp");
  } else if (topology.threads > 1) {
    require("topoext");  // AMD describes SMT with it; on Intel, QEMU leaves it out.
  }
  // QEMU gives each socket a last-level cache.
  Element(cpu, "topology",
          {{"sockets", std::to_string(topology.caches * SlotsPerVcpu(mode))},
           {"cores", std::to_string(shape.vcpus / topology.caches / topology.threads)},
           {"threads", std::to_string(topology.threads)}});
  if (topology.nodes == 1) return;
  const pugi::xml_node numa = Element(cpu, "numa");
  const int each = shape.vcpus / topology.nodes;
  for (int node = 0; node < topology.nodes; ++node) {
    Element(numa, "cell",
            {{"id", std::to_string(node)},
             {"cpus", fmt::format("{}-{}", node * each, (node + 1) * each - 1)},
             {"memory", std::to_string((shape.memory_bytes >> 20) / topology.nodes)},
             {"unit", "MiB"}});
  }
}

void AddQemuOptions(pugi::xml_node domain, const BootRequest& request, const Topology& topology,
                    const Wiring& wiring) {
  const pugi::xml_node options = Element(domain, "qemu:commandline");
  const auto add = [&](const std::string& option, const std::string& value) {
    Element(options, "qemu:arg", {{"value", option}});
    Element(options, "qemu:arg", {{"value", value}});
  };
  // Not libvirt's <serial>: a daemon passes that through virtlogd, which rotates what it writes.
  const std::string console = OptionValue(wiring.console);
  add("-chardev", wiring.keyboard ? fmt::format("pipe,id=console,path={},logfile={}",
                                                OptionValue(*wiring.keyboard), console)
                                  : "file,id=console,path=" + console);
  add("-chardev", "file,id=results,path=" + OptionValue(wiring.results));
  add("-device", "isa-serial,chardev=console,index=0");
  add("-device", "isa-serial,chardev=results,index=1");
  // libvirt needs a new UUID for each domain, and the kernel would stir it into its random pool.
  add("-uuid", "00000000-0000-0000-0000-000000000000");
  if (request.mode != Mode::kKvm) add("-seed", std::to_string(request.seed));
  if (request.mode == Mode::kVirtual) {
    const Pace pace = kPaces.at(static_cast<std::size_t>(request.shape.resolution));
    add("-icount", fmt::format("shift={},sleep=off", pace.shift));
    add("-rtc", "clock=vm,base=2020-01-01T00:00:00");
    // QEMU moves to the next vCPU when a timer fires. This filter is there only for its timer.
    add("-netdev", "hubport,id=turns,hubid=0");
    add("-object",
        fmt::format("filter-buffer,id=turn,netdev=turns,interval={}", pace.turn.count()));
    for (const std::string& vcpu : VcpusWithSpacers(request.shape.vcpus, topology))
      add("-device", vcpu);
  }
  if (request.gdb_socket) {
    add("-chardev", "socket,id=gdb,server=on,wait=off,path=" +
                        OptionValue(std::filesystem::absolute(*request.gdb_socket)));
    add("-gdb", "chardev:gdb");
  }
  if (wiring.preload) {
    Element(options, "qemu:env", {{"name", "LD_PRELOAD"}, {"value", wiring.preload->string()}});
  }
}

}  // namespace

std::chrono::seconds LockupThreshold(Mode mode) {
  // In real time the host can hold a vCPU up, which must not look like a lockup.
  return std::chrono::seconds(mode == Mode::kVirtual ? 10 : 20);
}

std::string KernelCommandLine(const GuestShape& shape, Mode mode) {
  const auto threshold = LockupThreshold(mode).count();
  std::vector<std::string> words = {
      "console=ttyS0,115200 earlycon=uart8250,io,0x3f8,115200 console_msg_format=syslog",
      "loglevel=5 printk.time=1 printk.devkmsg=on panic=-1 oops=panic nokaslr",
      // A hung task's stack is printed at this log level only on the way to a panic.
      fmt::format("softlockup_panic=1 watchdog_thresh={} hung_task_panic=1", threshold / 2),
      fmt::format("sysctl.kernel.hung_task_timeout_secs={}", threshold),
      "sysctl.kernel.hung_task_check_interval_secs=2",
      // Probes that cost time, or that fail on a busy host.
      "no_timer_check 8250.nr_uarts=2 cryptomgr.notests"};
  if (mode != Mode::kKvm) words.emplace_back("tsc=reliable mitigations=off");
  // vCPUs share one clock, so interrupts would seem to take a tenth of each busy CPU.
  if (mode == Mode::kVirtual)
    words.push_back(fmt::format("tsc_early_khz=1000000 tsc=noirqtime nr_cpus={}", shape.vcpus));
  words.insert(words.end(), shape.cmdline.begin(), shape.cmdline.end());
  return fmt::format("{}", fmt::join(words, " "));
}

std::string DomainXml(const BootRequest& request, const Placement& placement,
                      const Wiring& wiring) {
  const GuestShape& shape = request.shape;
  pugi::xml_document document;
  const pugi::xml_node domain =
      Element(document, "domain",
              {{"type", request.mode == Mode::kKvm ? "kvm" : "qemu"},
               {"xmlns:qemu", "http://libvirt.org/schemas/domain/qemu/1.0"}});
  Element(domain, "name", {}, wiring.name);
  const int nodes = placement.topology.nodes;
  Element(domain, "memory", {{"unit", "MiB"}},
          std::to_string((shape.memory_bytes >> 20) / nodes * nodes));
  Element(domain, "vcpu",
          {{"current", std::to_string(request.mode == Mode::kVirtual ? 1 : shape.vcpus)}},
          std::to_string(shape.vcpus * SlotsPerVcpu(request.mode)));
  AddPins(domain, request.mode, placement);

  const pugi::xml_node os = Element(domain, "os");
  Element(os, "type", {{"arch", "x86_64"}, {"machine", "pc"}}, "hvm");
  Element(os, "kernel", {}, request.kernel.string());
  Element(os, "initrd", {}, request.initramfs.string());
  Element(os, "cmdline", {}, KernelCommandLine(shape, request.mode));
  const pugi::xml_node features = Element(domain, "features");
  Element(features, "acpi");
  Element(features, "apic");
  AddCpu(domain, shape, request.mode, placement.topology);
  Element(domain, "on_reboot", {}, "destroy");

  const pugi::xml_node devices = Element(domain, "devices");
  Element(devices, "emulator", {}, wiring.emulator.string());
  Element(devices, "controller", {{"type", "usb"}, {"model", "none"}});
  Element(devices, "memballoon", {{"model", "none"}});
  if (!wiring.owner.empty()) {
    const pugi::xml_node label =
        Element(domain, "seclabel", {{"type", "static"}, {"model", "dac"}, {"relabel", "no"}});
    Element(label, "label", {}, wiring.owner);
  }
  AddQemuOptions(domain, request, placement.topology, wiring);

  std::ostringstream text;
  document.save(text, "  ", pugi::format_indent | pugi::format_no_declaration);
  return text.str();
}

}  // namespace kverdict
