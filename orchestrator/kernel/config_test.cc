#include "kernel/config.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace kverdict {
namespace {

TEST(Config, ReadsAFileAsPeopleSaveIt) {
  const std::string clean = "CONFIG_A=y\n# CONFIG_B is not set\nCONFIG_C=\"x y\"\n";
  EXPECT_EQ(FormatConfig(ParseConfig("\xef\xbb\xbf"
                                     "CONFIG_A=y \r\n\r\n# note\r\nCONFIG_B=n\r\nCONFIG_C=\"x y\"",
                                     "f")),
            clean);
  EXPECT_THAT([] { ParseConfig("CONFIG_A=y\nnonsense\n", "f"); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("f:2")));
}

TEST(Config, LinesThatEndInCrAloneAreNotOneComment) {
  EXPECT_THROW(ParseConfig("# note\rCONFIG_A=y\r", "f"), InputError);
}

TEST(Config, WhateverIsReadCanBeWrittenAndReadAgain) {
  EXPECT_TRUE(rc::check([](const std::string& value) {
    std::string once;
    try {
      once = FormatConfig(ParseConfig("CONFIG_A=" + value, "f"));
    } catch (const InputError&) {
      RC_SUCCEED("refused");
    }
    RC_ASSERT(FormatConfig(ParseConfig(once, "f")) == once);
  }));
}

TEST(Config, OtherLetterCaseMeansTheSame) {
  EXPECT_EQ(
      FormatConfig(ParseConfig("# config_psi is not set\nconfig_numa=Y\n#Config_Smp Is Not Set.\n"
                               "CONFIG_SCSI_DC395x=y\n",
                               "f")),
      "# CONFIG_PSI is not set\nCONFIG_NUMA=y\n# CONFIG_SMP is not set\nCONFIG_SCSI_DC395x=y\n");
}

TEST(Config, ACommentThatNearlyTurnsAnOptionOffIsRefused) {
  for (const char* line : {"# CONFIG_PSI not set", "# PSI is not set", "# CONFIG_PSI is unset",
                           "# config_psi isn't set", "# CONFIG_PSI: is not set",
                           "#\u00a0CONFIG_PSI is\u00a0not set"}) {
    EXPECT_THAT([&] { ParseConfig(line, "f"); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("'# CONFIG_PSI is not set'")))
        << line;
  }
  EXPECT_THAT(ParseConfig("# CONFIG_PSI=y\n# # CONFIG_PSI is not set\n# This is not set\n", "f"),
              testing::IsEmpty());
}

TEST(Config, ADroppedOptionIsAnErrorUnlessAFlavourOnlyWantedIt) {
  using enum ConfigOption::Origin;
  for (const std::vector<std::string>& undefined : {std::vector<std::string>{"GONE"}, {}}) {
    const auto audit = [&](ConfigOption::Origin origin) {
      return AuditConfig({.options = {{"GONE", "y", {"f", 1}, origin}}},
                         {"CONFIG_OTHER=y\n", undefined});
    };
    EXPECT_THAT(audit(kDefaultFlavour), testing::Contains(testing::HasSubstr("GONE")));
    EXPECT_THAT(audit(kFlavour), testing::Contains(testing::HasSubstr("GONE")));
    EXPECT_THROW(audit(kEssential), InputError);
    EXPECT_THROW(audit(kUser), InputError);
  }
}

const std::filesystem::path kFlavours = "../../kernels";

// The .config of a tree that gives all that is asked but `symbol`.
Configured AllBut(const std::string& symbol, ConfigRequest request) {
  std::erase_if(request.options,
                [&](const ConfigOption& option) { return option.symbol == symbol; });
  return {FormatConfig(request.options)};
}

TEST(Config, TheDefaultFlavourSaysWhichPreemptionModelItTook) {
  const ConfigRequest request = ReadConfigRequest({}, kFlavours);
  EXPECT_THAT(AuditConfig(request, AllBut("PREEMPT_VOLUNTARY", request)),
              testing::ElementsAre(testing::HasSubstr("the preemption model is PREEMPT_LAZY")));
  EXPECT_THAT(AuditConfig(request, AllBut("PREEMPT_LAZY", request)), testing::IsEmpty());
}

TEST(Config, ItsSizeCountsWhatIsBuiltIn) {
  EXPECT_EQ(RelativeSize(ReadConfigRequest({}, kFlavours)), 1);
  ConfigRequest whole{.whole = true, .options = std::vector<ConfigOption>(5000, {"MODULE", "m"})};
  whole.options.insert(whole.options.end(), 2500, {"BUILT_IN", "y"});
  EXPECT_NEAR(RelativeSize(whole), 4, 0.1);
}

TEST(Config, AFlavourIsRefusedWithoutWhatItIsNamedFor) {
  for (const auto& [flavour, symbol] :
       {std::pair<std::string, std::string>{"preempt-rt", "PREEMPT_RT"},
        {"debug", "PROVE_LOCKING"},
        {"nohz-full", "NO_HZ_FULL"},
        {"gcov", "GCOV_KERNEL"}}) {
    const ConfigRequest request =
        ReadConfigRequest({{kFlavours / (flavour + ".config"), true}}, kFlavours);
    EXPECT_THROW(AuditConfig(request, AllBut(symbol, request)), InputError) << flavour;
  }
}

TEST(ConfigRequest, HasOnlyItsOwnArchitecturesOptions) {
  const auto text = [](Architecture architecture) {
    return FormatConfig(ReadConfigRequest({}, kFlavours, architecture).options);
  };
  using testing::HasSubstr, testing::Not;
  EXPECT_THAT(text(Architecture::kX86),
              testing::AllOf(HasSubstr("_PVH=y"), Not(HasSubstr("PL011"))));
  EXPECT_THAT(text(Architecture::kArm64),
              testing::AllOf(HasSubstr("PL011=y"), HasSubstr("_PSI=y"), Not(HasSubstr("_PVH"))));
}

}  // namespace
}  // namespace kverdict
