#include "explore/sketch.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace kverdict {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SketchGuest, vcpus, topology, cmdline, v1)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SketchJob, name, threads, first, actions, fields)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sketch, guest, seed, cgroups, jobs, steps, stalls)

namespace {

std::string GuestYaml(const SketchGuest& guest) {
  std::string text = fmt::format("vcpus: {}, resolution: coarse", guest.vcpus);
  if (!guest.topology.empty()) text += fmt::format(", topology: {{{}}}", guest.topology);
  if (!guest.cmdline.empty()) text += fmt::format(", cmdline: \"{}\"", guest.cmdline);
  return text + (guest.v1 ? ", cgroup: v1" : "");
}

// A job rests in the end, so that what it starves by right cannot look like a hang. It may fail,
// since steps can ruin it: one that is made a deadline task at once cannot start its threads.
std::string JobYaml(const SketchJob& job) {
  std::string command = "taskmix";
  if (job.threads > 1) command += fmt::format(" -t {}", job.threads);
  if (!job.first.empty()) command += fmt::format(" --first {}", fmt::join(job.first, ","));
  command += fmt::format(" --do {} --rest-after 2s", fmt::join(job.actions, ","));
  std::string text =
      fmt::format(R"(run: "{}", background: true, parser: none, may_fail: true)", command);
  for (const std::string& field : job.fields) text += ", " + field;
  return text;
}

std::string StepYaml(const std::string& step) {
  return fmt::format("{{{}{}}}", step, IsSleep(step) ? "" : ", may_fail: true");
}

}  // namespace

int CountSteps(const Sketch& sketch) {
  std::size_t count = 0;
  for (const SketchStep& step : sketch.steps) count += step.size();
  return int(count);
}

std::string TestYaml(const std::string& name, const Sketch& sketch) {
  std::string text = fmt::format("  {}:\n    seed: {}\n    guest: {{{}}}\n    sample: 0\n", name,
                                 sketch.seed, GuestYaml(sketch.guest));
  if (!sketch.stalls.empty()) text += fmt::format("    stalls: {{{}}}\n", sketch.stalls);
  if (!sketch.cgroups.empty())
    text += fmt::format("    cgroups: {{{}: {{}}}}\n", fmt::join(sketch.cgroups, ": {}, "));
  if (!sketch.jobs.empty()) text += "    jobs:\n";
  for (const SketchJob& job : sketch.jobs)
    text += fmt::format("      {}: {{{}}}\n", job.name, JobYaml(job));
  if (!sketch.steps.empty()) text += "    steps:\n";
  for (const SketchStep& step : sketch.steps) {
    if (step.size() > 1) text += "      - together:\n";
    for (const std::string& one : step)
      text += fmt::format("      {}- {}\n", step.size() > 1 ? "    " : "", StepYaml(one));
  }
  return text + "    accept: [kernel.splats == 0]\n";
}

std::string EncodeSketch(const Sketch& sketch) { return nlohmann::json(sketch).dump() + '\n'; }

std::optional<Sketch> DecodeSketch(const std::string& text) try {
  return nlohmann::json::parse(text).get<Sketch>();
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

}  // namespace kverdict
