#include "vm/connection.h"

#include <fmt/core.h>
#include <grp.h>
#include <libvirt/libvirt-qemu.h>
#include <libvirt/virterror.h>
#include <pwd.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <thread>

#include "util/error.h"
#include "util/files.h"
#include "util/lock.h"
#include "util/process.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr std::string_view kEmbeddedUri = "qemu:///embed?root=";

// With no daemons beside it, and QEMU as the same user, so that it can read the same files.
constexpr std::string_view kDriverConfig = R"(stdio_handler = "file"
security_driver = "none"
cgroup_controllers = []
namespaces = []
dynamic_ownership = 0
remember_owner = 0
user = "+{}"
group = "+{}"
)";

// The embedded driver cannot tie a guest's life to ours. This script waits for our lock on the
// driver's folder, which the kernel drops however we die, and removes what is left.
constexpr std::string_view kCleanUpScript = R"(exec >/dev/null 2>&1
flock "$1" true
for file in "$1"/run/qemu/kverdict-*.pid "$1"/lib/qemu/qmp-*/qmp.pid; do
  pid=$(cat "$file") && grep -qF "$1" "/proc/$pid/cmdline" && kill -KILL "$pid"
done
rm -rf "$1"
)";

void RequireQemuUser() {
  // Debian's driver looks the account up before it reads that it is not to be used.
  if (geteuid() == 0 && fs::exists("/etc/debian_version") &&
      (getpwnam("libvirt-qemu") == nullptr || getgrnam("libvirt-qemu") == nullptr)) {
    throw HostError("libvirt does not start as root without the user and group libvirt-qemu",
                    "run 'useradd --system --user-group libvirt-qemu', or run as another user");
  }
}

// Returns the driver's folder, which lasts as long as this process.
fs::path PrepareEmbeddedDriver(const fs::path& cache) {
  RequireQemuUser();
  // Not in the cache or $TMPDIR: the driver's sockets lie deep below it, in at most 107 bytes.
  std::string root = "/tmp/kverdict-XXXXXX";
  if (mkdtemp(root.data()) == nullptr) ThrowErrno("cannot make a folder for libvirt in /tmp");
  // Never destroyed, since the driver's threads work in the folder until the very end.
  [[maybe_unused]] static const FileLock* lock = nullptr;
  lock = new FileLock(FileLock::Take(root));
  OutputOf({.argv = {"setsid", "--fork", "sh", "-c", std::string(kCleanUpScript),
                     "kverdict-clean-up", root},
            .directory = "/"});

  WriteFileAtomically(root + "/etc/qemu.conf", fmt::format(kDriverConfig, geteuid(), getegid()));
  // Probing QEMU takes seconds. libvirt checks what it finds here, and probes again if need be.
  const fs::path capabilities = fs::absolute(cache) / "libvirt";
  std::error_code error;
  fs::create_directories(capabilities, error);
  if (!error) fs::create_directories(root + "/cache/qemu", error);
  if (!error) fs::create_directory_symlink(capabilities, root + "/cache/qemu/capabilities", error);
  if (error) throw HostError("cannot set up " + capabilities.string() + ": " + error.message());
  return root;
}

std::string LastError() { return Inert(Trim(virGetLastErrorMessage())); }

void StartEventLoop() {
  if (virEventRegisterDefaultImpl() < 0) ThrowLibvirtError("cannot start libvirt's event loop");
  std::thread([] {
    while (virEventRunDefaultImpl() == 0) {
    }
  }).detach();
}

// If an event is queued just as the last subscription ends, libvirt delivers none to later ones,
// and guests that power off seem to have crashed. So one subscription lasts.
Connection WithLastingSubscription(virConnectPtr connection) {
  const int subscription = virConnectDomainQemuMonitorEventRegister(
      connection, nullptr, "SHUTDOWN",
      [](virConnectPtr, virDomainPtr, const char*, long long, unsigned, const char*, void*) {},
      nullptr, nullptr, 0);
  if (subscription < 0) ThrowLibvirtError("cannot follow QEMU's events");
  return {connection, [subscription](virConnectPtr open) {
            virConnectDomainQemuMonitorEventDeregister(open, subscription);
            virConnectClose(open);
          }};
}

}  // namespace

void SilenceLibvirt() {
  setenv("LIBVIRT_LOG_OUTPUTS", "4:file:/dev/null", /*replace=*/0);
  virSetErrorFunc(nullptr, [](void*, virErrorPtr) {});
}

void CheckUri(const std::string& uri) {
  if (uri.empty() || uri.starts_with("qemu:///") || uri.starts_with("qemu+unix:///")) return;
  throw InputError("'" + InertLine(uri) + "' is not a QEMU driver on this machine",
                   "use qemu:///system or qemu:///session");
}

Connection Connect(const LibvirtSettings& settings) {
  static std::once_flag event_loop;
  std::call_once(event_loop, StartEventLoop);
  std::string uri = settings.uri;
  if (uri.empty()) {
    // A process can embed the driver only once.
    static const fs::path kRoot = PrepareEmbeddedDriver(settings.cache);
    uri = std::string(kEmbeddedUri) + kRoot.string();
  }
  if (virConnectPtr connection = virConnectOpen(uri.c_str()))
    return WithLastingSubscription(connection);
  // An embedded driver that failed to start says why only once, and then that it "is not active".
  static const std::string kFirstCause = LastError();
  throw HostError("cannot connect to " + uri + ": " +
                  (settings.uri.empty() ? kFirstCause : LastError()));
}

std::optional<std::string> ProbeFolder(const Connection& connection) {
  const std::unique_ptr<char, decltype(&free)> uri(virConnectGetURI(connection.get()), free);
  if (!uri || !std::string_view(uri.get()).starts_with(kEmbeddedUri)) return std::nullopt;
  return std::string(uri.get()).substr(kEmbeddedUri.size()) + "/lib/qemu/qmp-";
}

void ThrowLibvirtError(const std::string& action) { throw HostError(action + ": " + LastError()); }

}  // namespace kverdict
