#include "vm/domain.h"

#include <fmt/format.h>
#include <libvirt/libvirt-qemu.h>
#include <poll.h>
#include <re2/re2.h>
#include <sys/syscall.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <nlohmann/json.hpp>

#include "util/error.h"
#include "vm/procfs.h"
#include "vm/watchdog.h"

namespace kverdict {
namespace {

constexpr std::chrono::milliseconds kExitTimeout{2000};
// On a busy host libvirt can be slow to pass on the last event of a QEMU that has ended.
constexpr std::chrono::milliseconds kLastEventTimeout{10000};

// As libvirt writes a domain's name on QEMU's command line.
std::string MarkerOf(const std::string& name) { return "guest=" + name + ","; }

bool HasExited(const Fd& process, std::chrono::milliseconds timeout) {
  pollfd exit{.fd = process.get(), .events = POLLIN};
  return poll(&exit, 1, static_cast<int>(timeout.count())) > 0;
}

}  // namespace

// Filled in by libvirt's event thread. Only QEMU's own events tell a reset from a power-off.
struct Domain::Events {
  std::mutex mutex;
  std::condition_variable changed;
  std::optional<std::string> shutdown;  // Its reason.
  bool stopped = false;

  static void Receive(virConnectPtr, virDomainPtr, const char* name, long long, unsigned,
                      const char* details, void* opaque) {
    Events& events = **static_cast<std::shared_ptr<Events>*>(opaque);
    const std::string_view event = name;
    const std::lock_guard lock(events.mutex);
    if (event == "STOP" || event == "RESUME") events.stopped = event == "STOP";
    // A POWER kernel tells the hypervisor of its panic, in place of a reset.
    if (event == "GUEST_PANICKED" && !events.shutdown) {
      events.shutdown = "guest-reset";
      events.changed.notify_all();
    }
    if (event == "SHUTDOWN" && !events.shutdown) {
      events.shutdown =
          nlohmann::json::parse(details != nullptr ? details : "{}").value("reason", "");
      events.changed.notify_all();
    }
  }
};

std::shared_ptr<Domain> Domain::Start(const Connection& connection, const std::string& name,
                                      const std::string& xml, int vcpus, bool daemon) {
  std::vector<std::string> markers = {MarkerOf(name)};
  if (const auto probes = ProbeFolder(connection)) markers.push_back(*probes);
  const auto domain = std::make_shared<std::shared_ptr<Domain>>();
  CallWithWatchdog(markers,
                   [=] { domain->reset(new Domain(connection.get(), xml, vcpus, daemon)); });
  return *domain;
}

Domain::Domain(virConnectPtr connection, const std::string& xml, int vcpus, bool daemon)
    : domain_(
          virDomainCreateXML(connection, xml.c_str(),
                             VIR_DOMAIN_START_PAUSED | (daemon ? VIR_DOMAIN_START_AUTODESTROY : 0)),
          virDomainFree),
      events_(std::make_shared<Events>()) {
  if (!domain_) ThrowLibvirtError("cannot start QEMU");
  try {
    Attach();
    vcpu_threads_.resize(vcpus);  // In virtual time there are spare vCPUs too, all on one thread.
  } catch (...) {
    Kill();
    throw;
  }
}

Domain::~Domain() {
  virConnectDomainQemuMonitorEventDeregister(virDomainGetConnect(domain_.get()), subscription_);
  Kill();
}

std::string Domain::AskMonitor(const char* command) {
  char* reply = nullptr;
  const std::string request = fmt::format(R"({{"execute":"{}"}})", command);
  if (virDomainQemuMonitorCommand(domain_.get(), request.c_str(), &reply, 0) < 0) {
    ThrowLibvirtError("QEMU does not answer");
  }
  return std::unique_ptr<char, decltype(&free)>(reply, free).get();
}

void Domain::Attach() {
  const std::string cpus = AskMonitor("query-cpus-fast");
  for (const auto& cpu : nlohmann::json::parse(cpus).value("return", nlohmann::json::array())) {
    vcpu_threads_.push_back(cpu.at("thread-id"));
  }
  if (vcpu_threads_.empty()) throw HostError("QEMU names no vCPU thread: " + cpus);
  const std::string status = ReadAttribute(fmt::format("/proc/{}/status", vcpu_threads_.front()));
  // A daemon in another PID namespace gives numbers that mean other processes here.
  if (!RE2::FullMatch(FieldOf(status, "Tgid"), R"((\d+))", &pid_) ||
      ReadAttribute(fmt::format("/proc/{}/cmdline", pid_)).find(virDomainGetName(domain_.get())) ==
          std::string::npos) {
    throw HostError("cannot find QEMU in /proc");
  }
  process_ = Fd(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)));
  if (!process_) ThrowErrno("cannot watch QEMU");

  subscription_ = virConnectDomainQemuMonitorEventRegister(
      virDomainGetConnect(domain_.get()), domain_.get(), nullptr, Events::Receive,
      new std::shared_ptr(events_),
      [](void* opaque) { delete static_cast<std::shared_ptr<Events>*>(opaque); }, 0);
  if (subscription_ < 0) ThrowLibvirtError("cannot follow QEMU's events");
}

// virDomainDestroy polls until init has reaped QEMU, which can take seconds. Killed directly, QEMU
// is gone at once, and libvirt tidies up on a thread of its own.
void Domain::Kill() {
  if (process_) syscall(SYS_pidfd_send_signal, process_.get(), SIGKILL, nullptr, 0);
  if (!process_ || !HasExited(process_, kExitTimeout)) virDomainDestroy(domain_.get());
}

void Domain::Resume() {
  CallWithWatchdog({MarkerOf(virDomainGetName(domain_.get()))}, [self = shared_from_this()] {
    if (virDomainResume(self->domain_.get()) < 0) ThrowLibvirtError("cannot start the guest");
  });
}

std::optional<BootEnd> Domain::Wait(std::chrono::milliseconds timeout) {
  // After a shutdown libvirt ends QEMU, which we may see before the event reaches us.
  const bool exited = HasExited(process_, {});
  std::unique_lock lock(events_->mutex);
  events_->changed.wait_for(lock, exited ? kLastEventTimeout : timeout,
                            [&] { return events_->shutdown.has_value(); });
  const std::optional<std::string> reason = events_->shutdown;
  if (reason == "guest-shutdown") return BootEnd::kPoweredOff;
  if (reason == "guest-reset") return BootEnd::kReset;
  if (reason) throw HostError("QEMU was ended from outside the guest (" + *reason + ")");
  if (exited) {
    throw HostError("QEMU was killed, or crashed", "see whether the host ran out of memory");
  }
  return std::nullopt;
}

std::optional<std::string> Domain::Halted() {
  // A process that a signal has stopped cannot be asked.
  if (IsStopped(pid_)) return "stopped by a signal";
  const std::lock_guard lock(events_->mutex);
  if (events_->stopped && !events_->shutdown) return "paused";
  return std::nullopt;
}

}  // namespace kverdict
