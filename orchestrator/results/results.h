// What a run found: the content of results.json. Judging fills it in; reports only read it.
// Text in here may come from a mail or a guest, and is not to be trusted.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "metrics/output.h"
#include "results/splat.h"
#include "target/shape.h"
#include "target/source.h"

namespace kverdict {

inline constexpr int kResultsFormat = 1;

enum class Verdict { kPass, kFail, kInconclusive, kError, kSkip, kXfail };

inline constexpr std::array<std::string_view, 6> kVerdictNames = {"pass",  "fail", "inconclusive",
                                                                  "error", "skip", "xfail"};

std::string ToString(Verdict verdict);

// The first of fail, error, inconclusive and pass that is among them; inconclusive if none is.
Verdict Gravest(const std::vector<Verdict>& verdicts);

// Of cells or runs.
template <typename Judged>
Verdict Overall(const std::vector<Judged>& all) {
  std::vector<Verdict> verdicts;
  verdicts.reserve(all.size());
  for (const Judged& one : all) verdicts.push_back(one.verdict);
  return Gravest(verdicts);
}

// ---- What was measured ----

// Something that went wrong in a trial, before anyone is blamed for it.
struct Fault {
  enum class Kind {
    kHost,       // QEMU, the disk, the agent, or a plan that no kernel could carry out.
    kBuild,      // The kernel does not compile.
    kSplat,      // The kernel complained, died, hung or reset.
    kRefusal,    // It refused a write or a step, or lacks the file.
    kLacking,    // It lacks a file that the test says it needs.
    kJob,        // A job crashed, exited non-zero, hung, or printed what cannot be read.
    kNoise,      // The host disturbed every attempt.
    kLeftover,   // The kernel refused to undo what the trial had set up.
    kLost,       // Evidence was cut, overwritten or never gathered. What remains can still fail.
    kNoLoad,     // A job that was to load the guest never ran, or ended early. Nothing is judged.
    kUnaudited,  // The auditor cannot be built into this kernel.
    kRestarted,  // The BPF scheduler left on hotplug and came back, as one without hotplug's hooks
                 // must.
  };

  Kind kind = Kind::kHost;
  std::string title;  // One line, without addresses or times.
  std::string excerpt;
  bool unkillable = false;  // A job that outlived SIGKILL, which no program can do by itself.
  std::optional<SplatOrigin> origin;  // Of a splat.
};

// An errno or a value that a step expected.
struct Check {
  std::string text;
  bool held = false;
  std::string observed;
};

enum class Purpose {
  kRound,      // Counts towards the criteria.
  kConfirm,    // A fresh seed, for a suspected failure.
  kControl,    // A subject's arm on its base, to see whose a fault is.
  kReplay,     // The boot of a splat again: first with its own seed, and then with fresh ones.
  kDisturbed,  // An attempt that the host disturbed. Its numbers are not judged.
  kCheck,      // On a kernel that checks itself. Only its splats are judged.
};

struct Trial {
  std::string id, cell, test, arm;
  std::string kernel;
  Mode mode = Mode::kVirtual;
  std::uint64_t seed = 0;
  Purpose purpose = Purpose::kRound;
  int round = 0;                                // From 1, within its purpose.
  std::map<std::string, double> metrics;        // Seconds and fractions.
  std::map<std::string, std::string> withheld;  // Metrics that cannot be judged, and why.
  // Every value, in order, of a metric that was given several and has no rule for choosing one.
  // `metrics` has the last.
  std::map<std::string, std::vector<double>> repeats;
  std::vector<Check> checks;
  int steps = 0;  // How many of its steps ran.
  std::vector<Fault> faults;
  std::string input;   // A digest of what the guest was told to do.
  std::string boot;    // Its folder under boots/; empty if it never booted.
  int position = 0;    // In that boot, from 0.
  std::string detail;  // Its TrialDetail, relative to the run directory; empty if there is none.
};

// A quantity over guest time, in seconds from the trial's start. Each value is the mean since the
// point before it.
struct Curve {
  std::vector<double> time, value;
};

struct Event {
  double time = 0;
  std::string text;  // "offline 3", "begin steady", "write '5' to ...".
};

struct JobRecord {
  std::string name, command, end, out, err;
};

// What is too bulky for results.json.
struct TrialDetail {
  // GROUP.cpus and JOB.cpus (CPUs' worth used), GROUP.quota (CPUs' worth allowed), GROUP.throttled
  // (periods throttled), system.idle (a fraction), system.online (CPUs).
  std::map<std::string, Curve> curves;
  std::map<std::string, std::vector<Bucket>> histograms;  // Such as JOB.latency.
  std::vector<Event> events;
  std::vector<JobRecord> jobs;
  // Files that the trial left, such as a trace or a profile: each name's path in the run directory.
  std::map<std::string, std::string> artifacts;
};

struct PinRecord {
  std::string thread;
  std::vector<int> cpus;
  double waited_seconds = 0;
};

// The host's side of a boot.
struct BootRecord {
  std::string id, kernel;
  Mode mode = Mode::kVirtual;
  std::string end;  // powered-off, reset, hung or flooded.
  bool reused =
      false;  // From the cache: an earlier run booted the same kernel with the same input.
  double wall_seconds = 0, cpu_seconds = 0, disturbance = 0;
  std::vector<PinRecord> pins;
  std::string cmdline, hypervisor;
  std::vector<std::string> trials;  // Those that began in it.
};

// A function or a variable, and its part in a change of cost.
struct CostCause {
  std::string name;
  double change = 0;
  std::string place, text;  // Of the function's line that changed most.
};

struct CostBlame {
  std::string cell, count;
  std::vector<CostCause> functions, variables;
};

// A metric that differs between the base and the subject.
struct Move {
  std::string cell, metric;
  Unit unit = Unit::kNumber;
  double base = 0, subject = 0;
};

// Of the larger of the two figures.
double ShareMoved(const Move& move);

// In bytes.
struct Size {
  std::string name;
  std::int64_t base = 0, subject = 0;
};

// What a review finds without booting.
struct SeriesChecks {
  struct BrokenBuild {
    std::string patch;  // 'patch 1 of 2, "Its subject"'.
    Fault fault;
  };

