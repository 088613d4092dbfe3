#include "util/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/readable_pipe.hpp>
#include <boost/process/v2/environment.hpp>
#include <boost/process/v2/process.hpp>
#include <boost/process/v2/start_dir.hpp>
#include <boost/process/v2/stdio.hpp>
#include <csignal>
#include <thread>

#include "util/error.h"
#include "util/fd.h"
#include "util/interrupt.h"
#include "util/text.h"

namespace kverdict {
namespace {

namespace bp = boost::process::v2;

struct OwnGroup {
  template <typename Launcher, typename Path>
  bp::error_code on_exec_setup(Launcher& /*launcher*/, const Path& /*program*/,
                               const char* const*& /*argv*/) const {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return {};
  }
};

// Stands in for process_environment, which does not link in Boost 1.81.
struct Variables {
  std::vector<const char*> pointers;

  template <typename Launcher, typename Path>
  bp::error_code on_setup(Launcher& launcher, const Path& /*program*/,
                          const char* const*& /*argv*/) const {
    launcher.env = pointers.data();
    return {};
  }
};

// Passes what a child writes to a sink, until the last writer has gone.
class Drain {
 public:
  Drain(boost::asio::io_context& context, std::function<void(std::string_view)> sink)
      : pipe_(context), sink_(std::move(sink)) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) ThrowErrno("cannot make a pipe");
    pipe_.assign(ends[0]);
    write_end_ = Fd(ends[1]);
  }

  int write_end() const { return write_end_.get(); }

  void Start() {
    write_end_ = Fd();
    pipe_.async_read_some(boost::asio::buffer(buffer_),
                          [this](bp::error_code error, std::size_t count) {
                            if (count > 0) sink_({buffer_.data(), count});
                            if (!error) Start();
                          });
  }

 private:
  boost::asio::readable_pipe pipe_;
  Fd write_end_;
  std::function<void(std::string_view)> sink_;
  std::array<char, 65536> buffer_{};
};

// Ends a child's whole group and reaps the child, however we leave.
class Group {
 public:
  explicit Group(pid_t leader) : leader_(leader) {}
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group() {
    Kill();
    waitpid(leader_, nullptr, 0);
  }

  void Kill() const { kill(-leader_, SIGKILL); }

  // Leaves the leader unreaped, so that its number cannot pass to a stranger before Kill.
  std::optional<int> Status() const {
    siginfo_t info{};
    waitid(P_PID, leader_, &info, WEXITED | WNOHANG | WNOWAIT);
    if (info.si_pid == 0) return std::nullopt;
    return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
  }

 private:
  pid_t leader_;
};

Fd InputFile(const std::string& content) {
  Fd fd(memfd_create("input", MFD_CLOEXEC));
  if (!fd || pwrite(fd.get(), content.data(), content.size(), 0) != std::ssize(content)) {
    ThrowErrno("cannot hold a program's input");
  }
  return fd;
}

std::vector<std::string> EnvironmentWith(const std::map<std::string, std::string>& added) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    if (!added.contains(variable.substr(0, variable.find('=')))) variables.push_back(variable);
  }
  for (const auto& [name, value] : added) variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

pid_t Launch(boost::asio::io_context& context, const Command& command, int out, int err) {
  const std::string& name = command.argv.at(0);
  const auto program = FindProgram(name);
  if (!program) {
    throw HostError(fmt::format("the program '{}' is not installed", name),
                    "'kverdict doctor' says what is missing and how to get it");
  }
  const Fd input = InputFile(command.input);
  const std::vector<std::string> arguments(command.argv.begin() + 1, command.argv.end());
  const std::vector<std::string> variables = EnvironmentWith(command.environment);
  Variables environment;
  for (const std::string& variable : variables) environment.pointers.push_back(variable.c_str());
  environment.pointers.push_back(nullptr);
  try {
    bp::process child(context, program->string(), arguments, OwnGroup{},
                      bp::process_stdio{input.get(), out, err},
                      bp::process_start_dir(("." / command.directory).string()), environment);
    const pid_t pid = child.id();
    child.detach();
    return pid;
  } catch (const boost::system::system_error& error) {
    throw HostError(fmt::format("cannot run {}: {}", name, error.code().message()));
  }
}

}  // namespace

Finished Execute(const Command& command) {
  ThrowIfInterrupted();
  Finished finished;
  boost::asio::io_context context;
  Drain out(
      context,
      command.on_output ? command.on_output : [&](std::string_view text) { finished.out += text; });
  Drain err(context, [&](std::string_view text) { finished.err += text; });
  const Group group(
      Launch(context, command, out.write_end(), (command.on_output ? out : err).write_end()));
  out.Start();
  err.Start();

  const auto started = std::chrono::steady_clock::now();
  while (true) {
    context.run_for(kPollInterval);
    ThrowIfInterrupted();
    const std::optional<int> status = group.Status();
    if (status && context.stopped()) {
      finished.status = *status;
      return finished;
    }
    if (command.time_limit && std::chrono::steady_clock::now() - started > *command.time_limit) {
      finished.timed_out = true;
      finished.status = 128 + SIGKILL;
      return finished;
    }
    if (status) group.Kill();  // Something that it left behind holds a pipe open.
    if (context.stopped()) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

std::string OutputOf(const Command& command) {
  Finished finished = Execute(command);
  if (finished.status != 0) {
    throw HostError(
        fmt::format("'{}' {}", fmt::join(command.argv, " "),
                    finished.timed_out ? "ran out of time"
                                       : fmt::format("ended with status {}", finished.status)),
        std::string(Trim(finished.err)));
  }
  return std::move(finished.out);
}

std::optional<std::filesystem::path> FindProgram(const std::string& name) {
  const std::filesystem::path found =
      name.find('/') != std::string::npos ? name : bp::environment::find_executable(name).string();
  if (access(found.c_str(), X_OK) != 0) return std::nullopt;
  return std::filesystem::absolute(found);
}

}  // namespace kverdict
