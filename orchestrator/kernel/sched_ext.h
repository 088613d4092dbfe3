// Building the BPF programs of a kernel's source: its example schedulers, and their selftests.
#pragma once

#include "kernel/kernel.h"

namespace kverdict {

inline constexpr std::string_view kExampleSchedulers = "tools/sched_ext/";

// BuildKernel, for a recipe with a scheduler.
std::variant<Kernel, BuildFailure> BuildWithScheduler(const Recipe& recipe,
                                                      const BuildSettings& settings);

// `path`, such as tools/sched_ext/scx_simple, built statically in the sandbox and kept in the cache
// beside the kernel. It is untrusted code, to be run only in a guest. Throws HostError.
std::variant<std::filesystem::path, BuildFailure> BuildBpfProgram(const Kernel& kernel,
                                                                  const std::filesystem::path& path,
                                                                  const BuildSettings& settings);

}  // namespace kverdict
