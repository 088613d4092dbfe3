#include "judge/checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "judge/base_copies.h"
#include "judge/evidence.h"

namespace kverdict {
namespace {

bool CanBeChecked(const KernelSpec& spec, const std::string& check) {
  return spec.source.kind != Source::Kind::kImage && !(spec.audited && check == kAuditCheck);
}

KernelSpec Variant(KernelSpec spec, const std::string& check,
                   const std::filesystem::path& flavours) {
  if (check == kAuditCheck) {
    spec.audited = true;
  } else {
    spec.config.push_back(flavours / (check + ".config"));
  }
  return spec;
}

void AddCheckKernels(const std::string& kernel, const std::string& check,
                     const std::filesystem::path& flavours, Matrix& matrix) {
  const KernelSpec& spec = matrix.kernels.at(kernel);
  if (spec.control.empty() || !CanBeChecked(spec, check)) return;
  const KernelSpec& control = matrix.kernels.at(spec.control);
  if (control.source.kind == Source::Kind::kImage) return;
  KernelSpec variant = Variant(spec, check, flavours), base = Variant(control, check, flavours);
  variant.control = CheckKernel(spec.control, check);
  base.control.clear();
  matrix.kernels.emplace(variant.control, std::move(base));
  matrix.kernels.insert_or_assign(CheckKernel(kernel, check), std::move(variant));
}

}  // namespace

void LeaveOutTheAudit(Matrix& matrix) {
  for (Cell& cell : matrix.cells) cell.audit = false;
}

void AddChecks(Matrix& matrix, const std::vector<std::string>& checks,
               const std::filesystem::path& flavours) {
  for (Cell& cell : matrix.cells) {
    if (IsBaseCopy(cell)) continue;
    cell.checks = checks;
    if (cell.audit) std::erase(cell.checks, kAuditCheck);
    if (cell.audit == true) cell.checks.insert(cell.checks.begin(), kAuditCheck);
    for (const std::string& check : cell.checks) {
      for (const Arm& arm : cell.arms) AddCheckKernels(arm.kernel, check, flavours, matrix);
    }
  }
}

std::vector<std::string> KernelsOf(const Cell& cell, const Matrix& matrix) {
  std::vector<std::string> kernels;
  for (const Arm& arm : cell.arms) {
    kernels.push_back(arm.kernel);
    for (const std::string& check : cell.checks) {
      const auto variant = matrix.kernels.find(CheckKernel(arm.kernel, check));
      if (variant != matrix.kernels.end() && !variant->second.control.empty())
        kernels.push_back(variant->first);
    }
  }
  return kernels;
}

std::vector<std::string> CaveatsOfChecks(const Results& run) {
  std::vector<std::string> caveats;
  for (const Trial& trial : run.trials) {
    const Fault* fault = FaultOfKind(trial, {Fault::Kind::kUnaudited});
    if (fault == nullptr) continue;
    caveats.push_back(fmt::format("the scheduler was not audited ({})", fault->title));
    break;
  }
  std::set<std::string> dropped;
  for (const KernelRecord& kernel : run.kernels)
    dropped.insert(kernel.dropped_rules.begin(), kernel.dropped_rules.end());
  if (!dropped.empty()) {
    caveats.push_back(fmt::format("{} of the auditor's rules {} dropped", dropped.size(),
                                  dropped.size() == 1 ? "was" : "were"));
  }
  return caveats;
}

}  // namespace kverdict
