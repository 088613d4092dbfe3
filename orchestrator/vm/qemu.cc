#include "vm/qemu.h"

#include <fcntl.h>
#include <re2/re2.h>

#include "kernel/debian_tool.h"
#include "util/error.h"
#include "util/files.h"
#include "util/installation.h"
#include "util/process.h"
#include "util/sha256.h"
#include "util/text.h"
#include "vm/machine_type.h"
#include "vm/port.h"

namespace kverdict {
namespace {

// Older ones emulate no SMT on POWER, and do not divide turns.
bool IsBefore82(const fs::path& qemu) {
  std::pair<int, int> version;
  return RE2::PartialMatch(OutputOf({.argv = {qemu.string(), "--version"}}),
                           R"(version (\d+)\.(\d+))", &version.first, &version.second) &&
         version < std::pair(8, 2);
}

}  // namespace

Qemu ProbeQemu(Architecture architecture, const fs::path& cache) {
  const MachineType& type = MachineTypeOf(architecture);
  const auto program = FindProgram(type.qemu);
  if (!program) throw HostError("cannot find " + type.qemu, "install " + type.package);
  const fs::path libraries = MainLoopLockLibrary().parent_path();
  Qemu qemu{.program = fs::absolute(*program),
            .main_loop_lock = MainLoopLockLibrary(),
            .liveness_export = libraries / "liveness_export.so",
            .counter = libraries / "counter.so",
            .tracer = libraries / "tracer.so"};
  fs::path binary = qemu.program;
  const bool divides_turns = type.spares == Spares::kNone;
  if (divides_turns && IsBefore82(qemu.program)) {
    constexpr const char* kLauncher = R"sh(#!/bin/sh
top=${0%/*}
QEMU_MODULE_DIR=$top/usr/lib/x86_64-linux-gnu/qemu exec "$top/usr/bin/${0##*/}" "$@"
)sh";
    // For a module that it lacks, it would load the host's, and abort.
    const fs::path folder =
        FetchTool({.packages = {type.package, "qemu-system-common", "qemu-system-data",
                                "qemu-system-gui", "qemu-block-extra", "qemu-system-modules-opengl",
                                "qemu-system-modules-spice"},
                   .suite = "bookworm-backports",
                   .scripts = {{type.qemu, kLauncher}}},
                  cache);
    qemu.program = folder / type.qemu;
    binary = folder / "usr/bin" / type.qemu;
    qemu.firmware = folder / "usr/share/qemu";
  }

  // By descriptor, since LD_PRELOAD cannot hold a path with a space.
  const fs::path whole_turns = libraries / "whole_turns.so";
  const Fd library(open(whole_turns.c_str(), O_RDONLY | O_CLOEXEC));
  if (!library) ThrowErrno("cannot read " + whole_turns.string());
  constexpr const char* kNeeded = "whole turns are needed";
  // Prints the library's answer, and the folders that hold firmware.
  const std::string output = OutputOf(
      {.argv = {qemu.program.string(), "-L", "help"},
       .environment = {{"LD_PRELOAD", PathOf(library)}, {"KVERDICT_WHOLE_TURNS_PROBE", kNeeded}},
       .time_limit = std::chrono::minutes(2)});

  std::vector<std::string> parts = {Sha256OfFile(binary), Sha256OfFile(qemu.main_loop_lock)};
  for (const std::string_view line : Lines(output)) {
    if (line == kNeeded && !divides_turns) {
      qemu.whole_turns = whole_turns;
      parts.push_back(Sha256OfFile(whole_turns));
      continue;
    }
    for (const std::string& name : type.firmware) {
      const fs::path file = qemu.firmware.value_or(line) / name;
      if (fs::exists(file)) parts.push_back(Sha256OfFile(file));
    }
  }
  qemu.digest = Sha256OfParts(parts);
  return qemu;
}

}  // namespace kverdict
