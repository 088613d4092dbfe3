#include "run/stored_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "judge/base_copies.h"
#include "judge/checks.h"
#include "judge/evidence.h"
#include "matrix/standalone.h"
#include "run/plan.h"
#include "run/released_run.h"
#include "run/replay.h"
#include "run/written_kernels.h"
#include "util/installation.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr const char* kWhatMayChange =
    "only given, accept, measure, trials and xfail can change without running again";

// Judging needs to know which kernels have the series, and not what is in it.
Matrix LoadAsItRan(const std::vector<fs::path>& files, MatrixSettings settings,
                   const PlanRecord& plan) {
  if (!plan.own_subject) return LoadMatrix(files, settings);
  const KernelSpec base{.source = plan.source.value_or(Source{}),
                        .architecture = plan.architecture.value_or(Architecture::kX86)};
  if (!plan.source) settings.read_source = {};
  settings.source.reset();
  settings.replaced = {{kBase, base}, {kSubject, base}};
  MatrixSettings patched = settings;
  patched.replaced.at(kSubject).patches = {"the series"};
  Matrix with = LoadMatrix(files, patched);
  return plan.review ? WithBaseCopies(std::move(with), LoadMatrix(files, settings)) : with;
}

std::string DifferingPart(const WrittenKernel& then, const WrittenKernel& now) {
  if (then.source != now.source) return "source";
  if (then.patches != now.patches) return "patches";
  if (then.config != now.config) return "config";
  if (then.make != now.make) return "make";
  if (then.architecture != now.architecture) return "arch";
  if (then.scheduler != now.scheduler) return "scheduler";
  return then.control != now.control ? "base" : "";
}

void RefuseOtherKernel(const std::string& kernel, const std::string& part) {
  if (part.empty()) return;
  throw InputError(fmt::format("the matrix's kernel '{}' is not the one that ran: its '{}' differs",
                               InertLine(kernel), part),
                   kWhatMayChange);
}

// Returns how many trials are of cells or arms that the matrix lacks.
int CheckTrials(const Matrix& matrix, const Results& stored) {
  const Evidence evidence(matrix, stored);
  int left_out = 0;
  for (const Trial& trial : stored.trials) {
    const Cell* cell = evidence.CellOf(trial);
    if (cell == nullptr || evidence.ArmOf(trial) == cell->arms.size()) {
      ++left_out;
      continue;
    }
    const Arm& arm = cell->arms[evidence.ArmOf(trial)];
    const bool same_kernel = trial.kernel == arm.kernel || trial.purpose == Purpose::kControl ||
                             trial.purpose == Purpose::kDisturbed || IsCheckKernel(trial.kernel);
    if (same_kernel && trial.input == InputDigest(*cell, arm, Instantiate(arm, trial.seed)))
      continue;
    throw InputError(
        fmt::format("the matrix no longer describes the trial {}", InertLine(trial.id)),
        kWhatMayChange);
  }
  return left_out;
}

// The host that judges may not be the one that ran.
void RestoreModes(const Results& stored, Matrix& matrix) {
  std::map<std::string_view, Mode> modes;
  for (const CellResult& result : stored.cells) modes[result.id] = result.mode;
  for (Cell& cell : matrix.cells) {
    const std::string& id = OriginalId(cell);
    if (!modes.contains(id)) continue;
    cell.mode = modes.at(id);
    if (const auto obstacle = stored.plan.obstacles.find(id);
        obstacle != stored.plan.obstacles.end()) {
      cell.obstacle = obstacle->second;
    }
  }
}

// A shipped matrix gains tests from one release to the next.
void DropLaterTests(const Results& stored, Matrix& matrix) {
  const fs::path shipped = ShippedData("matrices");
  const auto is_shipped = [&](const std::string& file) {
    return fs::weakly_canonical(FindMatrix(file)).parent_path() == shipped;
  };
  if (!std::ranges::all_of(stored.plan.matrices, is_shipped)) return;
  std::erase_if(matrix.cells, [&](const Cell& cell) {
    return std::ranges::count(stored.cells, OriginalId(cell), &CellResult::id) == 0;
  });
}

