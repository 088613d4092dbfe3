#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <boost/algorithm/string/replace.hpp>

#include "matrix/testing.h"

namespace kverdict {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kSketch = R"(version: 1
guest: {vcpus: 8, memory: 256M}
tests:
  quota:
    axes: {threads: [8, 64]}
    arms:
      before: {kernel: base}
      after: {kernel: subject}
    cgroups:
      limited: {cpu.max: 50000 100000}
    jobs:
      work: {cgroup: limited, start: 0..100ms, run: "ebizzy -t ${threads} -S 20"}
    given:
      - before.limited.quota_ratio > 1.15
    accept:
      - after.work.cpu_time < 0.9 * before.work.cpu_time
)";

std::string Edited(const std::string& from, const std::string& to) {
  return boost::replace_first_copy(std::string(kSketch), from, to);
}

class MatrixTest : public testing::Test, public MatrixFolder {
 protected:
  guest::Trial TrialOf(std::string_view yaml, std::uint64_t seed = 1) {
    return Instantiate(Load(yaml).cells.at(0).arms.at(0), seed).trial;
  }
};

TEST_F(MatrixTest, ExpandsAxesAndArms) {
  const Matrix matrix = Load(kSketch);
  ASSERT_EQ(matrix.cells.size(), 2);
  const Cell& cell = matrix.cells[1];
  EXPECT_EQ(cell.id, "quota/threads=64");
  EXPECT_EQ(cell.arms[0].kernel, "base");
  EXPECT_EQ(cell.arms[1].machine.shape.vcpus, 8);
  EXPECT_EQ(cell.fewest_rounds, 4);
  const guest::Trial trial = Instantiate(cell.arms[1], 1).trial;
  EXPECT_THAT(trial.jobs[0].argv, ElementsAre("ebizzy", "-t", "64", "-S", "20"));
  EXPECT_THAT(trial.cgroups[0].settings,
              ElementsAre(guest::Setting{"/sys/fs/cgroup/limited/cpu.max", "50000 100000"}));
}

TEST_F(MatrixTest, ArmsDrawAlikeAndSeedsDoNot) {
  const Cell cell = Load(kSketch).cells[0];
  EXPECT_EQ(Instantiate(cell.arms[0], 1).trial, Instantiate(cell.arms[1], 1).trial);
  EXPECT_NE(Instantiate(cell.arms[0], 1).trial.jobs[0].start,
            Instantiate(cell.arms[0], 2).trial.jobs[0].start);
}

TEST_F(MatrixTest, StallsNeedAnAuditedRun) {
  const std::string test = "tests: {t: {stalls: {one_in: 9, for: 1ms}, measure: system.idle}}\n";
  EXPECT_THAT(Complaint(test), ::testing::HasSubstr("'stalls' needs the auditor"));
  EXPECT_TRUE(Instantiate(Load("audit: true\n" + test).cells[0].arms[0], 1).trial.stalls);
}

TEST_F(MatrixTest, ErrorsNameThePlaceAndTheNearestName) {
  EXPECT_EQ(Complaint(Edited("quota_ratio", "quota_ration")),
            "m.yaml:14:9: unknown metric 'before.limited.quota_ration'\n"
            "    did you mean 'before.limited.quota_ratio'?");
  const std::vector<std::array<std::string, 3>> cases = {
      {"accept:", "acept:", "15:5: unknown key 'acept' in a test\n    did you mean 'accept'?"},
      {"kernel: base", "kernel: bsae", "7:24: unknown kernel 'bsae'\n    did you mean 'base'?"},
      {"100ms", "100mss", "unknown unit 'mss'\n    the units are %, h, min, ms"},
      {"256M", "256", "has no unit"},
      {"after: {", "before: {", "8:7: duplicate key 'before'"},
      {"given:", "ACCEPT:", "duplicate key 'accept'"},
      {"cgroup: limited", "cgroup: limted", "did you mean 'limited'?"},
      {"cpu.max:", "cpu.mxa:", "did you mean 'cpu.max'?"},
      {"cpu.max:", "cpu.shares:", "cgroup v2 has no 'cpu.shares'"},
      {"${threads}", "${thread}", "did you mean 'threads'?"},
      {"ebizzy", "ebizy", "did you mean 'ebizzy'?"},
      {"-S 20", "-S 20 > out", "use 'script'"},
      {"before.limited", "limited", "does not say of which arm"},
      {"0.9 * before.work.cpu_time", "5", "give times a unit"},
      {"work:", "limited:", "the name 'limited' is taken"},
      {"version: 1", "version: 2", "version '2' is not known"},
      {"    given", "    trials: 2\n    given", "at least 3 trials"},
      {"accept:", "measure: []\n    xfail:", "expected a single value"}};
  for (const auto& [from, to, complaint] : cases) {
    EXPECT_THAT(Complaint(Edited(from, to)), HasSubstr(complaint)) << to;
  }
  EXPECT_THAT(Complaint("tests: {t: {jobs: {j: {run: cpuburner}}}}"),
              HasSubstr("1:9: the test 't' judges and measures nothing"));
}

