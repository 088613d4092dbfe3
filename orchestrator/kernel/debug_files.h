// What gdb needs of a kernel that was built with line numbers only.
#pragma once

#include "kernel/kernel.h"

namespace kverdict {

// Writes into `folder`:
//
//   vmlinux        with types and locals for the scheduler, cgroups, timers and printk
//   linux/         their source
//   gdb-scripts/   vmlinux-gdb.py, which loads the lx- commands
//
// Throws HostError.
void WriteDebugFiles(const Kernel& kernel, const std::vector<std::string>& make,
                     const BuildSettings& settings, const std::filesystem::path& folder);

}  // namespace kverdict
