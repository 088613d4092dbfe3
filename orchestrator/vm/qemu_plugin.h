// What our plugins for QEMU share: its interface, and the markers that a guest executes.
#pragma once

#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "guest/count_markers.h"

// The part of QEMU's interface that is the same from 7.2 to 10. Debian ships no header for it.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
using PluginId = std::uint64_t;
void qemu_plugin_register_vcpu_tb_trans_cb(PluginId, void (*)(PluginId, void* block));
std::size_t qemu_plugin_tb_n_insns(const void* block);
void* qemu_plugin_tb_get_insn(const void* block, std::size_t index);
std::uint64_t qemu_plugin_insn_vaddr(const void* instruction);
void* qemu_plugin_insn_haddr(const void* instruction);
std::size_t qemu_plugin_insn_size(const void* instruction);
void qemu_plugin_register_vcpu_insn_exec_cb(void* instruction, void (*)(unsigned vcpu, void*),
                                            int flags, void*);
void qemu_plugin_register_vcpu_mem_cb(void* instruction,
                                      void (*)(unsigned vcpu, std::uint32_t access,
                                               std::uint64_t address, void*),
                                      int flags, int accesses, void*);
bool qemu_plugin_mem_is_store(std::uint32_t access);
void qemu_plugin_reset(PluginId, void (*)(PluginId));

// Each plugin defines these.
extern int qemu_plugin_version;
int qemu_plugin_install(PluginId id, const void* info, int count, char** arguments);
}
// NOLINTEND(readability-identifier-naming)

namespace kverdict {

inline constexpr std::uint64_t kKernelText = 0xffffffff80000000, kKernelHalf = 1ULL << 63;

// QEMU refuses a version that is too new or too old. That function came with version 2.
inline int PluginVersion() {
  return dlsym(RTLD_DEFAULT, "qemu_plugin_num_vcpus") != nullptr ? 2 : 1;
}

// QEMU's own variable. Call it from the one thread that runs the vCPUs.
inline void*& CurrentCpu() {
  static auto* const variable = static_cast<void**>(dlsym(RTLD_DEFAULT, "current_cpu"));
  return *variable;
}

// From 0, in the order in which they are first seen. The index that a callback is given will not
// do: where vCPUs take turns, QEMU 10 gives that of the one that translated the code.
inline unsigned RunningVcpu() {
  static auto& seen = *new std::vector<void*>;
  static unsigned last = 0;
  if (last < seen.size() && seen[last] == CurrentCpu()) return last;
  last = std::ranges::find(seen, CurrentCpu()) - seen.begin();
  if (last == seen.size()) seen.push_back(CurrentCpu());
  return last;
}

// Glib's GByteArray.
struct Bytes {
  unsigned char* data;
  unsigned size;
};
extern "C" Bytes* g_byte_array_new();  // NOLINT(readability-identifier-naming)

// One of the functions that QEMU has for gdb. The callback that uses it needs this flag.
using RegisterReader = int (*)(void* cpu, Bytes* out, int number);
inline constexpr int kReadsRegisters = 1;

// Of the running vCPU.
inline std::uint64_t ReadRegister(RegisterReader read, int number) {
  static Bytes* const bytes = g_byte_array_new();
  std::uint64_t value = 0;
  bytes->size = 0;
  if (read(CurrentCpu(), bytes, number) == sizeof value)
    std::memcpy(&value, bytes->data, sizeof value);
  return value;
}

// Empty if the instruction does not lie in RAM.
inline std::span<const unsigned char> CodeOf(const void* instruction) {
  const auto* bytes = static_cast<const unsigned char*>(qemu_plugin_insn_haddr(instruction));
  return {bytes, bytes == nullptr ? 0 : qemu_plugin_insn_size(instruction)};
}

// The last four bytes of an instruction.
inline std::int32_t Displacement(std::span<const unsigned char> code) {
  std::int32_t value = 0;
  std::memcpy(&value, code.last(sizeof value).data(), sizeof value);
  return value;
}

inline std::optional<guest::CountMarker> MarkerOf(const void* instruction) {
  const std::uint64_t address = qemu_plugin_insn_vaddr(instruction);
  if (address >= kKernelHalf || address % 4 != 0) return std::nullopt;
  const std::span code = CodeOf(instruction);
  if (code.size() == 4 && (Displacement(code) & 0xffffff1f) == 0xd2e0001f) {  // arm64's movz xzr.
    return guest::CountMarker((std::uint32_t(guest::CountMarker::kTrial) & 0xffff0000) |
                              (Displacement(code) >> 5 & 7));
  }
  if (address % 8 != 0 || code.size() != 7 || code[0] != 0x0f || code[1] != 0x1f || code[2] != 0x80)
    return std::nullopt;
  return guest::CountMarker(Displacement(code));
}

}  // namespace kverdict
