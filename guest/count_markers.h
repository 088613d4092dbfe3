// How a program in the guest tells the counter in QEMU what to count: by an instruction that does
// nothing, and that no compiler emits.
#pragma once

#include <cstdint>

namespace kverdict::guest {

enum class CountMarker : std::uint32_t {
  kTrial = 0x6b760001,  // The next trial starts.
  kBegin,               // Forget what has been counted, and count from here.
  kEnd,                 // Stop. A trial's later markers are ignored.
};

// On x86 it is aligned so that it lies in one page. On arm64 it holds the marker's lower half.
template <CountMarker kMarker>
void MarkForCounter() {
#if defined(__x86_64__)
  asm volatile(".balign 8\n\tnopl %c0(%%rax)" : : "i"(static_cast<std::uint32_t>(kMarker)));
#elif defined(__aarch64__)
  asm volatile("movz xzr, %0, lsl 48" : : "i"(static_cast<std::uint16_t>(kMarker)));
#endif
}

}  // namespace kverdict::guest
