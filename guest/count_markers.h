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

// It is aligned so that it lies in one page.
template <CountMarker kMarker>
void MarkForCounter() {
  asm volatile(".balign 8\n\tnopl %c0(%%rax)" : : "i"(static_cast<std::uint32_t>(kMarker)));
}

}  // namespace kverdict::guest
