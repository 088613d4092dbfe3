// What the host tells a guest to do, and what the guest answers. Defined once, for both sides.
//
// The host puts a Plan in the initramfs, so nothing reaches a running guest. All chance is
// resolved on the host: the agent only obeys, and reports what happened without judging it.
// It answers on the second serial port, one Record a line.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kverdict::guest {

using Nanos = std::chrono::nanoseconds;

inline constexpr std::string_view kPlanPath = "/plan.json";
inline constexpr std::string_view kShellPath = "/shell.json";  // Instead of a plan.
inline constexpr std::string_view kCgroupRoot = "/sys/fs/cgroup";
inline constexpr std::string_view kProgramDir = "/bin";  // The PATH of jobs starts here.
inline constexpr std::string_view kWorkDir = "/work";    // Where jobs start.

// The agent writes these to the kernel log, so that the console can be cut into trials.
// kTrialMarker is followed by the trial's index in the plan.
inline constexpr std::string_view kTrialMarker = "kverdict-agent: trial ";

// Marks that the agent sets itself: just before the first job starts, and when the last
// foreground job and the last step have ended. A trial that times out or is refused has no
// kEndMark: its last sample is unnamed.
inline constexpr std::string_view kBeginMark = "begin";
inline constexpr std::string_view kEndMark = "end";

// The mark of the sample that the agent takes as a kRemove step ends a group's counters.
inline std::string RemovalMark(const std::string& cgroup) { return "remove " + cgroup; }

// The most that is kept of a job's stream, its metrics file, a file that is read, or an artifact.
// Together, those of one trial may also take no more than an eighth of the guest's memory.
inline constexpr std::size_t kOutputLimit = 16 << 20;

// To bound its memory, the agent doubles Trial::sample_interval after each so many samples.
inline constexpr std::size_t kSamplesPerInterval = 5000;

// Bytes that arrive exactly. In a plain string, bad UTF-8 arrives as U+FFFD.
struct Binary {
  std::string bytes;

  bool operator==(const Binary&) const = default;
};

// ---- Host to guest ----

enum class CgroupVersion { kV1, kV2 };

// On v1, cpu, cpuacct and cpuset share one hierarchy at kCgroupRoot. On v2, cpu is enabled in
// every group's parent, and any other controller wherever a trial writes or needs one of its
// files. /proc/PID/cgroup also lists a second hierarchy, in which the agent accounts for jobs.
struct Setting {
  std::string path;  // Absolute.
  std::string value;

  bool operator==(const Setting&) const = default;
};

struct Cgroup {
  std::string name;  // Its path below kCgroupRoot, such as "a/b". Parents come first.
  std::vector<Setting> settings;
  bool deferred = false;  // Made by a kCreate step, not at the start.

  bool operator==(const Cgroup&) const = default;
};

enum class Policy { kOther, kBatch, kIdle, kFifo, kRoundRobin, kDeadline };

// What is not set stays as it is: for a new job SCHED_OTHER, nice 0 and every CPU.
struct Scheduling {
  std::optional<Policy> policy;
  std::optional<int> nice;
  int priority = 1;                       // kFifo and kRoundRobin.
  Nanos runtime{}, deadline{}, period{};  // kDeadline.
  std::vector<int> cpus;
  bool reclaim = false;                   // kDeadline: it may use bandwidth that others leave.
  std::optional<Nanos> slice;             // Of a fair task; zero is the default.
  std::optional<int> util_min, util_max;  // Clamps, where 1024 is a whole CPU.

  bool operator==(const Scheduling&) const = default;
};

struct Job {
  std::string name;
  std::vector<std::string> argv;
  std::map<std::string, std::string> environment;
  std::string cgroup;  // Empty: the root. The job is in it before its first instruction.
  Scheduling scheduling;
  // After kBeginMark. Jobs that are due together start in the plan's order. Unset: by a step.
  std::optional<Nanos> start;
  bool background = false;  // Not waited for: gets SIGTERM after kEndMark, then SIGKILL.

