#include "vm/placement.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "util/files.h"

namespace kverdict {
namespace {

// Two nodes of two caches of four cores. CPU n and n + 16 are siblings.
class PlacementTest : public testing::Test {
 protected:
  PlacementTest() {
    Put("sys/devices/system/cpu/online", "0-31");
    Put("sys/devices/system/node/online", "0-1");
    Put("sys/devices/system/node/node0/cpulist", "0-7,16-23");
    Put("sys/devices/system/node/node1/cpulist", "8-15,24-31");
    for (int cpu = 0; cpu < 32; ++cpu) {
      const std::string folder = fmt::format("sys/devices/system/cpu/cpu{}/", cpu);
      const int core = cpu % 16, first = core / 4 * 4;
      Put(folder + "topology/thread_siblings_list", fmt::format("{},{}", core, core + 16));
      Put(folder + "cache/index0/level", "3");
      Put(folder + "cache/index0/shared_cpu_list",
          fmt::format("{}-{},{}-{}", first, first + 3, first + 16, first + 19));
    }
    Put("proc/self/status", "Cpus_allowed_list:\t0-31");
    Put("proc/cpuinfo", "flags\t: fpu svm");
    Put("dev/kvm", "");
    Put("sys/module/kvm_amd/refcnt", "0");
  }

  void Put(const std::string& file, const std::string& text) const {
    WriteFileAtomically(root_.path() / file, text + "\n");
  }
  Host Probed() const { return ProbeHost(root_.path()); }
  Placement Placed(const GuestShape& shape) const {
    return Place(Probed(), shape, Mode::kKvm).value();
  }

  TempDir root_;
};

TEST_F(PlacementTest, AGuestStaysInOneCacheWhereItFits) {
  const Placement small = Placed({.vcpus = 4});
  EXPECT_THAT(small.vcpus, testing::UnorderedElementsAre(12, 13, 14, 15));
  EXPECT_THAT(small.reserved, testing::IsSupersetOf({28, 29, 30, 31}));
  EXPECT_EQ(small.topology, Topology{});
  EXPECT_EQ(Placed({.vcpus = 8}).topology, (Topology{.nodes = 1, .caches = 2}));
}

TEST_F(PlacementTest, ATestMayAskForNodesOrThreads) {
  const Placement nodes = Placed({.vcpus = 2, .topology = Topology{.nodes = 2, .caches = 2}});
  EXPECT_NE(nodes.vcpus[0] / 8, nodes.vcpus[1] / 8);
  EXPECT_THAT(Placed({.vcpus = 2, .topology = Topology{.threads = 2}}).vcpus,
              testing::ElementsAre(15, 31));
}

TEST_F(PlacementTest, IsolatedCpusComeFirstAndTheMaskIsKept) {
  Put("sys/devices/system/cpu/isolated", "1-2,17-18");
  EXPECT_THAT(Placed({.vcpus = 2}).vcpus, testing::UnorderedElementsAre(1, 2));
  Put("proc/self/status", "Cpus_allowed_list:\t4-6");
  EXPECT_THAT(Placed({.vcpus = 2}).emulator, testing::ElementsAre(4));
  EXPECT_THAT(Obstacle(Probed(), {.vcpus = 3}, Mode::kKvm),
              testing::Optional(testing::HasSubstr("4 host cores")));
}

TEST_F(PlacementTest, TwoGuestsNeverShareACpu) {
  const Host host = Probed();
  EXPECT_TRUE(rc::check([&] {
    std::set<int> taken;
    while (const auto next = Place(host, {.vcpus = *rc::gen::inRange(1, 9)},
                                   Mode(*rc::gen::inRange(0, 3)), taken)) {
      for (const int cpu : next->vcpus) RC_ASSERT(next->reserved.contains(cpu));
      for (const int cpu : next->reserved) RC_ASSERT(taken.insert(cpu).second);
    }
  }));
}

TEST_F(PlacementTest, ADeviceAloneIsNotKvm) {
  EXPECT_FALSE(Probed().kvm_obstacle);
  Put("proc/cpuinfo", "flags\t: fpu hypervisor");
  EXPECT_THAT(Probed().kvm_obstacle,
              testing::Optional(testing::HasSubstr("not backed by hardware")));
}

TEST_F(PlacementTest, WarnsOfGovernorsAndBusySiblings) {
  Put("proc/self/status", "Cpus_allowed_list:\t0-3");
  Put("sys/devices/system/cpu/cpu1/cpufreq/scaling_governor", "powersave");
  EXPECT_THAT(NoiseWarnings(Probed(), {{16, 0.9}, {9, 0.9}}),
              testing::ElementsAre(testing::HasSubstr("powersave"),
                                   testing::HasSubstr("CPU 16, SMT siblings")));
}

}  // namespace
}  // namespace kverdict