TEST_F(MatrixTest, ReadsFilesAsPeopleSaveThem) {
  const guest::Trial clean = TrialOf(kSketch);
  EXPECT_EQ(TrialOf(boost::replace_all_copy(std::string(kSketch), "\n", "\r\n\r\n")), clean);
  EXPECT_EQ(TrialOf("\xef\xbb\xbf---\n" + std::string(kSketch) + "---\n"), clean);
  EXPECT_EQ(TrialOf(Edited("cgroups", "CGroups")), clean);
  EXPECT_THAT(Complaint("```yaml\n" + std::string(kSketch) + "```\n"), HasSubstr("Markdown"));
  EXPECT_THAT(Complaint(Edited("version: ", "version:\u00a0")), HasSubstr("line 1 has a no-break"));
}

TEST_F(MatrixTest, RefusesWhatIsPastALimit) {
  std::string bomb = "anchors:\n  a0: &a0 [x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 30; ++i) {
    bomb += fmt::format("  a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  }
  EXPECT_THAT(Complaint(bomb), HasSubstr("aliases expand past"));
  EXPECT_THAT(Complaint("anchors: &a [*a]"), HasSubstr("inside its own anchor"));
  EXPECT_THAT(Complaint(std::string(kSketch) + std::string(1 << 20, '#')), HasSubstr("limit"));
  EXPECT_THAT(Complaint(std::string(5000, '[')), HasSubstr("nested deeper"));
  std::string axes;
  for (int i = 0; i < 70; ++i) axes += fmt::format("a{}: [1, 2], ", i);
  EXPECT_THAT(Complaint(Edited("threads: [", axes + "threads: [")), HasSubstr("limit of 10000"));
  EXPECT_THAT(Complaint(Edited("axes: {threads: [8, 64]}", "params: {threads: 'x${threads}'}")),
              HasSubstr("expand without end"));
  Write("other.yaml", "include: m.yaml");
  EXPECT_THAT(Complaint("include: other.yaml"), HasSubstr("m.yaml -> other.yaml -> m.yaml"));
}

TEST_F(MatrixTest, RefusesWhatMultipliesPastALimit) {
  const auto test = [](const std::string& keys) {
    return "tests: {t: {measure: system.idle, " + keys + "}}";
  };
  const std::string ten = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]";
  EXPECT_THAT(
      Complaint(test(fmt::format("trials: 1000, axes: {{a: {0}, b: {0}, c: {0}, d: {0}}}", ten))),
      HasSubstr("limit of 1000000 trials"));
  EXPECT_THAT(Complaint(test("params: {x: " + std::string(100'000, 'x') +
                             "}, steps: {repeat: 20000, steps: {write: /a, value: '${x}'}}")),
              HasSubstr("limit of 4 million values in a trial"));
  EXPECT_THAT(Complaint(test("steps: {repeat: 20000, steps: {repeat: 20000, steps: []}}")),
              HasSubstr("limit of 20000 steps"));
}

TEST_F(MatrixTest, AChainOfKernelsIsLongOrRefused) {
  const auto chain = [](int length, const std::string& more) {
    std::string yaml = "kernels:\n";
    for (int i = 0; i < length; ++i)
      yaml += fmt::format("  k{}: {{like: k{}{}}}\n", i, i + 1, more);
    return fmt::format("{}  k{}: {{make: W=1}}\n{}", yaml, length, kSketch);
  };
  EXPECT_THAT(Load(chain(4000, "")).kernels.at("k0").make, ElementsAre("W=1"));
  EXPECT_THAT(Complaint(chain(5001, "")), HasSubstr("limit of 5000 kernels"));
  EXPECT_THAT(Complaint(chain(600, ", make: V=1")), HasSubstr("limit of 500 series"));
  const std::string sketch(kSketch);
  EXPECT_THAT(Complaint("kernels: {a: {like: b}, b: {like: a}}\n" + sketch),
              HasSubstr("like itself"));
  EXPECT_THAT(Complaint("kernels: {a: {like: b}, b: {base: a}}\n" + sketch), HasSubstr("own base"));
}

TEST_F(MatrixTest, AddsIsADefaultOnlyInItsOwnFile) {
  Write("inner.yaml", kSketch);
  const Matrix matrix =
      Load("adds: cpu.headroom\ninclude: {file: inner.yaml, prefix: in}\n" + std::string(kSketch));
  EXPECT_EQ(matrix.cells.front().test, "in-quota");
  EXPECT_EQ(matrix.cells.front().written_name, "quota");
  EXPECT_EQ(matrix.cells.front().adds, "");
  EXPECT_EQ(matrix.cells.back().adds, "cpu.headroom");
}

TEST_F(MatrixTest, ArtifactsAreNamedAfterTheirFileAndJob) {
  const auto test = [](const std::string& artifacts) {
    return "tests: {t: {measure: system.idle, artifacts: " + artifacts +
           ", jobs: {j: {count: 2, run: cpuburner, artifacts: 'out${index}'}}}}";
  };
  EXPECT_EQ(TrialOf(test("[/proc/schedstat, {log: a/b}]")).artifacts,
            (std::map<std::string, std::string>{{"j.0.out0", "/work/out0"},
                                                {"j.1.out1", "/work/out1"},
                                                {"log", "/work/a/b"},
                                                {"schedstat", "/proc/schedstat"}}));
  EXPECT_THAT(Complaint(test("[a/x, b/x]")), HasSubstr("two artifacts are named 'x'"));
  EXPECT_THAT(Complaint(test("{../x: y}")), HasSubstr("cannot name an artifact"));
}

TEST_F(MatrixTest, PathsAreRelativeToTheFileThatNamesThem) {
  Write("sub/fix.patch", "");
  Write("sub/inner.yaml", "kernels: {subject: {patches: fix.patch}}\n" + std::string(kSketch));
  const Matrix matrix = Load("include: [{file: sub/inner.yaml, prefix: in}]");
  EXPECT_EQ(matrix.cells[0].test, "in-quota");
  EXPECT_EQ(matrix.cells[0].arms[1].kernel, "in-subject");
  EXPECT_THAT(matrix.kernels.at("in-subject").patches,
              ElementsAre(fs::canonical(path() / "sub/fix.patch")));
  EXPECT_TRUE(matrix.kernels.at(matrix.kernels.at("in-subject").control).patches.empty());
}

TEST_F(MatrixTest, RebindingKeepsAKernelOnTrialAndReachesThoseLikeIt) {
  Write("fix.patch", "");
  const std::string yaml =
      "kernels: {subject: {patches: fix.patch}, checked: {like: subject, config: debug}}\n" +
      std::string(kSketch);
  const Matrix plain = Load(yaml);
  EXPECT_EQ(plain.kernels.at("checked").patches.size(), 1);
  const KernelSpec& control = plain.kernels.at(plain.kernels.at("checked").control);
  EXPECT_TRUE(control.patches.empty());
  EXPECT_EQ(control.config.size(), 1);

  const Matrix rebound = Load(yaml, {.rebound = {{"subject", "base"}}});
  EXPECT_TRUE(rebound.kernels.at("subject").patches.empty());
  EXPECT_TRUE(rebound.kernels.at("checked").patches.empty());
  EXPECT_EQ(rebound.kernels.at("subject").control, "base");
  EXPECT_THROW(Load(yaml, {.rebound = {{"subject", "nobody"}}}), InputError);
}

TEST_F(MatrixTest, AnotherSourceReachesTheKernelsThatShareTheBases) {
  const Matrix matrix = Load("kernels: {old: {source: linux-source-6.1}}\n" + std::string(kSketch),
                             {.source = ParseSource("linux-source-7.3")});
  EXPECT_EQ(matrix.kernels.at("base").source.name, "linux-source-7.3");
  EXPECT_EQ(matrix.kernels.at("subject").source.name, "linux-source-7.3");
  EXPECT_EQ(matrix.kernels.at("old").source.name, "linux-source-6.1");
}

TEST_F(MatrixTest, OnlyTakesTestsAndCells) {
  EXPECT_EQ(Load(kSketch, {.only = {"quota/threads=8"}}).cells.size(), 1);
  EXPECT_THROW(Load(kSketch, {.only = {"quot"}}), InputError);
}

TEST_F(MatrixTest, SpellsKnobsForEitherCgroupVersion) {
  const auto settings = [&](const char* version) {
    std::string all;
    const guest::Trial trial =
        TrialOf(fmt::format("tests: {{t: {{guest: {{cgroup: {}}}, measure: a.cpus, "
                            "cgroups: {{a: {{quota: 5ms, period: 1s, weight: 200}}}}}}}}",
                            version));
    for (const auto& [file, value] : trial.cgroups[0].settings) {
      all += fmt::format("{}={};", fs::path(file).filename().string(), value);
    }
    return all;
  };
  EXPECT_EQ(settings("v2"), "cpu.max=5000 1000000;cpu.weight=200;");
  EXPECT_EQ(settings("v1"), "cpu.cfs_period_us=1000000;cpu.cfs_quota_us=5000;cpu.shares=2048;");
}

TEST_F(MatrixTest, WritesOutCountsAndLoops) {
  const guest::Trial trial = TrialOf(R"(tests:
  t:
    cgroups: {g: {count: 2}}
    jobs: {j: {count: 2, cgroup: "g.${index}", cpus: "${index}", run: "cpuburner 'a b' c\\ d"}}
    steps:
      - each: {t: [1ms, 2ms]}
        steps: {repeat: 2, steps: {sleep: "${t}"}}
      - stop: j
    measure: max(j.*.cpus)
)");
  const auto second = std::ranges::find(trial.jobs, "j.1", &guest::Job::name);
  EXPECT_EQ(second->cgroup, "g.1");
  EXPECT_THAT(second->scheduling.cpus, ElementsAre(1));
  EXPECT_THAT(second->argv, ElementsAre("cpuburner", "a b", "c d"));
  ASSERT_EQ(trial.steps.size(), 6);
  EXPECT_EQ(trial.steps[1].duration, 1ms);
  EXPECT_EQ(trial.steps[2].duration, 2ms);
  EXPECT_EQ(trial.steps[5].job, "j.1");
}

TEST_F(MatrixTest, ACriterionKnowsWhichOfItsMetricsAreSpeeds) {
  const Cell cell = Load(R"(tests:
  t:
    arms: {a: {}, b: {}}
    jobs:
      e: {run: ebizzy}
      s: {script: "true", parser: stress-ng}
    accept:
      - a.e.records_per_second > 1.03 * b.e.records_per_second
      - a.s.cpu.bogo_ops / a.s.cpu.real > 1 / 1s
      - a.e.cpu_time < 1s
)")
                        .cells.at(0);
  EXPECT_THAT(cell.criteria[0].speeds, ElementsAre("e.records_per_second"));
  EXPECT_THAT(cell.criteria[1].speeds, ElementsAre("s.cpu.bogo_ops"));
  EXPECT_THAT(cell.criteria[2].speeds, ElementsAre());
}

TEST_F(MatrixTest, TakesOnlyAnArchitectureThatItKnows) {
  const std::string sketch(kSketch);
  EXPECT_EQ(Complaint("arch: x86_64\nkernels: {base: {arch: X86_64}}\n" + sketch), "");
  EXPECT_THAT(Complaint("arch: vax\n" + sketch), HasSubstr("1:7: unknown architecture 'vax'"));
  EXPECT_THAT(Complaint("kernels: {k: {arch: vax}}\n" + sketch), HasSubstr("architecture 'vax'"));
}

TEST_F(MatrixTest, AParserIsToldHowItsProgramWasStarted) {
  fs::permissions(Write("wrapper", "#!/bin/sh\ncyclictest -N"), fs::perms::owner_all);
  for (const auto& [job, part] : std::map<std::string, std::string>{
           {"run: [sh, -c, 'cyclictest -qN']", "cyclictest -qN"},
           {"script: cyclictest $X, env: {X: --nsecs}", "X=--nsecs\ncyclictest $X"},
           {"run: ./wrapper", "cyclictest -N"}}) {
    const Matrix matrix =
        Load("tests: {t: {measure: j.cycles, jobs: {j: {parser: cyclictest, " + job + "}}}}");
    EXPECT_THAT(Instantiate(matrix.cells[0].arms[0], 1).jobs[0].command, HasSubstr(part));
  }
}

TEST_F(MatrixTest, AnyDamageLoadsOrIsBadInput) {
  EXPECT_TRUE(rc::check([&] {
    std::string text(kSketch);
    const auto at = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()));
    text.replace(
        at, *rc::gen::inRange(0, 9),
        *rc::gen::container<std::string>(rc::gen::elementOf(std::string("{}[]:,-*&$ \n'a0"))));
    const std::string complaint = Complaint(text);
    RC_ASSERT(complaint.empty() || complaint.starts_with("m.yaml"));
  }));
}

