#include "matrix/matrix.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "matrix/document.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr std::size_t kMostCells = 10000;

void SelectCells(const std::vector<std::string>& only, std::vector<Cell>& cells) {
  std::set<std::string> known;
  std::erase_if(cells, [&](const Cell& cell) {
    std::vector<std::string> labels = cell.tags;
    labels.insert(labels.end(), {cell.test, cell.id});
    known.insert(labels.begin(), labels.end());
    return std::ranges::find_first_of(labels, only) == labels.end();
  });
  for (const std::string& name : only) {
    if (known.contains(name)) continue;
    throw InputError(fmt::format("--only: unknown test, cell or tag '{}'", InertLine(name)),
                     DidYouMean(name, {known.begin(), known.end()}));
  }
}

// The name of that kernel, and of its control, as built for another architecture.
std::string KernelOn(Architecture architecture, const std::string& name,
                     std::map<std::string, KernelSpec>& kernels) {
  KernelSpec spec = kernels.at(name);
  if (std::exchange(spec.architecture, architecture) == architecture) return name;
  const std::string suffix = "." + ToString(architecture);
  if (!spec.control.empty()) {
    KernelSpec control = kernels.at(spec.control);
    control.architecture = architecture;
    control.control.clear();
    kernels.emplace(spec.control += suffix, std::move(control));
  }
  return kernels.insert_or_assign(name + suffix, std::move(spec)).first->first;
}

void FollowArchitectureAxis(Cell& cell, std::map<std::string, KernelSpec>& kernels) {
  if (!cell.axes.contains("arch")) return;
  const auto architecture = FindArchitecture(Lower(cell.axes.at("arch")));
  if (!architecture) return;
  for (Arm& arm : cell.arms) {
    arm.kernel = KernelOn(*architecture, arm.kernel, kernels);
    arm.machine.shape.architecture = *architecture;
  }
}

}  // namespace

Matrix LoadMatrix(const std::vector<std::filesystem::path>& files, const MatrixSettings& settings) {
  Document document = ReadDocument(files, settings);
  if (document.tests.empty())
    throw InputError(Location{files.at(0), 1, 1}, "the matrix has no tests");
  if (document.tests.size() > kMostCells) {
    throw InputError(document.tests[kMostCells].where,
                     fmt::format("more tests than the limit of {} cells", kMostCells));
  }
  SourceConditions conditions(settings);
  Matrix matrix{document.title, ResolveKernels(document, settings, conditions)};
  for (TestEntry& test : document.tests) {
    const KernelSpec& subject = matrix.kernels.at(test.kernels->at(kSubject));
    const KernelSpec& base = subject.control.empty() ? subject : matrix.kernels.at(subject.control);
    test.body = conditions.Resolve(test.body, base);
  }
  matrix.source_answers = conditions.answers();
  std::size_t cells = 0;
  for (const TestEntry& test : document.tests) {
    cells += CountCells(test);
    if (cells <= kMostCells) continue;
    throw InputError(test.where, fmt::format("with this test the matrix has {} cells, more than "
                                             "the limit of {}",
                                             cells, kMostCells));
  }
  for (const auto& entry : settings.params) {
    const auto has_it = [&](const TestEntry& test) {
      const NodePtr params = FindField(test.body, "params");
      return params && FindField(params, entry.first);
    };
    if (std::ranges::none_of(document.tests, has_it))
      throw InputError(fmt::format("--param: no test has '{}'", InertLine(entry.first)));
  }
  MatrixUsage usage;
  for (const TestEntry& test : document.tests) {
    std::ranges::move(ExpandTest(test, matrix.kernels, settings, usage),
                      std::back_inserter(matrix.cells));
  }
  for (Cell& cell : matrix.cells) FollowArchitectureAxis(cell, matrix.kernels);
  if (!settings.only.empty()) SelectCells(settings.only, matrix.cells);
  const auto lacks_tag = [&](const Cell& cell) {
    return std::ranges::count(cell.tags, settings.prefer) == 0;
  };
  if (!std::ranges::all_of(matrix.cells, lacks_tag)) std::erase_if(matrix.cells, lacks_tag);
  return matrix;
}

}  // namespace kverdict
