// The command line.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <functional>

#include "cli/commands.h"
#include "cluster/remote_job.h"
#include "util/error.h"
#include "util/interrupt.h"
#include "util/text.h"

namespace kverdict {
namespace {

Architecture ArchitectureNamed(const std::string& given) {
  if (const auto architecture = FindArchitecture(Lower(given))) return *architecture;
  throw InputError(
      fmt::format("--arch {} is not supported", InertLine(given)),
      fmt::format("kverdict builds and boots {}", fmt::join(kArchitectureNames, ", ")));
}

class CommandLineParser {
 public:
  CommandLineParser() {
    app_.set_version_flag("--version", "kverdict " KVERDICT_VERSION);
    app_.require_subcommand(1);
    app_.footer("Exit status: 0 pass, 1 fail, 2 bad input, 3 inconclusive, 4 error.");
    AddRunVerbs();
    AddReviewVerbs();
    AddNightlyVerbs();
    AddShellVerb();
    AddStoredVerbs();
    AddHostVerbs();
  }

  int Run(int argc, char** argv) {
    run_.command.assign(argv, argv + argc);
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? kExitPass : kExitBadInput;
    }
    return action_();
  }

 private:
  CLI::App& Verb(const char* name, const char* summary, const std::function<int()>& action) {
    return *app_.add_subcommand(name, summary)->callback([this, action] { action_ = action; });
  }

  static CLI::Option* Repeatable(CLI::App& verb, const char* name, std::vector<std::string>& values,
                                 const char* type, const char* help) {
    return verb.add_option(name, values, help)->allow_extra_args(false)->type_name(type);
  }

  void AddOnly(CLI::App& verb) {
    Repeatable(verb, "--only", run_.only, "TEST", "Only this test, cell or tag; may be repeated");
  }

  void AddConnect(CLI::App& verb) {
    verb.add_option("--connect", run_.connect, "Use a running libvirtd")->type_name("URI");
  }

  void AddExecutor(CLI::App& verb) {
    AddConnect(verb);
    verb.add_option("--executor", run_.executor, "Where builds and boots run (local)")
        ->transform(CLI::IsMember({"local", "slurm"}, CLI::ignore_case));
  }

  void AddVerbose(CLI::App& verb) {
    verb.add_flag("-v,--verbose", run_.verbose, "Show every table, check and excerpt");
  }

  void AddMode(CLI::App& verb) {
    verb.add_option("--mode", run_.mode, "How guests run (auto)")
        ->transform(CLI::IsMember({"auto", "kvm", "tcg", "virtual"}, CLI::ignore_case));
  }

  void AddArchitecture(CLI::App& verb) {
    verb.add_option_function<std::string>(
            "--arch",
            [this](const std::string& name) { run_.architecture = ArchitectureNamed(name); },
            "Of kernels and guests: x86_64, arm64 or ppc64le (x86_64)")
        ->type_name("ARCH");
  }

  void AddKernelOptions(CLI::App& verb) {
    verb.add_option("--source", kernel_.source,
                    "A package, tarball, directory or REPO#REF (the checkout you are in)");
    Repeatable(verb, "--config", kernel_.config, "CONFIG",
               "A flavour, a fragment or a .config; may be repeated");
    Repeatable(verb, "--matrix", run_.matrices, "MATRIX",
               "In place of the regression suite; may be repeated");
  }

  void AddPlanOptions(CLI::App& verb) {
    AddOnly(verb);
    AddMode(verb);
    AddArchitecture(verb);
    verb.add_option("--seed", run_.seed, "All other seeds derive from it (1)")
        ->check(CLI::Range(std::int64_t{0}, std::int64_t{1} << 53).description(""));
    verb.add_option("-j,--jobs", run_.jobs, "Guests or compilers at a time (all that fit)")
        ->check(CLI::Range(1, 100000).description(""));
    Repeatable(verb, "--kernel", run_.kernels, "NAME=OTHER", "Build NAME as OTHER is built");
    Repeatable(verb, "--param", run_.params, "NAME=VALUE", "Set a parameter of the tests");
    verb.add_flag("--no-sandbox", run_.no_sandbox, "Build unconfined; only for patches you trust");
  }

