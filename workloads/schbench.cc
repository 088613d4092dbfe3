// Measures scheduling latency: message threads hand requests to workers.

#include <semaphore.h>

#include <atomic>
#include <cmath>
#include <cstdio>
#include <deque>
#include <optional>
#include <random>
#include <stdexcept>
#include <thread>

#include "workloads/flags.h"
#include "workloads/report.h"

namespace workload {
namespace {

using std::chrono::microseconds;

constexpr double kMostRequests = 1e8;

struct Settings {
  std::int64_t messengers = 2, workers = 16;
  Nanos time = std::chrono::seconds(30), sleep = microseconds(30000), cpu = microseconds(30000);
  std::vector<double> rates;  // Each holds for an equal part of the run. Empty: a closed loop.
  std::optional<std::int64_t> batch;
  bool spin_by_cpu = false, poisson = false;
};

bool Choice(const std::string& text, const std::string& no, const std::string& yes) {
  if (text != no && text != yes) throw std::invalid_argument("is neither " + no + " nor " + yes);
  return text == yes;
}

std::vector<double> ToRates(const std::string& text) {
  std::vector<double> rates;
  for (const std::string& rate : ToList(text)) rates.push_back(ToNumber(rate, 0, 1e7));
  return rates == std::vector{0.0} ? std::vector<double>{} : rates;
}

Settings ReadSettings(int argc, char** argv) {
  Settings s;
  ParseFlags(argc, argv, "Message threads hand requests to workers, and time them.",
             {{'m', "message-threads", "N", "message threads (2)",
               [&](auto& text) { s.messengers = ToCount(text, 1, 1000); }},
              {'t', "threads", "N", "workers for each (16)",
               [&](auto& text) { s.workers = ToCount(text, 1, 10000); }},
              {'r', "runtime", "SECONDS", "how long to run (30)",
               [&](auto& text) { s.time = ToDuration(text); }},
              {'s', "sleeptime", "USEC", "sleep before a request, in a closed loop (30000)",
               [&](auto& text) { s.sleep = ToDuration(text, microseconds(1)); }},
              {'c', "cputime", "USEC", "work for a request (30000)",
               [&](auto& text) { s.cpu = ToDuration(text, microseconds(1)); }},
              {'R', "rps", "N[,N...]", "requests a second, in equal stages (0: a closed loop)",
               [&](auto& text) { s.rates = ToRates(text); }},
              {0, "batch", "N", "with -R, workers woken at a time (two thirds of them)",
               [&](auto& text) { s.batch = ToCount(text, 1, 10000); }},
              {0, "arrivals", "even|poisson", "how batches are spaced (even)",
               [&](auto& text) { s.poisson = Choice(text, "even", "poisson"); }},
              {0, "spin", "wall|cpu", "the clock that -c is spent by; wall hides a throttle (wall)",
               [&](auto& text) { s.spin_by_cpu = Choice(text, "wall", "cpu"); }}});
  if (!s.batch) s.batch = std::max<std::int64_t>(1, 2 * s.workers / 3);
  if (!s.rates.empty() && std::ranges::max(s.rates) * Seconds(s.time) > kMostRequests) {
    std::fprintf(stderr, "schbench: more than the limit of %g requests\n", kMostRequests);
    std::exit(2);
  }
  return s;
}

// std::counting_semaphore spins and yields before it sleeps, which would be measured too.
class Semaphore {
 public:
  Semaphore() { sem_init(&semaphore_, 0, 0); }
  Semaphore(const Semaphore&) = delete;
  Semaphore& operator=(const Semaphore&) = delete;
  ~Semaphore() { sem_destroy(&semaphore_); }

  void Post() { sem_post(&semaphore_); }
  void Wait() {
    while (sem_wait(&semaphore_) != 0) continue;
  }

