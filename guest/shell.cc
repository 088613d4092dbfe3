#include "guest/shell.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <latch>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

#include "guest/cgroups.h"
#include "guest/deferred_frees.h"
#include "guest/process.h"
#include "guest/scheduling.h"
#include "guest/scratch.h"

namespace kverdict::guest {
namespace {

#if defined(__aarch64__)
constexpr const char* kConsolePort = "/dev/ttyAMA0";
#elif defined(__powerpc64__)
constexpr const char* kConsolePort = "/dev/hvc0";
#else
constexpr const char* kConsolePort = "/dev/ttyS0";
#endif

struct Pipe {
  Pipe() {
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) != 0)
      throw std::system_error(errno, std::generic_category(), "pipe");
    read_end = Fd(ends[0]);
    write_end = Fd(ends[1]);
  }

  // Does not wait.
  std::string TakeAll() const {
    int waiting = 0;
    ioctl(read_end.get(), FIONREAD, &waiting);
    std::string bytes(waiting, '\0');
    bytes.resize(std::max<ssize_t>(read(read_end.get(), bytes.data(), bytes.size()), 0));
    return bytes;
  }

  bool Put(std::string_view bytes) const {
    return write(write_end.get(), bytes.data(), bytes.size()) == std::ssize(bytes);
  }

  Fd read_end, write_end;
};

// Above the command, and below the threads that handle the port's interrupts on PREEMPT_RT.
void BecomeRealTime() {
  constexpr sched_param kPriority{49};
  sched_setscheduler(0, SCHED_FIFO, &kPriority);
}

// Carries a command's standard streams.
//
// What the command prints must be out before it goes on, since it may crash the kernel next. So
// each CPU has a real-time thread that any output wakes, and all of them keep their CPUs until it
// is sent.
class Relay {
 public:
  explicit Relay(const Port& port) : port_(port) {}

  // In the command's process.
  void Attach() const {
    dup2(in_.read_end.get(), STDIN_FILENO);
    dup2(out_.write_end.get(), STDOUT_FILENO);
    dup2(err_.write_end.get(), STDERR_FILENO);
  }

  [[noreturn]] void ForwardOutput(int cpu, std::latch& waiting) {
    SetCpus(0, {cpu});
    BecomeRealTime();
    waiting.count_down();
    for (;;) {
      // In this order, output that another thread has just taken still shows as `sending_`.
      std::array<pollfd, 3> events = {{{out_.read_end.get(), POLLIN},
                                       {err_.read_end.get(), POLLIN},
                                       {sending_.read_end.get(), POLLIN}}};
      poll(events.data(), events.size(), -1);
      if (events[0].revents != 0 || events[1].revents != 0) {
        if (const std::unique_lock lock(port_mutex_, std::try_to_lock); lock) Send({});
      }
      sched_yield();
    }
  }

  // The console has no flow control, so each piece is asked for.
  void ForwardInput() {
    BecomeRealTime();
    const Fd console(open(kConsolePort, O_RDONLY | O_NOCTTY | O_CLOEXEC));
    termios mode{};
    tcgetattr(console.get(), &mode);
    cfmakeraw(&mode);
    tcsetattr(console.get(), TCSANOW, &mode);
    for (;;) {
      AskForInput();
      const Binary input = DecodeShellInput(ReadLine(console));
      if (input.bytes.empty() || !in_.Put(input.bytes)) break;
    }
    in_.write_end = Fd();
  }

  // Sends the last output. The port is the caller's from then on.
  void Finish() {
    BecomeRealTime();
    const std::lock_guard lock(port_mutex_);
    Send({});
    finished_ = true;
  }

  void Fail(const char* cause) {
    const std::lock_guard lock(port_mutex_);
    if (!std::exchange(finished_, true)) port_.Send(EncodeFailure(cause));
    in_.write_end = Fd();
  }

 private:
  void AskForInput() {
    const std::lock_guard lock(port_mutex_);
    Send({.wants_input = true});
  }

  static std::string ReadLine(const Fd& from) {
    std::string line;
    while (!line.ends_with('\n')) {
      char block[4096];
      const ssize_t size = read(from.get(), block, sizeof block);
      if (size <= 0) throw std::runtime_error("cannot read the command's input from the console");
      line.append(block, size);
    }
    return line;
  }

  // Adds the output that is waiting. The caller holds the mutex.
  void Send(ShellMessage message) {
    sending_.Put("x");
    message.out = {out_.TakeAll()};
    message.err = {err_.TakeAll()};
    if (!finished_ && message != ShellMessage{})
      port_.SendWithoutSleeping(EncodeShellMessage(message));
    sending_.TakeAll();
  }

  const Port& port_;
  std::mutex port_mutex_;
  bool finished_ = false;
  Pipe in_, out_, err_;
  Pipe sending_;  // Readable while output is on its way.
};

pid_t Spawn(std::vector<std::string> command, auto attach_streams) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot fork");
  if (child > 0) return child;
  setsid();
  attach_streams();
  if (chdir(kWorkDir.data()) == 0) execvp(argv[0], argv.data());
  const int error = errno;
  dprintf(STDERR_FILENO, "cannot run %s: %s\n", argv[0], std::strerror(error));
  _exit(error == ENOENT ? 127 : 126);
}

int AwaitStatus(pid_t child) {
  int status = 0;
  for (pid_t ended = 0; ended != child && ended >= 0;) ended = wait(&status);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int RunInteractive() {
  return AwaitStatus(Spawn({"sh", "-i"}, [] {
    UseAsStandardStreams(kConsolePort);
    ioctl(STDIN_FILENO, TIOCSCTTY, 1);
  }));
}

int RunCommand(const std::vector<std::string>& command, const Port& port) {
  // The threads last until the guest powers off.
  const auto relay = std::make_shared<Relay>(port);
  const std::vector<int> cpus = CpusOf(0);
  const auto waiting = std::make_shared<std::latch>(std::ssize(cpus));
  for (const int cpu : cpus) std::thread([=] { relay->ForwardOutput(cpu, *waiting); }).detach();
  waiting->wait();
  const pid_t child = Spawn(command, [&] { relay->Attach(); });
  std::thread([=] {
    try {
      relay->ForwardInput();
    } catch (const std::exception& error) {
      relay->Fail(error.what());
    }
  }).detach();
  const int status = AwaitStatus(child);
  relay->Finish();
  return status;
}

}  // namespace

void RunShell(const Shell& shell, const Port& port) {
  MountCgroups(shell.cgroup_version);
  setenv("PATH", kJobPath.data(), 1);
  setenv("HOME", kWorkDir.data(), 1);
  setenv("KVERDICT_SEED", "1", 1);
  setenv("KVERDICT_METRICS", (fs::path(kOutputDir) / "metrics").c_str(), 1);
  const int status = shell.command.empty() ? RunInteractive() : RunCommand(shell.command, port);
  AwaitDeferredFrees(0);
  port.Send(EncodeShellMessage({.status = status}));
}

}  // namespace kverdict::guest
