// The verbs. Each returns its exit status, or throws InputError or HostError.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "results/results.h"
#include "target/shape.h"

namespace kverdict {

enum ExitStatus { kExitPass, kExitFail, kExitBadInput, kExitInconclusive, kExitError };

ExitStatus ExitStatusOf(Verdict verdict);

// As typed. An empty text is an option that was not given.
struct RunOptions {
  std::vector<std::string> matrices, only, kernels, params;
  std::string mode = "auto", executor = "local", out, soak, connect;
  std::uint64_t seed = 1;
  int jobs = 0;  // 0: as many as fit.
  bool resume = false, fresh = false, fail_fast = false, no_sandbox = false, verbose = false;
  std::vector<std::string> command;
  std::string source;  // In place of the matrix's.
  std::optional<Architecture> architecture;
};

struct KernelOptions {
  std::string source;
  std::vector<std::string> config;
  std::string scheduler;
};

struct ReviewOptions {
  std::string series, base;
  std::vector<std::string> after;
  bool quick = false, thorough = false, no_audit = false, revert = false;
};

struct ExploreOptions {
  std::optional<int> scenarios;
  std::string time, corpus;
  std::vector<std::string> knobs;
};

inline constexpr const char* kNightsFolder = "kverdict-nightly";

struct NightlyOptions {
  std::vector<std::string> branches;
  std::string against, incoming, waivers, budget, explore;
  int keep = 14;
};

struct ShellOptions {
  std::string kernel, image;
  std::vector<std::string> series, command;
  int vcpus = 2;
};

int RunCommand(const RunOptions& options);
int PlanCommand(const RunOptions& options);

int ReviewCommand(const ReviewOptions& review, std::optional<int> scenarios,
                  const KernelOptions& kernel, const RunOptions& options);
int ExploreCommand(const ExploreOptions& explore, const ReviewOptions& review,
                   const KernelOptions& kernel, const RunOptions& options);
int BisectCommand(const std::string& good, const std::string& bad, const KernelOptions& kernel,
                  const RunOptions& options);
int NightlyCommand(const NightlyOptions& nightly, const KernelOptions& kernel, RunOptions options);
int HistoryCommand(const std::string& given, const std::vector<std::string>& only);
int ShellCommand(const ShellOptions& shell, const KernelOptions& options, const RunOptions& run);

int ReportCommand(const std::string& run, const std::string& format, bool verbose);
int CompareCommand(const std::string& first, const std::string& second);
int JudgeCommand(const std::string& run, const RunOptions& options);
int ExplainCommand(const std::string& run, const std::string& cell,
                   const std::vector<std::string>& events, const RunOptions& options);
int ReplayTrialCommand(const std::string& run, const std::string& trial, bool gdb,
                       const std::string& stop, bool trace, const std::string& connect);
int TrialYamlCommand(const std::string& run, const std::string& trial);
int SeriesCommand(const std::string& name, bool json);

int CacheCommand(bool prune, const std::string& limit);
int DoctorCommand();

}  // namespace kverdict
