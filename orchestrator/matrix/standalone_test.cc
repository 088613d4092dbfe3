#include "matrix/standalone.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "matrix/testing.h"
#include "matrix/yaml_writer.h"

namespace kverdict {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kEveryKey = R"(
config: debug
kernels: {subject: {patches: fix.patch, make: {W: 1}}}
tests:
  t:
    arms: {before: {kernel: base}, after: {}}
    guest: {vcpus: 4, memory: 100.5M, cgroup: v1, cmdline: [a=b], agent_cpu: 1, topology: {nodes: 2}}
    random: {w: 1..9000, t: 1ms..2s}
    sysctls: {kernel.x: "1 2"}
    sched_features: [NO_A, B]
    debugfs: {sched/c: 5, sched/features: D}
    files: fix.patch
    needs: {files: [g.0/cpu.stat], mode: [virtual, kvm]}
    splats: {allow: 'a\d', deny: 'b: #'}
    artifacts: [out/trace.dat]
    cgroups:
      g: {count: 2, quota: "${t}", period: 1s, weight: "${w}", cpus: 1-2}
      g.1/late: {deferred: true}
    jobs:
      j: {count: 2, run: [cpuburner, "a b", "", "null"], cgroup: "g.${index}", start: 0..1s, nice: -3}
      s:
        script: |
          x=${seed}; echo "$${x}" # ${t}
            ebizzy
        programs: [./tool, sleep]
        env: {A: "$${B}"}
        parser: ktap
        start: manual
        background: true
        policy: deadline
        runtime: 1ms
        period: 3ms
        metrics: {a: {pattern: '(\d+)', unit: s, pick: max}, b: {json: x.y, unit: "%"}}
      k: {selftest: cgroup/test_cpu}
      own: {run: ./tool -x, may_fail: true}
    probes: {p: {read: "/proc/{pid}/stat", job: own, key: x, unit: us, level: true}}
    steps:
      - choose: [{start: s}, {sleep: 0..5ms}, {window: rare, for: 1ms}]
      - {repeat: 2, steps: [{offline: 2-3, may_fail: true}, {read: /a, as: seen, unit: ms}]}
      - {write: /sys/devices/system/cpu/cpu9/online, value: 1, errno: ENOENT}
      - {set: {g: {quota: max}}}
      - {read: g.0/cpu.stat, key: a, expect: ""}
      - {read: /b, matches: '^$'}
      - {until: /c, is: ">= 1"}
      - {until: /c, key: k, is: "== <", timeout: 1s}
      - {begin: open}
      - {create: g.1/late}
      - {move: j, to: /}
      - {tune: j.0, policy: rr, priority: 7, cpus: last}
      - {signal: own, with: STOP}
      - {wait: k, timeout: 1min}
      - {stop: j}
      - {remove: g.1/late}
      - {at: 1h}
    accept:
      - {check: always after.s.a < 1s, why: a reason, needs: kvm}
      - always after.rare.system.idle < 5%
      - after.j.0.cpus < before.j.0.cpus
)";

class Standalone : public testing::Test, public MatrixFolder {
 protected:
  Standalone() {
    for (const char* name :
         {"forkbuild", "hotpath", "hotplug-loop", "ping-pong", "schedcalls", "taskmix"}) {
      Write(fs::path("workloads") / name, name);
    }
    Write("fix.patch", "");
    fs::permissions(Write("tool", "#!/bin/sh\n"), fs::perms::owner_all);
  }

  static auto Built(const Matrix& matrix, const std::string& kernel) {
    const KernelSpec& spec = matrix.kernels.at(kernel);
    return std::tuple(spec.source, spec.patches, spec.config, spec.make, spec.control.empty());
  }

