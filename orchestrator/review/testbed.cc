#include "review/testbed.h"

#include <algorithm>

#include "judge/base_copies.h"
#include "judge/checks.h"
#include "run/written_kernels.h"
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

// `series` gets what the kernels' patches stand for.
Matrix LoadWith(const Testbed& testbed, const Candidate& base, const Candidate& subject,
                KnownSeries& series) {
  MatrixSettings settings = testbed.matrix;
  settings.replaced = {{kBase, SpecOf(base, series)}, {kSubject, SpecOf(subject, series)}};
  return LoadMatrix(testbed.matrices, settings);
}

Plan PlanOwnSubject(const Testbed& testbed, Matrix matrix, const KnownSeries& series) {
  const KernelSpec base = matrix.kernels.at(kBase);
  Plan plan = PlanOn(
      testbed, std::move(matrix),
      KernelsBesideSubject(testbed.matrices, testbed.matrix, testbed.run.build.cache), series);
  plan.record.own_subject = true;
  plan.record.source = base.source;
  if (base.architecture != Architecture::kX86) plan.record.architecture = base.architecture;
  return plan;
}

}  // namespace

Plan PlanOn(const Testbed& testbed, Matrix matrix, std::map<std::string, WrittenKernel> written,
            const KnownSeries& series) {
  Plan plan = MakePlan(std::move(matrix), testbed.host, testbed.mode, testbed.matrix.flavours,
                       series, testbed.checks);
  PlanRecord& record = plan.record;
  for (const fs::path& file : testbed.matrices)
    record.matrices.push_back(fs::absolute(file).lexically_normal());
  record.prefer = testbed.matrix.prefer;
  record.params = testbed.matrix.params;
  record.source = testbed.matrix.source;
  record.architecture = testbed.matrix.architecture;
  record.kernels = std::move(written);
  std::ranges::copy(testbed.waivers, std::back_inserter(record.excuses));
  return plan;
}

Plan PlanOn(const Testbed& testbed) {
  Matrix matrix = LoadMatrix(testbed.matrices, testbed.matrix);
  auto written = WrittenKernels(matrix, testbed.matrix.flavours, testbed.run.build.cache);
  return PlanOn(testbed, std::move(matrix), std::move(written));
}

Plan PlanWith(const Testbed& testbed, const Candidate& base, const Candidate& subject) {
  KnownSeries series;
  Matrix matrix = LoadWith(testbed, base, subject, series);
  return PlanOwnSubject(testbed, std::move(matrix), series);
}

Plan PlanReview(const Testbed& testbed, const Candidate& base, const Candidate& subject) {
  KnownSeries series;
  Matrix with = LoadWith(testbed, base, subject, series);
  const Matrix without = LoadWith(testbed, base, base, series);
  Testbed audited = testbed;
  if (testbed.audits) audited.checks.insert(audited.checks.begin(), kAuditCheck);
  Matrix both = WithBaseCopies(std::move(with), without);
  if (!testbed.audits) LeaveOutTheAudit(both);
  Plan plan = PlanOwnSubject(audited, std::move(both), series);
  plan.record.review = true;
  return plan;
}

Results Probe(const Testbed& testbed, Plan plan, int rounds, const fs::path& out) {
  for (Cell& cell : plan.matrix.cells) {
    cell.fewest_rounds = std::max(cell.fewest_rounds, rounds);
    cell.most_rounds = std::max(cell.most_rounds, rounds);
  }
  RunSettings settings = testbed.run;
  settings.out = out;
  settings.resume &= fs::exists(out);
  settings.soak = {};
  settings.provenance.only = testbed.matrix.only;
  Results results = RunPlan(plan, *testbed.hypervisor, settings);
  if (!results.complete) throw Interrupted();
  return results;
}

}  // namespace kverdict