TEST_F(MatrixTest, AnAxisNamedArchBuildsEachKernelForEachArchitecture) {
  const Matrix matrix = Load(Edited("threads: [8, 64]", "threads: [8], arch: [x86_64, AArch64]"));
  EXPECT_EQ(matrix.cells.at(0).arms.at(1).kernel, "subject");
  const Arm& arm = matrix.cells.at(1).arms.at(1);
  EXPECT_EQ(arm.machine.shape.architecture, Architecture::kArm64);
  const KernelSpec& kernel = matrix.kernels.at(arm.kernel);
  EXPECT_EQ(kernel.architecture, Architecture::kArm64);
  EXPECT_EQ(kernel.control, matrix.cells.at(1).arms.at(0).kernel);
}

TEST_F(MatrixTest, CapacitiesAreDealtOutEvenly) {
  const auto with = [](const std::string& capacities) {
    return Edited("memory: 256M", "topology: {capacities: " + capacities + "}");
  };
  EXPECT_THAT(Load(with("[400, 1024]")).cells[0].arms[0].machine.shape.topology.value().capacities,
              ElementsAre(400, 400, 400, 400, 1024, 1024, 1024, 1024));
  EXPECT_THAT(Complaint(with("[1, 2, 1024]")), HasSubstr("do not divide evenly among 3"));
  EXPECT_THAT(Complaint(with("[1, 2]")), HasSubstr("must be 1024"));
}

TEST_F(MatrixTest, ASchedulerIsCheckedAgainstTheSameKernelWithoutIt) {
  const std::string sketch(kSketch);
  const Matrix matrix = Load("kernels: {k: {scheduler: SCX_simple -f}}\n" + sketch);
  const KernelSpec& kernel = matrix.kernels.at("k");
  EXPECT_THAT(kernel.scheduler.value().Command(), ElementsAre("scx_simple", "-f"));
  EXPECT_FALSE(matrix.kernels.at(kernel.control).scheduler);
  EXPECT_THAT(Complaint("kernels: {k: {scheduler: mine}}\n" + sketch), HasSubstr("is ./mine"));
}

}  // namespace
}  // namespace kverdict