Matrix MatrixOf(Results& stored, std::vector<fs::path> files, MatrixSettings settings,
                const fs::path& cache) {
  if (IsReleasedRun(stored)) RecoverPlan(stored);
  PlanRecord& plan = stored.plan;
  const bool own_files = files.empty();
  if (own_files && plan.matrices.empty() && plan.explores) return {};
  if (own_files) std::ranges::transform(plan.matrices, std::back_inserter(files), FindMatrix);
  if (settings.only.empty()) settings.only = stored.provenance.only;
  settings.rebound = stored.provenance.rebound;
  settings.prefer = settings.only.empty() ? plan.prefer : "";
  settings.params = plan.params;
  settings.source = plan.source;
  settings.architecture = plan.architecture;
  settings.source_answers = plan.source_answers;
  Matrix matrix = LoadAsItRan(files, settings, plan);

  const auto kernels = plan.own_subject ? KernelsBesideSubject(files, settings, cache)
                                        : WrittenKernels(matrix, settings.flavours, cache);
  for (const auto& [name, now] : kernels) {
    if (plan.kernels.contains(name)) {
      RefuseOtherKernel(name, DifferingPart(plan.kernels.at(name), now));
    } else if (plan.kernels.empty() && !plan.own_subject) {
      RefuseOtherKernel(name,
                        ContradictedPart(stored, name, matrix.kernels.at(name), settings.flavours));
    }
  }
  if (own_files) DropLaterTests(stored, matrix);
  if (plan.review && plan.checks && std::ranges::count(*plan.checks, kAuditCheck) == 0)
    LeaveOutTheAudit(matrix);
  if (plan.checks) AddChecks(matrix, *plan.checks, settings.flavours);
  RestoreModes(stored, matrix);
  return matrix;
}

}  // namespace

Matrix UneditedMatrixOf(Results& stored, const MatrixSettings& settings, const fs::path& cache) {
  Matrix matrix = MatrixOf(stored, {}, settings, cache);
  CheckTrials(matrix, stored);
  return matrix;
}

Results Rejudge(Results stored, std::vector<fs::path> files, MatrixSettings settings,
                const fs::path& cache) {
  const Matrix matrix = MatrixOf(stored, std::move(files), std::move(settings), cache);
  const int left_out = CheckTrials(matrix, stored);
  JudgeInPlace(matrix, stored);
  if (left_out > 0)
    stored.caveats.push_back(fmt::format("{} stored trials are left out", left_out));
  // Criteria that were chosen after seeing the numbers do not have the stated confidence.
  stored.caveats.emplace_back("judged again from stored trials");
  return stored;
}

std::string TrialAsYaml(Results stored, const std::string& id, const MatrixSettings& settings,
                        const fs::path& cache) {
  const Matrix matrix = UneditedMatrixOf(stored, settings, cache);
  if (stored.plan.own_subject || stored.plan.moved_kernels) {
    throw InputError(
        "--yaml needs a run whose matrix names its kernels, as that of 'kverdict run' does");
  }
  const Evidence evidence(matrix, stored);
  const Trial& trial = FindTrial(stored, id);
  const Cell* cell = evidence.CellOf(trial);
  if (cell == nullptr || evidence.ArmOf(trial) == cell->arms.size())
    throw InputError("the matrix no longer has that trial's test");
  const Arm& written = cell->arms[evidence.ArmOf(trial)];
  StandaloneTrial standalone = MakeStandalone(matrix, *cell, written, trial.seed);
  if (trial.kernel != written.kernel) {
    standalone.kernel = matrix.kernels.at(trial.kernel);
    standalone.base.reset();
    if (!standalone.kernel.control.empty())
      standalone.base = matrix.kernels.at(standalone.kernel.control);
  }
  return ToYaml(standalone);
}

}  // namespace kverdict
