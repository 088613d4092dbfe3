#include "guest/bpf_scheduler.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "guest/clock.h"
#include "guest/process.h"
#include "guest/words.h"

namespace kverdict::guest {
namespace {

using namespace std::chrono_literals;

constexpr const char* kSchedulerLog = "/scheduler.log";

std::string ExtState(const char* file) {
  return std::string(Trimmed(ReadText(fs::path("/sys/kernel/sched_ext") / file).text));
}

// A buffer of its own, so that a trial's trace does not overwrite it.
fs::path DumpBuffer() { return "/sys/kernel/tracing/instances/sched_ext"; }

void WatchForDumps() {
  mkdir(DumpBuffer().c_str(), 0755);
  WriteText(DumpBuffer() / "options/context-info", "0");
  WriteText(DumpBuffer() / "events/sched_ext/sched_ext_dump/enable", "1");
}

std::string TakeDump() {
  constexpr std::string_view kEvent = "sched_ext_dump: ";
  std::string dump = ReadText(DumpBuffer() / "trace_pipe").text;
  for (auto at = dump.find(kEvent); at != std::string::npos; at = dump.find(kEvent, at))
    dump.erase(at, kEvent.size());
  return dump;
}

std::string EndOfSchedulerLog(std::size_t most) {
  const std::string log = ReadText(kSchedulerLog).text;
  return log.substr(log.size() - std::min(log.size(), most));
}

bool PollFor(Nanos patience, auto done) {
  for (const Nanos deadline = Now() + patience; !done(); std::this_thread::sleep_for(5ms)) {
    if (Now() >= deadline) return false;
  }
  return true;
}

}  // namespace

void SchedulerProcess::Load() {
  if (command_.empty()) return;
  if (ExtState("state").empty()) {
    throw Refused{{"run a BPF scheduler on a kernel without sched_ext (see the flavour sched-ext)",
                   ENOENT, false}};
  }
  unlink(kSchedulerLog);
  WatchForDumps();
  hotplugs_ = ExtState("hotplug_seq");
  loaded_ = true;
  Start();
}

void SchedulerProcess::Reload(Nanos pause) {
  throughout_ &= Undisturbed();
  Stop();
  std::this_thread::sleep_for(pause);
  if (loaded_) Start();
}

std::optional<Attachment> SchedulerProcess::Finish() {
  constexpr Nanos kRestart = 30s;
  constexpr std::size_t kMostOutput = 16 << 10;
  if (!loaded_) return std::nullopt;
  Attachment attachment{.throughout = throughout_ && Undisturbed(),
                        .at_end = AwaitAttached(kRestart),
                        .hotplugged = ExtState("hotplug_seq") != hotplugs_};
  attachment.partial = attachment.at_end && ExtState("switch_all") == "0";
  Stop();
  attachment.output = EndOfSchedulerLog(kMostOutput);
  attachment.dump = TakeDump();
  return attachment;
}

void SchedulerProcess::Start() {
  constexpr Nanos kLoading = 90s;  // In virtual time it takes 5 s, times the busy vCPUs.
  const std::vector<char*> argv = ArgvOf(command_);
  loads_ = ExtState("enable_seq");
  const pid_t pid = fork();
  if (pid < 0) throw Refused{{"fork the BPF scheduler", errno, false}};
  if (pid == 0) {
    const int log = open(kSchedulerLog, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    execv(argv[0], argv.data());
    std::perror(argv[0]);
    _exit(127);
  }
  pid_ = pid;
  // The kernel counts a load only after it says "enabled".
  if (!AwaitAttached(kLoading) || !PollFor(1s, [&] { return ExtState("enable_seq") != loads_; }))
    throw Refused{{"attach the BPF scheduler", Running() ? ETIMEDOUT : ESRCH}};
  loads_ = ExtState("enable_seq");
}

void SchedulerProcess::Stop() {
  for (const int signal : {SIGINT, SIGKILL}) {
    if (Running()) kill(pid_, signal);
    if (PollFor(5s, [&] { return !Running(); })) break;
  }
  if (loaded_) PollFor(5s, [] { return ExtState("state") == "disabled"; });
}

bool SchedulerProcess::AwaitAttached(Nanos patience) {
  const auto attached = [] { return ExtState("state") == "enabled"; };
  return PollFor(patience, [&] { return attached() || !Running(); }) && attached();
}

// The jobs' reaper may have collected it already.
bool SchedulerProcess::Running() {
  if (pid_ != 0 && waitpid(pid_, nullptr, WNOHANG) != 0) pid_ = 0;
  return pid_ != 0;
}

bool SchedulerProcess::Undisturbed() const {
  return ExtState("state") == "enabled" && ExtState("enable_seq") == loads_;
}

}  // namespace kverdict::guest