 private:
  sem_t semaphore_{};
};

struct Times {
  Histogram latency, wakeup, wall, cpu, delay;
  std::int64_t requests = 0, unfinished = 0;
};

struct Worker {
  Semaphore go;
  std::atomic<bool> waiting = false;  // In a closed loop: for the message thread.
  Nanos woken{};
  Times times;
};

// A message thread and its workers.
struct Team {
  std::deque<Worker> workers;
  Semaphore called;
  // When each batch is due, from the start. Fixed beforehand, so that a message thread that is
  // held up cannot make requests look younger than they are.
  std::vector<Nanos> batches;
};

std::vector<Nanos> Schedule(const Settings& settings, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::exponential_distribution<double> gap;
  std::vector<Nanos> batches;
  const double stage = Seconds(settings.time) / double(settings.rates.size());
  double next = 0;  // In batches, from the start of the stage.
  for (std::size_t i = 0; i < settings.rates.size(); ++i) {
    const double rate = settings.rates[i] / double(settings.messengers * *settings.batch);
    while (next < rate * stage) {
      batches.emplace_back(std::llround((double(i) * stage + next / rate) * 1e9));
      next += settings.poisson ? gap(random) : 1;
    }
    next -= rate * stage;
  }
  return batches;
}

// Returns the request's wall time.
Nanos Serve(const Settings& settings, Times& times, Nanos due) {
  const Nanos cpu_before = ThreadCpuTime();
  if (settings.spin_by_cpu) {
    SpinForCpuTime(settings.cpu);
  } else {
    SpinUntil(Now() + settings.cpu);
  }
  const Nanos cpu = ThreadCpuTime() - cpu_before;
  const Nanos wall = Now() - due;
  times.wall.Record(wall);
  times.cpu.Record(cpu);
  times.delay.Record(wall - cpu);
  ++times.requests;
  return wall;
}

void WorkAtRate(const Settings& settings, Team& team, std::size_t index, Nanos start,
                const std::atomic<Nanos>& end) {
  Worker& worker = team.workers[index];
  Times& times = worker.times;
  for (auto i = index; i / *settings.batch < team.batches.size(); i += settings.workers) {
    const Nanos due = start + team.batches[i / *settings.batch];
    if (!Stopping()) worker.go.Wait();
    if (due >= std::min(end.load(), Now() + Nanos(1))) return;
    const Nanos waited = Now() - due;
    times.wakeup.Record(waited);
    if (Stopping()) {
      // It would have taken at least this long. To leave it out would hide the worst of a backlog.
      times.latency.Record(waited);
      times.delay.Record(waited);
      times.wall.Record(waited + settings.cpu);
      ++times.unfinished;
    } else {
      times.latency.Record(Serve(settings, times, due) - settings.cpu);
    }
  }
}

void SendAtRate(const Settings& settings, Team& team, Nanos start) {
  std::size_t next = 0;
  for (const Nanos due : team.batches) {
    if (!SleepUntil(start + due)) return;
    for (auto i = *settings.batch; i > 0; --i) team.workers[next++ % settings.workers].go.Post();
  }
}

void WorkInLoop(const Settings& settings, Team& team, Worker& worker,
                const std::atomic<Nanos>& end) {
  while (SleepUntil(Now() + settings.sleep)) {
    worker.waiting = true;
    team.called.Post();
    worker.go.Wait();
    const Nanos now = Now();
    if (worker.waiting || worker.woken >= end.load()) return;
    worker.times.latency.Record(now - worker.woken);
    worker.times.wakeup.Record(now - worker.woken);
    Serve(settings, worker.times, worker.woken);
  }
}

void SendInLoop(Team& team) {
  for (team.called.Wait(); !Stopping(); team.called.Wait()) {
    for (Worker& worker : team.workers) {
      if (!worker.waiting) continue;
      worker.woken = Now();
      worker.waiting = false;
      worker.go.Post();
    }
  }
}

void Print(const Settings& settings, const Histogram& latency, double rps) {
  const auto usec = [&](double percent) { return latency.Percentile(percent) / microseconds(1); };
  std::fputs("Latency percentiles (usec)\n", stderr);
  for (const double percent : {50.0, 75.0, 90.0, 95.0, 99.0, 99.5, 99.9}) {
    std::fprintf(stderr, "\t%s%.4fth: %ld\n", percent == 99 ? "*" : "", percent, usec(percent));
  }
  std::fprintf(stderr, "\tmin=%ld, max=%ld\n", latency.min() / microseconds(1),
               latency.max() / microseconds(1));
  if (settings.rates.empty()) return;
  const double one_percent = std::max(Seconds(settings.cpu) * 1e6, 1.0) / 100;
  std::printf("rps: %.2f p95 (usec) %ld p99 (usec) %ld p95/cputime %.2f%% p99/cputime %.2f%%\n",
              rps, usec(95), usec(99), double(usec(95)) / one_percent,
              double(usec(99)) / one_percent);
}

void Summarise(const Settings& settings, const std::deque<Team>& teams, Nanos elapsed) {
  Times all;
  for (const Team& team : teams) {
    for (const Worker& worker : team.workers) {
      for (auto part :
           {&Times::latency, &Times::wakeup, &Times::wall, &Times::cpu, &Times::delay}) {
        (all.*part).Merge(worker.times.*part);
      }
      all.requests += worker.times.requests;
      all.unfinished += worker.times.unfinished;
    }
  }
  const double rps = double(all.requests) / Seconds(std::max(elapsed, Nanos(1)));
  Print(settings, all.latency, rps);
  WriteReport({.workload = "schbench",
               .values = {{"rps", rps}, {"requests", all.requests}, {"unfinished", all.unfinished}},
               .histograms = {{"latency", &all.latency},
                              {"wakeup", &all.wakeup},
                              {"wall", &all.wall},
                              {"cpu", &all.cpu},
                              {"delay", &all.delay}}});
}

void Run(const Settings& settings) {
  const bool closed = settings.rates.empty();
  std::deque<Team> teams(settings.messengers);
  std::uint64_t seed = Seed();
  for (Team& team : teams) {
    team.workers.resize(settings.workers);
    if (!closed) team.batches = Schedule(settings, seed++);
  }
  // Making the threads takes long enough to be mistaken for latency, so they come first.
  Semaphore ready, begin;
  Nanos start{};
  std::atomic<Nanos> end = Nanos::max();
  std::vector<std::jthread> threads;
  const auto launch = [&](auto task) {
    threads.emplace_back([&, task] {
      ready.Post();
      begin.Wait();
      task();
    });
    ready.Wait();
  };
  for (Team& team : teams) {
    for (std::size_t i = 0; i < team.workers.size(); ++i) {
      launch([&, i] {
        closed ? WorkInLoop(settings, team, team.workers[i], end)
               : WorkAtRate(settings, team, i, start, end);
      });
    }
    launch([&] { closed ? SendInLoop(team) : SendAtRate(settings, team, start); });
  }
  start = Now() + std::ssize(threads) * microseconds(200);
  for (std::size_t i = 0; i < threads.size(); ++i) begin.Post();

  SleepUntil(start + settings.time);
  end = std::min(Now(), start + settings.time);
  RequestStop();
  for (Team& team : teams) {
    team.called.Post();
    for (Worker& worker : team.workers) worker.go.Post();
  }
  threads.clear();
  Summarise(settings, teams, end.load() - start);
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  workload::CatchStop();
  workload::Run(workload::ReadSettings(argc, argv));
}