  void ExpectRoundTrip(const Matrix& matrix, const Cell& cell, const Arm& arm, std::uint64_t seed,
                       const fs::path& flavours) {
    const std::string yaml = ToYaml(MakeStandalone(matrix, cell, arm, seed));
    SCOPED_TRACE(yaml);
    const Matrix again =
        LoadMatrix({Write("sub/again.yaml", yaml)}, {path() / "workloads", flavours});
    const Arm& loaded = again.cells.at(0).arms.at(0);
    const Scenario was = Instantiate(arm, seed), is = Instantiate(loaded, seed + 1);
    EXPECT_TRUE(is.trial == was.trial);
    EXPECT_TRUE(loaded.machine == arm.machine);
    EXPECT_TRUE(Built(again, loaded.kernel) == Built(matrix, arm.kernel));
    EXPECT_EQ(is.payload.workloads, was.payload.workloads);
    EXPECT_EQ(is.payload.selftests, was.payload.selftests);
    EXPECT_EQ(is.payload.programs.size(), was.payload.programs.size());
    EXPECT_EQ(is.payload.files, was.payload.files);
    EXPECT_EQ(is.payload.shell, was.payload.shell);
    EXPECT_TRUE(is.probes == was.probes);
    const auto job = [](const JobReading& one) {
      return std::tie(one.format, one.extractions, one.may_fail);
    };
    const auto step = [](const StepReading& one) {
      return std::tie(one.error, one.equals, one.matches, one.metric, one.part);
    };
    EXPECT_TRUE(std::ranges::equal(is.jobs, was.jobs, {}, job, job));
    EXPECT_TRUE(std::ranges::equal(is.steps, was.steps, {}, step, step));
  }
};

TEST_F(Standalone, EveryKeyComesBack) {
  const Matrix matrix = Load(kEveryKey);
  for (std::uint64_t seed = 0; seed < 12 && !HasFailure(); ++seed) {
    const Cell& cell = matrix.cells[0];
    ExpectRoundTrip(matrix, cell, cell.arms[seed % 2], seed << 48, path() / "flavours");
  }
}

TEST_F(Standalone, EveryShippedTrialComesBack) {
  const fs::path flavours = fs::canonical("../../kernels");
  std::uint64_t seed = 0;
  std::set<std::pair<std::string, std::string>> tried;
  for (const auto& file : fs::directory_iterator("../../matrices")) {
    if (file.path().extension() != ".yaml") continue;
    const Matrix matrix = LoadMatrix({file.path()}, {path() / "workloads", flavours});
    for (const Cell& cell : matrix.cells) {
      for (const Arm& arm : cell.arms) {
        if (!cell.obstacle.empty() || !tried.emplace(cell.written_name, arm.name).second) continue;
        ExpectRoundTrip(matrix, cell, arm, ++seed, flavours);
        ASSERT_FALSE(HasFailure()) << cell.id;
      }
    }
  }
  EXPECT_GT(tried.size(), 100);
}

TEST_F(Standalone, KeepsTheCriteriaThatOneTrialDecides) {
  const Matrix matrix = Load(R"(tests:
  t:
    arms: {a: {}, b: {}}
    jobs: {j: {run: cpuburner}}
    accept: [a.j.exit_code == 0, b.j.missed == 0, a.j.cpus < 1, always a.j.share < b.j.share]
)");
  const Cell& cell = matrix.cells[0];
  const Cell alone = Load(ToYaml(MakeStandalone(matrix, cell, cell.arms[0], 5))).cells.at(0);
  EXPECT_THAT(alone.criteria, ElementsAre(testing::Field(&Criterion::text, "a.j.exit_code == 0")));
  EXPECT_EQ(alone.measures.size(), 3);
  EXPECT_EQ(alone.most_rounds, 1);
  EXPECT_EQ(alone.seed, 5);
}

TEST_F(Standalone, AFixedSeedGivesNoEstimate) {
  EXPECT_THAT(Complaint("tests: {t: {seed: 1, accept: system.idle < 5%}}"), HasSubstr("'seed'"));
}

TEST(YamlWriter, AnyTextComesBack) {
  EXPECT_TRUE(rc::check([](bool long_form) {
    const auto pieces = *rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
        "a", " ", "\n", "\n", "\r", "\t", "#", ":", "-", "null", "~", "'", "\"", "\\", "{", ",",
        "*", "µ", "\x1b", "%", "|", ">", "?", "<<"));
    std::string text;
    for (const std::string& piece : pieces) text += piece;
    text.resize(std::min(text.size(), text.find("µ", 6)));
    const NodePtr list =
        MakeList({MakeScalar(text), MakeScalar(std::string(long_form ? 99 : 1, 'x'))});
    const NodePtr read =
        ParseYaml(PrintYaml(MapBuilder().Add("k", list).Add("z", text).Build()), "f");
    RC_ASSERT(FindField(read, "k")->items.at(0)->text == text);
    RC_ASSERT(FindField(read, "z")->text == text);
  }));
}

}  // namespace
}  // namespace kverdict
