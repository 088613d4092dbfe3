#include "guest/protocol.h"

#include <concepts>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "guest/packing.h"

namespace kverdict::guest {
namespace {

using Json = nlohmann::json;

// A sample as it travels. The port is slow under emulation, and neighbouring samples mostly have
// the same counters with similar values, so names are sent when they change and numbers as
// differences.
struct Row {
  std::optional<Sample> shape;  // With every number zero. Unset: as in the row before.
  std::vector<std::int64_t> deltas;
  std::string mark;
  std::map<std::string, std::string> probes;
};

struct Ready {
  std::string release;
  int cpus = 0;
};

// ---- The fields of each record, listed once for both directions ----

#define FIELD(name) visit(#name, &T::name)

void Fields(std::type_identity<Setting>, auto visit) {
  using T = Setting;
  FIELD(path), FIELD(value);
}
void Fields(std::type_identity<Cgroup>, auto visit) {
  using T = Cgroup;
  FIELD(name), FIELD(settings), FIELD(deferred);
}
void Fields(std::type_identity<Scheduling>, auto visit) {
  using T = Scheduling;
  FIELD(policy), FIELD(nice), FIELD(priority), FIELD(runtime), FIELD(deadline), FIELD(period);
  FIELD(cpus), FIELD(reclaim), FIELD(slice), FIELD(util_min), FIELD(util_max);
}
void Fields(std::type_identity<Job>, auto visit) {
  using T = Job;
  FIELD(name), FIELD(argv), FIELD(environment), FIELD(cgroup), FIELD(scheduling), FIELD(start);
  FIELD(background);
}
void Fields(std::type_identity<Condition>, auto visit) {
  using T = Condition;
  FIELD(key), FIELD(relation), FIELD(value);
}
void Fields(std::type_identity<Step>, auto visit) {
  using T = Step;
  FIELD(action), FIELD(duration), FIELD(path), FIELD(text), FIELD(job), FIELD(cgroup);
  FIELD(signal), FIELD(condition), FIELD(scheduling), FIELD(may_fail), FIELD(with_previous);
}
void Fields(std::type_identity<Stalls>, auto visit) {
  using T = Stalls;
  FIELD(functions), FIELD(one_in), FIELD(duration);
}
void Fields(std::type_identity<Probe>, auto visit) {
  using T = Probe;
  FIELD(name), FIELD(path), FIELD(job);
}
void Fields(std::type_identity<Trial>, auto visit) {
  using T = Trial;
  FIELD(seed), FIELD(needs), FIELD(settings), FIELD(cgroups), FIELD(scripts), FIELD(jobs);
  FIELD(steps), FIELD(probes), FIELD(sample_interval), FIELD(time_limit), FIELD(trace);
  FIELD(artifacts), FIELD(stalls), FIELD(count_from), FIELD(count_to);
}
void Fields(std::type_identity<Plan>, auto visit) {
  using T = Plan;
  FIELD(cgroup_version), FIELD(agent_cpu), FIELD(trials), FIELD(scheduler);
}
void Fields(std::type_identity<Shell>, auto visit) {
  using T = Shell;
  FIELD(cgroup_version), FIELD(command);
}
void Fields(std::type_identity<ShellMessage>, auto visit) {
  using T = ShellMessage;
  FIELD(out), FIELD(err), FIELD(wants_input), FIELD(status);
}
void Fields(std::type_identity<Artifact>, auto visit) {
  using T = Artifact;
  FIELD(error), FIELD(content);
}
void Fields(std::type_identity<CgroupSample>, auto visit) {
  using T = CgroupSample;
  FIELD(usage), FIELD(user), FIELD(system), FIELD(nr_periods), FIELD(nr_throttled);
  FIELD(nr_bursts), FIELD(throttled_time), FIELD(burst_time), FIELD(quota), FIELD(period);
  FIELD(burst), FIELD(generation);
}
void Fields(std::type_identity<CpuSample>, auto visit) {
  using T = CpuSample;
  FIELD(cpu);
}
// Only a Row's shape is sent this way.
void Fields(std::type_identity<Sample>, auto visit) {
  using T = Sample;
  FIELD(cpus), FIELD(cgroups), FIELD(job_cpu_time);
}
void Fields(std::type_identity<Row>, auto visit) {
  using T = Row;
  FIELD(shape), visit("d", &T::deltas), FIELD(mark), FIELD(probes);
}
void Fields(std::type_identity<Waits>, auto visit) {
  using T = Waits;
  FIELD(ran), FIELD(delay), FIELD(runs), FIELD(migrations);
}
void Fields(std::type_identity<Balancing>, auto visit) {
  using T = Balancing;
  FIELD(attempts), FIELD(pulled), FIELD(pushed);
}
void Fields(std::type_identity<Attachment>, auto visit) {
  using T = Attachment;
  FIELD(throughout), FIELD(at_end), FIELD(hotplugged), FIELD(partial), FIELD(output), FIELD(dump);
}
void Fields(std::type_identity<JobResult>, auto visit) {
  using T = JobResult;
  FIELD(name), FIELD(end), FIELD(exit_code), FIELD(signal), FIELD(started), FIELD(ended);
  FIELD(user_time), FIELD(system_time), FIELD(voluntary_switches), FIELD(involuntary_switches);
  FIELD(out), FIELD(err), FIELD(metrics), FIELD(truncated), FIELD(metrics_rewritten);
  FIELD(output_blocked), FIELD(never_ran), FIELD(left_children), FIELD(left_writers);
  FIELD(waits);
}
void Fields(std::type_identity<StepResult>, auto visit) {
  using T = StepResult;
  FIELD(at), FIELD(error), FIELD(text), FIELD(truncated);
}
void Fields(std::type_identity<Refusal>, auto visit) {
  using T = Refusal;
  FIELD(action), FIELD(error), FIELD(by_kernel);
}
void Fields(std::type_identity<CpusetSnapshot>, auto visit) {
  using T = CpusetSnapshot;
  FIELD(steps), FIELD(cleaned_up), FIELD(changed), FIELD(gone);
}
void Fields(std::type_identity<Audit>, auto visit) {
  using T = Audit;
  FIELD(blocks), FIELD(cpusets), FIELD(damaged);
}
void Fields(std::type_identity<TrialResult>, auto visit) {
  using T = TrialResult;
  FIELD(missing), FIELD(refusal), FIELD(timed_out), FIELD(samples), FIELD(jobs), FIELD(steps);
  FIELD(trace), FIELD(artifacts), FIELD(full_folders), FIELD(leftover), FIELD(audit);
  FIELD(balancing), FIELD(attachment);
}
void Fields(std::type_identity<Ready>, auto visit) {
  using T = Ready;
  FIELD(release), FIELD(cpus);
}

#undef FIELD

constexpr auto Last(CgroupVersion) { return CgroupVersion::kV2; }
constexpr auto Last(Policy) { return Policy::kDeadline; }
constexpr auto Last(Action) { return Action::kReload; }
constexpr auto Last(JobEnd) { return JobEnd::kStuck; }

void Require(bool holds, const char* cause) {
  if (!holds) throw std::runtime_error(cause);
}

// ---- Samples to rows and back ----

// Replaces each number of the sample with what `change` makes of it, in a fixed order.
void ChangeNumbers(Sample& sample, auto change) {
  const auto apply = [&]<class Number>(Number& number) {
    if constexpr (std::same_as<Number, Nanos>) {
      number = Nanos(change(number.count()));
    } else {
      number = change(number);
    }
  };
  apply(sample.at), apply(sample.duration), apply(sample.context_switches);
  for (CpuSample& cpu : sample.cpus) apply(cpu.idle);
  for (auto& group : sample.cgroups) {
    Fields(std::type_identity<CgroupSample>{}, [&](const char*, auto member) {
      if (auto& counter = group.second.*member) apply(*counter);
    });
  }
  for (auto& job : sample.job_cpu_time) apply(job.second);
}

std::vector<Row> ToRows(const std::vector<Sample>& samples) {
  std::vector<Row> rows;
  std::optional<Sample> shape;
  std::vector<std::uint64_t> last;  // Unsigned, so that differences wrap.
  for (Sample sample : samples) {
    Row& row = rows.emplace_back();
    row.mark = std::exchange(sample.mark, {});
    row.probes = std::exchange(sample.probes, {});
    ChangeNumbers(sample, [&](std::int64_t number) {
      const std::size_t index = row.deltas.size();
      if (index == last.size()) last.push_back(0);
      const auto now = static_cast<std::uint64_t>(number);
      row.deltas.push_back(static_cast<std::int64_t>(now - std::exchange(last[index], now)));
      return std::int64_t{0};
    });
    if (shape != sample) row.shape = shape = std::move(sample);
  }
  return rows;
}

std::vector<Sample> FromRows(const std::vector<Row>& rows) {
  // A short row repeats a shape of any size, so a small line could otherwise fill the host.
  constexpr std::size_t kMemoryLimit = 512 << 20;
  constexpr std::size_t kEntrySize = sizeof(CgroupSample);
  std::size_t memory = 0;
  std::vector<Sample> samples;
  const Sample* shape = nullptr;
  std::vector<std::uint64_t> last;
  for (const Row& row : rows) {
    if (row.shape) shape = &*row.shape;
    if (shape == nullptr) throw std::runtime_error("a sample has no shape");
    for (const auto& group : shape->cgroups) memory += kEntrySize + group.first.size();
    for (const auto& job : shape->job_cpu_time) memory += job.first.size();
    Require(memory <= kMemoryLimit, "too many samples");

    Sample& sample = samples.emplace_back(*shape);
    sample.mark = row.mark;
    sample.probes = row.probes;
    std::size_t index = 0;
    ChangeNumbers(sample, [&](std::int64_t) {
      if (index == last.size()) last.push_back(0);
      last[index] += static_cast<std::uint64_t>(row.deltas.at(index));
      return static_cast<std::int64_t>(last[index++]);
    });
    Require(index == row.deltas.size(), "a sample has too many numbers");
  }
  return samples;
}

// ---- Values to JSON and back. A field that has its default is left out. ----

template <class T, template <class...> class Template>
constexpr bool kIs = false;
template <template <class...> class Template, class... Arguments>
constexpr bool kIs<Template<Arguments...>, Template> = true;

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

// The port is slow under emulation, so longer strings travel compressed.
constexpr std::size_t kLongestPlain = 4096;

// A plan is never compressed: it needs no port, and stored runs have digests of its bytes.
enum class Strings { kPlain, kCompressed };

Json Compressed(std::string_view bytes) {
  return {{"size", bytes.size()}, {"deflated", ToBase64(Deflate(bytes))}};
}

// `room` is how much may still be decompressed, since a small line could otherwise fill the host.
std::string Decompressed(const Json& json, std::size_t& room) {
  const auto size = json.at("size").get<std::size_t>();
  Require(size <= kOutputLimit && size <= room, "too much to decompress");
  room -= size;
  return Inflate(FromBase64(json.at("deflated").get_ref<const std::string&>()), size);
}

template <class T>
Json ToJson(const T& value, Strings strings) {
  if constexpr (std::integral<T>) {
    return value;
  } else if constexpr (std::same_as<T, std::string>) {
    const bool plain = strings == Strings::kPlain || value.size() <= kLongestPlain;
    return plain ? Json(value) : Compressed(value);
  } else if constexpr (std::same_as<T, Binary>) {
    const std::string& bytes = value.bytes;
    return bytes.size() <= kLongestPlain ? Json(ToBase64(bytes)) : Compressed(bytes);
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<int>(value);
  } else if constexpr (std::same_as<T, Nanos>) {
    return value.count();
  } else if constexpr (kIs<T, std::optional>) {
    return ToJson(value.value(), strings);
  } else if constexpr (std::same_as<T, std::vector<Sample>>) {
    return ToJson(ToRows(value), strings);
  } else if constexpr (kIs<T, std::vector>) {
    Json array = Json::array();
    for (const auto& element : value) array.push_back(ToJson(element, strings));
    return array;
  } else if constexpr (kIs<T, std::map>) {
    Json object = Json::object();
    for (const auto& entry : value) object[entry.first] = ToJson(entry.second, strings);
    return object;
  } else {
    static const T defaults{};
    Json object = Json::object();
    Fields(std::type_identity<T>{}, [&](const char* name, auto member) {
      if (value.*member != defaults.*member) object[name] = ToJson(value.*member, strings);
    });
    return object;
  }
}

template <class T>
void FromJson(const Json& json, T& value, std::size_t& room) {
  if constexpr (std::same_as<T, bool>) {
    json.get_to(value);
  } else if constexpr (std::same_as<T, std::string>) {
    // By way of JSON, so that bad UTF-8 arrives as it does in a short string.
    (json.is_object() ? Json::parse(Dump(Decompressed(json, room))) : json).get_to(value);
  } else if constexpr (std::same_as<T, Binary>) {
    value.bytes = json.is_object() ? Decompressed(json, room)
                                   : FromBase64(json.get_ref<const std::string&>());
  } else if constexpr (std::integral<T>) {
    Require(json.is_number_integer(), "not an integer");
    Require(json.is_number_unsigned() ? std::in_range<T>(json.get<std::uint64_t>())
                                      : std::in_range<T>(json.get<std::int64_t>()),
            "an integer is out of range");
    json.get_to(value);
  } else if constexpr (std::is_enum_v<T>) {
    int number = 0;
    FromJson(json, number, room);
    Require(number >= 0 && number <= static_cast<int>(Last(T{})), "not one of the choices");
    value = static_cast<T>(number);
  } else if constexpr (std::same_as<T, Nanos>) {
    std::int64_t count = 0;
    FromJson(json, count, room);
    value = Nanos(count);
  } else if constexpr (kIs<T, std::optional>) {
    FromJson(json, value.emplace(), room);
  } else if constexpr (std::same_as<T, std::vector<Sample>>) {
    std::vector<Row> rows;
    FromJson(json, rows, room);
    value = FromRows(rows);
  } else if constexpr (kIs<T, std::vector>) {
    for (const Json& element : json.get_ref<const Json::array_t&>()) {
      FromJson(element, value.emplace_back(), room);
    }
  } else if constexpr (kIs<T, std::map>) {
    for (const auto& entry : json.get_ref<const Json::object_t&>()) {
      FromJson(entry.second, value[entry.first], room);
    }
  } else {
    const auto& object = json.get_ref<const Json::object_t&>();
    std::size_t known = 0;
    Fields(std::type_identity<T>{}, [&](const char* name, auto member) {
      const auto found = object.find(name);
      if (found == object.end()) return;
      FromJson(found->second, value.*member, room);
      ++known;
    });
    Require(known == object.size(), "an unknown field");
  }
}

std::string Record(const char* kind, Json content) {
  Json record = Json::object();
  record[kind] = std::move(content);
  return Dump(record);
}

Json Parse(std::string_view text) {
  // The library would take a zero byte for the end of the text.
  Require(text.find('\0') == std::string_view::npos, "a zero byte");
  return Json::parse(text.data(), text.data() + text.size());
}

template <class T>
T Decode(const Json& json) {
  T value;
  std::size_t room = kOutputLimit;
  FromJson(json, value, room);
  return value;
}

// Leaves the report as it was if it throws.
void AddRecord(std::string_view line, Report& report, std::size_t& room) {
  const Json record = Parse(line);
  const auto& object = record.get_ref<const Json::object_t&>();
  Require(object.size() == 1, "not a record");
  Require(!report.done && report.agent_failure.empty(), "a record after the last");
  const auto& [kind, content] = *object.begin();
  const bool in_trial = report.begun > report.trials.size();
  const bool between_trials = report.ready && !in_trial;

  if (kind == "failure") {
    const auto& cause = content.get_ref<const std::string&>();
    report.agent_failure = cause.empty() ? "no cause given" : cause;
  } else if (kind == "ready" && !report.ready) {
    Ready ready;
    FromJson(content, ready, room);
    report.ready = true;
    report.release = ready.release;
    report.cpus = ready.cpus;
  } else if (kind == "begin" && between_trials) {
    ++report.begun;
  } else if (kind == "result" && in_trial) {
    TrialResult result;
    FromJson(content, result, room);
    report.trials.push_back(std::move(result));
  } else if (kind == "done" && between_trials) {
    report.done = true;
  } else {
    throw std::runtime_error("a record that is unknown or out of order");
  }
}

}  // namespace

std::string EncodePlan(const Plan& plan) { return Dump(ToJson(plan, Strings::kPlain)); }
Plan DecodePlan(std::string_view text) { return Decode<Plan>(Parse(text)); }

std::string EncodeShell(const Shell& shell) { return Dump(ToJson(shell, Strings::kPlain)); }
Shell DecodeShell(std::string_view text) { return Decode<Shell>(Parse(text)); }

std::string EncodeShellInput(const Binary& input) {
  return Dump(ToJson(input, Strings::kCompressed));
}
Binary DecodeShellInput(std::string_view line) { return Decode<Binary>(Parse(line)); }

std::string EncodeReady(std::string_view release, int cpus) {
  return Record("ready", ToJson(Ready{std::string(release), cpus}, Strings::kPlain));
}
std::string EncodeBegin() { return Record("begin", true); }
std::string EncodeResult(const TrialResult& result) {
  return Record("result", ToJson(result, Strings::kCompressed));
}
std::string EncodeDone() { return Record("done", true); }
std::string EncodeFailure(std::string_view cause) { return Record("failure", std::string(cause)); }

std::string EncodeShellMessage(const ShellMessage& message) {
  return Record("shell", ToJson(message, Strings::kCompressed));
}

std::optional<ShellMessage> DecodeShellMessage(std::string_view line) try {
  return Decode<ShellMessage>(Parse(line).at("shell"));
} catch (const std::exception&) {
  return std::nullopt;
}

Report DecodeReport(std::string_view lines) {
  Report report;
  std::size_t room = 1 << 30;
  try {
    while (!lines.empty()) {
      const std::size_t end = lines.find('\n');
      Require(end != std::string_view::npos, "a line was cut short");
      AddRecord(lines.substr(0, end), report, room);
      lines.remove_prefix(end + 1);
    }
  } catch (const std::exception&) {
    report.garbled = true;
  }
  return report;
}

}  // namespace kverdict::guest
