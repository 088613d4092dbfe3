#include "guest/protocol.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <random>

#include "guest/counters.h"

namespace kverdict::guest {
namespace {

using namespace std::chrono_literals;

TrialResult SomeResult(std::int64_t count) {
  return {.samples = {{.at = 5ms,
                       .mark = "end",
                       .cgroups = {{"a/b", {.usage = Nanos(count), .nr_periods = count}}}}},
          .jobs = {{.name = "job", .end = JobEnd::kStopped, .signal = 15, .out = "two\nlines"}},
          .steps = {{.error = EINVAL}}};
}

TEST(Protocol, APlanComesBackAsItWasSent) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed, std::int64_t time, bool background) {
    const Plan plan{CgroupVersion::kV1,
                    2,
                    {{.seed = seed,
                      .cgroups = {{"a", {{"/x", "1 2"}}, true}},
                      .jobs = {{.name = "j",
                                .argv = {"a b", "\""},
                                .start = Nanos(time),
                                .background = background}},
                      .steps = {{.action = Action::kUntil, .condition = {"k", ">=", "1"}}}}}};
    RC_ASSERT(DecodePlan(EncodePlan(plan)) == plan);
  }));
}

TEST(Protocol, AReportThatIsCutAnywhereIsNeverDone) {
  EXPECT_TRUE(rc::check([](std::int64_t count) {
    const std::string whole =
        EncodeReady("6.12", 2) + EncodeBegin() + EncodeResult(SomeResult(count)) + EncodeDone();
    RC_ASSERT(DecodeReport(whole).done);
    const Report cut =
        DecodeReport(whole.substr(0, *rc::gen::inRange<std::size_t>(0, whole.size() - 2)));
    RC_ASSERT(!cut.done);
    for (const TrialResult& trial : cut.trials) RC_ASSERT(trial == SomeResult(count));
  }));
}

TrialResult Carried(const TrialResult& result) {
  return DecodeReport(EncodeReady("1", 1) + EncodeBegin() + EncodeResult(result)).trials.at(0);
}

TEST(Protocol, AnyBytesOfAnyLengthArriveExactly) {
  EXPECT_TRUE(rc::check([](const std::vector<char>& unit, std::uint8_t copies) {
    Binary content;
    for (int i = 0; i < 8 * copies; ++i)
      content.bytes.append(unit.begin(), unit.end()) += static_cast<char>(i);
    const TrialResult result{.artifacts = {{"a", {0, content}}}};
    RC_ASSERT(Carried(result) == result);
    RC_ASSERT(DecodeShellInput(EncodeShellInput(content)) == content);
  }));
}

TEST(Protocol, WhatDoesNotCompressArrivesToo) {
  std::mt19937 random(1);
  ShellMessage message;
  for (int i = 0; i < 300'000; ++i) message.out.bytes += static_cast<char>(random());
  EXPECT_TRUE(DecodeShellMessage(EncodeShellMessage(message)) == message);
}

TEST(Protocol, LongTextArrivesAsShortTextDoes) {
  for (const std::string& start : {std::string(), std::string(100'000, 'x')}) {
    EXPECT_TRUE(Carried({.jobs = {{.out = start + "\xff\n"}}}).jobs.at(0).out ==
                start + "\uFFFD\n");
  }
}

TEST(Protocol, CompressedTextMustHaveItsStatedSize) {
  const std::string line = EncodeResult({.trace = std::string(5000, 'x')});
  for (const char* size : {"4999", "5001", "99999999999"}) {
    const std::string altered = std::string(line).replace(line.find("5000"), 4, size);
    EXPECT_TRUE(DecodeReport(EncodeReady("1", 1) + EncodeBegin() + altered).garbled) << size;
  }
}

// Stored runs have digests of their plans.
TEST(Protocol, APlanKeepsItsBytes) {
  const std::string script(5000, 'x');
  EXPECT_EQ(EncodePlan({.trials = {{.scripts = {{"/s", script}}}}}),
            R"({"trials":[{"scripts":{"/s":")" + script + "\"}}]}\n");
}

TEST(Protocol, NoiseIsNoResult) {
  EXPECT_TRUE(
      rc::check([](const std::string& noise) { RC_ASSERT(DecodeReport(noise).trials.empty()); }));
}

TEST(Counters, BothCgroupVersionsGiveTheSameTimes) {
  EXPECT_TRUE(rc::check([](std::uint32_t micros) {
    const std::string time = std::to_string(micros);
    const CgroupSample v2 = ParseCpuStat("nr_throttled 3\nthrottled_usec " + time + "\n");
    RC_ASSERT(v2 == ParseCpuStat("nr_throttled 3\nthrottled_time " + time + "000\n"));
    RC_ASSERT(v2.throttled_time == std::optional<Nanos>(micros * 1us));
    RC_ASSERT(!v2.nr_bursts);
  }));
}

TEST(Counters, NoLimitIsNoQuota) {
  CgroupSample sample;
  ParseCpuMax("max 100000\n", sample);
  EXPECT_FALSE(sample.quota);
  EXPECT_EQ(sample.period, 100ms);
  EXPECT_FALSE(ParseTime("-1\n", 1us));
}

TEST(Counters, IdleTimeIncludesIowaitAndOnlyOnlineCpus) {
  Sample sample;
  ParseProcStat("cpu  9 9 9 9 9\ncpu0 1 0 1 30 2 0\ncpu2 1 0 1 5 0 0\nctxt 77\n", sample);
  EXPECT_THAT(sample.cpus, testing::ElementsAre(CpuSample{0, 320ms}, CpuSample{2, 50ms}));
  EXPECT_EQ(sample.context_switches, 77);
}

TEST(Counters, WaitsAreReadWhateverATaskIsNamed) {
  EXPECT_EQ(ParseWaits("30 20 4\n",
                       "\nse.nr_migrations : 9 (7, #threads: 1)\n---\nse.nr_migrations   :    3\n"),
            (Waits{Nanos(30), Nanos(20), 4, 3}));
  EXPECT_EQ(ParseWaits("30 20 4\n", "").value().migrations, std::nullopt);
  EXPECT_EQ(ParseWaits("", ""), std::nullopt);
}

TEST(Counters, BalancingIsSummedInEachVersionOfSchedstat) {
  const auto text = [](const std::string& start, const std::string& group) {
    const std::string domain = start + group + group + group + " 9 9 7 0 0 0\n";
    return "\ntimestamp 1\ncpu0 1 2 3\n" + domain + domain;
  };
  const Balancing sum{30, 12, 14};
  EXPECT_EQ(ParseBalancing("version 16" + text("domain0 f", " 5 9 9 9 2 9 9 9")), sum);
  EXPECT_EQ(ParseBalancing("version 17" + text("domain0 MC f", " 5 9 9 9 9 9 9 2 9 9 9")), sum);
  EXPECT_EQ(ParseBalancing("version 18" + text("domain0 MC f", " 5 9 9 9 9 9 9 2 9 9 9")),
            std::nullopt);
  EXPECT_EQ(ParseBalancing("version 16\ndomain0 f 1 2\n"), std::nullopt);
}

}  // namespace
}  // namespace kverdict::guest
