#include "judge/base_copies.h"

#include <algorithm>

namespace kverdict {

Matrix WithBaseCopies(Matrix with, const Matrix& without) {
  std::map<std::string, std::string> counterparts;  // Of each kernel that has the series.
  for (const auto& [name, spec] : without.kernels) {
    KernelSpec& patched = with.kernels.at(name);
    if (patched.patches == spec.patches && patched.scheduler == spec.scheduler) {
      patched.control.clear();  // Whatever it does, the series is not to blame.
      continue;
    }
    patched.control = name == kSubject ? kBase : name + std::string(kBaseCopySuffix);
    counterparts[name] = patched.control;
    with.kernels.emplace(patched.control, spec).first->second.control.clear();
  }
  std::vector<Cell> copies;
  for (Cell& cell : with.cells) {
    const auto has_series = [&](const Arm& arm) { return counterparts.contains(arm.kernel); };
    if (std::ranges::none_of(cell.arms, has_series)) {
      cell.obstacle = "none of its arms runs a kernel with the series";
      continue;
    }
    // A test of cost that has an arm on the base makes that comparison itself.
    if (cell.arms[0].machine.shape.counted &&
        std::ranges::count(cell.arms, kBase, &Arm::kernel) > 0)
      continue;
    Cell& copy = copies.emplace_back(cell);
    copy.seed_name = cell.id;
    copy.id += kBaseCopySuffix;
    for (Arm& arm : copy.arms) {
      if (has_series(arm)) arm.kernel = counterparts.at(arm.kernel);
    }
  }
  std::ranges::move(copies, std::back_inserter(with.cells));
  return with;
}

std::string ShownName(const Cell& cell, const Arm& arm) {
  if (!IsBaseCopy(cell)) return arm.name;
  return arm.name == kSubject ? kBase : arm.name + std::string(kBaseCopySuffix);
}

}  // namespace kverdict