  bool operator==(const Job&) const = default;
};

enum class Action {
  kSleep,       // For `duration`.
  kSleepUntil,  // Until `duration` after kBeginMark.
  kWrite,       // `text` to `path`, in one write.
  kRead,        // `path`.
  kUntil,       // Polls `path` until `condition` holds; ETIMEDOUT after `duration`.
  kMark,        // Takes a sample named `text`.
  kCreate,      // `cgroup`, with its settings.
  kRemove,      // `cgroup`.
  kStart,       // `job`.
  kStop,        // `job`: SIGTERM, waits, and SIGKILL if need be.
  kSignal,      // `job` gets `signal`.
  kWait,        // For `job` to end; ETIMEDOUT after `duration`, unless that is zero.
  kMove,        // Every process of `job` to `cgroup`.
  kTune,        // `scheduling` for every thread of `job`.
  kReload,      // Unloads the plan's BPF scheduler, and loads it again after `duration`.
};

// Compares a file's content with `value`: as numbers if both are, else as trimmed text.
// With a `key`, the content is the word after that word, as in cpu.stat.
struct Condition {
  std::string key;
  std::string relation;  // One of == != < <= > >=.
  std::string value;

  bool operator==(const Condition&) const = default;
};

// In `path`, "{pid}" stands for the process of `job`.
struct Step {
  Action action = Action::kSleep;
  Nanos duration{};
  std::string path, text, job, cgroup;
  int signal = 0;
  Condition condition;
  Scheduling scheduling;
  bool may_fail = false;  // Otherwise a failure ends the trial, as a Refusal.
  // It runs at the same moment as the step before it, from another CPU. Only for steps that change
  // the guest and do not wait: kWrite, kCreate, kRemove, kMove and kTune.
  bool with_previous = false;

  bool operator==(const Step&) const = default;
};

// A file whose text is wanted at every mark. "{pid}" as in Step.
struct Probe {
  std::string name, path, job;

  bool operator==(const Probe&) const = default;
};

// On a kernel with the auditor, a CPU now and then stands still inside the scheduler.
struct Stalls {
  std::vector<std::string> functions;  // Empty: anywhere.
  int one_in = 1;                      // Of the basic blocks that it runs there.
  Nanos duration{};

  bool operator==(const Stalls&) const = default;
};

struct Trial {
  std::uint64_t seed = 0;  // Jobs get it as KVERDICT_SEED.
  // Paths that must exist once the cgroups are made; if any does not, nothing is written or run.
  std::vector<std::string> needs;
  std::vector<Setting> settings;  // Written before any cgroup's, and put back after the trial.
  std::vector<Cgroup> cgroups;
  std::map<std::string, std::string> scripts;  // Absolute path to text; written executable.
  std::vector<Job> jobs;
  std::vector<Step> steps;  // One after another, from kBeginMark, beside the jobs.
  std::vector<Probe> probes;
  Nanos sample_interval{};  // Zero: sample only at marks.
  Nanos time_limit{};
  bool trace = false;  // Record the scheduler's tracepoints.
  // Files to bring back once the jobs have ended: each name's absolute path.
  std::map<std::string, std::string> artifacts;
  std::optional<Stalls> stalls;
  // The marks between which QEMU counts what the kernel does; empty if it does not.
  std::string count_from, count_to;

  bool operator==(const Trial&) const = default;
};

struct Plan {
  CgroupVersion cgroup_version = CgroupVersion::kV2;
  std::optional<int> agent_cpu;
  std::vector<Trial> trials;
  std::vector<std::string> scheduler;  // The command of a BPF scheduler, run around each trial.

  bool operator==(const Plan&) const = default;
};

// One command, or an interactive shell on the console, with everything mounted. The port carries
// ready, ShellMessages, and done.
struct Shell {
  CgroupVersion cgroup_version = CgroupVersion::kV2;
  std::vector<std::string> command;  // Empty: the interactive shell.

  bool operator==(const Shell&) const = default;
};

// ---- Guest to host ----

