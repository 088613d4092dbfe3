// All that differs between the guests of two architectures.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "target/shape.h"

namespace kverdict {

// In virtual time, how a guest is given vCPUs that its kernel never starts. See machine.cc.
enum class Spares {
  kHotpluggable,  // They lie beyond nr_cpus.
  kUnlisted,      // The device tree leaves them out.
  kNone,          // A core's threads cannot be parted, so QEMU divides each turn among the vCPUs.
};

struct MachineType {
  std::string architecture;  // As libvirt names it.
  std::string qemu;          // The program.
  std::string package;       // Debian's, with that program.
  std::string machine;
  std::vector<std::string> features;  // Elements of libvirt's <features>.
  std::vector<std::string> firmware;  // QEMU's files that run before the kernel.
  std::vector<std::pair<std::string, std::string>> options;  // QEMU's: the serial ports, and more.
  bool has_device_tree = false;  // Ours, for a machine with a GICv3. It describes the CPUs.
  Spares spares = Spares::kHotpluggable;
  int most_vcpus = 0;

  std::string emulated_cpu;
  std::vector<std::string> emulated_cpu_features;
  std::vector<std::string> kvm_smt_features;  // What the host's CPU needs to describe SMT.
  std::string kvm_dedicated_hint;             // An element of libvirt's <kvm>, if there is one.

  std::size_t longest_command_line = 0;  // The kernel drops the rest in silence.
  std::string console_arguments;
  std::string probe_arguments;  // Turn off probes that cost time, or that fail on a busy host.
  std::string emulation_arguments;
  std::string virtual_time_arguments;
};

const MachineType& MachineTypeOf(Architecture architecture);

}  // namespace kverdict
