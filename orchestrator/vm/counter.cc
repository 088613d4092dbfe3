// A plugin for QEMU that counts what a guest's kernel does between two markers. It does not
// move the guest's clock. All vCPUs must run on one thread, as they do in virtual time.
//
// For each counted trial it writes these lines, with addresses in hex:
//
//   trial INDEX
//   percpu OFFSET                         from a per-CPU symbol to one CPU's copy
//   frame ID PARENT CALL_SITE TARGET      frame 0 is a system call's or an interrupt's entry
//   run FRAME ADDRESS LENGTHS TIMES SPINNING ATOMICS LINES IPIS IRQS_OFF
//   move FRAME ADDRESS DATA TIMES
//   end
//
// A run is instructions in a row that ran equally often. LENGTHS has a hex digit for each, and the
// atomic operations and IPIs are those of the last.

#include <algorithm>
#include <array>
#include <cstdio>
#include <deque>
#include <map>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "instruction_kinds.h"
#include "qemu_plugin.h"

int qemu_plugin_version = kverdict::PluginVersion();

namespace {

using namespace kverdict;
using guest::CountMarker;
using Address = std::uint64_t;
using Kind = InstructionKind;
using Count = unsigned long;

constexpr int kLineBits = 6;
constexpr std::size_t kLongestSpinLoop = 24;

// An instruction under one chain of calls.
struct Site {
  Count times = 0, spinning = 0, atomics = 0, lines = 0, ipis = 0, irqs_off = 0;
  unsigned length = 0;
};

struct Instruction {
  Address address = 0;
  unsigned length = 0;
  Kind kind = Kind::kPlain;
  Address operand = 0;  // On x86 the symbol of a kPerCpuLoad; on arm64 the register of any.
  // Where it was last counted.
  Site* site = nullptr;
  unsigned frame = 0, span = 0;
};

struct Frame {
  unsigned parent = 0;
  Address call_site = 0, target = 0;

  bool operator<(const Frame& other) const {
    return std::tie(parent, call_site, target) <
           std::tie(other.parent, other.call_site, other.target);
  }
};

// What a return goes back to.
struct Caller {
  unsigned frame = 0;
  bool in_entry = false;  // In the assembly around an interrupt, which is frame 0's.

