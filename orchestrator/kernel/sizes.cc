#include "kernel/sizes.h"

#include <re2/re2.h>

#include "kernel/starting_point.h"
#include "kernel/workspace.h"
#include "util/text.h"

namespace kverdict {

std::map<std::string, std::int64_t> SchedulerSizes(const Kernel& kernel, const Recipe& recipe,
                                                   const BuildSettings& settings) {
  // The compiler gives the size of an array that is as large as each structure.
  constexpr const char* kMeasure = R"sh(
{
  echo '#include <linux/sched/cputime.h>'
  echo "#include \"$PWD/kernel/sched/sched.h\""
  for name; do echo "char kverdict_$name[sizeof(struct $name)] = {1};"; done
} > /tmp/sizes.c
cd "$OBJ"
size -A kernel/sched/*.o | awk '$1 ~ /text/ { sum += $2 } END { print "text=" sum }' > "$OUT/sizes"
command=$(sed -n '1{s/^[^ ]* := *//; s/ *;.*//; s/ -Wp,-M*D,[^ ]*//; s/ -c -o .*//; p}' \
  kernel/sched/.fair.o.cmd)
sh -c "$command -w -g0 -S -o - /tmp/sizes.c" 2>/dev/null |
  sed -n 's/^\t.size\tkverdict_\(.*\), /struct \1=/p' >> "$OUT/sizes"
)sh";
  Workspace workspace = WorkspaceOver(kernel, FindToolchain(recipe.make), settings);
  workspace.Run(kMeasure, {"task_struct", "sched_entity", "cfs_rq", "rq", "task_group"});
  const std::string listing = workspace.ReadOut("sizes").value_or("");
  std::map<std::string, std::int64_t> sizes;
  for (const std::string_view line : Lines(listing)) {
    static const RE2 kSize(R"(([a-z_ ]{1,40})=(\d+))");
    std::string name;
    std::int64_t bytes = 0;
    if (RE2::FullMatch(std::string(line), kSize, &name, &bytes)) sizes[name] = bytes;
  }
  return sizes;
}

}  // namespace kverdict
