// What the counter must know of an instruction, from its bytes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace kverdict {

enum class InstructionKind {
  kPlain,
  kAtomic,
  kCall,
  kReturn,
  kPause,
  kInterruptsOff,
  kInterruptsOn,
  kInterruptEntry,
  kLeave,  // From a system call or an interrupt.
  kPerCpuLoad,
  // Only on arm64.
  kInterruptsRestored,
  kIpi,
  kSaveTask,  // The first store and the first load of cpu_switch_to().
  kLoadTask,
};

inline bool StartsWith(std::span<const unsigned char> code,
                       std::initializer_list<unsigned char> bytes) {
  return code.size() >= bytes.size() && std::equal(bytes.begin(), bytes.end(), code.begin());
}

// The three bytes before `code` are read too.
inline InstructionKind KindOnX86(std::span<const unsigned char> code) {
  using enum InstructionKind;
  if (StartsWith(code, {0xf3, 0x90})) return kPause;
  if (StartsWith(code, {0x48, 0xcf}) || StartsWith(code, {0x48, 0x0f, 0x07})) return kLeave;
  if (StartsWith(code, {0x0f, 0x01, 0xf8})) return kInterruptsOff;  // swapgs
  // mov %gs:SYMBOL(%rip), %rax
  if (code.size() == 8 && StartsWith(code, {0x65, 0x48, 0x8b, 0x05})) return kPerCpuLoad;
  const auto is_prefix = [](unsigned char byte) {
    return (byte & 0xf0) == 0x40 || byte == 0x2e || byte == 0x3e || byte == 0x65 || byte == 0x66 ||
           byte == 0xf3;
  };
  while (code.size() > 1 && is_prefix(code[0])) code = code.subspan(1);
  const unsigned char operand = code.size() > 1 ? code[1] : 0xc0;
  switch (code[0]) {
    case 0xf0:
      return kAtomic;
    case 0x86:
    case 0x87:  // xchg locks by itself.
      return operand >> 6 == 3 ? kPlain : kAtomic;
    case 0xe8:
      return kCall;
    case 0xff:
      return (operand >> 3 & 7) == 2 ? kCall : kPlain;
    case 0xc3:
      return kReturn;
    case 0xfa:
      return kInterruptsOff;
    case 0xfb:
      return kInterruptsOn;
    case 0xfc:  // Each entry begins with cld. So does the end of memmove(), after "rep movsq".
      return StartsWith({code.data() - 3, 3}, {0xf3, 0x48, 0xa5}) ? kPlain : kInterruptEntry;
    default:
      return kPlain;
  }
}

inline InstructionKind KindOnArm64(std::uint32_t word) {
  using enum InstructionKind;
  struct Form {
    std::uint32_t mask, bits;
    InstructionKind kind;
  };
  constexpr std::uint32_t kAll = ~0U, kAnyTarget = ~0x1fU, kAnySource = ~0x3e0U;
  static constexpr std::array<Form, 19> kForms = {{
      {0xfc000000, 0x94000000, kCall},                // bl
      {kAnySource, 0xd63f0000, kCall},                // blr
      {kAnySource, 0xd65f0000, kReturn},              // ret
      {kAll, 0xd69f03e0, kLeave},                     // eret
      {kAll, 0xd503203f, kPause},                     // yield
      {kAll, 0xd503205f, kPause},                     // wfe
      {0x3fe00000, 0x08000000, kAtomic},              // stxr, stlxr
      {0xbfe00000, 0x88200000, kAtomic},              // stxp, stlxp
      {0x3fa07c00, 0x08a07c00, kAtomic},              // cas
      {0xbfa07c00, 0x08207c00, kAtomic},              // casp
      {0x3f200c00, 0x38200000, kAtomic},              // ldadd, swp and the like
      {0xfffff2ff, 0xd50342df, kInterruptsOff},       // msr daifset
      {0xfffff2ff, 0xd50342ff, kInterruptsOn},        // msr daifclr
      {kAnyTarget, 0xd51b4220, kInterruptsRestored},  // msr daif
      {kAnyTarget, 0xd518cba0, kIpi},                 // msr icc_sgi1r_el1
      {kAnyTarget, 0xd538d080, kPerCpuLoad},          // mrs tpidr_el1
      {kAll, 0xa90e77fc, kInterruptEntry},            // stp x28, x29, [sp, #224]
      {kAll, 0xa8815113, kSaveTask},                  // stp x19, x20, [x8], #16
      {kAll, 0xa8c15113, kLoadTask},                  // ldp x19, x20, [x8], #16
  }};
  const auto* form =
      std::ranges::find_if(kForms, [&](const Form& one) { return (word & one.mask) == one.bits; });
  return form == kForms.end() ? kPlain : form->kind;
}

}  // namespace kverdict
