// The logs of rt-app's threads, one after another.
#include <re2/re2.h>

#include "metrics/distribution.h"
#include "metrics/parsers.h"
#include "util/text.h"

namespace kverdict {

Measurements ParseRtAppLogs(const JobOutput& output) {
  // idx perf run period start end rel_st slack c_duration c_period wu_lat, with times in us.
  static const RE2 kPhase(R"(\s*\d+\s+\d+\s+(\d+)(?:\s+\d+){4}\s+(-?\d+)\s+\d+\s+(\d+)\s+(\d+)\s*)",
                          RE2::Latin1);
  std::vector<double> runs, wakeups;
  double missed = 0;
  for (const std::string_view line : Lines(WithoutByteOrderMark(output.out))) {
    if (Trim(line).empty() || line.starts_with('#')) continue;
    std::int64_t run = 0, slack = 0, period = 0, wakeup = 0;
    if (!RE2::FullMatch(std::string(line), kPhase, &run, &slack, &period, &wakeup))
      throw UnreadableLine("rt-app's log", line);
    runs.push_back(double(run) / 1e6);
    missed += slack < 0 ? 1 : 0;
    // A phase without a timer, or one that came too late for it, did not sleep.
    if (period > 0 && slack >= 0) wakeups.push_back(double(wakeup) / 1e6);
  }
  if (runs.empty()) throw OutputError("rt-app logged no phase; its 'logdir' must be \"./\"");
  Measurements result;
  result.values = {{"phases", double(runs.size())}, {"missed", missed}};
  AddDistribution("run", DistributionOf(runs), result);
  AddDistribution("wakeup", DistributionOf(wakeups), result);
  return result;
}

}  // namespace kverdict
