#include "explain/probes.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <set>
#include <span>

#include "kernel/constants.h"
#include "kernel/starting_point.h"
#include "util/text.h"

namespace kverdict {
namespace {

using Values = std::span<const std::uint64_t>;

// A value is a register and then the fields to load, as "STRUCT.FIELD" or as an offset.
struct Probe {
  std::string function;
  Sighting::Kind kind;
  std::vector<std::string> values;
};

const std::vector<Probe>& AllProbes() {
  using enum Sighting::Kind;
  static const std::string kNode = " task_group.css.cgroup cgroup.kn kernfs_node.name ";
  static const std::vector<std::string> kGroup = {
      "rsi rq.cpu", "rdi" + kNode + "0", "rdi" + kNode + "8", "rdi task_group.parent" + kNode + "0",
      "rdi task_group.parent" + kNode + "8"};
  static const std::vector<Probe> kProbes = {
      {"__switch_to",
       kSwitch,
       {"rdi task_struct.__state", "rsi task_struct.pid", "rsi task_struct.thread_info.cpu",
        "rsi task_struct.comm[0]", "rsi task_struct.comm[8]", "rsi task_struct.prio",
        "rsi task_struct.se.load.weight", "rsi task_struct.se.parent sched_entity.load.weight",
        "rsi task_struct.se.slice"}},
      {"try_to_wake_up", kWake, {"rdi task_struct.pid", "rdi task_struct.__state", "rsi"}},
      {"wake_up_new_task", kFork, {"rdi task_struct.pid"}},
      {"set_task_cpu",
       kMigration,
       {"rdi task_struct.pid", "rdi task_struct.thread_info.cpu", "rsi", "rsp 0"}},
      {"tg_throttle_down", kThrottle, kGroup},
      {"tg_unthrottle_up", kUnthrottle, kGroup},
      {"sched_cpu_deactivate", kOffline, {"rdi"}},
      {"sched_cpu_activate", kOnline, {"rdi"}},
      {"__x64_sys_kill", kRelease, {"rdi pt_regs.di", "rdi pt_regs.si"}},
      {"__warn", kSplat, {}},
      {"oops_enter", kSplat, {}},
      {"_printk_deferred", kSplat, {}},  // As the auditor reports.
      {"panic", kSplat, {}}};
  return kProbes;
}

bool IsField(const std::string& word) { return word.find('.') != std::string::npos; }

std::string OffsetOf(const std::string& field) {
  const std::size_t dot = field.find('.');
  return fmt::format("offsetof(struct {}, {})", field.substr(0, dot), field.substr(dot + 1));
}

std::string PathFor(const std::string& value, const KernelLayout& layout) {
  static const std::map<std::string, std::string> kRegisters = {
      {"rsi", "4"}, {"rdi", "5"}, {"rsp", "7"}};
  constexpr const char* kReadsZero = "ffff";  // There is no such register.
  const std::vector<std::string> words = Words(value);
  std::string path = kRegisters.at(words[0]);
  for (const std::string& word : std::span(words).subspan(1)) {
    if (IsField(word) && !layout.offsets.contains(word)) return kReadsZero;
    path += "," + (IsField(word) ? fmt::format("{:x}", layout.offsets.at(word)) : word);
  }
  return path;
}

std::string TextIn(Values two) {
  const auto* bytes = reinterpret_cast<const char*>(two.data());
  return {bytes, strnlen(bytes, 2 * sizeof two[0])};
}

// False if it turns out to be of no interest.
bool Fill(Sighting& seen, Values values, const SymbolTable& symbols) {
  constexpr double kWeightScale = 1024;
  const auto number = [&](std::size_t index) { return int(values[index]); };
  switch (seen.kind) {
    using enum Sighting::Kind;
    case kSwitch:
      seen.preempted = number(0) == 0;
      seen.pid = number(1);
      seen.cpu = number(2);
      seen.name = TextIn(values.subspan(3));
      seen.priority = number(5);
      seen.weight = double(values[6]) / kWeightScale;
      seen.group_weight = double(values[7]) / kWeightScale;
      seen.slice = double(values[8]) / 1e9;
      return true;
    case kWake:
      seen.pid = number(0);
      return (number(1) & number(2)) != 0;
    case kFork:
      seen.pid = number(0);
      return true;
    case kMigration:
      seen.pid = number(0);
      seen.cpu = number(2);
      seen.name = symbols.FunctionAt(values[3]);
      return number(1) != number(2);
    case kThrottle:
    case kUnthrottle: {
      const std::string parent = TextIn(values.subspan(3));
      seen.cpu = number(0);
      seen.name = (parent.empty() ? "" : parent + "/") + TextIn(values.subspan(1));
      return !seen.name.empty();
    }
    case kOffline:
    case kOnline:
      seen.cpu = number(0);
      return true;
    case kRelease:
      seen.pid = number(0);
      return number(1) == SIGRTMAX && seen.pid > 0;
    default:
      return true;
  }
}

// The compiler may have made a copy of it with a suffix, such as ".isra.0".
std::vector<std::uint64_t> EntriesOf(const std::string& name, const KernelLayout& layout) {
  std::vector<std::uint64_t> entries;
  for (auto symbol = layout.symbols.lower_bound(name);
       symbol != layout.symbols.end() &&
       (symbol->first == name || symbol->first.starts_with(name + "."));
       ++symbol) {
    if (symbol->first.find(".cold") == std::string::npos &&
        symbol->first.find(".part") == std::string::npos) {
      entries.push_back(symbol->second.start);
    }
  }
  return entries;
}

}  // namespace

KernelLayout LayoutOf(const Kernel& kernel, const std::vector<std::string>& make,
                      const BuildSettings& settings) {
  constexpr const char* kListFunctions = R"sh(
cd "$OBJ"
nm kernel/sched/*.o kernel/cgroup/cpuset*.o 2>/dev/null |
  sed -n '/ __pfx_\| __SCT__/d; s/^[0-9a-f]* [tT] \([A-Za-z0-9_]*\).*/\1/p' | sort -u > "$OUT/names"
)sh";
  std::set<std::string> fields;
  for (const Probe& probe : AllProbes()) {
    for (const std::string& value : probe.values)
      std::ranges::copy_if(Words(value), std::inserter(fields, fields.end()), IsField);
  }
  std::vector<std::string> expressions;
  std::ranges::transform(fields, std::back_inserter(expressions), OffsetOf);

