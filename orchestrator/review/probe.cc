#include "review/probe.h"

#include <algorithm>

#include "util/files.h"
#include "util/interrupt.h"
#include "util/sha256.h"

namespace kverdict {
namespace {

KernelSpec SpecOf(const Candidate& candidate, KnownSeries& series) {
  KernelSpec spec = candidate.spec;
  std::vector<std::string> diffs;
  for (const Patch& patch : candidate.patches) diffs.push_back(patch.diff);
  spec.patches = {Sha256OfParts(diffs)};
  series[spec.patches[0]] = candidate.patches;
  return spec;
}

}  // namespace

Matrix LoadWith(const Testbed& testbed, const Candidate& base, const Candidate& subject,
                KnownSeries& series) {
  MatrixSettings settings = testbed.matrix;
  settings.replaced = {{kBase, SpecOf(base, series)}, {kSubject, SpecOf(subject, series)}};
  return LoadMatrix(testbed.matrices, settings);
}

Results Probe(Testbed testbed, const Candidate& base, const Candidate& subject,
              const std::vector<std::string>& only, const fs::path& out) {
  testbed.matrix.only = only;
  testbed.run.out = out;
  testbed.run.resume &= fs::exists(out);
  testbed.run.soak = {};
  KnownSeries series;
  Matrix matrix = LoadWith(testbed, base, subject, series);
  const Plan plan =
      MakePlan(std::move(matrix), testbed.host, testbed.mode, testbed.matrix.flavours, series);
  Results results = RunPlan(plan, *testbed.hypervisor, testbed.run);
  if (!results.complete) throw Interrupted();
  return results;
}

bool FailedToBuild(const Results& results) {
  return std::ranges::any_of(results.kernels,
                             [](const KernelRecord& kernel) { return kernel.release.empty(); });
}

}  // namespace kverdict
