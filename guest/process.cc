#include "guest/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <set>

#include "guest/cgroups.h"
#include "guest/clock.h"
#include "guest/counters.h"
#include "guest/scheduling.h"
#include "guest/scratch.h"
#include "guest/words.h"

namespace kverdict::guest {
namespace {

using namespace std::chrono_literals;

// A signal releases a job, because a write to a pipe would draw the job to the agent's CPU.
int ReleaseSignal() { return SIGRTMAX; }

sigset_t SetOf(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

Nanos ToNanos(timeval time) { return time.tv_sec * 1s + time.tv_usec * 1us; }

// Applies `change`, which returns errno, to all that `list` gives. A task that forks meanwhile
// may hand down its old state, so the list is read again.
void ChangeAll(const std::string& action, auto list, auto change) {
  constexpr int kRounds = 8;
  std::set<pid_t> seen;
  for (int round = 0; round < kRounds; ++round) {
    const std::size_t before = seen.size();
    for (const pid_t task : list()) {
      if (!seen.insert(task).second) continue;
      const int error = change(task);
      if (error != 0 && error != ESRCH) throw Refused{{action, error}};
    }
    if (seen.size() == before) break;
  }
  if (seen.empty()) throw Refused{{action, ESRCH, false}};
}

int Attach(const fs::path& group, pid_t pid) {
  return WriteText(group / "cgroup.procs", std::to_string(pid));
}

}  // namespace

void PrepareSignals() {
  struct sigaction action {};
  action.sa_flags = SA_NOCLDSTOP;
  sigaction(SIGCHLD, &action, nullptr);
  const sigset_t blocked = SetOf({SIGCHLD, ReleaseSignal()});
  sigprocmask(SIG_BLOCK, &blocked, nullptr);
}

std::vector<char*> ArgvOf(const std::vector<std::string>& command) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  return argv;
}

void AwaitChild(Nanos deadline) {
  static const sigset_t signals = SetOf({SIGCHLD});
  static const Fd children(signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC));
  const Nanos wait = std::max(deadline - Now(), 0ns);
  const timespec timeout{wait / 1s, (wait % 1s).count()};
  pollfd event{children.get(), POLLIN};
  if (ppoll(&event, 1, deadline == kNever ? nullptr : &timeout, nullptr) <= 0) return;
  signalfd_siginfo pending{};
  while (read(children.get(), &pending, sizeof pending) > 0) continue;
}

Process::Process(const Job& job, std::size_t index, CgroupVersion version,
                 std::size_t pipe_capacity)
    : job_(&job),
      key_(std::to_string(index)),
      account_is_v2_(version == CgroupVersion::kV1),
      account_(fs::path(kAccountRoot) / key_),
      usage_(account_ / (account_is_v2_ ? "cpu.stat" : "cpuacct.usage")),
      out_(pipe_capacity),
      err_(pipe_capacity),
      result_{.name = job.name} {
  if (mkdir(account_.c_str(), 0755) != 0) {
    const int error = errno;
    throw Refused{{"create a cgroup to account for job " + job.name, error}};
  }
}

void Process::Fork(std::uint64_t seed) {
  if (job_->argv.empty()) throw Refused{{"run job " + job_->name, EINVAL, false}};
  int ends[2] = {-1, -1};
  const pid_t pid = pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0 ? fork() : -1;
  const int error = errno;
  status_pipe_ = Fd(ends[0]);
  const Fd write_end(ends[1]);
  if (pid < 0) throw Refused{{"fork job " + job_->name, error, false}};
  if (pid == 0) RunChild(seed, write_end.get());
  pid_ = pid;
  // Not a session: that would be an autogroup too, and nice would count for nothing between jobs.
  setpgid(pid, pid);
}

void Process::RunChild(std::uint64_t seed, int status_pipe) const {
  const auto tell = [&](int error) {
    if (write(status_pipe, &error, sizeof error) < 0 || error != 0) _exit(127);
  };
  clearenv();
  setenv("PATH", kJobPath.data(), 1);
  setenv("KVERDICT_SEED", std::to_string(seed).c_str(), 1);
  setenv("KVERDICT_METRICS", MetricsPath().c_str(), 1);
  for (const auto& entry : job_->environment) setenv(entry.first.c_str(), entry.second.c_str(), 1);
  const std::vector<char*> argv = ArgvOf(job_->argv);

  const bool ready = dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0 &&
                     dup2(out_.write_end(), STDOUT_FILENO) >= 0 &&
                     dup2(err_.write_end(), STDERR_FILENO) >= 0 && chdir(kWorkDir.data()) == 0;
  const int error = ready ? 0 : errno;
  tell(0);
  const sigset_t release = SetOf({ReleaseSignal()});
  while (sigwaitinfo(&release, nullptr) < 0) continue;
  if (error != 0) tell(error);

  // The child of a real-time task inherits a slack of zero, which no ordinary task has.
  prctl(PR_SET_TIMERSLACK, Nanos(50us).count());
  const sigset_t none = SetOf({});
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execvp(argv[0], argv.data());
  tell(errno);
  _exit(127);
}

void Process::AwaitReady() const {
  constexpr std::chrono::milliseconds kPatience = 1s;
  pollfd event{status_pipe_.get(), POLLIN};
  poll(&event, 1, kPatience.count());
}

void Process::Place(const std::vector<int>& default_cpus) {
  const auto check = [&](int error, const char* action, const std::string& where = {}) {
    if (error == 0) return;
    kill(std::exchange(pid_, 0), SIGKILL);
    throw Refused{{action + job_->name + where, error, error != ENOENT}};
  };
  check(Attach(account_, pid_), "account for job ");
  if (!default_cpus.empty()) check(SetCpus(pid_, default_cpus), "set the CPUs of job ");
  if (!job_->cgroup.empty()) {
    check(Attach(CgroupPath(job_->cgroup), pid_), "put job ", " in cgroup " + job_->cgroup);
  }
  check(SetScheduling(pid_, job_->scheduling), "set the scheduling of job ");
}

