#include "run/interpret.h"

#include <fmt/core.h>

#include <algorithm>

#include "cpusets/check.h"
#include "run/attachment_reading.h"
#include "run/cost_reading.h"
#include "run/reading.h"
#include "util/text.h"
#include "vm/console.h"

namespace kverdict {
namespace {

Interpreted Blank(const BootPlan& plan, const std::vector<Scenario>& scenarios, std::size_t index) {
  const WantedTrial& wanted = plan.trials[index];
  const Cell& cell = *wanted.cell;
  Interpreted blank{BlankTrial(wanted)};
  blank.trial.input = InputDigest(cell, cell.arms[wanted.arm], scenarios[index]);
  blank.trial.position = static_cast<int>(index);
  return blank;
}

// The guest is not trusted to have answered the question that it was asked.
bool Answers(const guest::TrialResult& result, const guest::Trial& order) {
  const bool cut_short = result.refusal || result.timed_out || !result.missing.empty();
  return std::ranges::equal(result.jobs, order.jobs, {}, &guest::JobResult::name,
                            &guest::Job::name) &&
         result.steps.size() <= order.steps.size() &&
         (cut_short || (result.steps.size() == order.steps.size() && !result.samples.empty() &&
                        result.samples.back().mark == guest::kEndMark));
}

// Whether a criterion is about the CPU time that the job gets, itself or through its cgroup.
bool CpuTimeIsJudged(const guest::Job& job, const WantedTrial& trial) {
  std::string group = job.cgroup;
  std::ranges::replace(group, '/', '.');
  const auto is_about_it = [&](const Expression* metric) {
    const std::string name = "." + metric->metric;
    for (const std::string& owner : {job.name, group}) {
      for (const char* what : {"cpu_time", "cpus", "share"}) {
        if (name.find(fmt::format(".{}.{}", owner, what)) != std::string::npos)
          return metric->arm == trial.arm;
      }
    }
    return false;
  };
  return std::ranges::any_of(trial.cell->criteria, [&](const Criterion& criterion) {
    return std::ranges::any_of(MetricsIn(criterion.comparison), is_about_it);
  });
}

class BootReader {
 public:
  BootReader(const BootPlan& plan, const std::vector<Scenario>& scenarios, const BootOutput& output,
             const KernelLookup& kernel)
      : plan_(plan),
        scenarios_(scenarios),
        output_(output),
        kernel_(kernel),
        report_(guest::DecodeReport(output.report)) {
    FindEnding();
  }

  std::vector<Interpreted> Read() {
    std::vector<Interpreted> all;
    for (std::size_t i = 0; i < plan_.trials.size(); ++i) {
      if (!plan_.target && i > last_checked_) break;
      const bool reached = i < report_.trials.size() || Struck(i);
      if (plan_.target ? i == *plan_.target : reached) all.push_back(ReadTrial(i, reached));
    }
    return all;
  }

 private:
  bool Struck(std::size_t trial) const {
    return (crash_ || trouble_) && victim_.value_or(trial) == trial;
  }

  std::optional<std::string> HostTrouble() const {
    const GuestShape& shape = plan_.machine().shape;
    if (output_.record.end == "flooded") return "the guest flooded its console or its results";
    if (!report_.agent_failure.empty()) return "the agent failed: " + report_.agent_failure;
    const bool left = !report_.trials.empty() && report_.trials.back().EndsTheBoot();
    if (!report_.done || (report_.trials.size() != plan_.trials.size() && !left)) {
      return "the guest's results were cut short";
    }
    const bool limited = std::ranges::any_of(shape.cmdline, [](const std::string& word) {
      return word.find("cpus=") != std::string::npos || word.find("nosm") != std::string::npos;
    });
    if (report_.cpus == shape.vcpus || limited) return std::nullopt;
    return fmt::format("{} of {} vCPUs came online", report_.cpus, shape.vcpus);
  }

  // Whether the kernel died or the harness broke, and in which trial; in none means in all.
  void FindEnding() {
    const std::string& end = output_.record.end;
    const std::vector<Splat> splats = FindSplats(output_.console);
    if (report_.begun > 0) victim_ = std::min(report_.begun, plan_.trials.size()) - 1;
    const auto fatal = std::ranges::find_if(splats, &Splat::fatal);
    // A warning in a hot path floods the console, and is a finding all the same.
    const bool drowned =
        end == "flooded" && std::ranges::any_of(splats, [&](const Splat& splat) {
          return splat.origin.kind != SplatKind::kMessage && splat.trial == victim_;
        });
    crash_ = fatal != splats.end() || end == "reset" || end == "hung" || drowned;
    if (fatal != splats.end()) {
      if (fatal->trial < plan_.trials.size() && fatal->trial > victim_) victim_ = fatal->trial;
    } else if (crash_ && !drowned) {
      const char* when = output_.console.empty() ? " before the first console line"
                         : !report_.ready        ? " while booting"
                                                 : "";
      const std::string title = fmt::format("{}{}", end == "hung" ? "hang" : "reset", when);
      silent_death_ = {.kind = Fault::Kind::kSplat,
                       .title = title,
                       .excerpt = ConsoleTail(output_.console),
                       .origin = SplatOrigin{SplatKind::kSilent, title}};
    }
    if (crash_) return;
    trouble_ = HostTrouble();
    if (!trouble_) FindLastChecked(splats);
    if (trouble_ && report_.done) {
      victim_.reset();
    } else if (trouble_ && report_.ready) {
      victim_ = std::min(report_.trials.size(), plan_.trials.size() - 1);
    }
  }

