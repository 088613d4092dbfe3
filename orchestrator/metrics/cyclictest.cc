// cyclictest's line for each thread, or its histogram (-h and -H).
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <limits>
#include <optional>

#include "metrics/distribution.h"
#include "metrics/parsers.h"
#include "util/text.h"

namespace kverdict {
namespace {

struct CyclicThread {
  std::int64_t cycles = 0;
  double min = 0, mean = 0, max = 0;
};

using Columns = std::vector<std::int64_t>;

// With these limits no sum over a row overflows.
std::optional<Columns> ReadColumns(std::string_view text) {
  static const RE2 count(R"(\d{1,12})");
  constexpr std::size_t kMostColumns = 100'000;
  Columns columns;
  for (const std::string& word : Words(text)) {
    if (!RE2::FullMatch(word, count) || columns.size() == kMostColumns) return std::nullopt;
    columns.push_back(std::stoll(word));
  }
  return columns;
}

double FromMicroseconds(std::int64_t count) { return static_cast<double>(count) / 1e6; }

// Without -q the lines are redrawn many times; the last of each thread counts.
std::vector<CyclicThread> ReadThreadLines(std::string_view text) {
  static const RE2 pattern(R"(T: *(\d+) \( *\d+\).* C: *(\d{1,12}) Min: *(\d{1,18}))"
                           R"( Act:( *\d+) Avg: *(\d{1,18}) Max: *(\d{1,18}))");
  std::map<int, CyclicThread> by_index;
  for (const std::string_view line : Lines(text)) {
    int index = 0;
    CyclicThread read;
    std::string latest;
    if (!RE2::PartialMatch(line, pattern, &index, &read.cycles, &read.min, &latest, &read.mean,
                           &read.max)) {
      continue;
    }
    // Only the width of a column shows -N: 8 for nanoseconds, 5 for microseconds.
    const double per_second = latest.size() >= 8 ? 1e9 : 1e6;
    by_index[index] = {read.cycles, read.min / per_second, read.mean / per_second,
                       read.max / per_second};
  }
  std::vector<CyclicThread> threads;
  threads.reserve(by_index.size());
  for (const auto& [index, thread] : by_index) threads.push_back(thread);
  return threads;
}

// The lines "# Label: N N ..." under a histogram.
std::map<std::string, Columns> ReadFooter(std::string_view text) {
  static const RE2 pattern(R"(# ([A-Za-z ]+):(.+))");
  std::map<std::string, Columns> footer;
  for (const std::string_view line : Lines(text)) {
    std::string label, rest;
    if (!RE2::FullMatch(Trim(line), pattern, &label, &rest)) continue;
    if (const std::optional<Columns> columns = ReadColumns(rest)) footer[label] = *columns;
  }
  return footer;
}

// Fills in the buckets and overflows of `latency`.
std::vector<CyclicThread> ReadCyclicHistogram(std::string_view text, Distribution& latency) {
  std::map<std::string, Columns> footer = ReadFooter(text);
  // -H adds a column for all threads to some lines, but not to this one.
  std::vector<CyclicThread> threads(footer["Min Latencies"].size());
  const auto column = [&](const char* label, std::size_t thread) {
    if (footer[label].size() <= thread) {
      throw OutputError(fmt::format("cyclictest's histogram lacks its '{}'", label));
    }
    return footer[label][thread];
  };

  for (const std::string_view line : Lines(text)) {
    const std::optional<Columns> row = ReadColumns(line);
    if (!row || row->size() <= threads.size()) continue;
    Bucket bucket{.value = FromMicroseconds(row->front())};
    for (std::size_t i = 0; i < threads.size(); ++i) {
      threads[i].cycles += (*row)[i + 1];
      bucket.count += (*row)[i + 1];
    }
    if (!latency.buckets.empty() && bucket.value <= latency.buckets.back().value) {
      throw OutputError("cyclictest's histogram is out of order");
    }
    if (bucket.count > 0) latency.buckets.push_back(bucket);
  }

  for (std::size_t i = 0; i < threads.size(); ++i) {
    if (footer.contains("Total") && column("Total", i) != threads[i].cycles) {
      throw OutputError("cyclictest's histogram does not add up to its total");
    }
    const std::int64_t overflows = column("Histogram Overflows", i);
    latency.overflows += overflows;
    threads[i] = {threads[i].cycles + overflows, FromMicroseconds(column("Min Latencies", i)),
                  FromMicroseconds(column("Avg Latencies", i)),
                  FromMicroseconds(column("Max Latencies", i))};
  }
  return threads;
}

}  // namespace

Measurements ParseCyclictest(const JobOutput& output) {
  Distribution latency{.min = std::numeric_limits<double>::max()};
  const bool has_histogram = output.out.find("# Min Latencies:") != std::string_view::npos;
  if (has_histogram && output.out.find("# Histogram\n") == std::string_view::npos &&
      output.out.find("# Histogram\r") == std::string_view::npos) {
    throw OutputError("the start of cyclictest's histogram is missing; ask for fewer buckets");
  }
  const std::vector<CyclicThread> threads =
      has_histogram ? ReadCyclicHistogram(output.out, latency) : ReadThreadLines(output.out);
  if (threads.empty()) throw OutputError("cyclictest printed neither a summary nor a histogram");

  double cycles = 0;
  for (const CyclicThread& thread : threads) {
    // Its latency is unknown and the worst of all, so the others' would mislead.
    if (thread.cycles == 0) throw OutputError("a thread of cyclictest completed no cycle");
    cycles += static_cast<double>(thread.cycles);
    latency.min = std::min(latency.min, thread.min);
    latency.max = std::max(latency.max, thread.max);
    latency.mean += thread.mean * static_cast<double>(thread.cycles);
  }
  if (cycles > kMostSamples) throw OutputError("cyclictest counts impossibly many cycles");
  latency.mean /= cycles;

  Measurements result{.values = {{"cycles", cycles},
                                 {"threads", static_cast<double>(threads.size())},
                                 {"latency.min", latency.min},
                                 {"latency.max", latency.max},
                                 {"latency.mean", latency.mean}}};
  if (has_histogram) {
    AddDistribution("latency", latency, result);
  } else {
    for (const Percentile& percentile : kPercentiles) {
      result.withheld[MetricName("latency", percentile)] = "cyclictest ran without -h";
    }
  }
  return result;
}

}  // namespace kverdict