void Process::Release() {
  started_ = true;
  result_.end = JobEnd::kByItself;
  result_.started = Now();
  kill(pid_, ReleaseSignal());
}

void Process::Signal(int signal) const {
  if (pid_ == 0) return;
  const std::vector<pid_t> members = Members(false);
  if (members.empty()) return;  // The number of its group may be another's by now.
  kill(-pid_, signal);
  for (const pid_t member : members) {
    if (getpgid(member) != pid_) kill(member, signal);
  }
}

void Process::Move(const std::string& cgroup) const {
  const fs::path group = CgroupPath(cgroup);
  ChangeAll(
      "move job " + job_->name + " to cgroup " + (cgroup.empty() ? "/" : cgroup),
      [&] { return Members(false); }, [&](pid_t pid) { return Attach(group, pid); });
}

void Process::Tune(const Scheduling& scheduling) const {
  ChangeAll(
      "set the scheduling of job " + job_->name, [&] { return Members(true); },
      [&](pid_t thread) { return SetScheduling(thread, scheduling); });
}

void Process::Stop(int signal, JobEnd end) {
  if (running() && result_.end == JobEnd::kByItself) result_.end = end;
  if (ended_ && !Gone()) result_.left_children = true;
  if (LeftWriters()) result_.left_writers = true;
  Signal(signal);
  Signal(SIGCONT);
}

void Process::LiftLimits() const {
  for (const pid_t thread : Members(true)) SetScheduling(thread, {.policy = Policy::kOther});
  for (const pid_t pid : Members(false)) Attach(kCgroupRoot, pid);
}

void Process::NoteWaits(pid_t thread) {
  const fs::path folder = "/proc/" + std::to_string(thread);
  const auto waits =
      ParseWaits(ReadText(folder / "schedstat").text, ReadText(folder / "sched").text);
  if (waits) waits_[thread] = *waits;
}

void Process::NoteAllWaits() {
  for (const pid_t thread : Members(true)) NoteWaits(thread);
}

std::optional<Refusal> Process::Reaped(pid_t pid, int status, const rusage& usage, Nanos when) {
  result_.user_time += ToNanos(usage.ru_utime);
  result_.system_time += ToNanos(usage.ru_stime);
  result_.voluntary_switches += usage.ru_nvcsw;
  result_.involuntary_switches += usage.ru_nivcsw;
  if (pid != pid_ || !running()) return std::nullopt;
  ended_ = true;
  result_.ended = when;
  if (WIFEXITED(status)) result_.exit_code = WEXITSTATUS(status);
  if (WIFSIGNALED(status)) result_.signal = WTERMSIG(status);

  int told[2] = {};
  const Fd pipe = std::move(status_pipe_);
  if (read(pipe.get(), told, sizeof told) != sizeof told) return std::nullopt;
  return Refusal{"run " + job_->argv[0] + " for job " + job_->name, told[1], false};
}

bool Process::DrainOutput(MemoryBudget& budget) {
  if (!started_) return false;
  const bool much = out_.Drain(budget);
  return err_.Drain(budget) || much;
}

void Process::NoteEndOfTrial() {
  // The exec closes the other end.
  pollfd status{status_pipe_.get(), 0};
  result_.never_ran = running() && poll(&status, 1, 0) == 0;
  out_.CloseWriteEnd();
  err_.CloseWriteEnd();
}

bool Process::LeftWriters() const {
  return !job_->background && ended_ && (out_.HasWriter() || err_.HasWriter()) && !Gone();
}

Nanos Process::CpuTime() {
  if (!started_) return {};
  const std::string_view text = usage_.Read().value_or("");
  const auto usage = account_is_v2_ ? ParseCpuStat(text).usage : ParseTime(text, 1ns);
  if (!usage) throw Refused{{"read the CPU time of job " + job_->name, ENODATA}};
  return *usage;
}

JobResult Process::TakeResult(Nanos origin, MemoryBudget& budget) {
  if (!started_) return {.name = job_->name};
  JobResult result = result_;
  if (!Gone()) result.end = JobEnd::kStuck;
  result.started -= origin;
  result.ended = (ended_ ? result.ended : Now()) - origin;
  for (const auto& [thread, one] : waits_) {
    Waits& sum = result.waits ? *result.waits : result.waits.emplace();
    sum.ran += one.ran;
    sum.delay += one.delay;
    sum.runs += one.runs;
    if (one.migrations) sum.migrations = sum.migrations.value_or(0) + *one.migrations;
  }
  DrainOutput(budget);
  Content metrics = ReadWithin(MetricsPath(), budget);
  result.out = out_.TakeText();
  result.err = err_.TakeText();
  result.metrics = std::move(metrics.text);
  result.truncated = out_.truncated() || err_.truncated() || metrics.error == EFBIG;
  result.output_blocked = out_.filled() || err_.filled();
  return result;
}

std::vector<pid_t> Process::Members(bool threads) const {
  const char* const thread_file = account_is_v2_ ? "cgroup.threads" : "tasks";
  const Content list =
      ReadText(account_ / (threads ? thread_file : "cgroup.procs"), std::string::npos);
  std::string_view rest = list.text;
  std::vector<pid_t> members;
  while (const auto member = ToNumber<pid_t>(TakeWord(rest))) {
    if (*member > 0) members.push_back(*member);
  }
  return members;
}

fs::path Process::MetricsPath() const { return fs::path(kOutputDir) / (key_ + ".metrics"); }

}  // namespace kverdict::guest
