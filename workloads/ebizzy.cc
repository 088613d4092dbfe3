// Imitates a web application server: many threads allocate, copy, search and free.

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <memory>
#include <numeric>
#include <random>
#include <thread>

#include "workloads/flags.h"

namespace workload {
namespace {

using Record = std::uint64_t;

struct Settings {
  std::int64_t threads = 2 * sysconf(_SC_NPROCESSORS_ONLN);
  Nanos time = std::chrono::seconds(10);
  std::int64_t chunks = 10;
  std::int64_t chunk_bytes = 512 << 10;
  bool linear = false;
  bool random_size = false;
};

Settings ReadSettings(int argc, char** argv) {
  Settings s;
  ParseFlags(argc, argv, "Threads allocate, copy a chunk, search it for a key, and free it.",
             {{'t', "threads", "N", "threads (twice the CPUs)",
               [&](auto& text) { s.threads = ToCount(text, 1, 100000); }},
              {'S', "seconds", "TIME", "how long to run (10)",
               [&](auto& text) { s.time = ToDuration(text); }},
              {'n', "chunks", "N", "chunks to choose from (10)",
               [&](auto& text) { s.chunks = ToCount(text, 1, 1 << 20); }},
              {'s', "size", "BYTES", "size of a chunk (524288)",
               [&](auto& text) { s.chunk_bytes = ToCount(text, sizeof(Record), 1 << 30); }},
              {'l', "linear", nullptr, "search record by record", [&](auto&) { s.linear = true; }},
              {'R', "random-size", nullptr, "copy a random part of the chunk",
               [&](auto&) { s.random_size = true; }},
              {'m', "mmap", nullptr, "always allocate with mmap",
               [](auto&) { mallopt(M_MMAP_THRESHOLD, 0); }},
              {'M', "no-mmap", nullptr, "never allocate with mmap",
               [](auto&) { mallopt(M_MMAP_MAX, 0); }}});
  return s;
}

// Returns how many records it looked up.
std::int64_t Search(const Settings& settings, const std::vector<std::vector<Record>>& chunks,
                    std::uint64_t seed, Nanos end) {
  std::minstd_rand random(seed);
  std::int64_t found = 0;
  while (!Stopping() && Now() < end) {
    const std::vector<Record>& chunk = chunks[random() % chunks.size()];
    const std::size_t size = settings.random_size ? 1 + random() % chunk.size() : chunk.size();
    const std::vector<Record> copy(chunk.data(), chunk.data() + size);
    const Record key = random() % size;
    const bool present = settings.linear ? std::ranges::find(copy, key) != copy.end()
                                         : std::ranges::binary_search(copy, key);
    if (!present) Die("find a record that was just copied");
    ++found;
  }
  return found;
}

double SecondsBetween(timeval from, timeval to) {
  return double(to.tv_sec - from.tv_sec) + double(to.tv_usec - from.tv_usec) / 1e6;
}

void Run(const Settings& settings) {
  std::vector<Record> sorted(settings.chunk_bytes / sizeof(Record));
  std::iota(sorted.begin(), sorted.end(), 0);
  const std::vector chunks(settings.chunks, sorted);

  rusage before{}, after{};
  getrusage(RUSAGE_SELF, &before);
  const Nanos start = Now();
  std::atomic<std::int64_t> records = 0;
  {
    std::vector<std::jthread> threads;
    for (std::int64_t i = 0; i < settings.threads; ++i) {
      threads.emplace_back(
          [&, i] { records += Search(settings, chunks, Seed() + i, start + settings.time); });
    }
  }
  const double real = Seconds(Now() - start);
  getrusage(RUSAGE_SELF, &after);
  std::printf("%.0f records/s\nreal %5.2f s\nuser %5.2f s\nsys  %5.2f s\n", double(records) / real,
              real, SecondsBetween(before.ru_utime, after.ru_utime),
              SecondsBetween(before.ru_stime, after.ru_stime));
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  workload::CatchStop();
  workload::Run(workload::ReadSettings(argc, argv));
}
