#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "cli/progress.h"
#include "cli/session.h"
#include "cli/shell_streams.h"
#include "kernel/cache.h"
#include "run/boot_input.h"
#include "run/kernels.h"
#include "util/files.h"
#include "util/installation.h"
#include "util/interrupt.h"
#include "util/text.h"
#include "vm/console.h"

namespace kverdict {
namespace {

Kernel KernelFor(const ShellOptions& shell, const KernelOptions& options, const RunOptions& run) {
  const std::vector<fs::path> matrices = {run.matrices.empty()
                                              ? ShippedData("matrices") / "hotplug.yaml"
                                              : FindMatrix(run.matrices[0])};
  KernelSpec spec = KernelSpecOf(options, matrices, run.architecture);
  if (!run.matrices.empty() || !shell.kernel.empty()) {
    MatrixSettings settings = MatrixSettingsOf({.architecture = run.architecture});
    if (!shell.kernel.empty()) settings.rebound = {{kSubject, shell.kernel}};
    const KernelSpec named = LoadMatrix(matrices, settings).kernels.at(kSubject);
    spec = {options.source.empty() ? named.source : spec.source, named.patches,
            options.config.empty() ? named.config : spec.config, named.make, named.architecture};
  }
  spec.patches.insert(spec.patches.end(), shell.series.begin(), shell.series.end());
  if (!shell.image.empty())
    spec = {.source = {Source::Kind::kImage, fs::absolute(shell.image)},
            .architecture = spec.architecture};

  const Plan plan{.recipes = {{kSubject, RecipeOf(spec, ShippedData("kernels"))}}};
  ProgressDisplay display;
  Kernels kernels(plan, BuildSettingsOf(run),
                  [&](const RunEvent& event) { std::visit(display, event); });
  kernels.Build(kSubject);
  if (const Fault* fault = std::get_if<Fault>(&kernels[kSubject]))
    throw HostError(fault->title, fault->excerpt);
  return std::get<Kernel>(kernels[kSubject]);
}

// Empty for an interactive shell.
std::vector<std::string> CommandFor(const std::vector<std::string>& words, bool at_terminal) {
  if (words.size() == 1) return {"sh", "-c", words[0]};
  if (words.empty() && !at_terminal) return {"sh"};
  return words;
}

int StatusOf(const fs::path& output, BootEnd end, const ShellStreams& streams,
             bool console_was_shown) {
  const std::string console = console_was_shown ? "" : ReadFile(output / kConsoleFile);
  const std::vector<Splat> splats = FindSplats(console);
  for (const Splat& splat : splats) fmt::print(stderr, "{}\n", Inert(splat.excerpt));
  if (end == BootEnd::kFlooded) {
    throw HostError("the guest printed more than can be carried",
                    "print less, or to a file in the guest");
  }
  if (!streams.agent_failure().empty())
    throw HostError("the agent failed: " + streams.agent_failure());
  if (end == BootEnd::kPoweredOff && streams.status()) return *streams.status();
  if (end == BootEnd::kPoweredOff && console_was_shown) return kExitPass;  // By `poweroff -f`.
  throw HostError("the guest ended before the command did",
                  splats.empty() ? ConsoleTail(console) : "");
}

}  // namespace

int ShellCommand(const ShellOptions& shell, const KernelOptions& options, const RunOptions& run) {
  // Asked first: if it is closed, the next file to be opened takes its number.
  const bool at_terminal = isatty(STDIN_FILENO) != 0;
  const bool has_input = !at_terminal && fcntl(STDIN_FILENO, F_GETFD) >= 0;
  const guest::Shell orders{.command = CommandFor(shell.command, at_terminal)};
  const bool interactive = orders.command.empty();

  const auto hypervisor = OpenLibvirt({run.connect, CacheDirectory()});
  CatchInterrupts();
  const Kernel kernel = KernelFor(shell, options, run);
  const TempDir work;
  BootRequest request{
      kernel.image,
      work.path() / "initramfs",
      {.vcpus = shell.vcpus, .memory_bytes = 512 << 20, .architecture = kernel.architecture}};
  request.interactive = true;
  request.output = work.path();
  // Virtual time would race ahead while the guest waits for a key.
  const Mode emulated = interactive ? Mode::kTcg : Mode::kVirtual;
  request.mode = ModeOf(run).value_or(
      Obstacle(ProbeHost(), request.shape, Mode::kKvm) ? emulated : Mode::kKvm);

  Payload payload{.shell = true};
  for (const OutputFormat& format : OutputFormats()) {
    if (fs::exists(GuestPrograms() / format.name)) payload.workloads.insert(format.name);
  }
  GuestFiles files = FilesFor(payload, GuestPrograms(), kernel.architecture, CacheDirectory());
  files.texts[std::string(guest::kShellPath)] = guest::EncodeShell(orders);
  WriteInitramfs(files, request.initramfs);

  ShellStreams streams(has_input ? STDIN_FILENO : -1, STDOUT_FILENO, STDERR_FILENO);
  if (interactive) {
    fmt::print(stderr, "Leave with exit, or with Ctrl-].\n");
  } else {
    request.answer = [&](std::string_view results) { return streams.Answer(results); };
  }
  std::signal(SIGPIPE, SIG_IGN);  // It would leave the temporary files behind.
  try {
    const BootEnd end = hypervisor->Boot(request).end;
    if (interactive) streams.Answer(ReadFile(work.path() / kReportFile));
    streams.Flush();
    return StatusOf(work.path(), end, streams, interactive);
  } catch (const ShellStreams::ReaderLeft&) {
    return 128 + SIGPIPE;
  }
}

}  // namespace kverdict
