#include "vm/hypervisor.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/un.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <random>

#include "util/error.h"
#include "util/files.h"
#include "util/interrupt.h"
#include "util/sha256.h"
#include "vm/connection.h"
#include "vm/domain.h"
#include "vm/liveness.h"
#include "vm/machine.h"
#include "vm/machine_type.h"
#include "vm/port.h"
#include "vm/progress.h"
#include "vm/qemu.h"
#include "vm/reservation.h"
#include "vm/terminal.h"

namespace kverdict {
namespace {

constexpr std::size_t kConsoleLimit = 4 << 20;
constexpr std::size_t kResultsLimit = 64 << 20;
constexpr std::chrono::milliseconds kKeyInterval{10};
constexpr std::chrono::seconds kStarvationLimit{120};
constexpr std::chrono::seconds kSilence{1};  // After which a splat has been printed whole.
// A guest that powers off is paused for a moment too.
constexpr int kMostHaltedPolls = 20;

Fd OpenForQemu(const fs::path& path) {
  Fd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd) ThrowErrno("cannot read " + path.string());
  return fd;
}

// Each of these would otherwise look like a kernel that fails to boot.
void CheckRequest(const BootRequest& request) {
  const std::size_t length = KernelCommandLine(request.shape, request.mode).size();
  const std::size_t limit = MachineTypeOf(request.shape.architecture).longest_command_line;
  if (length > limit) {
    throw InputError(
        fmt::format("the kernel's command line has {} bytes, and at most {} fit", length, limit));
  }
  // The archive and its unpacked copy exist together, and the copy may fill only half of memory.
  const std::uintmax_t needed = 3 * fs::file_size(request.initramfs);
  if (needed > request.shape.memory_bytes) {
    throw InputError(
        fmt::format("the guest's files do not fit in {} MiB", request.shape.memory_bytes >> 20),
        fmt::format("give the guest {}M of memory or more", (needed >> 20) + 64));
  }
  if (request.gdb_socket &&
      fs::absolute(*request.gdb_socket).string().size() >= sizeof(sockaddr_un::sun_path)) {
    throw InputError(request.gdb_socket->string() + " is too long a path for a socket");
  }
}

std::vector<Pin> ReadPins(const Domain& domain, const Placement& placement) {
  std::vector<Pin> pins;
  const auto add = [&](const std::string& name, pid_t thread, const std::vector<int>& wanted) {
    const auto cpus = AllowedCpus(fmt::format("/proc/{}/task/{}", domain.pid(), thread));
    if (cpus != wanted) {
      throw HostError(fmt::format("QEMU's {} thread is pinned to CPUs [{}], not [{}]", name,
                                  fmt::join(cpus, ","), fmt::join(wanted, ",")));
    }
    pins.push_back({.thread = name, .cpus = cpus});
  };
  for (std::size_t vcpu = 0; vcpu < placement.vcpus.size(); ++vcpu) {
    add(fmt::format("vcpu{}", vcpu), domain.vcpu_threads().at(vcpu), {placement.vcpus[vcpu]});
  }
  add("emulator", domain.pid(), placement.emulator);
  return pins;
}

bool WaitsForUser(const BootRequest& request) { return request.gdb_socket || request.interactive; }

std::vector<Fd> OpenPreloads(const Qemu& qemu, const BootRequest& request) {
  std::vector<Fd> libraries;
  if (request.mode != Mode::kVirtual) return libraries;
  // With that lock, a busy guest would be slow to answer a key or to stop at a breakpoint.
  if (!WaitsForUser(request)) libraries.push_back(OpenForQemu(qemu.main_loop_lock));
  if (qemu.whole_turns) libraries.push_back(OpenForQemu(*qemu.whole_turns));
  libraries.push_back(OpenForQemu(qemu.liveness_export));
  return libraries;
}

// What we and a running QEMU exchange.
struct Channels {
  Port console, results;
  std::optional<Port> counts, events;
  std::optional<Terminal> terminal;
  LivenessReader liveness;
};

BootEnd Supervise(const BootRequest& request, Domain& domain, Channels& channels,
                  Progress& progress) {
  int halted_polls = 0;
  bool unread = false;
  std::chrono::steady_clock::time_point last_output;
  while (true) {
    const auto end = domain.Wait(channels.terminal ? kKeyInterval : kPollInterval);
    // Read before the ports, so that time is never charged for a line that had arrived.
    const auto usage = ReadUsage(domain.pid(), domain.vcpu_threads());
    const auto liveness = channels.liveness.Read();
    const std::string results = channels.results.Drain();
    progress.Observe(results, usage.value_or(progress.latest()), liveness);
    if (const auto now = std::chrono::steady_clock::now(); !channels.console.Drain().empty()) {
      last_output = now;
      unread = true;
    } else if (unread && now - last_output > kSilence && request.on_console) {
      unread = false;
      request.on_console(ReadFile(request.output / kConsoleFile));
    }
    if (channels.terminal) channels.terminal->Relay(results);
    if (channels.counts) channels.counts->Drain();  // Counts past the limit are withheld.
    if (channels.events) channels.events->Drain();

    if (channels.console.flooded() || channels.results.flooded()) return BootEnd::kFlooded;
    if (end) return *end;
    ThrowIfInterrupted();
    if (WaitsForUser(request)) continue;

    const auto halted = domain.Halted();
    halted_polls = halted ? halted_polls + 1 : 0;
    if (halted && halted_polls > kMostHaltedPolls) {
      throw HostError("QEMU was " + *halted + " while the guest ran",
                      request.mode == Mode::kKvm ? "if KVM is at fault, use --mode virtual" : "");
    }
    // In virtual time even a dead guest keeps QEMU busy.
    if (request.mode == Mode::kVirtual && progress.starved() > kStarvationLimit) {
      throw HostError(fmt::format("QEMU has not run for {} s", kStarvationLimit.count()));
    }
    if (!halted && progress.Hung()) return BootEnd::kHung;
  }
}

class Libvirt final : public Hypervisor {
 public:
  explicit Libvirt(LibvirtSettings settings) : settings_(std::move(settings)) {}