  // One that the run in moves/ blamed on the series.
  struct LaterFault {
    std::string cell;
    Fault fault;
    std::string reason;
  };

  bool done = false;
  std::optional<BrokenBuild> broken_build;  // The first patch after which the tree does not build.
  int changes = 0;                          // Runs of changed lines of code.
  int uncompiled = 0;                       // Those of them that this config leaves out.
  std::string first_uncompiled;
  std::string bisected_cell,
      bisection;  // A failed cell, and what was found of its first bad patch.
  int lines = 0;  // Changed lines that have instructions, in the files whose blocks are counted.
  std::vector<std::string> unreached;  // Those of them that never ran, as "FILE:LINE".
  std::vector<CostBlame> cost_blames;
  std::vector<Size> sizes;
  std::optional<std::vector<Move>> moves;  // Unset if none were looked for.
  std::vector<LaterFault> later_faults;
};

// A fault that exploring met.
struct Discovery {
  std::string name;  // Its matrix is findings/NAME.yaml in the run directory.
  Fault fault;
  int scenarios = 0;  // That showed it.
  int steps = 0, vcpus = 0;
  bool repeats = false;  // Its matrix shows it again.
  // With a series: whether the base showed it in any scenario, and for this one, whether each of
  // some fresh boots of the two kernels did.
  bool on_base = false;
  std::vector<std::optional<bool>> with, without;
};

struct Exploration {
  bool done = false;
  bool compared = false;  // With a base, so that only what a series brings is a failure.
  int scenarios = 0;
  int blocks = 0;          // Basic blocks of the scheduler that ran.
  std::string trouble;     // What kept scenarios from running, if anything did.
  bool unaudited = false;  // That trouble is that the auditor cannot be built into a kernel.
  std::vector<Discovery> findings;
};

// ---- What was planned ----

// Someone's word that a test may fail.
struct Excuse {
  enum class Kind { kChangedPromise, kWaiver };

  Kind kind = Kind::kWaiver;
  std::string test;    // A waiver may also name a cell.
  std::string kernel;  // Whose patch changes the promise.
  std::string reason;
  std::string expires;  // The last day of a waiver, as 2030-01-31.
};

// A kernel as the matrix's files describe it. The user's files stand here by their content.
struct WrittenKernel {
  std::string source;
  std::vector<std::string> patches, config, make;
  std::string control;
  std::string architecture = "x86_64";
  std::vector<std::string> scheduler;

  bool operator==(const WrittenKernel&) const = default;
};

// What judging needs beside the matrix, and what it takes to load that matrix again.
struct PlanRecord {
  std::vector<std::string> matrices;
  std::string prefer;
  std::optional<Source> source;  // In place of the matrix's.
  std::map<std::string, bool> source_answers;
  bool own_subject = false;    // The verb chose the subject, and the matrix did not.
  bool moved_kernels = false;  // It moved them to the tip of a branch.
  std::map<std::string, WrittenKernel> kernels;

  bool review = false;  // Only what the base does not do counts against the subject.
  // False in a run of 0.1, which did not gather the trials for a test of significance.
  bool tests_rates = true;
  std::vector<Excuse> excuses;
  std::map<std::string, std::string> obstacles;    // By cell: why it does not run.
  std::map<std::string, std::string> unbuildable;  // By kernel: why its patches do not apply.
  std::vector<std::string> caveats;
  // The checks that the verb adds to every cell. Unset in a run from before there were any.
  std::optional<std::vector<std::string>> checks;
  bool explores = false;
  std::map<std::string, std::string> params;  // From --param.
  std::optional<Architecture> architecture;   // In place of the matrix's.
};

// ---- What was concluded ----

// A mean over n trials. From two trials on it has a 99% confidence interval.
struct Estimate {
  int n = 0;
  double mean = 0, min = 0, max = 0;
  std::optional<double> half_width;
};

// One line of a cell's table: a metric that a criterion uses, or an entry of `measure`.
struct Row {
  std::string name;  // Without an arm in front.
  Unit unit = Unit::kNumber;
  std::map<std::string, Estimate> arms;         // Those that have it.
  std::map<std::string, Estimate> changes;      // Of each later arm less the first, round by round.
  std::map<std::string, std::string> withheld;  // By arm: why there is no value.
  std::map<std::string, std::vector<double>> values;  // By arm: of each round.
};

struct CriterionResult {
  enum class Clause { kGiven, kAccept };
  enum class Kind { kExact, kInvariant, kSometimes, kEstimate };
  enum class Outcome { kHeld, kBroken, kUndecided, kSkipped };

