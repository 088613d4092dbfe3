#include "judge/checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "judge/base_copies.h"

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

// Why it did not check all that its arm does on the plain kernel, or null.
const Fault* WhatCutItShort(const Trial& check, const Evidence& evidence) {
  using enum Fault::Kind;
  if (Crashed(check)) return FaultOfKind(check, {kSplat});
  const auto& plain = evidence.of(*evidence.CellOf(check)).by_arm[evidence.ArmOf(check)];
  for (const Fault::Kind kind : {kRefusal, kLacking, kJob, kNoLoad}) {
    const auto has = [&](const Trial* one) { return FaultOfKind(*one, {kind}) != nullptr; };
    if (has(&check) && std::ranges::none_of(plain, has)) return FaultOfKind(check, {kind});
  }
  for (const Trial& earlier : evidence.run().trials) {
    if (earlier.position > check.position || earlier.boot != check.boot) continue;
    for (const Fault& fault : earlier.faults) {
      if (fault.origin && StopsItsChecker(*fault.origin)) return &fault;
    }
  }
  return nullptr;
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

void JudgeFlavourChecks(const Evidence& evidence, Judgement& judgement) {
  std::map<std::string, std::vector<const Fault*>> causes_by_flavour;
  for (const Cell& cell : evidence.matrix().cells) {
    for (const Trial* check : evidence.of(cell).checks) {
      const std::string flavour = check->kernel.substr(check->kernel.rfind('+') + 1);
      if (flavour != kAuditCheck)
        causes_by_flavour[flavour].push_back(WhatCutItShort(*check, evidence));
    }
  }
  for (auto& [flavour, causes] : causes_by_flavour) {
    const std::size_t all = causes.size(), whole = std::erase(causes, nullptr);
    if (whole == all) continue;
    judgement.caveats.push_back(
        fmt::format("{} of {} trials on {} were cut short", all - whole, all, flavour));
    if (whole > 0) continue;
    const std::string name = "checked-on-" + flavour;
    judgement.cells.push_back(
        {.id = name,
         .test = name,
         .verdict = Verdict::kInconclusive,
         .reason = "no trial was checked to its end: " + causes.front()->title});
  }
}

}  // namespace kverdict
