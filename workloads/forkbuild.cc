// Stands in for make: phases of short processes side by side, each phase ending in a serial one.

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <optional>
#include <random>

#include "workloads/flags.h"
#include "workloads/report.h"

namespace workload {
namespace {

using std::chrono::milliseconds;

struct Settings {
  std::int64_t width = sysconf(_SC_NPROCESSORS_ONLN), phases = 4, units = 32;
  Nanos work = milliseconds(30), serial = milliseconds(60);
  std::optional<Nanos> unit;
};

Settings ReadSettings(int argc, char** argv) {
  Settings s;
  ParseFlags(
      argc, argv, "Forks and executes short jobs, as a parallel build does.",
      {{'j', "jobs", "N", "jobs at a time (the CPUs)",
        [&](auto& text) { s.width = ToCount(text, 1, 10000); }},
       {0, "phases", "N", "phases (4)", [&](auto& text) { s.phases = ToCount(text, 1, 1000000); }},
       {0, "units", "N", "parallel jobs in a phase (32)",
        [&](auto& text) { s.units = ToCount(text, 1, 1000000); }},
       {0, "work", "TIME", "their mean CPU time (30ms)",
        [&](auto& text) { s.work = ToDuration(text); }},
       {0, "serial", "TIME", "CPU time of the job that ends a phase (60ms)",
        [&](auto& text) { s.serial = ToDuration(text); }},
       {0, "unit", "TIME", "be one job of so much CPU time",
        [&](auto& text) { s.unit = ToDuration(text); }}});
  return s;
}

class Build {
 public:
  void Start(Nanos work) {
    const std::string amount = std::to_string(work.count()) + "ns";
    const Nanos start = Now();
    const pid_t pid = fork();
    if (pid < 0) Die("fork");
    if (pid == 0) {
      execl("/proc/self/exe", "forkbuild", "--unit", amount.c_str(), nullptr);
      Die("execute a job");
    }
    running_[pid] = start;
    work_ += work;
  }

  void WaitUntilFewerThan(std::size_t jobs) {
    while (running_.size() >= jobs) {
      int status = 0;
      const pid_t pid = wait(&status);
      if (pid < 0 || (status != 0 && !Stopping())) Die("finish a job");
      job_time_.Record(Now() - running_.extract(pid).mapped());
    }
  }

  void Summarise(Nanos elapsed) const {
    std::printf("%ld jobs, %.3f s of work in %.3f s\n", job_time_.samples(), Seconds(work_),
                Seconds(elapsed));
    WriteReport({.workload = "forkbuild",
                 .values = {{"jobs", job_time_.samples()},
                            {"work", Seconds(work_)},
                            {"build_time", Seconds(elapsed)},
                            {"parallelism", Seconds(work_) / Seconds(elapsed)}},
                 .histograms = {{"job_time", &job_time_}}});
  }

 private:
  std::map<pid_t, Nanos> running_;
  Nanos work_{};
  Histogram job_time_;
};

void Run(const Settings& settings) {
  if (settings.unit) return SpinForCpuTime(*settings.unit);
  std::mt19937_64 random(Seed());
  std::uniform_int_distribution<Nanos::rep> size(settings.work.count() / 2,
                                                 settings.work.count() * 3 / 2);
  Build build;
  const Nanos start = Now();
  for (std::int64_t phase = 0; phase < settings.phases && !Stopping(); ++phase) {
    for (std::int64_t unit = 0; unit < settings.units && !Stopping(); ++unit) {
      build.WaitUntilFewerThan(settings.width);
      build.Start(Nanos(size(random)));
    }
    build.WaitUntilFewerThan(1);
    build.Start(settings.serial);
    build.WaitUntilFewerThan(1);
  }
  build.Summarise(Now() - start);
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  workload::CatchStop();
  workload::Run(workload::ReadSettings(argc, argv));
}
