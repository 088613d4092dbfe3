#include "kernel/sizes.h"

#include "kernel/constants.h"
#include "kernel/starting_point.h"
#include "util/text.h"

namespace kverdict {

std::map<std::string, std::int64_t> SchedulerSizes(const Kernel& kernel, const Recipe& recipe,
                                                   const BuildSettings& settings) {
  constexpr const char* kMeasureText = R"sh(
"${CROSS}size" -A "$OBJ"/kernel/sched/*.o | awk '$1 ~ /text/ { sum += $2 } END { print sum }' > "$OUT/text"
)sh";
  Workspace workspace =
      WorkspaceOver(kernel, FindToolchain(recipe.make, recipe.architecture), settings);
  std::map<std::string, std::int64_t> sizes;
  workspace.Run(kMeasureText);
  if (const auto text = ParseNumber(Trim(workspace.ReadOut("text").value_or(""))))
    sizes["text"] = std::int64_t(*text);

  std::vector<std::string> expressions;
  for (const char* name : {"task_struct", "sched_entity", "cfs_rq", "rq", "task_group"})
    expressions.push_back(std::string("sizeof(struct ") + name + ")");
  for (const auto& [expression, size] : SchedulerConstants(workspace, expressions))
    sizes[Split(Split(expression, '(')[1], ')')[0]] = size;
  return sizes;
}

}  // namespace kverdict
