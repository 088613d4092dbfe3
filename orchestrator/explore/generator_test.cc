#include "explore/generator.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "explore/corpus.h"
#include "explore/shrink.h"
#include "matrix/matrix.h"
#include "util/files.h"

namespace kverdict {
namespace {

const Guidance kGuidance{
    {"pick_task_fair"}, {"ttwu.isra.0"}, {}, {{"cpu.headroom", {"30.00 5.00"}}}};

Sketch SketchAt(std::uint64_t seed) {
  Dice dice(seed);
  Sketch sketch = DrawSketch(DrawGuest(dice), kGuidance, dice);
  for (int i = dice.Below(5); i > 0; --i) sketch = Mutate(sketch, kGuidance, dice);
  return sketch;
}

RC_GTEST_PROP(Generator, WritesValidMatrices, (std::uint64_t seed)) {
  const TempDir folder;
  const Sketch sketch = SketchAt(seed);
  WriteFileAtomically(folder.path() / "m.yaml",
                      "kernels: {subject: {auditor: true}}\ntests:\n" + TestYaml("one", sketch));
  const Matrix matrix = LoadMatrix({folder.path() / "m.yaml"},
                                   {BUILD "/libexec/kverdict", BUILD "/share/kverdict/kernels"});
  RC_ASSERT(std::ssize(Instantiate(matrix.cells.at(0).arms.at(0), 0).trial.steps) >=
            CountSteps(sketch));
  RC_ASSERT(sketch == SketchAt(seed));
}

RC_GTEST_PROP(Shrink, LeavesOnlyTheStepsThatMatter, (std::uint64_t seed)) {
  Sketch sketch = SketchAt(seed);
  const SketchStep first = {"write: /first, value: 1"}, second = {"write: /second, value: 1"};
  sketch.steps.insert(sketch.steps.begin() + *rc::gen::inRange<int>(0, int(sketch.steps.size())),
                      first);
  sketch.steps.push_back(second);
  const auto test = [&](std::span<const Sketch> sketches) {
    std::vector<bool> shown;
    for (const Sketch& one : sketches)
      shown.push_back(
          std::ranges::count(one.steps, first) + std::ranges::count(one.steps, second) == 2);
    return shown;
  };
  const Sketch least =
      Shrink(sketch, test, [](const Sketch&, int tests) { return tests == 16; }).back();
  RC_ASSERT(least.steps == (std::vector{first, second}));
  RC_ASSERT(least.jobs.empty() && least.cgroups.empty() && least.stalls.empty());
}

TEST(Corpus, KeepsScenariosAndLeavesOtherFilesAlone) {
  const TempDir folder;
  WriteFileAtomically(folder.path() / "notes.txt", "mine");
  WriteFileAtomically(folder.path() / "0123456789abcdef.scenario", "{damaged");
  AddToCorpus({SketchAt(1), SketchAt(2)}, folder.path());
  EXPECT_THAT(LoadCorpus(folder.path()), testing::UnorderedElementsAre(SketchAt(1), SketchAt(2)));
  EXPECT_EQ(ReadFile(folder.path() / "notes.txt"), "mine");
}

TEST(Generator, AimsAtWhatTheChangedCodeIsAbout) {
  EXPECT_THAT(AreasSuggestedBy({"dl_server_stop"}),
              testing::ElementsAre(Area::kDeadline, Area::kServer));
}

}  // namespace
}  // namespace kverdict
