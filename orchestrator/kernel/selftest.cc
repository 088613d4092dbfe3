#include "kernel/selftest.h"

#include "kernel/sched_ext.h"
#include "kernel/starting_point.h"
#include "util/error.h"
#include "util/text.h"

namespace kverdict {

void BuildSelftest(const Kernel& kernel, const std::string& name, const BuildSettings& settings,
                   const fs::path& destination) {
  const fs::path path = name;
  if (path.parent_path() == "sched_ext") {
    const auto built = BuildBpfProgram(kernel, "tools/testing/selftests" / path, settings);
    if (const auto* failure = std::get_if<BuildFailure>(&built))
      throw HostError("cannot build the selftest " + InertLine(name), Inert(failure->excerpt));
    fs::copy_file(std::get<fs::path>(built), destination);
    return;
  }
  Workspace workspace = WorkspaceOver(kernel, FindToolchain({}, kernel.architecture), settings);
  const Ran ran = workspace.Run(
      R"(make -s -C "tools/testing/selftests/$1" OUTPUT="$OUT" CROSS_COMPILE="$CROSS" \
 USERLDFLAGS=-static "$OUT/$2")",
      {path.parent_path(), path.filename()});
  if (ran.status != 0 || !workspace.CopyOut(path.filename(), destination)) {
    throw HostError("cannot build the selftest " + InertLine(name), Inert(ran.log));
  }
  fs::permissions(destination, fs::perms{0755});
}

}  // namespace kverdict