  void AddRunOptions(CLI::App& verb) {
    AddPlanOptions(verb);
    verb.add_option("-o,--out", run_.out, "The run directory (a new one in kverdict-runs/)")
        ->type_name("DIR");
    verb.add_flag("--resume", run_.resume, "Carry on an unfinished run");
    verb.add_flag("--fresh", run_.fresh, "Reuse no cached trial");
    verb.add_option("--soak", run_.soak, "Keep trying new seeds for so long, such as 30min")
        ->type_name("TIME");
    AddExecutor(verb);
    AddVerbose(verb);
  }

  void AddRunVerbs() {
    const auto add_matrix = [&](CLI::App& verb) {
      verb.add_option("matrix", run_.matrices, "A YAML file, or a shipped one such as hotplug")
          ->required()
          ->expected(1)
          ->allow_extra_args(false);
      verb.add_option("--source", run_.source,
                      "A package, tarball, directory or REPO#REF (the matrix's)");
    };
    CLI::App& run = Verb("run", "Build, boot and judge a matrix", [&] { return RunCommand(run_); });
    add_matrix(run);
    run.add_flag("--fail-fast", run_.fail_fast, "Stop once one failure is confirmed");
    AddRunOptions(run);
    CLI::App& plan = Verb("plan", "Check a matrix, and list its cells, builds and time",
                          [&] { return PlanCommand(run_); });
    add_matrix(plan);
    AddPlanOptions(plan);
  }

  void AddSeriesOptions(CLI::App& verb) {
    AddKernelOptions(verb);
    verb.add_option("--base", review_.base, "The commit to apply it to")->type_name("REF");
    Repeatable(verb, "--after", review_.after, "SERIES", "A prerequisite, for both kernels");
    verb.add_flag("--revert", review_.revert, "The source has the series already");
    verb.add_flag("--fail-fast", run_.fail_fast, "Stop once one failure is confirmed");
    AddRunOptions(verb);
  }

  void AddScenarios(CLI::App& verb, int least, const char* help) {
    verb.add_option_function<int>(
            "--scenarios", [this](int count) { explore_.scenarios = count; }, help)
        ->check(CLI::Range(least, 100'000'000).description(""))
        ->type_name("N");
  }

  void AddReviewVerbs() {
    CLI::App& review =
        Verb("review", "Say whether a series builds, breaks anything or fixes anything",
             [&] { return ReviewCommand(review_, explore_.scenarios, kernel_, run_); });
    review.add_option("series", review_.series, "An mbox, mail, diff, folder, git range, or -");
    review
        .add_option("--scheduler", kernel_.scheduler,
                    "A BPF scheduler, such as scx_simple or ./mine; without a series, it is what "
                    "is reviewed")
        ->type_name("COMMAND");
    AddSeriesOptions(review);
    review.add_flag("--quick", review_.quick, "Only the tests tagged quick");
    review.add_flag("--thorough", review_.thorough, "Also run the tests under lockdep and KASAN")
        ->excludes("--quick");
    AddScenarios(review, 0, "To explore (300; none with --quick, --only or --matrix)");
    review.add_flag("--no-audit", review_.no_audit, "Leave out the auditor, and with it exploring")
        ->excludes("--scenarios");
    review.add_flag("--coverage")
        ->description("Has no effect: lines that never ran are always listed");

    CLI::App& explore = Verb("explore", "Run random scenarios, and shrink those that show a fault",
                             [&] { return ExploreCommand(explore_, review_, kernel_, run_); });
    explore.add_option("series", review_.series, "With one, only what its base lacks is a finding");
    AddSeriesOptions(explore);
    AddScenarios(explore, 1, "A budget in scenarios, in place of one in time");
    explore.add_option("--for", explore_.time, "A budget in time (10min)")
        ->type_name("TIME")
        ->excludes("--scenarios");
    explore
        .add_option("--corpus", explore_.corpus,
                    "Scenarios to start from and to add to (in the cache)")
        ->type_name("DIR");
    Repeatable(explore, "--knob", explore_.knobs, "FILE=VALUE,...",
               "Write these values to that file too; may be repeated");

    CLI::App& bisect = Verb("bisect", "Find the commit at which a test begins to fail",
                            [&] { return BisectCommand(first_, second_, kernel_, run_); });
    bisect.add_option("good", first_, "A commit at which it passes")->required();
    bisect.add_option("bad", second_, "A later one at which it fails")->required();
    AddKernelOptions(bisect);
    AddRunOptions(bisect);
  }

