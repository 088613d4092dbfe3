#include "kernel/sched_ext.h"

#include <fmt/core.h>

#include "kernel/log.h"
#include "kernel/source_file.h"
#include "kernel/starting_point.h"
#include "util/error.h"
#include "util/text.h"

namespace kverdict {
namespace {

// The examples and the selftests have Makefiles alike. Each would build the whole of bpftool, of
// which only the part that writes headers is needed.
constexpr const char* kBuildBpfProgram = R"sh(
jobs=$1 clang=$2 folder=$3 name=$4
mkdir /tmp/bpftool /tmp/out
make -s "$jobs" -C tools/bpf/bpftool OUTPUT=/tmp/bpftool/ EXTRA_CFLAGS='-O0 -g0' bootstrap >/dev/null
case $folder in
  tools/sched_ext) place=O=/tmp/out made=/tmp/out/build/bin/$name ;;
  *) place=OUTPUT=/tmp/out made=/tmp/out/$name ;;
esac
make -s "$jobs" -C "$folder" "$place" CLANG="$clang" VMLINUX_BTF="$IN/vmlinux" \
  BPFTOOL=/tmp/bpftool/bootstrap/bpftool DEFAULT_BPFTOOL=/tmp/bpftool/bootstrap/bpftool \
  -o /tmp/bpftool/bootstrap/bpftool \
  --eval "$made: private LDFLAGS = -static -s -lelf -lz -lzstd -lpthread" "$made"
cp "$made" "$OUT/program"
)sh";

std::string FindBpfCompiler() {
  constexpr int kOldest = 17, kNewest = 30;
  for (int version = kNewest; version >= kOldest; --version) {
    if (std::string name = fmt::format("clang-{}", version); fs::exists("/usr/bin/" + name))
      return name;
  }
  throw HostError(fmt::format("a BPF scheduler is built with clang {} or later", kOldest),
                  "install clang-19 and libzstd-dev");
}

}  // namespace

std::variant<fs::path, BuildFailure> BuildBpfProgram(const Kernel& kernel, const fs::path& path,
                                                     const BuildSettings& settings) {
  if (kernel.architecture != Architecture::kX86)
    throw HostError("the kernel's BPF programs are built only for x86_64");
  const std::string clang = FindBpfCompiler();
  const fs::path entry =
      settings.cache / "programs" / KeyOf({kernel.key, path, clang, kBuildBpfProgram});
  std::string log;
  const auto build = [&]() -> EntryLock {
    if (settings.on_progress) settings.on_progress({"building " + path.filename().string()});
    Workspace workspace = WorkspaceOver(kernel, FindToolchain({}, kernel.architecture), settings);
    fs::copy_file(kernel.image, workspace.in() / "vmlinux");
    const Ran ran = workspace.Run(kBuildBpfProgram, {fmt::format("-j{}", settings.jobs), clang,
                                                     path.parent_path(), path.filename()});
    StagingDir staging(settings.cache);
    log = ran.log;
    if (ran.status != 0 || !workspace.CopyOut("program", staging.path() / "program")) return {};
    fs::permissions(staging.path() / "program", fs::perms{0755});
    return staging.Publish(entry,
                           fmt::format("{} of {}", path.filename().string(), kernel.release));
  };
  if (!KeepEntry(entry, build)) return FailureIn(log);
  return entry / "program";
}

std::variant<Kernel, BuildFailure> BuildWithScheduler(const Recipe& recipe,
                                                      const BuildSettings& settings) {
  Recipe bare = recipe;
  bare.scheduler.reset();
  auto outcome = BuildKernel(bare, settings);
  Kernel* kernel = std::get_if<Kernel>(&outcome);
  if (kernel == nullptr) return outcome;
  BpfScheduler& scheduler = kernel->scheduler.emplace(recipe.scheduler.value());
  if (scheduler.example.empty()) return outcome;

  // The auditor is no part of the types that a scheduler is compiled against.
  bare.audited = false;
  const Kernel plain = std::get<Kernel>(BuildKernel(bare, settings));
  const std::string path = std::string(kExampleSchedulers) + scheduler.example;
  auto program = BuildBpfProgram(plain, path, settings);
  if (auto* failure = std::get_if<BuildFailure>(&program)) {
    const auto builds_unpatched = [&] {
      bare.patches.clear();
      bare.scheduler = recipe.scheduler;
      return std::holds_alternative<Kernel>(BuildKernel(bare, settings));
    };
    // A series that adds the scheduler answers for it.
    failure->patched = !recipe.patches.empty() && (!ReadSourceFile(recipe.source, path + ".bpf.c",
                                                                   settings.cache, [](auto&) {}) ||
                                                   builds_unpatched());
    return *failure;
  }
  scheduler.program = std::get<fs::path>(program);
  return outcome;
}

}  // namespace kverdict
