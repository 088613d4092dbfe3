// A plugin for QEMU that reads an x86 guest's registers and memory at chosen instructions. The
// guest executes nothing more for it, so in virtual time the run is the one that it would have
// been.
//
// Its input has these lines, with all numbers in hex:
//
//   trial INDEX                   the only one of the boot that is traced
//   probe ADDRESS VALUE...        at the start of a function
//   count ADDRESS
//
// A value is "REGISTER,OFFSET,OFFSET...". It starts as that register, by gdb's number, and each
// offset loads eight bytes from there. What cannot be loaded is 0. The output, also in hex:
//
//   probe TIME VCPU ADDRESS VALUE...
//   count TIME ADDRESS TIMES ADDRESS TIMES...       since the last such line
//
// The time is in nanoseconds, as the guest last read it.

#include <cstdio>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "qemu_plugin.h"

int qemu_plugin_version = kverdict::PluginVersion();

// QEMU's own, which it exports for its modules. Plugins have no such calls before QEMU 9.2.
extern "C" {
int x86_cpu_gdb_read_register(void* cpu, kverdict::Bytes* out, int number);
int cpu_memory_rw_debug(void* cpu, std::uint64_t address, void* out, std::size_t size, bool write);
std::int64_t icount_get();
}

namespace {

using Word = std::uint64_t;

constexpr std::int64_t kCountInterval = 5'000'000;

struct Site {
  Word address = 0;
  bool probed = false, counted = false;
  std::vector<std::vector<Word>> values;
  Word times = 0;
};

struct Tracer {
  std::FILE* out = nullptr;
  int trial = -1, traced_trial = 0;
  std::map<Word, Site> sites;
  std::int64_t counts_written = 0;
};

// Never destroyed, since vCPUs still run while QEMU exits.
Tracer& tracer = *new Tracer;

// Asked from a running vCPU, QEMU would charge it for the instructions so far.
std::int64_t GuestTime() {
  void* const running = std::exchange(kverdict::CurrentCpu(), nullptr);
  const std::int64_t now = icount_get();
  kverdict::CurrentCpu() = running;
  return now;
}

Word Read(void* cpu, const std::vector<Word>& path) {
  Word value = kverdict::ReadRegister(x86_cpu_gdb_read_register, int(path[0]));
  for (const Word offset : std::span(path).subspan(1)) {
    if (value < kverdict::kKernelHalf ||
        cpu_memory_rw_debug(cpu, value + offset, &value, sizeof value, false) != 0) {
      return 0;
    }
  }
  return value;
}

void WriteCounts(std::int64_t now) {
  std::fprintf(tracer.out, "count %lx", tracer.counts_written);
  for (auto& [address, site] : tracer.sites) {
    if (site.times > 0) std::fprintf(tracer.out, " %lx %lx", address, std::exchange(site.times, 0));
  }
  std::fputc('\n', tracer.out);
  tracer.counts_written = now;
}

void OnSite(unsigned, void* data) {
  if (tracer.trial != tracer.traced_trial) return;
  Site& site = *static_cast<Site*>(data);
  const std::int64_t now = GuestTime();
  if (now - tracer.counts_written > kCountInterval) WriteCounts(now);
  site.times += site.counted ? 1 : 0;
  if (!site.probed) return;
  std::fprintf(tracer.out, "probe %lx %x %lx", now, kverdict::RunningVcpu(), site.address);
  for (const auto& path : site.values)
    std::fprintf(tracer.out, " %lx", Read(kverdict::CurrentCpu(), path));
  std::fputc('\n', tracer.out);
}

void OnTrial(unsigned, void*) { ++tracer.trial; }

void OnTranslation(PluginId, void* block) {
  for (std::size_t i = 0; i < qemu_plugin_tb_n_insns(block); ++i) {
    void* instruction = qemu_plugin_tb_get_insn(block, i);
    if (kverdict::MarkerOf(instruction) == kverdict::guest::CountMarker::kTrial)
      qemu_plugin_register_vcpu_insn_exec_cb(instruction, OnTrial, 0, nullptr);
    const auto site = tracer.sites.find(qemu_plugin_insn_vaddr(instruction));
    if (site != tracer.sites.end())
      qemu_plugin_register_vcpu_insn_exec_cb(instruction, OnSite, kverdict::kReadsRegisters,
                                             &site->second);
  }
}

void ReadOrder(const std::string& line) {
  std::istringstream words(line);
  std::string kind;
  Word number = 0;
  words >> kind >> std::hex >> number;
  if (kind == "trial") {
    tracer.traced_trial = int(number);
    return;
  }
  Site& site = tracer.sites[number];
  site.address = number;
  (kind == "probe" ? site.probed : site.counted) = true;
  for (std::string value; words >> value;) {
    std::istringstream parts(value);
    auto& path = site.values.emplace_back();
    for (std::string part; std::getline(parts, part, ',');)
      path.push_back(std::stoull(part, nullptr, 16));
  }
}

}  // namespace

// Its arguments are "in=FILE" and "out=FILE".
int qemu_plugin_install(PluginId id, const void*, int count, char** arguments) {
  if (count != 2) return 1;
  const auto value = [&](int index) { return std::strchr(arguments[index], '=') + 1; };
  std::ifstream orders(value(0));
  for (std::string line; std::getline(orders, line);) ReadOrder(line);
  tracer.out = std::fopen(value(1), "ae");
  if (tracer.out == nullptr) return 1;
  setlinebuf(tracer.out);  // A guest may end at any moment.
  qemu_plugin_register_vcpu_tb_trans_cb(id, OnTranslation);
  return 0;
}
