// The guest's PID 1: mounts what trials need, carries out the plan, and powers off.

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/utsname.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include "guest/auditor.h"
#include "guest/cgroups.h"
#include "guest/count_markers.h"
#include "guest/deferred_frees.h"
#include "guest/port.h"
#include "guest/process.h"
#include "guest/scheduling.h"
#include "guest/scratch.h"
#include "guest/shell.h"
#include "guest/trial.h"

namespace kverdict::guest {
namespace {

[[noreturn]] void Fail(const std::string& action, int error) {
  throw std::system_error(error, std::generic_category(), "cannot " + action);
}

bool Mount(const char* type, const fs::path& path) {
  std::error_code shows_in_the_mount;
  fs::create_directories(path, shows_in_the_mount);
  return mount(type, path.c_str(), type, 0, nullptr) == 0;
}

void MustMount(const char* type, const fs::path& path) {
  if (Mount(type, path)) return;
  const int error = errno;
  Fail(std::string("mount ") + type, error);
}

void MountTheRest() {
  MustMount("proc", "/proc");
  MustMount("sysfs", "/sys");
  // A kernel may lack these. A trial that needs one finds out by itself.
  Mount("debugfs", "/sys/kernel/debug");
  Mount("tracefs", "/sys/kernel/tracing");
  Mount("devpts", "/dev/pts");
  Mount("tmpfs", kOutputDir);
  fs::create_symlink("/proc/self/fd", "/dev/fd");
  fs::create_symlink("fd/0", "/dev/stdin");
  fs::create_symlink("fd/1", "/dev/stdout");
  fs::create_symlink("fd/2", "/dev/stderr");
  SaveScratch();
}

// A kernel may have no networking. A job that needs it finds out by itself.
void RaiseLoopback() {
  ifreq request{};
  std::strcpy(request.ifr_name, "lo");
  request.ifr_flags = IFF_UP;
  const int any = socket(AF_INET, SOCK_DGRAM, 0);
  if (any < 0) return;
  ioctl(any, SIOCSIFFLAGS, &request);
  close(any);
}

std::string ReadInput(const fs::path& path) {
  Content content = ReadText(path, std::string::npos);
  if (content.error != 0) Fail("read " + path.string(), content.error);
  return std::move(content.text);
}

void TakePrecedence() {
  const sched_param highest{sched_get_priority_max(SCHED_FIFO)};
  if (sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &highest) != 0) {
    const int error = errno;
    Fail("become a real-time task", error);
  }
  // Each job and each cgroup keeps a few files open.
  constexpr rlimit kFiles{1 << 16, 1 << 16};
  setrlimit(RLIMIT_NOFILE, &kFiles);
}

void RunPlan(const Plan& plan, const Port& port) {
  const std::vector<int> boot_cpus = CpusOf(0);
  PrepareSignals();
  TakePrecedence();
  std::optional<Refusal> no_cgroups;
  try {
    MountCgroups(plan.cgroup_version);
  } catch (const Refused& refused) {
    no_cgroups = refused.refusal;
  }
  int lasting_cgroups = 0;
  for (std::size_t index = 0; index < plan.trials.size(); ++index) {
    const Trial& trial = plan.trials[index];
    // Level 4, a warning, is the mildest that reaches the console.
    WriteText("/dev/kmsg", "<4>" + std::string(kTrialMarker) + std::to_string(index) + '\n');
    port.Send(EncodeBegin());
    MarkForCounter<CountMarker::kTrial>();
    TrialResult result = no_cgroups ? Unrun(trial) : RunTrial(plan, trial, boot_cpus);
    if (no_cgroups) result.refusal = no_cgroups;
    // Before the result and the next marker, so that a splat or a crash in them is this trial's.
    lasting_cgroups = AwaitDeferredFrees(lasting_cgroups);
    if (result.audit) AuditAfterCleanUp(*result.audit);
    port.Send(EncodeResult(result));
    if (result.EndsTheBoot()) return;
  }
}

void Serve(const Port& port) {
  try {
    MountTheRest();
    RaiseLoopback();
    utsname names{};
    uname(&names);
    port.Send(EncodeReady(names.release, static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN))));
    if (fs::exists(kShellPath)) {
      RunShell(DecodeShell(ReadInput(kShellPath)), port);
    } else {
      RunPlan(DecodePlan(ReadInput(kPlanPath)), port);
    }
    port.Send(EncodeDone());
  } catch (const Refused& refused) {
    const Refusal& refusal = refused.refusal;
    port.Send(EncodeFailure("cannot " + refusal.action + ": " + std::strerror(refusal.error)));
  } catch (const std::exception& error) {
    port.Send(EncodeFailure(error.what()));
  }
}

}  // namespace
}  // namespace kverdict::guest

int main() {
  using namespace kverdict::guest;
  if (getpid() != 1) {
    std::fputs("This is the init program of kverdict's guests, and runs only as PID 1.\n", stderr);
    return 2;
  }
  try {
    MustMount("devtmpfs", "/dev");
    UseAsStandardStreams("/dev/console");
    Serve(Port());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kverdict-agent: %s\n", error.what());
  }
  reboot(RB_POWER_OFF);
}
