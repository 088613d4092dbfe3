#include "kernel/debug_files.h"

#include <algorithm>

#include "kernel/kbuild.h"
#include "kernel/log.h"
#include "kernel/starting_point.h"
#include "kernel/symbols.h"
#include "util/error.h"
#include "util/process.h"

namespace kverdict {
namespace {

// Kbuild's saved commands are run with -g, which changes no code. Since they stay as they are
// saved, make only links.
constexpr const char* kAddTypes = R"sh(
folders='init kernel/sched kernel/cgroup kernel/time kernel/printk'
tar -cf "$OUT/files.tar" $(find $folders include "$ARCH_FOLDER/include" kernel/*.c -type f -name '*.[ch]')
(
  cd "$OBJ"
  with_types() { [ ! -e "$1" ] || sed -n "1{s/^[^ ]* := *//; s/ -c -o / -g2 ${2-} -c -o /p}" "$1"; }
  {
    for saved in $(find $folders -name '.*.o.cmd' ! -name '.version*'); do with_types "$saved"; done
    # The lx- scripts look up types and constants of these as they load.
    for saved in fs/.namespace.o.cmd kernel/irq/.irqdesc.o.cmd kernel/module/.main.o.cmd \
      mm/.vmalloc.o.cmd; do
      with_types "$saved" -fno-eliminate-unused-debug-types
    done
  } | xargs -d '\n' -n1 -P"${1#-j}" sh -c
)
make O="$OBJ" "$@" vmlinux
"${CROSS}objcopy" --only-keep-debug "$OBJ/vmlinux" "$OUT/vmlinux"
)sh";

constexpr const char* kMakeScripts = R"sh(
make O="$OBJ" "$@" scripts_gdb
tar -chf "$OUT/files.tar" -C "$OBJ" vmlinux-gdb.py scripts/gdb/linux
)sh";

void RunAndUnpack(Workspace& workspace, const char* script,
                  const std::vector<std::string>& arguments, const fs::path& folder) {
  const fs::path archive = folder.parent_path() / "files.tar";
  const Ran ran = workspace.Run(script, arguments);
  if (ran.status != 0 || !workspace.CopyOut("files.tar", archive))
    throw HostError("cannot make the files for gdb: " + FailureIn(ran.log).summary);
  fs::create_directories(folder);
  Execute({.argv = {"tar", "--no-same-owner", "-xf", archive, "-C", folder}});
  fs::remove(archive);
}

}  // namespace

void WriteDebugFiles(const Kernel& kernel, const std::vector<std::string>& make,
                     const BuildSettings& settings, const fs::path& folder) {
  const fs::path entry = kernel.image.parent_path();
  Toolchain toolchain = FindToolchain(make, kernel.architecture);
  AddPahole(toolchain, ReadFile(entry / "config"), settings.cache);
  Workspace workspace = WorkspaceOver(kernel, toolchain, settings);
  const auto arguments = CompileArguments(toolchain, ReadFile(entry / "config"), settings.jobs);
  RunAndUnpack(workspace, kAddTypes, arguments, folder / "linux");

  Kernel relinked = kernel;
  relinked.symbols = folder / "vmlinux";
  const auto start = [](const auto& symbol) { return symbol.second.start; };
  if (!workspace.CopyOut("vmlinux", *relinked.symbols) ||
      !std::ranges::equal(FunctionsOf(kernel), FunctionsOf(relinked), {}, start, start)) {
    throw HostError("compiled with -g, this kernel is not the one that ran");
  }

  // gdb runs these outside the sandbox, so no patch may have had a hand in them.
  std::optional<Built> built = OpenKernel(entry);
  while (built && built->record.layers_digest.empty() && !built->record.below.empty())
    built = OpenKernel(entry.parent_path() / built->record.below);
  if (!built || built->record.layers_digest.empty())
    throw HostError("the cache lacks this kernel without its patches");
  Kernel unpatched = kernel;
  unpatched.image = built->entry / "image";
  Workspace trusted = WorkspaceOver(unpatched, toolchain, settings);
  RunAndUnpack(trusted, kMakeScripts, arguments, folder / "gdb-scripts");
}

}  // namespace kverdict