// A counter that the kernel does not have is unset, never zero.
struct CgroupSample {
  std::optional<Nanos> usage, user, system;
  std::optional<std::int64_t> nr_periods, nr_throttled, nr_bursts;
  std::optional<Nanos> throttled_time, burst_time;
  std::optional<Nanos> quota;  // Also unset when there is no limit.
  std::optional<Nanos> period, burst;
  // How often the group has been removed since the trial began; unset for never. Counters of two
  // generations cannot be compared.
  std::optional<std::int64_t> generation;

  bool operator==(const CgroupSample&) const = default;
};

struct CpuSample {
  int cpu = 0;
  Nanos idle{};  // With iowait. The kernel rounds it down to 10 ms.

  bool operator==(const CpuSample&) const = default;
};

struct Sample {
  Nanos at{};                   // All times are after kBeginMark, by CLOCK_MONOTONIC.
  Nanos duration{};             // How long the reading took: each counter is from within it.
  std::string mark;             // Empty in a periodic sample.
  std::vector<CpuSample> cpus;  // Those that are online, from /proc/stat.
  std::int64_t context_switches = 0;
  std::map<std::string, CgroupSample> cgroups;  // Those that exist.
  // Of every job: zero before its start, its total after its end. Children count.
  std::map<std::string, Nanos> job_cpu_time;
  std::map<std::string, std::string> probes;  // Only at marks, and only those read whole.

  bool operator==(const Sample&) const = default;
};

enum class JobEnd {
  kNotStarted,
  kByItself,
  kStopped,   // By a kStop step or as a background job, through SIGTERM or SIGKILL.
  kTimedOut,  // Still running at the time limit, and killed.
  kStuck,     // Outlived SIGKILL.
};

// Summed over the threads that the agent could read as they, or the trial, ended.
struct Waits {
  Nanos ran{}, delay{};  // On a CPU, and runnable but waiting for one.
  std::int64_t runs = 0;
  std::optional<std::int64_t> migrations;

  bool operator==(const Waits&) const = default;
};

struct JobResult {
  std::string name;
  JobEnd end = JobEnd::kNotStarted;
  int exit_code = 0;
  int signal = 0;  // The one that ended it, if any.
  Nanos started{}, ended{};
  Nanos user_time{}, system_time{};
  std::int64_t voluntary_switches = 0, involuntary_switches = 0;
  std::string out, err;
  std::string metrics;             // What it wrote to the file named by KVERDICT_METRICS.
  bool truncated = false;          // One of those three passed a limit, and is not whole.
  bool metrics_rewritten = false;  // What that file held may have been overwritten.
  bool output_blocked = false;     // It wrote so fast that it had to wait for the agent.
  bool never_ran = false;          // When the trial ended, it had not yet reached its program.
  bool left_children = false;      // They outlived its first process, and the agent ended them.
  bool left_writers = false;       // Of a foreground job: such children could still have printed.
  std::optional<Waits> waits;

  bool operator==(const JobResult&) const = default;
};

struct StepResult {
  Nanos at{};  // When it ended.
  int error = 0;
  std::string text;        // What kRead read, or what kUntil saw last.
  bool truncated = false;  // The file passed a limit, and `text` is empty.

  bool operator==(const StepResult&) const = default;
};

// Something that had to work and did not, such as a write, a mount or a job's exec.
struct Refusal {
  std::string action;  // Reads after "cannot": "write '5' to /sys/fs/cgroup/a/cpu.max".
  int error = 0;
  bool by_kernel = true;  // False when the cause is the plan's, as with a program that is absent.

  bool operator==(const Refusal&) const = default;
};

struct Artifact {
  int error = 0;  // EFBIG if it passed a limit.
  Binary content;

  bool operator==(const Artifact&) const = default;
};