  unsigned shown() const { return in_entry ? 0 : frame; }
};

struct Vcpu {
  std::uint64_t bit = 0;
  Caller now;
  Address call_site = 0;  // Of a call whose target has yet to run.
  Site* site = nullptr;   // Of the instruction that is running; null unless counting.
  bool moved = false;     // That instruction has moved a line.
  bool interrupts_off = false;
  Count stretch = 0;  // Instructions since they went off.
  Count visit = 1;    // To the kernel.
  const Instruction* pause = nullptr;
  std::vector<Site*> since_pause;
  // Only on arm64, where a call leaves nothing in memory.
  std::vector<Caller> stack;
  const Instruction* per_cpu_load = nullptr;  // Its result can be read at the next instruction.
  bool knows_offset = false;
};

struct Line {
  std::uint64_t holders = 0;
  bool written = false;
  Count visit = 0;  // The last in which it was touched.
};

struct Counter {
  PluginId id = 0;
  std::FILE* out = nullptr;
  bool arm64 = false;
  int trial = -1;
  bool counting = false, counted = false;
  unsigned span = 1;
  Count visits = 1;
  int vcpus_seen = 0;
  std::array<Vcpu, 256> vcpus;
  std::deque<Instruction> instructions;
  std::vector<Frame> frames = {{}};
  std::map<Frame, unsigned> frame_ids;
  // By where its return address lies, so that a switch of stacks needs no special case. A call that
  // was made before the counting began returns to frame 0.
  std::unordered_map<Address, Caller> callers;
  std::unordered_map<Address, std::vector<Caller>> stacks;  // On arm64, of the tasks that wait.
  std::unordered_map<Address, Line> lines;
  std::set<Address> per_cpu_offsets;
  std::unordered_map<std::uint64_t, Site> sites;  // By frame, and the address's lower half.
  std::map<std::tuple<unsigned, Address, Address>, Count> moves;
};

// Never destroyed, since vCPUs still run while QEMU exits.
Counter& counter = *new Counter;

Address KernelText() { return counter.arm64 ? 0xffff800000000000 : kKernelText; }

Instruction Decode(Address address, std::span<const unsigned char> code) {
  const unsigned length = code.size();
  const std::int32_t tail = length >= 4 ? Displacement(code) : 0;
  if (counter.arm64) return {address, length, KindOnArm64(tail), Address(tail & 0x1f)};
  return {address, length, KindOnX86(code), address + length + tail};
}

// 31 reads as zero.
Address Arm64Register(Address number) {
  static const auto read =
      reinterpret_cast<RegisterReader>(dlsym(RTLD_DEFAULT, "aarch64_cpu_gdb_read_register"));
  return number == 31 ? 0 : ReadRegister(read, int(number));
}

void FollowArm64(Vcpu& vcpu, const Instruction& instruction) {
  if (const Instruction* load = std::exchange(vcpu.per_cpu_load, nullptr);
      load != nullptr && load->address + load->length == instruction.address) {
    counter.per_cpu_offsets.insert(Arm64Register(load->operand));
    vcpu.knows_offset = true;
  }
  if (instruction.kind == Kind::kPerCpuLoad && !vcpu.knows_offset) vcpu.per_cpu_load = &instruction;
  if (instruction.kind == Kind::kIpi) ++vcpu.site->ipis;
  if (instruction.kind == Kind::kCall) {
    vcpu.stack.push_back(vcpu.now);
    vcpu.call_site = instruction.address;
  } else if (instruction.kind == Kind::kReturn) {
    vcpu.now = vcpu.stack.empty() ? Caller{} : vcpu.stack.back();
    if (!vcpu.stack.empty()) vcpu.stack.pop_back();
  }
}

Site& SiteOf(Instruction& instruction, unsigned frame) {
  if (instruction.span != counter.span || instruction.frame != frame) {
    instruction.span = counter.span;
    instruction.frame = frame;
    instruction.site =
        &counter.sites[std::uint64_t{frame} << 32 | std::uint32_t(instruction.address)];
    instruction.site->length = instruction.length;
  }
  return *instruction.site;
}

// A short loop around a pause is a wait for another CPU.
void FollowSpinning(Vcpu& vcpu, const Instruction& instruction) {
  if (vcpu.pause != nullptr) vcpu.since_pause.push_back(vcpu.site);
  if (instruction.kind == Kind::kPause) {
    if (vcpu.pause != nullptr && vcpu.pause->address == instruction.address) {
      for (Site* site : vcpu.since_pause) ++site->spinning;
      vcpu.stretch -= std::min<Count>(vcpu.stretch, vcpu.since_pause.size());
    }
    vcpu.pause = &instruction;
    vcpu.since_pause.clear();
  } else if (vcpu.since_pause.size() > kLongestSpinLoop) {
    vcpu.pause = nullptr;
    vcpu.since_pause.clear();
  }
}

void EnterFrame(Vcpu& vcpu, Address target) {
  const Frame frame{vcpu.now.shown(), std::exchange(vcpu.call_site, 0), target};
  const auto [known, fresh] = counter.frame_ids.try_emplace(frame, counter.frames.size());
  if (fresh) counter.frames.push_back(frame);
  vcpu.now = {known->second};
}

void OnInstruction(unsigned, void* data) {
  if (!counter.counting) return;
  Instruction& instruction = *static_cast<Instruction*>(data);
  Vcpu& vcpu = counter.vcpus.at(RunningVcpu());
  Kind kind = instruction.kind;
  if (kind == Kind::kInterruptsRestored) {
    constexpr Address kIrqsMasked = 0x80;
    kind = (Arm64Register(instruction.operand) & kIrqsMasked) != 0 ? Kind::kInterruptsOff
                                                                   : Kind::kInterruptsOn;
  }
  if (vcpu.call_site != 0) EnterFrame(vcpu, instruction.address);
  if (kind == Kind::kInterruptEntry) vcpu.now.in_entry = true;
  if ((kind == Kind::kInterruptEntry || kind == Kind::kInterruptsOff) && !vcpu.interrupts_off) {
    vcpu.interrupts_off = true;
    vcpu.stretch = 0;
  }
  ++vcpu.stretch;
  vcpu.moved = false;
  Site& site = *(vcpu.site = &SiteOf(instruction, vcpu.now.shown()));
  ++site.times;
  site.atomics += kind == Kind::kAtomic ? 1 : 0;
  FollowSpinning(vcpu, instruction);
  if (vcpu.interrupts_off && !vcpu.now.in_entry)
    site.irqs_off = std::max(site.irqs_off, vcpu.stretch);
  if (kind == Kind::kInterruptsOn || kind == Kind::kLeave) vcpu.interrupts_off = false;
  if (kind == Kind::kLeave) {
    vcpu.now.in_entry = false;
    vcpu.visit = ++counter.visits;
  }
  if (counter.arm64) FollowArm64(vcpu, instruction);
}

// Caches have no limit. A line moves when a CPU reads one that has been written and that it does
// not hold, or writes one that another holds.
void TouchLine(Vcpu& vcpu, const Instruction& instruction, Address address, bool store) {
  if (vcpu.bit == 0) vcpu.bit = 1ULL << (counter.vcpus_seen++ % 64);
  Line& line = counter.lines[address >> kLineBits];
  const bool moves =
      store ? (line.holders & ~vcpu.bit) != 0 : line.written && (line.holders & vcpu.bit) == 0;
  line.holders = store ? vcpu.bit : line.holders | vcpu.bit;
  line.written |= store;
  if (std::exchange(line.visit, vcpu.visit) != vcpu.visit) ++vcpu.site->lines;
  if (moves && !std::exchange(vcpu.moved, true))
    ++counter.moves[{vcpu.now.shown(), instruction.address, address}];
}

void OnAccess(unsigned, std::uint32_t access, Address address, void* data) {
  constexpr Address kFixedMappings = 0xffffffffff000000, kInterruptCommand = 0x300;
  const Instruction& instruction = *static_cast<Instruction*>(data);
  Vcpu& vcpu = counter.vcpus.at(RunningVcpu());
  if (vcpu.site == nullptr) return;
  const bool store = qemu_plugin_mem_is_store(access);
  if (address >= kFixedMappings && !counter.arm64) {
    if (store && address % 4096 == kInterruptCommand) ++vcpu.site->ipis;
  } else if (address >= kKernelHalf) {
    TouchLine(vcpu, instruction, address, store);
  }
  if (instruction.kind == Kind::kSaveTask) {
    counter.stacks[address] = vcpu.stack;
  } else if (instruction.kind == Kind::kLoadTask) {
    vcpu.stack = counter.stacks[address];
  } else if (instruction.kind == Kind::kCall && store) {
    counter.callers[address] = vcpu.now;
    vcpu.call_site = instruction.address;
  } else if (instruction.kind == Kind::kReturn) {
    vcpu.now = std::exchange(counter.callers[address], {});
  } else if (instruction.kind == Kind::kPerCpuLoad) {
    counter.per_cpu_offsets.insert(address - instruction.operand);
  }
}

void WriteFrame(unsigned id, std::vector<bool>& written) {
  if (id == 0 || written[id]) return;
  written[id] = true;
  const Frame& frame = counter.frames[id];
  WriteFrame(frame.parent, written);
  std::fprintf(counter.out, "frame %u %u %lx %lx\n", id, frame.parent, frame.call_site,
               frame.target);
}

void WriteCounts() {
  std::fprintf(counter.out, "trial %d\n", counter.trial);
  for (const Address offset : counter.per_cpu_offsets)
    std::fprintf(counter.out, "percpu %lx\n", offset);
  const std::map<std::uint64_t, Site> sites(counter.sites.begin(), counter.sites.end());
  std::vector<bool> written(counter.frames.size());
  for (auto next = sites.begin(); next != sites.end();) {
    const std::uint64_t first = next->first;
    Site run{.times = next->second.times, .spinning = next->second.spinning};
    std::string lengths;
    for (std::uint64_t at = first;
         next != sites.end() && next->first == at && next->second.times == run.times &&
         next->second.spinning == run.spinning && run.atomics + run.ipis == 0;
         ++next) {
      const Site& site = next->second;
      at += site.length;
      lengths += "0123456789abcdef"[site.length];
      run.atomics = site.atomics;
      run.ipis = site.ipis;
      run.lines += site.lines;
      run.irqs_off = std::max(run.irqs_off, site.irqs_off);
    }
    WriteFrame(first >> 32, written);
    std::fprintf(counter.out, "run %lu %lx %s %lu %lu %lu %lu %lu %lu\n", first >> 32,
                 KernelText() | std::uint32_t(first), lengths.c_str(), run.times, run.spinning,
                 run.atomics, run.lines, run.ipis, run.irqs_off);
  }
  for (const auto& [place, times] : counter.moves) {
    const auto& [frame, address, data] = place;
    std::fprintf(counter.out, "move %u %lx %lx %lu\n", frame, address, data, times);
  }
  std::fputs("end\n", counter.out);
  std::fflush(counter.out);
}

void ForgetCounts() {
  ++counter.span;
  counter.sites.clear();
  counter.moves.clear();
  counter.callers.clear();
  counter.stacks.clear();
  counter.lines.clear();
  counter.vcpus.fill({});
  counter.vcpus_seen = 0;
}

void Follow(PluginId id);

void OnTrial(unsigned, void*) {
  counter.counting = counter.counted = false;
  ForgetCounts();
  // The boot ran at full speed. Now all code is translated again, to be followed.
  if (++counter.trial == 0) qemu_plugin_reset(counter.id, Follow);
}

void OnBegin(unsigned, void*) {
  ForgetCounts();
  counter.counting = !counter.counted;
}

void OnEnd(unsigned, void*) {
  if (!std::exchange(counter.counting, false)) return;
  counter.counted = true;
  WriteCounts();
  ForgetCounts();
}

void WatchMarker(void* handle) {
  const auto marker = MarkerOf(handle);
  const auto act = marker == CountMarker::kTrial   ? OnTrial
                   : marker == CountMarker::kBegin ? OnBegin
                   : marker == CountMarker::kEnd   ? OnEnd
                                                   : nullptr;
  if (act != nullptr) qemu_plugin_register_vcpu_insn_exec_cb(handle, act, 0, nullptr);
}

void OnTranslation(PluginId, void* block) {
  constexpr int kLoadsAndStores = 3;
  for (std::size_t i = 0; i < qemu_plugin_tb_n_insns(block); ++i) {
    void* handle = qemu_plugin_tb_get_insn(block, i);
    const Address address = qemu_plugin_insn_vaddr(handle);
    if (address >= kKernelHalf && counter.trial < 0) return;
    WatchMarker(handle);
    if (address < KernelText() || address >> 32 != KernelText() >> 32) continue;
    const std::span code = CodeOf(handle);
    if (code.empty()) continue;
    Instruction& instruction = counter.instructions.emplace_back(Decode(address, code));
    qemu_plugin_register_vcpu_insn_exec_cb(handle, OnInstruction,
                                           counter.arm64 ? kReadsRegisters : 0, &instruction);
    qemu_plugin_register_vcpu_mem_cb(handle, OnAccess, 0, kLoadsAndStores, &instruction);
  }
}

void Follow(PluginId id) { qemu_plugin_register_vcpu_tb_trans_cb(id, OnTranslation); }

}  // namespace

// Its one argument is "out=FILE".
int qemu_plugin_install(PluginId id, const void* info, int count, char** arguments) {
  constexpr std::string_view kKey = "out=";
  if (count != 1 || !std::string_view(arguments[0]).starts_with(kKey)) return 1;
  counter.id = id;
  // What QEMU says of itself begins with the name of its target.
  counter.arm64 = std::string_view(*static_cast<const char* const*>(info)) == "aarch64";
  counter.out = std::fopen(arguments[0] + kKey.size(), "ae");
  Follow(id);
  return counter.out == nullptr ? 1 : 0;
}