  std::string text, why;  // As the matrix has them.
  Clause clause = Clause::kAccept;
  Kind kind = Kind::kEstimate;
  Outcome outcome = Outcome::kUndecided;
  Unit unit = Unit::kNumber;
  std::optional<Estimate> value;       // Of the side that is being bounded.
  std::optional<double> lower, upper;  // The means of its bounds.
  // How far inside its nearest bound the value is, round by round, with the interval that decided.
  std::optional<Estimate> margin;
  int held = 0, trials = 0;  // Rounds in which the comparison was true, of those judged.
  std::string reason;        // Why it is undecided or skipped, or what broke it.
  std::string trial;         // One that shows it broken.
  bool unblamed =
      false;  // In a review: if it is broken, that is not shown to be the series' doing.
};

// A fault, once for each arm and title.
struct Finding {
  Fault fault;
  std::string arm, kernel;
  int count = 0, trials = 0;  // Seen in `count` of the arm's `trials`.
  bool blamed = false;        // On the subject.
  std::string reason;         // Why it is or is not.
  std::string trial;
  std::optional<double> rate;  // Over all the trials that the blame rests on.
};

struct ArmRecord {
  std::string name, kernel;
};

// What a reviewed series did to a cell.
enum class Change {
  kNotCompared,
  kPasses,
  kFixed,
  kBroken,
  kAlreadyFailing,
  kChangedOnPurpose,
  kUndecided,
};

struct CellResult {
  std::string id, test;
  std::map<std::string, std::string> axes;
  Verdict verdict = Verdict::kInconclusive;
  std::string reason;  // One line; empty for a plain pass.
  std::string title, promise;
  Mode mode = Mode::kVirtual;
  int vcpus = 0;
  std::vector<ArmRecord> arms;
  int rounds = 0;
  // A fault that strikes in fewer than this share of trials may have been missed (95% confidence).
  std::optional<double> missable_rate;
  std::vector<Row> rows;
  std::vector<CriterionResult> criteria;
  std::vector<Finding> findings;
  std::vector<std::string> notes;
  Change change = Change::kNotCompared;
  bool waived = false;
  std::string witness;  // The trial to replay to see the failure.
};

// One count of one cell, for one operation.
struct Cost {
  std::string cell, count;
  double base = 0, subject = 0;
  double resolution = 0;  // A smaller difference cannot be told from noise.
  bool changed = false;
};

struct PatchRecord {
  std::string subject, author, message_id, digest;
};

struct KernelRecord {
  std::string name, key, release, source, source_digest, config_digest, image_digest, compiler;
  std::vector<PatchRecord> patches;
  std::vector<std::string> config, make, notes, warnings;
  bool cached = false;
  std::vector<std::string> dropped_rules;  // Of the auditor: they read what this kernel lacks.
  Architecture architecture = Architecture::kX86;
  std::vector<std::string> scheduler;  // The command of its BPF scheduler.
};

struct Provenance {
  std::string version;               // kverdict's.
  std::vector<std::string> command;  // As typed, and where.
  std::string directory;
  std::string matrix;  // Absolute.
  std::uint64_t seed = 0;
  std::vector<std::string> only;
  std::map<std::string, std::string> rebound;  // --kernel NAME=OTHER
  std::string started;                         // RFC 3339, UTC.
  double seconds = 0;
  std::string host_cpu;
  int host_cpus = 0;
};

// What a reply to a mailed series needs beside its message ID.
struct MailThread {
  std::string subject;              // With its tags.
  std::vector<std::string> to, cc;  // Addresses.
  std::string input;                // How the command line named the series.
};

struct Results {
  Verdict verdict = Verdict::kInconclusive;
  bool complete = false;  // False while it runs, and after an interruption.
  std::string title;
  std::string message_id;  // Of the mail that a reply answers, if the subject's series came as one.
  MailThread thread;
  // What the verdict line must say besides, such as "performance was not measured".
  std::vector<std::string> caveats;
  std::vector<std::string> notes;
  Provenance provenance;
  PlanRecord plan;
  SeriesChecks series;
  Exploration exploration;
  std::vector<KernelRecord> kernels;
  std::vector<Cost> costs;
  std::vector<CellResult> cells;
  std::vector<Trial> trials;
  std::vector<BootRecord> boots;
};

// One arm's figure in two runs.
struct FigureChange {
  std::string cell, row, arm;
  Estimate difference;       // The second less the first.
  bool significant = false;  // Its interval excludes zero.
};

}  // namespace kverdict