  void AddNightlyVerbs() {
    CLI::App& nightly =
        Verb("nightly", "Test moving branches and incoming series, and report what is new", [&] {
          if (nightly_.branches.empty()) std::swap(run_.source, kernel_.source);
          return NightlyCommand(nightly_, kernel_, run_);
        });
    Repeatable(nightly, "matrix,--matrix", run_.matrices, "MATRIX",
               "In place of the shipped nightly matrix");
    Repeatable(nightly, "--branch", nightly_.branches, "[REPO#]REF", "A branch; may be repeated");
    nightly.add_option(
        "--source", kernel_.source,
        "The branches' repository (the one you are in); without --branch, the matrix's source");
    nightly.add_option("--against", nightly_.against, "The base (each branch's last good commit)")
        ->type_name("REF");
    nightly.add_option("--incoming", nightly_.incoming, "A folder of series to review")
        ->type_name("DIR");
    nightly.add_option("--waivers", nightly_.waivers, "Known failures")->type_name("FILE");
    nightly.add_option("--budget", nightly_.budget, "Begin nothing after so long, such as 6h")
        ->type_name("TIME");
    nightly
        .add_option("--explore", nightly_.explore,
                    "Also explore each branch for so long, such as 1h")
        ->type_name("TIME");
    nightly.add_option("--keep", nightly_.keep, "Nights whose run directories are kept (14)")
        ->check(CLI::Range(1, 100000).description(""));
    nightly.add_option("-o,--out", run_.out, "Holds the history (kverdict-nightly)")
        ->type_name("DIR");
    AddPlanOptions(nightly);
    AddExecutor(nightly);

    CLI::App& history = Verb("history", "Show recent nights and trends",
                             [&] { return HistoryCommand(first_, run_.only); });
    history.add_option("dir", first_, "The --out of nightly (kverdict-nightly)");
    Repeatable(history, "--only", run_.only, "TEST", "Only the trends of this test or cell");
  }

  void AddShellVerb() {
    CLI::App& shell = Verb("shell", "Open a shell in a guest, or run one command there",
                           [&] { return ShellCommand(shell_, kernel_, run_); });
    shell.add_option("command", shell_.command, "After --; one word is given to the shell");
    AddKernelOptions(shell);
    shell.get_option("--matrix")->description("Boot this matrix's subject");
    shell.add_option("--kernel", shell_.kernel, "Or this kernel of the matrix")->type_name("NAME");
    Repeatable(shell, "--series", shell_.series, "SERIES", "Apply this too");
    shell.add_option("--image", shell_.image, "Or boot a kernel that is built already");
    shell.add_option("--vcpus", shell_.vcpus, "How many (2)")
        ->check(CLI::Range(1, 64).description(""));
    AddMode(shell);
    AddArchitecture(shell);
    AddConnect(shell);
  }

