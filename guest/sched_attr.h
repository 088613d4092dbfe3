// The kernel's struct sched_attr and its flags, whose header clashes with the C library's.
#pragma once

#include <cstdint>

namespace kverdict::guest {

struct SchedAttr {
  static constexpr std::uint64_t kResetOnFork = 0x01, kReclaim = 0x02, kKeepPolicy = 0x08,
                                 kKeepParameters = 0x10, kClampMin = 0x20, kClampMax = 0x40;

  std::uint32_t size = sizeof(SchedAttr);
  std::uint32_t policy = 0;
  std::uint64_t flags = 0;
  std::int32_t nice = 0;
  std::uint32_t priority = 0;
  std::uint64_t runtime = 0, deadline = 0, period = 0;
  std::uint32_t util_min = 0, util_max = 0;
};

}  // namespace kverdict::guest
