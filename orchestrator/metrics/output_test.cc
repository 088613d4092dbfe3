#include "metrics/output.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cmath>

#include "util/files.h"

namespace kverdict {
namespace {

using testing::Contains;
using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Not;
using testing::Pair;

Measurements Parsed(const char* format, std::string_view out, std::string_view err = {},
                    std::string_view command = {}) {
  return FindOutputFormat(format)->parse({out, err, {}, command});
}

std::string Sample(const std::string& name) { return ReadFile("testdata/" + name); }

std::string Refusal(const char* format, std::string_view out, std::string_view command = {}) {
  try {
    Parsed(format, out, {}, command);
    return {};
  } catch (const OutputError& error) {
    return error.what();
  }
}

void ExpectValues(const Measurements& read, const std::map<std::string, double>& expected) {
  for (const auto& [name, value] : expected) {
    EXPECT_THAT(read.values, Contains(Pair(name, testing::DoubleNear(value, value * 1e-9))));
  }
  EXPECT_THAT(read.repeats, testing::IsEmpty());
}

Measurements Captured(const char* format, const std::string& name) {
  return Parsed(format, ReadFile("testdata/" + name + ".out"),
                ReadFile("testdata/" + name + ".err"));
}

TEST(Output, ReadsTheBenchmarksThatListsQuote) {
  EXPECT_THAT(Captured("hackbench", "hackbench").values, Contains(Pair("time", 0.147)));
  EXPECT_THAT(Captured("cyclictest", "cyclictest").values,
              Contains(Pair("latency.max", DoubleEq(0.101115))));
  EXPECT_THAT(Captured("cyclictest", "cyclictest").values, Contains(Pair("cycles", 582)));
  EXPECT_THAT(Captured("cyclictest", "cyclictest-histogram").values, Contains(Key("latency.p50")));
  EXPECT_THAT(Captured("cyclictest", "cyclictest-live").values, Contains(Key("latency.max")));
  EXPECT_GT(Captured("stress-ng", "stress-ng-brief").values.at("yield.bogo_ops"), 0);
  EXPECT_FALSE(Captured("stress-ng", "stress-ng").values.empty());
  EXPECT_THAT(Parsed("ebizzy", "42 records/s\nreal 20.00 s\nuser 10.81 s\nsys   0.10 s\n").values,
              Contains(Pair("user", 10.81)));
}

TEST(Output, ThreeGenerationsOfSchbenchGiveOneName) {
  for (const char* text :
       {"Latency percentiles (usec)\n\t50.0000th: 7\n\t*99.0000th: 90\n\t99.9000th: 95\n\tmin=0, "
        "max=200\n",
        "Latency percentiles (usec) runtime 30 (s) (5000 total samples)\n\t50.0th: 7 (2500 "
        "samples)\n"
        "\t*99.0th: 90 (2450 samples)\n\tmin=1, max=200\n",
        "Request Latencies percentiles (usec) runtime 10 (s) (900 total samples)\n\t  50.0th: 1 "
        "(450 samples)\n"
        "\t  min=1, max=2\nRequest Latencies percentiles (usec) runtime 30 (s) (5000 total "
        "samples)\n"
        "\t  50.0th: 7 (2500 samples)\n\t* 99.0th: 90 (40 samples)\n\t  min=1, max=200\n"
        "RPS percentiles (requests) runtime 30 (s) (31 total samples)\n\t* 50.0th: 166 (9 "
        "samples)\n\t  min=1, max=170\n"}) {
    const Measurements read = Parsed("schbench", "", text);
    EXPECT_THAT(read.values, Contains(Pair("latency.p50", DoubleEq(7e-6)))) << text;
    EXPECT_THAT(read.values, Contains(Pair("latency.p99", DoubleEq(90e-6)))) << text;
  }
}

TEST(Output, APercentileWithTooFewSamplesBeyondItIsWithheld) {
  const Measurements read =
      Parsed("schbench", "",
             "Latency percentiles (usec) runtime 1 (s) (80 total samples)\n\t50.0th: 7 (40 "
             "samples)\n\t*99.0th: 90 (39 samples)\n\tmin=1, max=90\n");
  EXPECT_THAT(read.values, Not(Contains(Key("latency.p99"))));
  EXPECT_THAT(read.withheld, Contains(Key("latency.p99")));
}

TEST(Cyclictest, OnlyTheCommandTellsTheUnitOfAHistogram) {
  const std::string text = Sample("cyclictest-nanoseconds.out");
  for (const char* command :
       {"cyclictest -q -N -h 400", "/bin/cyclictest -qNh400", "cyclictest -h $N --nsecs 2>&1 | cat",
        "which cyclictest\nchrt -f 1 cyclictest -h 400 \\\n  '--ns'"}) {
    ExpectValues(Parsed("cyclictest", text, {}, command), {{"cycles", 1000},
                                                           {"latency.min", 300e-9},
                                                           {"latency.p50", 300e-9},
                                                           {"latency.mean", 318e-9},
                                                           {"latency.p90", 340e-9},
                                                           {"latency.p99", 380e-9},
                                                           {"latency.max", 380e-9}});
  }
  for (const char* command : {"cyclictest -q -h 400 -FN # no -N", "numactl -N 0 cyclictest -h 400",
                              "cyclictest -h 400; sort -N", "./wrapper"}) {
    ExpectValues(Parsed("cyclictest", text, {}, command), {{"latency.max", 380e-6}});
  }
  for (const char* command :
       {"X=-N\ncyclictest -h 400 $X", "./wrapper -qN", "cyclictest -h 400; cyclictest -N -h 400"}) {
    EXPECT_THAT(Refusal("cyclictest", text, command), HasSubstr("-N")) << command;
  }
}

TEST(Cyclictest, ReadsItsOtherLayouts) {
  ExpectValues(Parsed("cyclictest", Sample("cyclictest-nsecs.out")), {{"latency.max", 297263e-9}});
  ExpectValues(Parsed("cyclictest", {}, Sample("cyclictest-live-histofall.out")),
               {{"cycles", 60}, {"threads", 2}, {"latency.max", 88e-6}});
  ExpectValues(Parsed("cyclictest", Sample("cyclictest-2.6-histofall.out")), {{"threads", 2}});
  const std::string stalled = "T: 0 ( 9) P: 0 I:200 C: 3 Min: 5 Act:12000000 Avg: 6 Max:12000000\n";
  ExpectValues(Parsed("cyclictest", stalled, {}, "cyclictest -q"), {{"latency.max", 12}});
  EXPECT_THAT(Parsed("cyclictest", Sample("cyclictest-live.out") + "\x1b[4A\x1b[4B").withheld,
              Contains(Key("latency.mean")));
  EXPECT_THAT(Refusal("cyclictest", Sample("cyclictest-verbose.out")), HasSubstr("-v"));
  EXPECT_THAT(Refusal("cyclictest", stalled + "T: 1 ( 10) P: 0"), HasSubstr("'T: 1 ( 10) P: 0'"));
  EXPECT_THAT(Refusal("cyclictest", stalled + "# Histogram\n000000 000001\n"), HasSubstr("lacks"));
}

TEST(StressNg, ReadsItsOtherLayouts) {
  for (const char* file : {"stress-ng-timestamp.err", "stress-ng-sn.err"}) {
    ExpectValues(Parsed("stress-ng", {}, Sample(file)), {{"cpu.bogo_ops", 3000},
                                                         {"cpu.real", 2},
                                                         {"cpu.user", 1.5},
                                                         {"cpu.sys", 0.5},
                                                         {"cpu.ops_per_second", 1500},
                                                         {"cpu.ops_per_cpu_second", 1500}});
  }
  ExpectValues(Parsed("stress-ng", {}, Sample("stress-ng-log-brief.err")),
               {{"cpu.ops_per_second", 362.94}});
  EXPECT_THAT(Refusal("stress-ng", Sample("stress-ng-log-brief.err") + "yield 5 0.01 0.0"),
              HasSubstr("'yield 5 0.01 0.0'"));
}

TEST(StressNg, RowsOfOneNameAddUp) {
  ExpectValues(Parsed("stress-ng", {}, Sample("stress-ng-twice.err")),
               {{"cpu.bogo_ops", 4000},
                {"cpu.real", 2},
                {"cpu.user", 3},
                {"cpu.sys", 1},
                {"cpu.ops_per_second", 2000},
                {"cpu.ops_per_cpu_second", 1000}});
  const Measurements uneven = Parsed("stress-ng", Sample("stress-ng-stdout-sn.out"));
  ExpectValues(uneven, {{"cpu.bogo_ops", 10}, {"yield.real", 19.98}});
  EXPECT_THAT(uneven.withheld, ElementsAre(Key("cpu.ops_per_second")));
}

TEST(Hackbench, TheTimeOfAnInterruptedRunIsWithheld) {
  EXPECT_THAT(Parsed("hackbench", "Time: 0.2\n", "Signal 15 caught, longjmp'ing out!\n").withheld,
              Contains(Key("time")));
}

TEST(Schbench, KeepsEachTableThatNoLaterOneContains) {
  const auto table = [](int runtime, int samples, int max) {
    return fmt::format(
        "Latency percentiles (usec) runtime {} (s) ({} total samples)\n\t50.0th: 1\n\tmin=1, "
        "max={}\n",
        runtime, samples, max);
  };
  const auto requests = [](const std::string& text, const char* command = "schbench -m 1") {
    Measurements read = Parsed("schbench", {}, text, command);
    return read.repeats.empty() ? std::vector{read.values["requests"]} : read.repeats["requests"];
  };
  const std::string first = table(10, 100, 50);
  EXPECT_THAT(requests(first + table(20, 200, 50)), ElementsAre(200));
  EXPECT_THAT(requests(first + "current rps: 5.00\n" + table(10, 101, 50)), ElementsAre(101));
  EXPECT_THAT(requests(first + "warmup done\n" + table(20, 90, 9)), ElementsAre(90));
  EXPECT_THAT(requests(first + table(10, 200, 50)), ElementsAre(100, 200));
  EXPECT_THAT(requests(first + table(20, 200, 9)), ElementsAre(100, 200));
  EXPECT_THAT(requests(first + "average rps: 5.00\n" + table(20, 200, 50)), ElementsAre(100, 200));
  for (const char* command : {"schbench -z 10", "schbench -r 10; schbench -r 20"}) {
    EXPECT_THAT(requests(first + table(20, 200, 50), command), ElementsAre(100, 200));
  }
}

TEST(Output, EachRunOfAProgramKeepsItsValue) {
  struct Program {
    const char* format;
    const char* metric;
    std::vector<const char*> files;
  };
  const std::vector<Program> programs = {
      {"cyclictest",
       "latency.max",
       {"cyclictest.out", "cyclictest-histogram.out", "cyclictest-live.out", "cyclictest-nsecs.out",
        "cyclictest-live-histofall.out", "cyclictest-2.6-histofall.out"}},
      {"hackbench", "time", {"hackbench.out"}},
      {"stress-ng",
       "cpu.bogo_ops",
       {"stress-ng-sn.err", "stress-ng-twice.err", "stress-ng-log-brief.err"}}};
  for (const auto& [format, metric, files] : programs) {
    for (const char* first : files) {
      for (const char* second : files) {
        Measurements both = Parsed(format, Sample(first) + Sample(second));
        EXPECT_THAT(both.repeats[metric],
                    ElementsAre(Parsed(format, Sample(first)).values.at(metric),
                                Parsed(format, Sample(second)).values.at(metric)))
            << first << " then " << second;
      }
    }
  }
}

TEST(Output, AWorkloadsReportsAreAllKept) {
  const auto report = [](const std::string& values) {
    return R"({"workload": "ping-pong", "withheld": {}, "histograms": {}, "values": {)" + values +
           "}}\n";
  };
  const auto parse = [](const std::string& text) {
    return FindOutputFormat("ping-pong")->parse({.metrics = text});
  };
  EXPECT_THAT(parse(report(R"("migrations": 9)") + report(R"("migrations": 1)")).repeats,
              ElementsAre(Pair("migrations", ElementsAre(9, 1))));
  EXPECT_THAT(parse(report(R"("migrations": null)")).withheld, Contains(Key("migrations")));
  EXPECT_THROW(parse(report(R"("migrations": 9, "migrations": 1)")), OutputError);
}

TEST(Extract, ReadsAPatternOrJson) {
  EXPECT_EQ(Extract({"t", R"(took (\d+)$)", "", 2}, {"took 5\r\n"}).values.at("t"), 10);
  const Measurements read = Extract({"t", "", "a.1.9.5"}, {R"({"a": [0, {"9.5": 3}], "b": {}})"});
  EXPECT_EQ(read.values.at("t"), 3);
  EXPECT_TRUE(read.repeats.empty());
  for (const char* text : {R"({"a": {"b": 3}})", R"({"a": {"c": [1]}})", R"({"a": {"c": 1}} x)"}) {
    EXPECT_THROW(Extract({"t", "", "a.c"}, {text}), OutputError) << text;
  }
}

TEST(Extract, NoValueHidesAnEarlierOne) {
  const Extraction pattern{"t", R"(took (\d+))"}, json{"t", "", "a.b"};
  for (const Measurements& read :
       {Extract(pattern, {"took 900\ntook 1\n"}), Extract(pattern, {"took 1\n", "took 900\n"}),
        Extract(json, {R"({"a": {"b": 900}} {"c": 5}{"a": {"b": 1}})"}),
        Extract(json, {R"({"a": {"b": 900, "b": 1}})"}),
        Extract(json, {R"({"a": {"b": 900}, "a": {"b": "1"}})"})}) {
    EXPECT_THAT(read.repeats.at("t"), testing::ElementsAre(900, 1));
    EXPECT_EQ(read.values.at("t"), 1);
  }
}

TEST(Extract, PickMakesOneValueOfSeveral) {
  using enum Pick;
  for (const auto& [pick, value] : std::map<Pick, double>{
           {kFirst, 3}, {kLast, 4}, {kMin, 1}, {kMax, 8}, {kSum, 16}, {kMean, 4}}) {
    const Measurements read = Extract({"t", R"((\d+))", "", 1, pick}, {"3 8 1 4"});
    EXPECT_EQ(read.values.at("t"), value);
    EXPECT_TRUE(read.repeats.empty());
  }
  EXPECT_EQ(Extract({"t", R"((\S+))", "", 1, kLast}, {"n/a 4"}).values.at("t"), 4);
}

TEST(Extract, SamplesGiveThePercentilesThatTheySupport) {
  const Extraction extraction{"t", R"((\S+))", "", 1, Pick::kPercentiles};
  std::string samples;
  for (int value = 100; value > 0; --value) samples += std::to_string(value) + "\n";
  const Measurements read = Extract(extraction, {samples});
  EXPECT_EQ(read.values.at("t.p50"), 50);
  EXPECT_EQ(read.values.at("t.p90"), 90);
  EXPECT_EQ(read.values.at("t.max"), 100);
  EXPECT_TRUE(read.withheld.contains("t.p99"));
  EXPECT_TRUE(Extract(extraction, {samples + "nan"}).values.empty());
}

TEST(RtApp, ALatePhaseIsMissedAndHasNoWakeUp) {
  const auto parse = FindOutputFormat("rt-app-log")->parse;
  const Measurements read =
      parse({"# Policy : SCHED_OTHER priority : 0\r\n"
             " 0 5 1000 9000 10 19 0 8000 1000 9000 70\r\n"
             " 0 5 9500 9500 19 29 9 -500 1000 9000 0\r\n"});
  EXPECT_EQ(read.values.at("phases"), 2);
  EXPECT_EQ(read.values.at("missed"), 1);
  EXPECT_DOUBLE_EQ(read.values.at("wakeup.min"), 70e-6);
  EXPECT_THROW(parse({" 0 5 1000 90"}), OutputError);
  EXPECT_THROW(parse({""}), OutputError);
}

TEST(Extract, WithholdsWhatIsNotFinite) {
  for (const char* text : {"nan", "-nan 1", "1 inf", "1e999", "1e308"}) {
    for (const std::optional<Pick> pick : {std::optional<Pick>(), std::optional(Pick::kMin)}) {
      const Measurements read = Extract({"t", R"((\S+))", "", 60, pick}, {text});
      EXPECT_TRUE(read.values.empty() && read.repeats.empty()) << text;
      EXPECT_THAT(read.withheld.at("t"), testing::HasSubstr("finite"));
    }
  }
}

TEST(Extract, KeepsEveryValueInOrder) {
  EXPECT_TRUE(rc::check([](const std::vector<int>& numbers) {
    RC_PRE(numbers.size() > 1U);
    std::string text;
    for (const int number : numbers) text += "{\"n\": " + std::to_string(number) + "}\n";
    const std::vector<double> expected(numbers.begin(), numbers.end());
    RC_ASSERT(Extract({"t", "", "n"}, {text}).repeats.at("t") == expected);
    RC_ASSERT(Extract({"t", R"((-?\d+))"}, {text}).repeats.at("t") == expected);
  }));
}

TEST(Output, NoiseIsAnErrorAndNeverAZero) {
  EXPECT_TRUE(rc::check([](const std::string& noise) {
    for (const OutputFormat& format : OutputFormats()) {
      RC_ASSERT_THROWS_AS(format.parse({noise, noise, noise}), OutputError);
    }
  }));
}

TEST(Output, DamagedOutputGivesFiniteNumbersOrAnError) {
  EXPECT_TRUE(rc::check([](char byte) {
    const auto [format, file] = *rc::gen::element(
        std::pair("cyclictest", "cyclictest-histogram.out"),
        std::pair("cyclictest", "cyclictest-live-histofall.out"),
        std::pair("stress-ng", "stress-ng-twice.err"), std::pair("hackbench", "hackbench.out"),
        std::pair("stress-ng", "stress-ng.err"));
    std::string text = ReadFile(fs::path("testdata") / file);
    text[*rc::gen::inRange<std::size_t>(0, text.size())] = byte;
    try {
      for (const auto& entry : Parsed(format, text, text).values)
        RC_ASSERT(std::isfinite(entry.second));
    } catch (const OutputError&) {
      RC_SUCCEED("refused");
    }
  }));
}

}  // namespace
}  // namespace kverdict
