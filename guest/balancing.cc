#include "guest/balancing.h"

#include "guest/counters.h"
#include "guest/kernel_file.h"

namespace kverdict::guest {
namespace {

constexpr const char* kSchedstatsSwitch = "/proc/sys/kernel/sched_schedstats";

}  // namespace

void EnableSchedstats(const Trial& trial) {
  if (trial.count_from.empty()) WriteText(kSchedstatsSwitch, "1");
}

std::optional<Balancing> ReadBalancing() {
  if (ReadText(kSchedstatsSwitch).text != "1\n") return std::nullopt;
  return ParseBalancing(ReadText("/proc/schedstat").text);
}

std::optional<Balancing> BalancingSince(const std::optional<Balancing>& before) {
  const std::optional<Balancing> now = before ? ReadBalancing() : std::nullopt;
  if (!before || !now) return std::nullopt;
  const Balancing growth{now->attempts - before->attempts, now->pulled - before->pulled,
                         now->pushed - before->pushed};
  const bool rebuilt = growth.attempts < 0 || growth.pulled < 0 || growth.pushed < 0;
  return rebuilt ? *now : growth;
}

}  // namespace kverdict::guest
