// A check runs a cell's arms once more, on a variant of their kernel that looks for faults in
// itself. Such a kernel is slow, so only its splats are judged.
#pragma once

#include "judge/evidence.h"
#include "judge/judge.h"
#include "matrix/matrix.h"
#include "results/results.h"

namespace kverdict {

// The kernel with the auditor. Any other check is named for the config flavour that it adds.
inline constexpr const char* kAuditCheck = "audit";

inline std::string CheckKernel(const std::string& kernel, const std::string& check) {
  return kernel + "+" + check;
}

// The inverse of CheckKernel. Any other kernel is its own.
inline std::string PlainKernel(const std::string& kernel) {
  return kernel.substr(0, kernel.find('+'));
}

inline bool IsCheckKernel(const std::string& kernel) {
  return kernel.find('+') != std::string::npos;
}

// Gives each cell `checks`, and the audit as its `audit` says. Adds the kernels that this takes.
// Only a kernel that is under test and is built from source is checked.
void AddChecks(Matrix& matrix, const std::vector<std::string>& checks,
               const std::filesystem::path& flavours);

// Those of its arms, and of its checks.
std::vector<std::string> KernelsOf(const Cell& cell, const Matrix& matrix);

// What the auditor could not look at.
std::vector<std::string> CaveatsOfChecks(const Results& run);

// Says how many trials on each flavour were cut short. If all were, that rules out a pass.
void JudgeFlavourChecks(const Evidence& evidence, Judgement& judgement);

// Whatever its tests ask for. Call it before AddChecks.
void LeaveOutTheAudit(Matrix& matrix);

}  // namespace kverdict
