#include "run/interpret.h"

#include <gtest/gtest.h>

#include "matrix/testing.h"

namespace kverdict {
namespace {

// How many of a boot's three trials are kept, if each prints that on the console.
std::size_t Kept(const std::array<std::string, 3>& printed) {
  const MatrixFolder folder;
  const Matrix matrix =
      folder.Load("tests: {t: {jobs: {j: {run: cpuburner}}, accept: [j.cpus < 2]}}");
  const Cell& cell = matrix.cells.at(0);
  BootPlan plan{kSubject};
  std::vector<Scenario> scenarios;
  BootOutput output{.report = guest::EncodeReady("6.12", cell.arms[0].machine.shape.vcpus)};
  for (std::size_t i = 0; i < printed.size(); ++i) {
    plan.trials.push_back({.id = std::to_string(i), .cell = &cell, .kernel = kSubject});
    scenarios.push_back(Instantiate(cell.arms[0], i));
    output.console += "<4>" + std::string(guest::kTrialMarker) + std::to_string(i) + '\n';
    output.console += printed.at(i);
    output.report += guest::EncodeBegin() + guest::EncodeResult({});
  }
  output.report += guest::EncodeDone();
  const KernelLookup lookup{.decode = std::identity(),
                            .source = [](const std::string&) { return std::nullopt; }};
  return Interpret(plan, scenarios, output, lookup).size();
}

TEST(InterpretTest, TrialsAfterLockdepOrKasanHasStoppedAreLeftOut) {
  const std::string lockdep = "<4>WARNING: possible recursive locking detected\n";
  const std::string kasan = "<3>BUG: KASAN: slab-use-after-free in f+0x1/0x2\n";
  const std::string warning = "<4>WARNING: CPU: 0 PID: 1 at kernel/f.c:1 f+0x1/0x2\n";
  const std::string cut = "<4>------------[ cut here ]------------\n";
  EXPECT_EQ(Kept({warning, "", ""}), 3);
  EXPECT_EQ(Kept({lockdep, "", ""}), 1);
  EXPECT_EQ(Kept({"", kasan, ""}), 2);
  EXPECT_EQ(Kept({cut + "<4>DEBUG_LOCKS_WARN_ON(!hlock)\n" + warning, "", ""}), 1);
  EXPECT_EQ(Kept({lockdep, warning, ""}), 2) << "no splat is dropped";
}

}  // namespace
}  // namespace kverdict