  void AddStoredVerbs() {
    const auto add_run = [&](CLI::App& verb) {
      verb.add_option("dir", first_, "A run directory")->required();
    };
    CLI::App& report = Verb("report", "Write a run's report to standard output",
                            [&] { return ReportCommand(first_, Lower(format_), run_.verbose); });
    add_run(report);
    report.add_option("--format", format_, "text, html, mail, ktap, junit or kcidb (text)");
    AddVerbose(report);

    CLI::App& replay = Verb("replay", "Run a stored trial again, and say whether it matched", [&] {
      if (yaml_) return TrialYamlCommand(first_, second_);
      return ReplayTrialCommand(first_, second_, gdb_, Lower(stop_), trace_, run_.connect);
    });
    add_run(replay);
    replay.add_option("trial", second_, "A trial's id")->required();
    replay.add_flag("--gdb", gdb_, "Wait for a debugger");
    replay.add_option("--stop", stop_, "Where gdb stops: trial, fault or reset (trial)")
        ->check(CLI::IsMember({"trial", "fault", "reset"}, CLI::ignore_case).description(""))
        ->needs("--gdb");
    replay.add_flag("--trace", trace_, "Save the scheduler's tracepoints");
    replay.add_flag("--yaml", yaml_, "Boot nothing, and print the trial as a matrix of its own")
        ->excludes("--gdb", "--trace");
    AddConnect(replay);

    CLI::App& explain = Verb("explain", "Trace a failure on both kernels, and show what differs",
                             [&] { return ExplainCommand(first_, second_, events_, run_); });
    add_run(explain);
    explain.add_option("cell", second_, "A cell or a trial (the first that failed)");
    explain.add_option("--event", events_, "Also show the calls of this kernel function")
        ->type_name("FUNCTION")
        ->allow_extra_args(false);
    AddConnect(explain);

    CLI::App& judge = Verb("judge", "Judge stored trials again under edited criteria",
                           [&] { return JudgeCommand(first_, run_); });
    add_run(judge);
    judge.add_option("matrix", run_.matrices, "The edited matrix (the run's own)")->expected(0, 1);
    judge.add_option("-o,--out", run_.out, "Keep the result as a new run directory")
        ->type_name("DIR");
    AddOnly(judge);
    AddVerbose(judge);

    CLI::App& compare = Verb("compare", "Set two runs side by side",
                             [&] { return CompareCommand(first_, second_); });
    add_run(compare);
    compare.add_option("other", second_, "Another")->required();

    CLI::App& series = Verb("series", "Show what is understood of a series",
                            [&] { return SeriesCommand(first_, json_); });
    series.add_option("series", first_, "An mbox, mail, diff, folder, git range, or -")->required();
    series.add_flag("--json", json_, "As JSON");
  }

  void AddHostVerbs() {
    // What a Slurm job runs. An empty group hides it from the help.
    Verb("remote-job", "",
         [&] {
           CatchInterrupts();
           RunRemoteJob(first_);
           return kExitPass;
         })
        .group("")
        ->add_option("dir", first_)
        ->required();
    Verb("doctor", "Say what is missing, and which mode auto picks", DoctorCommand);
    CLI::App& cache = Verb("cache", "List the cache, or prune it",
                           [&] { return CacheCommand(prune_ || first_ == "prune", second_); });
    cache.add_option("action", first_, "What to do (list)")
        ->check(CLI::IsMember({"list", "prune"}));
    cache.add_flag("--prune", prune_, "The same as the action prune");
    cache.add_option("--limit", second_, "Prune to this size, such as 5G")->type_name("SIZE");
  }

  CLI::App app_{"Says whether a kernel patch does what it claims, and whether it breaks anything.",
                "kverdict"};
  std::function<int()> action_;
  RunOptions run_;
  KernelOptions kernel_;
  ReviewOptions review_;
  ExploreOptions explore_;
  NightlyOptions nightly_;
  ShellOptions shell_;
  std::string first_, second_, format_ = "text";
  std::vector<std::string> events_;
  std::string stop_ = "trial";
  bool gdb_ = false, yaml_ = false, trace_ = false, json_ = false, prune_ = false;
};

int Complain(const std::exception& error, const char* prefix, ExitStatus status) {
  std::fprintf(stderr, "%s%s\n", prefix, Inert(error.what()).c_str());
  return status;
}

}  // namespace
}  // namespace kverdict

int main(int argc, char** argv) {
  using namespace kverdict;
  try {
    const int status = CommandLineParser().Run(argc, argv);
    if (std::fflush(stdout) != 0) ThrowErrno("cannot write to standard output");
    return status;
  } catch (const InputError& error) {
    return Complain(error, "", kExitBadInput);
  } catch (const Interrupted& error) {
    return Complain(error, "kverdict: ", kExitInconclusive);
  } catch (const std::exception& error) {
    return Complain(error, "kverdict: ", kExitError);
  }
}
