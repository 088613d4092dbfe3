// Booting one guest and seeing it to its end.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "target/shape.h"

namespace kverdict {

inline constexpr const char* kConsoleFile = "console.log";
inline constexpr const char* kReportFile = "results.jsonl";
inline constexpr const char* kCountsFile = "counts.txt";  // Only of a guest that is counted.
inline constexpr const char* kEventsFile = "events.txt";  // Only of a guest with probes.

struct BootRequest {
  std::filesystem::path kernel;  // A PVH vmlinux or a bzImage.
  std::filesystem::path initramfs;
  GuestShape shape;
  Mode mode = Mode::kVirtual;
  std::uint64_t seed = 0;
  std::filesystem::path output;  // An existing folder; gets kConsoleFile and kReportFile.
  // For each trial of the plan, the guest time after which the agent itself gives up on it.
  std::vector<std::chrono::nanoseconds> time_limits;
  // If set, the guest waits for a debugger on this Unix socket, and never times out.
  std::optional<std::filesystem::path> gdb_socket;
  // The input of vm/tracer.cc. Only in virtual time.
  std::optional<std::filesystem::path> probes;
  // Joins the console to standard input and output; the guest never times out. Ctrl-] interrupts.
  bool interactive = false;
  // With `interactive`, takes the user's place: gets what has arrived on the results port, perhaps
  // nothing, and returns what to type on the console.
  std::function<std::string(std::string_view)> answer;
  // In real time, boots of one cell must go to one machine.
  std::string cell;
  // Gets the console so far, each time that it falls silent.
  std::function<void(std::string_view)> on_console;
};

// How the kernel ended. When QEMU or the host ends it instead, that is a HostError.
enum class BootEnd {
  kPoweredOff,
  kReset,    // A panic, a triple fault or a reboot.
  kHung,     // Stopped by us: it used its allowance without making progress.
  kFlooded,  // Stopped by us: the console or the results passed their limit.
};

struct Pin {
  std::string thread;                 // "vcpu0", "emulator".
  std::vector<int> cpus;              // Read back from the host once the guest existed.
  std::chrono::nanoseconds waited{};  // Runnable on the host, but not running.
};

struct BootOutcome {
  BootEnd end = BootEnd::kPoweredOff;
  std::vector<Pin> pins;
  // In kvm and tcg: the largest share of any trial's time that a vCPU lost to other host work.
  double disturbance = 0;
  std::chrono::nanoseconds wall_time{}, cpu_time{};  // QEMU's; waiting for cores is left out.
  std::string cmdline;
};

class Hypervisor {
 public:
  virtual ~Hypervisor() = default;

  // Names all on the host's side that a virtual boot's results depend on: QEMU's build, and how
  // we drive it for this shape.
  virtual std::string Fingerprint(const GuestShape& shape, Mode mode) = 0;

  // Waits for free host cores first. Safe to call from several threads. No QEMU outlives the
  // call, or the process. Throws HostError and Interrupted.
  virtual BootOutcome Boot(const BootRequest& request) = 0;
};

struct LibvirtSettings {
  std::string uri;  // Empty: the embedded driver, which needs no daemon.
  std::filesystem::path cache;
};

// Connects at the first boot, so a run that reuses every boot never starts libvirt.
// Sets a variable of the environment, so call it before starting threads.
std::unique_ptr<Hypervisor> OpenLibvirt(const LibvirtSettings& settings);

}  // namespace kverdict
