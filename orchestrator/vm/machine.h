// The machine that a guest is given, in libvirt's and the kernel's words. Pure.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "vm/hypervisor.h"
#include "vm/placement.h"

namespace kverdict {

// What differs between two boots of one request. None of it reaches the guest.
struct HostResources {
  std::string name;
  std::filesystem::path emulator, device_tree;
  std::optional<std::filesystem::path> firmware;  // Its folder, for a QEMU that is not installed.
  std::filesystem::path console, results;         // Files that QEMU writes the serial ports to.
  std::optional<std::filesystem::path> keyboard;  // A file that it reads the console's input from.
  std::optional<std::filesystem::path> liveness;  // A file that it writes a LivenessPage to.
  std::filesystem::path counter, counts;          // The plugin that counts, and its output.
  std::filesystem::path tracer, probes, events;   // The plugin that traces, its input and output.
  std::vector<std::string> preload;               // Libraries that it loads first.
  std::string owner;  // "+uid:+gid", where a daemon would run QEMU as someone else.
};

// After this much guest time the kernel reports a soft lockup or a hung task, and panics.
std::chrono::seconds LockupThreshold(Mode mode);

std::string KernelCommandLine(const GuestShape& shape, Mode mode);

// Empty if the machine describes itself.
std::string DeviceTreeOf(const BootRequest& request);

std::string DomainXml(const BootRequest& request, const Placement& placement,
                      const HostResources& host);

}  // namespace kverdict