  std::string Fingerprint(const GuestShape& shape, Mode mode) override {
    unsigned long libvirt_version = 0;
    virGetVersion(&libvirt_version, nullptr, nullptr);
    const Placement anywhere{.topology = shape.topology.value_or(Topology{})};
    const Qemu& qemu = QemuFor(shape);
    const BootRequest request{.shape = shape, .mode = mode};
    return Sha256OfParts({qemu.digest + (shape.counted ? Sha256OfFile(qemu.counter) : ""),
                          std::to_string(libvirt_version),
                          DomainXml(request, anywhere, {}) + DeviceTreeOf(request)});
  }

  BootOutcome Boot(const BootRequest& request) override {
    const Fd kernel = OpenForQemu(request.kernel);
    const Fd initramfs = OpenForQemu(request.initramfs);
    CheckRequest(request);
    const Qemu& qemu = QemuFor(request.shape);
    HostResources host{.name = fmt::format("kverdict-{}-{:08x}", getpid(), std::random_device()()),
                       .emulator = qemu.program,
                       .firmware = qemu.firmware};
    if (settings_.uri.find("///system") != std::string::npos) {
      host.owner = fmt::format("+{}:+{}", geteuid(), getegid());
    }
    const Connection connection = Connected();
    const Reservation reservation = Reserve(ProbeHost(), request.shape, request.mode);
    const Placement& placement = reservation.placement;
    ThrowIfInterrupted();

    const auto start = std::chrono::steady_clock::now();
    Channels channels{.console = {request.output / kConsoleFile, kConsoleLimit},
                      .results = {request.output / kReportFile, kResultsLimit}};
    host.console = channels.console.inlet();
    host.results = channels.results.inlet();
    const Fd counter = request.shape.counted ? OpenForQemu(qemu.counter) : Fd();
    if (counter) {
      host.counter = PathOf(counter);
      host.counts = channels.counts.emplace(request.output / kCountsFile, kResultsLimit).inlet();
    }
    const Fd tracer = request.probes ? OpenForQemu(qemu.tracer) : Fd();
    const Fd probes = request.probes ? OpenForQemu(*request.probes) : Fd();
    if (tracer) {
      host.tracer = PathOf(tracer);
      host.probes = PathOf(probes);
      host.events = channels.events.emplace(request.output / kEventsFile, kResultsLimit).inlet();
    }
    if (request.interactive) host.keyboard = channels.terminal.emplace(request.answer).device();
    // By descriptor, since a file's name may hold bytes that XML cannot.
    BootRequest opened = request;
    opened.kernel = PathOf(kernel);
    opened.initramfs = PathOf(initramfs);
    const TempDir scratch;
    WriteFileAtomically(scratch.path() / "device-tree", DeviceTreeOf(request));
    const Fd device_tree = OpenForQemu(scratch.path() / "device-tree");
    host.device_tree = PathOf(device_tree);
    const std::vector<Fd> preloads = OpenPreloads(qemu, request);
    for (const Fd& library : preloads) host.preload.push_back(PathOf(library));
    if (request.mode == Mode::kVirtual) host.liveness = channels.liveness.path();

    const auto started = Domain::Start(connection, host.name, DomainXml(opened, placement, host),
                                       request.shape.vcpus, !settings_.uri.empty());
    Domain& domain = *started;
    BootOutcome outcome{.pins = ReadPins(domain, placement),
                        .cmdline = KernelCommandLine(request.shape, request.mode)};
    const auto before = ReadUsage(domain.pid(), domain.vcpu_threads());
    if (!before) throw HostError("cannot read QEMU's schedstat in /proc");
    Progress progress(request, placement, *before);
    if (!request.gdb_socket) domain.Resume();
    outcome.end = Supervise(request, domain, channels, progress);

    const Usage& after = progress.latest();
    for (std::size_t vcpu = 0; vcpu < after.vcpus.size(); ++vcpu) {
      outcome.pins[vcpu].waited = after.vcpus[vcpu].waited - before->vcpus[vcpu].waited;
    }
    outcome.pins.back().waited = after.emulator.waited - before->emulator.waited;
    outcome.disturbance = progress.disturbance();
    outcome.cpu_time = after.cpu_time;
    outcome.wall_time = std::chrono::steady_clock::now() - start;
    return outcome;
  }

 private:
  const Qemu& QemuFor(const GuestShape& shape) {
    const std::lock_guard lock(mutex_);
    if (!qemus_.contains(shape.architecture)) {
      qemus_.emplace(shape.architecture, ProbeQemu(shape.architecture, settings_.cache));
    }
    return qemus_.at(shape.architecture);
  }

  Connection Connected() {
    const std::lock_guard lock(mutex_);
    if (!connection_) connection_ = Connect(settings_);
    return connection_;
  }

  const LibvirtSettings settings_;
  std::mutex mutex_;
  std::map<Architecture, Qemu> qemus_;
  Connection connection_;
};

}  // namespace

std::unique_ptr<Hypervisor> OpenLibvirt(const LibvirtSettings& settings) {
  CheckUri(settings.uri);
  SilenceLibvirt();
  return std::make_unique<Libvirt>(settings);
}

}  // namespace kverdict
