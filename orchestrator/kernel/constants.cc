#include "kernel/constants.h"

#include <re2/re2.h>

#include "util/text.h"

namespace kverdict {

std::map<std::string, std::int64_t> SchedulerConstants(
    Workspace& workspace, const std::vector<std::string>& expressions) {
  // The assembly gives the size of an array for each. Lines with errors go before a second try.
  constexpr const char* kEvaluate = R"sh(
{
  echo '#include <linux/mmu_context.h>'
  echo '#include <linux/sched/cputime.h>'
  echo "#include \"$PWD/kernel/sched/sched.h\""
  index=0
  for expression; do
    echo "char kverdict_$index[($expression) + 1] = {1};"
    index=$((index + 1))
  done
} > /tmp/constants.c
cd "$OBJ"
command=$(sed -n '1{s/^[^ ]* := *//; s/ *;.*//; s/ -Wp,-M*D,[^ ]*//; s/ -c -o .*//; p}' \
  kernel/sched/.fair.o.cmd)
compile() { sh -c "$command -w -g0 -S -o $OUT/constants.s /tmp/constants.c" 2>/tmp/errors; }
compile || {
  sed -i "$(sed -n 's|^/tmp/constants.c:\([0-9]*\):.*|\1d|p' /tmp/errors)" /tmp/constants.c
  compile || true
}
)sh";
  workspace.Run(kEvaluate, expressions);
  const std::string assembly = workspace.ReadOut("constants.s").value_or("");
  std::map<std::string, std::int64_t> values;
  for (const std::string_view line : Lines(assembly)) {
    static const RE2 kSize(R"(\s*\.size\s+kverdict_(\d+), (\d+))");
    std::size_t index = 0;
    std::int64_t size = 0;
    if (RE2::FullMatch(std::string(line), kSize, &index, &size) && index < expressions.size())
      values[expressions[index]] = size - 1;
  }
  return values;
}

}  // namespace kverdict
