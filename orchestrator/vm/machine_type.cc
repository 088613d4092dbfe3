#include "vm/machine_type.h"

#include <array>

namespace kverdict {

const MachineType& MachineTypeOf(Architecture architecture) {
  static const std::array<MachineType, kArchitectureNames.size()> kByArchitecture = {
      {{
           .architecture = "x86_64",
           .qemu = "qemu-system-x86_64",
           .package = "qemu-system-x86",
           .machine = "pc",
           .features = {"acpi", "apic"},
           .firmware = {"bios-256k.bin", "pvh.bin", "linuxboot_dma.bin", "kvmvapic.bin"},
           .options = {{"-device", "isa-serial,chardev=console,index=0"},
                       {"-device", "isa-serial,chardev=results,index=1"}},
           .most_vcpus = 255,  // More APIC IDs need an IOMMU, which this machine lacks.
           // The oldest model that runs x86-64-v2 programs. Unlike qemu64 it can describe SMT.
           .emulated_cpu = "Nehalem",
           .emulated_cpu_features = {"rdrand", "rdtscp"},  // The seed reaches the kernel by rdrand.
           .kvm_smt_features = {"topoext"},                // AMD's; on Intel, QEMU leaves it out.
           .kvm_dedicated_hint = "hint-dedicated",
           .longest_command_line = 2047,
           .console_arguments = "console=ttyS0,115200 earlycon=uart8250,io,0x3f8,115200",
           .probe_arguments = "no_timer_check 8250.nr_uarts=2",
           .emulation_arguments = "tsc=reliable",
           // vCPUs share one clock, so interrupts would seem to take a tenth of each busy CPU.
           .virtual_time_arguments = "tsc_early_khz=1000000 tsc=noirqtime",
       },
       {
           .architecture = "aarch64",
           .qemu = "qemu-system-aarch64",
           .package = "qemu-system-arm",
           .machine = "virt",
           .options = {{"-serial", "chardev:console"},
                       {"-device", "pci-serial-2x,chardev2=results,bus=pcie.0,addr=8"}},
           .has_device_tree = true,
           .spares = Spares::kUnlisted,
           .most_vcpus = 62,  // With their spares they fill the GIC's first region.
           .emulated_cpu = "cortex-a57",
           .longest_command_line = 2047,
           .console_arguments = "console=ttyAMA0 earlycon=pl011,0x9000000",
           .probe_arguments = "8250.nr_uarts=2",
           .virtual_time_arguments = "irqtime=0",
       },
       {
           .architecture = "ppc64le",
           .qemu = "qemu-system-ppc64",
           .package = "qemu-system-ppc",
           .machine = "pseries",
           .firmware = {"vof.bin"},
           .options = {{"-machine", "x-vof=on"},  // A firmware that only starts the kernel.
                       {"-device", "spapr-vty,chardev=console"},
                       {"-device", "pci-serial-2x,chardev2=results,bus=pci.0,addr=8"}},
           .spares = Spares::kNone,
           .most_vcpus = 64,
           .emulated_cpu = "POWER9",
           .longest_command_line = 2047,
           .console_arguments = "console=hvc0",
           .probe_arguments = "8250.nr_uarts=2",
       }}};
  return kByArchitecture.at(static_cast<std::size_t>(architecture));
}

}  // namespace kverdict
