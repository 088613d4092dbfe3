#include "vm/machine.h"

#include <gmock/gmock.h>

#include "util/files.h"
#include "util/process.h"

namespace kverdict {
namespace {

std::string XmlFor(Mode mode, const Topology& topology = {},
                   Architecture architecture = Architecture::kX86) {
  return DomainXml({.kernel = "/kernel",
                    .initramfs = "/initramfs",
                    .shape = {.architecture = architecture},
                    .mode = mode},
                   {.vcpus = {4, 5, 6, 7}, .emulator = {3}, .topology = topology},
                   {.name = "guest",
                    .emulator = "/qemu",
                    .device_tree = "/tree",
                    .console = "/console",
                    .results = "/results",
                    .liveness = "/liveness",
                    .preload = {"/one.so", "/two.so"},
                    .owner = "+1:+1"});
}

TEST(MachineTest, OnlyAKvmGuestIsToldThatItsCoresAreDedicated) {
  EXPECT_THAT(XmlFor(Mode::kKvm), testing::HasSubstr(R"(<hint-dedicated state="on")"));
  EXPECT_THAT(XmlFor(Mode::kKvm), testing::HasSubstr(R"(<vcpupin vcpu="3" cpuset="7")"));
  for (const Mode mode : {Mode::kTcg, Mode::kVirtual}) {
    EXPECT_THAT(XmlFor(mode), testing::Not(testing::HasSubstr("<kvm")));
  }
}

TEST(MachineTest, EveryDomainFitsLibvirtsSchema) {
  const TempDir folder;
  const fs::path file = folder.path() / "domain.xml";
  for (const Mode mode : {Mode::kKvm, Mode::kTcg, Mode::kVirtual}) {
    for (const Topology& topology : {Topology{}, Topology{.nodes = 2, .caches = 2, .threads = 2}}) {
      for (std::size_t i = 0; i < (mode == Mode::kKvm ? 1 : kArchitectureNames.size()); ++i) {
        WriteFileAtomically(file, XmlFor(mode, topology, Architecture(i)));
        const Finished check = Execute({.argv = {"virt-xml-validate", file, "domain"}});
        EXPECT_EQ(check.status, 0) << check.err << ReadFile(file);
      }
    }
  }
}

}  // namespace
}  // namespace kverdict
