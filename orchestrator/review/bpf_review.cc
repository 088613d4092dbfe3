#include "review/bpf_review.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "results/store.h"
#include "series/diff.h"

namespace kverdict {

std::optional<BpfScheduler> SchedulerFor(const std::vector<Patch>& patches) {
  static const RE2 kCode(R"(.*\.[chS])");
  static const RE2 kOfSchedExt(
      R"((tools/(testing/selftests/)?sched_ext/|(kernel|include/linux)/sched/ext).*)");
  static const RE2 kExample(R"(tools/sched_ext/(scx_\w+)(?:\.bpf)?\.[ch])");
  std::optional<BpfScheduler> scheduler;
  for (const Patch& patch : patches) {
    for (const FileDiff& file : FilesOf(patch)) {
      if (!RE2::FullMatch(file.new_path, kCode)) continue;
      if (!RE2::FullMatch(file.new_path, kOfSchedExt)) return std::nullopt;
      // Of the examples, this one uses the most of the class, and stays on through hotplug.
      if (!scheduler) scheduler = {.example = "scx_qmap"};
      RE2::FullMatch(file.new_path, kExample, &scheduler->example);
    }
  }
  return scheduler;
}

Results ReviewScheduler(const Candidate& subject, const Testbed& testbed) {
  Candidate base = subject;
  base.spec.scheduler.reset();
  Plan plan = PlanReview(testbed, base, subject);
  plan.matrix.title = fmt::format("{}", fmt::join(subject.spec.scheduler.value().Command(), " "));
  plan.notes.emplace_back("the base is the same kernel without a BPF scheduler");
  Results results = RunPlan(plan, *testbed.hypervisor, testbed.run);
  results.series.done = results.complete;
  JudgeInPlace(plan.matrix, results);
  SaveResults(results, testbed.run.out);
  return results;
}

}  // namespace kverdict
