#include "results/store.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "util/error.h"
#include "util/files.h"

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) {
    out = value ? json(*value) : json();
  }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
  }
};

namespace kverdict {

using nlohmann::json;

// The library's own macro reads an unknown name as the first value, which here would be "pass".
#define KVERDICT_JSON_ENUM(Enum, ...)                                                           \
  static void to_json(json& out, Enum value) {                                                  \
    out = std::array{__VA_ARGS__}.at(static_cast<std::size_t>(value));                          \
  }                                                                                             \
  static void from_json(const json& in, Enum& value) { /* NOLINT(bugprone-macro-parentheses) */ \
    constexpr std::array kNames{__VA_ARGS__};                                                   \
    const auto* found = std::ranges::find(kNames, in.get<std::string>());                       \
    if (found == kNames.end()) throw std::invalid_argument("unknown value " + in.dump());       \
    value = static_cast<Enum>(found - kNames.begin());                                          \
  }

KVERDICT_JSON_ENUM(Verdict, "pass", "fail", "inconclusive", "error", "skip", "xfail")
KVERDICT_JSON_ENUM(Architecture, "x86_64", "arm64", "ppc64le")
KVERDICT_JSON_ENUM(Mode, "kvm", "tcg", "virtual")
KVERDICT_JSON_ENUM(Unit, "number", "count", "seconds", "ratio")
KVERDICT_JSON_ENUM(Purpose, "round", "confirm", "control", "replay", "disturbed", "check")
KVERDICT_JSON_ENUM(Fault::Kind, "host", "build", "splat", "refusal", "lacking", "job", "noise",
                   "leftover", "lost", "no-load", "unaudited", "restarted")
KVERDICT_JSON_ENUM(SplatKind, "message", "warning", "lockdep", "oops", "panic", "hung-task",
                   "lockup", "silent", "rule")
KVERDICT_JSON_ENUM(Change, "", "passes", "fixed", "broken", "already-failing", "changed-on-purpose",
                   "undecided")
KVERDICT_JSON_ENUM(Excuse::Kind, "changed-promise", "waiver")
KVERDICT_JSON_ENUM(Source::Kind, "package", "tarball", "directory", "git", "image")
KVERDICT_JSON_ENUM(CriterionResult::Clause, "given", "accept")
KVERDICT_JSON_ENUM(CriterionResult::Kind, "exact", "invariant", "sometimes", "estimate")
KVERDICT_JSON_ENUM(CriterionResult::Outcome, "held", "broken", "undecided", "skipped")

// A field that an older run lacks takes its default.
#define KVERDICT_JSON NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT

KVERDICT_JSON(Statement, text, before, after, ordinal, alike)
KVERDICT_JSON(SplatOrigin, kind, name, message, stack, file, line, statement)
KVERDICT_JSON(Fault, kind, title, excerpt, unkillable, origin)
KVERDICT_JSON(Check, text, held, observed)
KVERDICT_JSON(Trial, id, cell, test, arm, kernel, mode, seed, purpose, round, metrics, withheld,
              repeats, checks, steps, faults, input, boot, position, detail)
KVERDICT_JSON(Curve, time, value)
KVERDICT_JSON(Bucket, value, count)
KVERDICT_JSON(Event, time, text)
KVERDICT_JSON(JobRecord, name, command, end, out, err)
KVERDICT_JSON(TrialDetail, curves, histograms, events, jobs, artifacts)
KVERDICT_JSON(PinRecord, thread, cpus, waited_seconds)
KVERDICT_JSON(BootRecord, id, kernel, mode, end, reused, wall_seconds, cpu_seconds, disturbance,
              pins, cmdline, hypervisor, trials)
KVERDICT_JSON(CostCause, name, change, place, text)
KVERDICT_JSON(CostBlame, cell, count, functions, variables)
KVERDICT_JSON(Move, cell, metric, unit, base, subject)
KVERDICT_JSON(MailThread, subject, to, cc, input)
KVERDICT_JSON(Size, name, base, subject)
KVERDICT_JSON(Cost, cell, count, base, subject, resolution, changed)
KVERDICT_JSON(SeriesChecks::BrokenBuild, patch, fault)
KVERDICT_JSON(SeriesChecks::LaterFault, cell, fault, reason)
KVERDICT_JSON(SeriesChecks, done, broken_build, changes, uncompiled, first_uncompiled,
              bisected_cell, bisection, lines, unreached, cost_blames, sizes, moves, later_faults)
KVERDICT_JSON(Discovery, name, fault, scenarios, steps, vcpus, repeats, on_base, with, without)
KVERDICT_JSON(Exploration, done, compared, scenarios, blocks, trouble, unaudited, findings)
KVERDICT_JSON(Excuse, kind, test, kernel, reason, expires)
KVERDICT_JSON(Source, kind, path, name)
KVERDICT_JSON(WrittenKernel, source, patches, config, make, control, architecture, scheduler)
KVERDICT_JSON(PlanRecord, matrices, prefer, source, source_answers, own_subject, moved_kernels,
              kernels, review, tests_rates, excuses, obstacles, unbuildable, caveats, checks,
              explores, params, architecture)

static void to_json(json& out, const Estimate& one) {
  out = {{"n", one.n},
         {"mean", one.mean},
         {"min", one.min},
         {"max", one.max},
         {"half_width", one.half_width}};
}

// 0.1 wrote null for a figure that had overflowed.
static void from_json(const json& in, Estimate& one) {
  const auto number = [&](const char* key) { return in.value(key, std::optional<double>()); };
  const double min = number("min").value_or(std::numeric_limits<double>::lowest());
  const double max = number("max").value_or(std::numeric_limits<double>::max());
  one = {in.value("n", 0), number("mean").value_or(std::midpoint(min, max)), min, max,
         number("half_width")};
}

KVERDICT_JSON(Row, name, unit, arms, changes, withheld, values)
KVERDICT_JSON(CriterionResult, text, why, clause, kind, outcome, unit, value, lower, upper, margin,
              held, trials, reason, trial, unblamed)
KVERDICT_JSON(Finding, fault, arm, kernel, count, trials, blamed, reason, trial, rate)
KVERDICT_JSON(ArmRecord, name, kernel)
KVERDICT_JSON(CellResult, id, test, axes, verdict, reason, title, promise, mode, vcpus, arms,
              rounds, missable_rate, rows, criteria, findings, notes, change, waived, witness)
KVERDICT_JSON(PatchRecord, subject, author, message_id, digest)
KVERDICT_JSON(KernelRecord, name, key, release, source, source_digest, config_digest, image_digest,
              compiler, patches, config, make, notes, warnings, cached, dropped_rules, architecture,
              scheduler)
KVERDICT_JSON(Provenance, version, command, directory, matrix, seed, only, rebound, started,
              seconds, host_cpu, host_cpus)
// Without its long lists, which are written and read an element at a time to bound memory.
KVERDICT_JSON(Results, verdict, complete, title, message_id, caveats, notes, provenance, plan,
              series, exploration, kernels, costs, thread)

namespace {

constexpr std::uintmax_t kStoredFileLimit = std::uintmax_t{4} << 30;

std::string Dump(const json& value, int indent = -1) {
  return value.dump(indent, ' ', false, json::error_handler_t::replace);
}

template <typename T>
void AppendList(std::string& text, std::string_view key, const std::vector<T>& list) {
  text += fmt::format(",\n \"{}\": [", key);
  for (const T& element : list) {
    text += &element == list.data() ? "\n  " : ",\n  ";
    text += Dump(element);
  }
  text += "\n ]";
}

template <typename Parse>
auto ParseStored(const fs::path& file, Parse parse) {
  const std::string text = ReadInput(file, kStoredFileLimit);
  try {
    return parse(text);
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError({file.string()}, fmt::format("damaged: {}", error.what()));
  }
}

template <typename T>
T LoadStored(const fs::path& file) {
  return ParseStored(file, [](const std::string& text) { return json::parse(text).get<T>(); });
}

}  // namespace

void SaveResults(const Results& results, const fs::path& run) {
  json head = results;
  head["format"] = kResultsFormat;
  std::string text = Dump(head, 1);
  text.resize(text.rfind('\n'));
  AppendList(text, "cells", results.cells);
  AppendList(text, "trials", results.trials);
  AppendList(text, "boots", results.boots);
  text += "\n}\n";
  WriteFileAtomically(run / kResultsFile, text);
}

Results LoadResults(const fs::path& run) {
  const fs::path file = run / kResultsFile;
  if (!fs::exists(file)) {
    throw InputError({run.string()}, "not a run directory: it has no results.json");
  }
  return ParseStored(file, [&](const std::string& text) {
    Results lists;
    std::string key;
    const json head = json::parse(text, [&](int depth, json::parse_event_t event, json& parsed) {
      if (depth == 1 && event == json::parse_event_t::key) key = parsed;
      if (depth == 1 && event == json::parse_event_t::value && key == "format" &&
          parsed != kResultsFormat) {
        throw InputError({file.string()}, fmt::format("format {} is not known", Dump(parsed)),
                         "a newer kverdict wrote it");
      }
      if (depth != 2 || event != json::parse_event_t::object_end) return true;
      if (key == "cells") {
        lists.cells.push_back(parsed);
      } else if (key == "trials") {
        lists.trials.push_back(parsed);
      } else if (key == "boots") {
        lists.boots.push_back(parsed);
      } else {
        return true;
      }
      return false;
    });
    if (!head.contains("format") || !head.contains("verdict")) {
      throw std::invalid_argument("it lacks 'format' or 'verdict'");
    }
    Results results = head;
    results.cells = std::move(lists.cells);
    results.trials = std::move(lists.trials);
    results.boots = std::move(lists.boots);
    return results;
  });
}

void SaveDetail(const TrialDetail& detail, const fs::path& file) {
  WriteFileAtomically(file, Dump(detail));
}

TrialDetail LoadDetail(const fs::path& run, const Trial& trial) {
  if (trial.detail.empty()) return {};
  // A run directory may have come from someone else, so its names do not lead out of it.
  return LoadStored<TrialDetail>(run / "trials" / fs::path(trial.detail).filename());
}

void SaveBoot(const BootRecord& boot, const fs::path& file) {
  WriteFileAtomically(file, Dump(boot, 1));
}

BootRecord LoadBoot(const fs::path& file) { return LoadStored<BootRecord>(file); }

}  // namespace kverdict
