// How each job ended, and what it printed.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "run/reading.h"
#include "util/text.h"

namespace kverdict {
namespace {

using guest::Action;
using guest::JobEnd;

std::string EndText(const guest::JobResult& job) {
  if (job.end == JobEnd::kNotStarted) return "did not start";
  if (job.end == JobEnd::kStuck) return "outlived SIGKILL";
  if (job.end == JobEnd::kTimedOut) return "did not end within the trial's time limit";
  if (job.signal == 0) return fmt::format("exited with status {}", job.exit_code);
  const char* name = sigabbrev_np(job.signal);
  return "was ended by " + (name != nullptr ? fmt::format("SIG{}", name) : "a signal");
}

std::string OutputExcerpt(const guest::JobResult& job) {
  constexpr std::size_t kLastLines = 15;
  std::string excerpt;
  for (const std::string* stream : {&job.out, &job.err}) {
    const std::vector<std::string_view> lines = Lines(*stream);
    for (std::size_t i = lines.size() - std::min(lines.size(), kLastLines); i < lines.size(); ++i) {
      excerpt.append(lines[i].substr(0, 300)).append("\n");
    }
  }
  return excerpt;
}

// The signal that ended it, or the command of its script; 0 if there was none.
int FatalSignal(const guest::JobResult& job) {
  const int by_shell = job.exit_code - 128;
  return job.signal != 0 ? job.signal : by_shell > 0 && by_shell <= SIGSYS ? by_shell : 0;
}

struct ParsedOutput {
  Measurements measurements;
  std::string trouble;  // What is wrong with the output, if anything.
};

ParsedOutput ParseOutput(const JobReading& reading, const JobOutput& output) {
  ParsedOutput parsed;
  Measurements& all = parsed.measurements;
  try {
    if (reading.format != nullptr) all = reading.format->parse(output);
  } catch (const OutputError& error) {
    parsed.trouble = error.what();
  }
  for (const Extraction& extraction : reading.extractions) {
    try {
      Measurements one = Extract(extraction, output);
      all.values.merge(one.values);
      all.repeats.merge(one.repeats);
      all.withheld.merge(one.withheld);
      if (extraction.unit == Unit::kSeconds) all.histograms.merge(one.histograms);
    } catch (const OutputError& error) {
      parsed.trouble = all.withheld[extraction.name] = error.what();
    }
  }
  return parsed;
}

class JobReader {
 public:
  JobReader(const Scenario& scenario, const guest::TrialResult& result, std::size_t index,
            Trial& trial, TrialDetail& detail)
      : steps_(scenario.trial.steps),
        result_(result),
        order_(scenario.trial.jobs[index]),
        reading_(scenario.jobs[index]),
        job_(result.jobs[index]),
        trial_(trial),
        detail_(detail) {}

  void Read() {
    detail_.jobs.push_back({job_.name, fmt::format("{}", fmt::join(order_.argv, " ")),
                            EndText(job_), job_.out, job_.err});
    if (EndedBadly()) {
      AddFault(Fault::Kind::kJob, EndText(job_));
      trial_.faults.back().unkillable = job_.end == JobEnd::kStuck;
      return;
    }
    if (WasCutShort(result_)) return;
    CheckLoad();
    if (job_.end == JobEnd::kNotStarted) return;
    MeasureProcess();
    MeasureWaits();
    if (reading_.format != nullptr || !reading_.extractions.empty()) ReadOutput();
  }

 private:
  void AddFault(Fault::Kind kind, const std::string& what, const std::string& more = {}) {
    trial_.faults.push_back(
        {kind, fmt::format("job '{}' {}", job_.name, what), more + OutputExcerpt(job_)});
  }

  bool HasStep(auto wanted) const {
    return std::ranges::any_of(
        steps_, [&](const guest::Step& step) { return step.job == job_.name && wanted(step); });
  }

  bool Failed() const { return job_.signal != 0 || job_.exit_code != 0; }

  bool KilledByUs() const {
    const int signal = FatalSignal(job_);
    if (job_.end == JobEnd::kStopped) return signal == SIGTERM || signal == SIGKILL;
    return HasStep([&](const guest::Step& step) {
      return step.action == Action::kSignal && step.signal == signal;
    });
  }

  bool EndedBadly() const {
    if (job_.end == JobEnd::kStuck) return true;
    if (job_.end == JobEnd::kTimedOut) return !order_.background;
    // A program that is told to stop may say so with any status.
    const bool told =
        job_.end == JobEnd::kStopped && job_.signal == 0 && reading_.format == nullptr;
    return Failed() && !reading_.may_fail && !KilledByUs() && !told;
  }

  // A `stop` step is not among these: it finds the job running, or else the job ended too soon.
  bool MeantToEnd() const {
    return KilledByUs() || HasStep([](const guest::Step& step) {
             const int signal = step.action == Action::kSignal ? step.signal : 0;
             return step.action == Action::kWait || signal == SIGTERM || signal == SIGINT ||
                    signal == SIGHUP || signal == SIGQUIT || signal == SIGKILL;
           });
  }