  // Trials that lockdep or KASAN no longer watched must run again, but no splat may be dropped.
  void FindLastChecked(const std::vector<Splat>& splats) {
    const auto stops = [](const Splat& one) { return one.trial && StopsItsChecker(one.origin); };
    if (std::ranges::any_of(splats, stops))
      last_checked_ = std::ranges::max(splats, {}, &Splat::trial).trial.value_or(0);
  }

  Interpreted ReadTrial(std::size_t index, bool reached) {
    Interpreted out = Blank(plan_, scenarios_, index);
    Trial& trial = out.trial;
    trial.boot = output_.record.id;
    const bool troubled = trouble_ && (Struck(index) || !reached);
    if (troubled) {
      trial.faults.push_back({Fault::Kind::kHost, *trouble_, ConsoleTail(output_.console)});
    } else if (!reached && !crash_ && !report_.trials.back().leftover.empty()) {
      trial.faults.push_back({Fault::Kind::kHost, "an earlier trial left the guest unfit"});
      return out;
    } else if (index < report_.trials.size()) {
      ReadResult(scenarios_[index], report_.trials[index], plan_.trials[index], out);
      if (const auto& cost = scenarios_[index].cost)
        out.artifacts.merge(ReadCost(*cost, output_.counts, kernel_.symbols(), trial));
    }
    const bool crashed = crash_ && (Struck(index) || !reached);
    ReadSplats(index, crashed, trial);
    AddDumpToEjection(out);
    if (troubled) return out;
    trial.metrics["kernel.splats"] =
        double(std::ranges::count(trial.faults, Fault::Kind::kSplat, &Fault::kind));
    trial.metrics["kernel.crashed"] = crashed ? 1 : 0;
    return out;
  }

  void ReadSplats(std::size_t index, bool crashed, Trial& trial) const {
    const Cell& cell = *plan_.trials[index].cell;
    // Any program can print a marker, so one that names no trial stands for the last.
    const std::size_t last = victim_.value_or(plan_.trials.size() - 1);
    std::size_t messages = 0;
    for (const Splat& splat :
         FindSplats(output_.console, {cell.allowed_splats, cell.denied_splats})) {
      const bool own = !splat.trial || std::min(*splat.trial, last) == index;
      // A warning that is printed once may come in another trial when the boot is repeated.
      if (!own && !plan_.target && !(crashed && splat.fatal)) continue;
      const auto known = [&](const Fault& fault) {
        return fault.title == splat.title && fault.origin &&
               fault.origin->line == splat.origin.line;
      };
      if (std::ranges::any_of(trial.faults, known)) continue;
      trial.faults.push_back(ReadSplat(splat, kernel_));
      messages += splat.origin.kind == SplatKind::kMessage ? 1 : 0;
    }
    if (messages >= kMostMessages) {
      trial.faults.push_back(
          {Fault::Kind::kLost, "the kernel printed too many errors to tell apart"});
    }
    if (silent_death_ && (crashed || plan_.target)) trial.faults.push_back(*silent_death_);
  }

  const BootPlan& plan_;
  const std::vector<Scenario>& scenarios_;
  const BootOutput& output_;
  const KernelLookup& kernel_;
  const guest::Report report_;
  bool crash_ = false;
  std::optional<Fault> silent_death_;
  std::optional<std::string> trouble_;
  std::optional<std::size_t> victim_;
  std::size_t last_checked_ = plan_.trials.size();
};

}  // namespace

void ReadResult(const Scenario& scenario, guest::TrialResult result, const WantedTrial& wanted,
                Interpreted& out) {
  if (!Answers(result, scenario.trial)) {
    out.trial.faults.push_back({Fault::Kind::kHost, "the guest's results do not fit its plan"});
    return;
  }
  if (!result.missing.empty()) {
    out.trial.faults.push_back({Fault::Kind::kLacking, "there is no " + result.missing.front()});
    return;
  }
  // That a job was starved from its start is then the measurement, and no missing load.
  for (std::size_t i = 0; i < result.jobs.size(); ++i) {
    if (result.jobs[i].never_ran && CpuTimeIsJudged(scenario.trial.jobs[i], wanted))
      result.jobs[i].never_ran = false;
  }
  out.trial.steps = static_cast<int>(result.steps.size());
  ReadStepResults(scenario, result, out.trial, out.detail);
  ReadJobResults(scenario, result, out.trial, out.detail);
  MeasureSamples(scenario, result, out.trial);
  out.artifacts = ReadArtifacts(scenario, result, out.trial);
  ReadAttachment(result, out);
  if (result.audit) {
    out.artifacts[kBlocksArtifact] = result.audit->blocks.bytes;
    if (auto fault = CheckCpusets(scenario.trial, result, wanted.cell->allowed_splats))
      out.trial.faults.push_back(std::move(*fault));
  }
  out.detail.curves = DrawCurves(scenario, result);
}

std::vector<Interpreted> Interpret(const BootPlan& plan, const std::vector<Scenario>& scenarios,
                                   const BootOutput& output, const KernelLookup& kernel) {
  return BootReader(plan, scenarios, output, kernel).Read();
}

std::vector<Interpreted> Unbooted(const BootPlan& plan, const std::vector<Scenario>& scenarios,
                                  const Fault& fault) {
  std::vector<Interpreted> all;
  for (std::size_t i = 0; i < plan.trials.size(); ++i) {
    if (plan.target.value_or(i) != i) continue;
    all.push_back(Blank(plan, scenarios, i));
    all.back().trial.faults.push_back(fault);
  }
  return all;
}

}  // namespace kverdict