// What the guest's cpusets look like after so many steps. Only what has changed is sent.
//
// A key is a cpuset's file from the root, as in "/a/cpuset.cpus"; "online", "isolated" or
// "nohz_full", as in /sys/devices/system/cpu; "domains", whose lines are "CPU SPAN"; or "job NAME",
// whose value is "CPUSET CPU,CPU...".
struct CpusetSnapshot {
  std::size_t steps = 0;
  bool cleaned_up = false;
  std::map<std::string, std::string> changed;
  std::vector<std::string> gone;

  bool operator==(const CpusetSnapshot&) const = default;
};

// From a kernel with the auditor. That prints the rules that it finds broken on the console.
struct Audit {
  // The basic blocks that ran for the first time in this boot: 32-bit offsets from _text.
  Binary blocks;
  std::vector<CpusetSnapshot> cpusets;  // Only if the trial changes cpusets or online CPUs.
  bool damaged = false;  // Something is still wrong after the clean-up, so no further trial runs.

  bool operator==(const Audit&) const = default;
};

// What the load balancer did, by /proc/schedstat. Its counts restart when domains are rebuilt.
struct Balancing {
  std::int64_t attempts = 0, pulled = 0, pushed = 0;

  bool operator==(const Balancing&) const = default;
};

// How the plan's BPF scheduler fared.
struct Attachment {
  bool throughout = false;  // But for kReload steps.
  bool at_end = false;      // Perhaps after restarting itself.
  bool hotplugged = false;  // A CPU came or went meanwhile.
  bool partial = false;     // It takes only tasks that ask for SCHED_EXT.
  std::string output;
  std::string dump;  // The kernel's, if that ejected it.

  bool operator==(const Attachment&) const = default;
};

struct TrialResult {
  std::vector<std::string> missing;  // Of Trial::needs.
  std::optional<Refusal> refusal;
  bool timed_out = false;
  std::vector<Sample> samples;
  std::vector<JobResult> jobs;    // In the plan's order.
  std::vector<StepResult> steps;  // Those that ran.
  std::string trace;
  std::map<std::string, Artifact> artifacts;
  std::vector<std::string> full_folders;  // Seen with no room left, so a write may have failed.
  // Set if the guest could not be put back as it was; the agent then runs no further trial.
  std::string leftover;
  std::optional<Audit> audit;
  std::optional<Balancing> balancing;
  std::optional<Attachment> attachment;

  bool EndsTheBoot() const { return !leftover.empty() || (audit && audit->damaged); }
  bool operator==(const TrialResult&) const = default;
};

// All that a guest said. The port carries: ready, then begin and result for each trial, then done.
struct Report {
  bool ready = false;
  std::string release;  // uname -r
  int cpus = 0;         // Online at boot.
  std::size_t begun = 0;
  std::vector<TrialResult> trials;
  bool done = false;
  std::string agent_failure;  // The agent itself gave up, and why.
  bool garbled = false;       // A line was cut short or malformed; what follows it is ignored.
};

// What the agent says of a Shell's command while it runs.
struct ShellMessage {
  Binary out, err;
  bool wants_input = false;   // The host answers on the console, with one EncodeShellInput.
  std::optional<int> status;  // As a shell's $?.

  bool operator==(const ShellMessage&) const = default;
};

std::string EncodePlan(const Plan& plan);
Plan DecodePlan(std::string_view text);  // Throws std::exception.

std::string EncodeShell(const Shell& shell);
Shell DecodeShell(std::string_view text);  // Throws std::exception.

// A line. No bytes mean the end of the input.
std::string EncodeShellInput(const Binary& input);
Binary DecodeShellInput(std::string_view line);  // Throws std::exception.

// Lines for the port, each with its newline.
std::string EncodeReady(std::string_view release, int cpus);
std::string EncodeBegin();
std::string EncodeResult(const TrialResult& result);
std::string EncodeDone();
std::string EncodeFailure(std::string_view cause);
std::string EncodeShellMessage(const ShellMessage& message);

// Unset for any other line.
std::optional<ShellMessage> DecodeShellMessage(std::string_view line);

// Takes any bytes, and never throws.
Report DecodeReport(std::string_view lines);

}  // namespace kverdict::guest