  void CheckLoad() {
    if (job_.end == JobEnd::kNotStarted || job_.never_ran) {
      return AddFault(Fault::Kind::kNoLoad, "never ran",
                      "The trial ended before this job had started.\n");
    }
    const guest::Nanos end = result_.samples.back().at;
    if (order_.background && job_.end == JobEnd::kByItself && job_.ended < end &&
        !job_.left_children && !MeantToEnd()) {
      AddFault(
          Fault::Kind::kNoLoad, "was to run in the background, but ended early",
          fmt::format("It {} at {:.3f} s, and the trial ended at {:.3f} s. If it is meant to end, "
                      "take 'background' away or add a 'wait' step.\n",
                      EndText(job_), InSeconds(job_.ended), InSeconds(end)));
    }
    if (job_.output_blocked) {
      AddFault(Fault::Kind::kLost, "printed so fast that it had to wait",
               "Send what is not needed to /dev/null.\n");
    }
  }

  void MeasureProcess() {
    for (const auto& [name, value] : std::initializer_list<std::pair<const char*, double>>{
             {"wall_time", InSeconds(job_.ended - job_.started)},
             {"started", InSeconds(job_.started)},
             {"ended", InSeconds(job_.ended)},
             {"exit_code", job_.signal != 0 ? 128 + job_.signal : job_.exit_code},
             {"voluntary_switches", job_.voluntary_switches},
             {"involuntary_switches", job_.involuntary_switches}}) {
      trial_.metrics[job_.name + "." + name] = value;
    }
  }

  void MeasureWaits() {
    constexpr double kLeastShareSeen = 0.9;
    const guest::Waits waits = job_.waits.value_or(guest::Waits{});
    const auto& used = result_.samples.back().job_cpu_time;
    const bool whole = waits.runs > 0 && used.contains(job_.name) &&
                       InSeconds(waits.ran) >= kLeastShareSeen * InSeconds(used.at(job_.name));
    const auto put = [&](const char* name, bool known, double value) {
      if (whole && known) {
        trial_.metrics[job_.name + name] = value;
      } else {
        trial_.withheld[job_.name + name] = whole || !job_.waits
                                                ? "the kernel did not count it"
                                                : "some of its threads ended unread";
      }
    };
    put(".sched_delay", true, InSeconds(waits.delay));
    put(".sched_delay_per_run", true, InSeconds(waits.delay) / double(waits.runs));
    put(".sched_migrations", waits.migrations.has_value(), double(waits.migrations.value_or(0)));
  }

  void ReadOutput() {
    if (job_.truncated) {
      return AddFault(Fault::Kind::kLost, "printed more than can be kept", kOutputLimits);
    }
    const auto parse = [&](std::string_view metrics) {
      return ParseOutput(reading_, {job_.out, job_.err, metrics, reading_.command});
    };
    const auto [read, trouble] = parse(job_.metrics);
    Keep(read);
    // It is no loss if the metrics come from elsewhere.
    if (job_.metrics_rewritten && parse({}).measurements.values != read.values) {
      AddFault(Fault::Kind::kLost, "wrote its metrics file more than once",
               "Only the last of its contents can be read. Give each program a job of its own.\n");
    }
    if (job_.left_writers) {
      AddFault(Fault::Kind::kLost, "ended before its children had finished printing",
               "Wait for them, or send their output to /dev/null.\n");
    }
    // One that we killed had no chance to report; a criterion that needs its report is undecided.
    if (KilledByUs()) return;
    if (!trouble.empty()) {
      AddFault(Failed() ? Fault::Kind::kLost : Fault::Kind::kJob, "printed what cannot be read",
               trouble + "\n");
    } else if (FatalSignal(job_) != 0) {
      AddFault(Fault::Kind::kLost, EndText(job_) + ", so its output may not be whole");
    }
  }

  void Keep(const Measurements& read) {
    const std::string prefix = job_.name + ".";
    for (const auto& [name, value] : read.values) trial_.metrics[prefix + name] = value;
    for (const auto& [name, values] : read.repeats) trial_.repeats[prefix + name] = values;
    for (const auto& [name, why] : read.withheld) trial_.withheld[prefix + name] = why;
    for (const auto& [name, buckets] : read.histograms) detail_.histograms[prefix + name] = buckets;
  }

  const std::vector<guest::Step>& steps_;
  const guest::TrialResult& result_;
  const guest::Job& order_;
  const JobReading& reading_;
  const guest::JobResult& job_;
  Trial& trial_;
  TrialDetail& detail_;
};

}  // namespace

void ReadJobResults(const Scenario& scenario, const guest::TrialResult& result, Trial& trial,
                    TrialDetail& detail) {
  for (std::size_t i = 0; i < result.jobs.size(); ++i)
    JobReader(scenario, result, i, trial, detail).Read();
  if (result.timed_out && std::ranges::count(trial.faults, Fault::Kind::kJob, &Fault::kind) == 0) {
    trial.faults.push_back(
        {Fault::Kind::kJob, "the steps did not end within the trial's time limit"});
  }
  if (!result.full_folders.empty()) {
    trial.faults.push_back({Fault::Kind::kLost,
                            "a file system of the guest was full, so writes may have been lost",
                            fmt::format("There was no room in {}. Give the guest more memory.\n",
                                        fmt::join(result.full_folders, ", "))});
  }
}

}  // namespace kverdict
