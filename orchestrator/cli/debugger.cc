#include "cli/debugger.h"

#include <fmt/format.h>

#include "cli/session.h"
#include "kernel/debug_files.h"
#include "kernel/symbols.h"
#include "results/store.h"
#include "run/replay.h"
#include "util/files.h"
#include "util/text.h"

namespace kverdict {
namespace {

// The agent begins each trial of a boot with one write to /dev/kmsg. The auditor prints deferred.
std::string StopCommands(const std::string& stop, int position, const Functions& symbols) {
  if (stop == "reset" || !symbols.contains("devkmsg_write")) return "";
  std::string commands =
      fmt::format("thbreak devkmsg_write\nignore $bpnum {}\ncontinue\n", position);
  if (stop == "trial") return commands;
  for (const char* function : {"__warn", "oops_enter", "panic", "_printk_deferred"}) {
    if (symbols.contains(function)) commands += fmt::format("hbreak {}\n", function);
  }
  return commands + "continue\nbacktrace\n";
}

}  // namespace

void OfferDebugger(const DebugSession& session, const Kernel& kernel) {
  const Results results = LoadResults(session.run);
  const Trial& trial = FindTrial(results, session.trial);
  const auto record = std::ranges::find(results.kernels, trial.kernel, &KernelRecord::name);
  const fs::path folder = session.socket.parent_path();
  std::string commands;
  try {
    fmt::print(stderr, "compiling the scheduler with types\n");
    WriteDebugFiles(kernel, record != results.kernels.end() ? record->make : KernelRecord().make,
                    BuildSettingsOf({}), folder);
    commands = fmt::format(
        "file {0}/vmlinux\nset substitute-path /linux {0}/linux\nsource "
        "{0}/gdb-scripts/vmlinux-gdb.py\n",
        folder.string());
  } catch (const HostError& error) {
    fmt::print(stderr, "there will be no types or source: {}\n", InertLine(error.what()));
    if (fs::exists(*kernel.symbols))
      commands = fmt::format("file {}\n", ShellQuote(kernel.symbols->string()));
  }
  // A vmlinux can name scripts for gdb to run, and this one came from a patch.
  WriteFileAtomically(
      folder / "commands",
      fmt::format("set auto-load off\n{}target remote {}\n{}", commands, session.socket.string(),
                  StopCommands(session.stop, trial.position, FunctionsOf(kernel))));
  fmt::print(stderr, "The guest will wait for a debugger on {}. In another terminal:\n  {} -x {}\n",
             session.socket.string(),
             kernel.architecture == Architecture::kX86 ? "gdb" : "gdb-multiarch",
             ShellQuote((folder / "commands").string()));
}

}  // namespace kverdict