  KernelLayout layout{FunctionsOf(kernel)};
  Workspace workspace = WorkspaceOver(kernel, FindToolchain(make, kernel.architecture), settings);
  const auto constants = SchedulerConstants(workspace, expressions);
  for (const std::string& field : fields) {
    if (constants.contains(OffsetOf(field))) layout.offsets[field] = constants.at(OffsetOf(field));
  }
  if (!layout.symbols.contains("__switch_to") || !layout.offsets.contains("task_struct.pid") ||
      !layout.offsets.contains("task_struct.thread_info.cpu")) {
    throw HostError("cannot find where this kernel switches tasks");
  }
  workspace.Run(kListFunctions);
  layout.scheduler = Words(workspace.ReadOut("names").value_or(""));
  return layout;
}

Probes::Probes(KernelLayout layout, const std::vector<std::string>& asked_for)
    : layout_(std::move(layout)), table_(layout_.symbols) {
  for (std::size_t i = 0; i < AllProbes().size(); ++i) {
    // A copy with a suffix may take other arguments.
    const auto symbol = layout_.symbols.find(AllProbes()[i].function);
    if (symbol != layout_.symbols.end()) probed_[symbol->second.start] = i;
  }
  for (const std::string& name : asked_for) {
    for (const std::uint64_t entry : EntriesOf(name, layout_)) asked_for_[entry] = name;
  }
  for (const std::string& name : layout_.scheduler) {
    for (const std::uint64_t entry : EntriesOf(name, layout_)) counted_[entry] = name;
  }
}

bool Probes::Has(const std::string& function) const {
  return !EntriesOf(function, layout_).empty();
}

std::vector<std::string> Probes::CountedFunctions() const {
  std::vector<std::string> names;
  names.reserve(counted_.size());
  for (const auto& [address, name] : counted_) names.push_back(name);
  return names;
}

std::string Probes::Orders(int trial) const {
  std::string orders = fmt::format("trial {:x}\n", trial);
  for (const auto& [address, index] : probed_) {
    orders += fmt::format("probe {:x}", address);
    for (const std::string& value : AllProbes()[index].values)
      orders += " " + PathFor(value, layout_);
    orders += '\n';
  }
  for (const auto& [address, name] : asked_for_) orders += fmt::format("probe {:x}\n", address);
  for (const auto& [address, name] : counted_) orders += fmt::format("count {:x}\n", address);
  return orders;
}

void Probes::AddSightings(const std::vector<std::uint64_t>& numbers,
                          std::vector<Sighting>& all) const {
  constexpr std::size_t kHead = 3;
  if (numbers.size() < kHead) return;
  Sighting seen{Sighting::Kind::kAskedFor, double(numbers[0]) / 1e9, int(numbers[1])};
  if (const auto asked = asked_for_.find(numbers[2]); asked != asked_for_.end())
    all.emplace_back(seen).name = asked->second;
  const auto index = probed_.find(numbers[2]);
  if (index == probed_.end()) return;
  const Probe& probe = AllProbes()[index->second];
  seen.kind = probe.kind;
  const Values values = Values(numbers).subspan(kHead);
  if (values.size() == probe.values.size() && Fill(seen, values, table_))
    all.push_back(std::move(seen));
}

std::vector<Sighting> Probes::Read(std::string_view output) const {
  std::vector<Sighting> all;
  // The last line may have been cut.
  for (std::string_view line : Lines(output.substr(0, output.rfind('\n') + 1))) {
    const bool is_count = line.starts_with("count ");
    std::vector<std::uint64_t> numbers;
    for (auto space = line.find(' '); space != std::string_view::npos; space = line.find(' ')) {
      line.remove_prefix(space + 1);
      numbers.push_back(TakeHex(line).value_or(0));
    }
    if (!is_count) {
      AddSightings(numbers, all);
      continue;
    }
    Sighting& seen = all.emplace_back(Sighting{Sighting::Kind::kCalls, double(numbers[0]) / 1e9});
    for (std::size_t i = 1; i + 1 < numbers.size(); i += 2) {
      if (counted_.contains(numbers[i]))
        seen.calls[counted_.at(numbers[i])] += double(numbers[i + 1]);
    }
  }
  return all;
}

}  // namespace kverdict
