#include "run/cost_reading.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <tuple>
#include <utility>

#include "results/profile.h"
#include "util/text.h"

namespace kverdict {
namespace {

bool IsListed(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::count(names, name) > 0;
}

int LengthOf(char digit) { return digit - (digit <= '9' ? '0' : 'a' - 10); }

// A chain of calls, and whether what runs under it is counted.
struct Stack {
  std::string folded, last;
  bool counted = false, spinning = false;
};

class CountsReader {
 public:
  CountsReader(const CostReading& reading, const SymbolTable& symbols)
      : reading_(reading), symbols_(symbols), frames_{{0, {.counted = reading.in.empty()}}} {}

  // False unless it is whole.
  bool Read(std::istream& text) {
    for (std::string kind; text >> kind && kind != "end";) {
      if (kind == "percpu") {
        text >> std::hex >> per_cpu_offsets_.emplace_back();
      } else if (kind == "frame") {
        ReadFrame(text);
      } else if (kind == "run") {
        ReadRun(text);
      } else if (kind == "move") {
        ReadMove(text);
      } else {
        return false;
      }
    }
    return !text.fail();
  }

  // What some instructions in a row did, under one chain of calls.
  struct Item {
    std::string count, stack;
    std::uint64_t address = 0;
    double times = 0;
    std::string lengths = "0";
    std::string variable;
  };

  std::vector<Item> items;
  double spinning = 0, irqs_off = 0, calls = 0;

 private:
  // The innermost function that is named decides.
  Stack Entered(Stack stack, std::uint64_t address) const {
    const std::string function = symbols_.FunctionAt(address);
    if (function == stack.last) return stack;
    stack.folded += (stack.folded.empty() ? "" : ";") + function;
    stack.last = function;
    stack.counted =
        (stack.counted || IsListed(reading_.in, function)) && !IsListed(reading_.except, function);
    stack.spinning |= function.ends_with("lock_slowpath");
    return stack;
  }

  void ReadFrame(std::istream& text) {
    unsigned id = 0, parent = 0;
    std::uint64_t call_site = 0, target = 0;
    text >> std::dec >> id >> parent >> std::hex >> call_site >> target;
    frames_[id] = Entered(Entered(frames_[parent], call_site), target);
  }

  Stack ReadPlace(std::istream& text, std::uint64_t& address) {
    unsigned frame = 0;
    text >> std::dec >> frame >> std::hex >> address;
    return Entered(frames_[frame], address);
  }

  void ReadRun(std::istream& text) {
    std::uint64_t address = 0;
    const Stack stack = ReadPlace(text, address);
    std::string lengths;
    double times = 0, spins = 0, atomics = 0, lines = 0, ipis = 0, stretch = 0;
    text >> lengths >> times >> spins >> atomics >> lines >> ipis >> stretch;
    if (!text) return;
    if (IsListed(reading_.per_call, stack.last) && symbols_.IsEntry(address)) calls += times;
    if (!stack.counted) return;
    if (stack.spinning) spins = times;
    spinning += spins * double(lengths.size());
    if (stack.spinning) return;
    irqs_off = std::max(irqs_off, stretch);
    items.push_back({"instructions", stack.folded, address, times - spins, lengths});
    for (std::size_t i = 0; i + 1 < lengths.size(); ++i) address += LengthOf(lengths[i]);
    for (const auto& [count, amount] :
         {std::pair("atomics", atomics), std::pair("lines", lines), std::pair("ipis", ipis)}) {
      if (amount > 0) items.push_back({count, {}, address, amount});
    }
  }

  void ReadMove(std::istream& text) {
    std::uint64_t address = 0, data = 0;
    const Stack stack = ReadPlace(text, address);
    double times = 0;
    text >> data >> times;
    if (!stack.counted || stack.spinning) return;
    const std::string variable = symbols_.VariableAt(data, per_cpu_offsets_);
    // One instruction moves the lines of several tasks or CPUs in turn.
    const auto [place, fresh] = moves_.try_emplace({stack.folded, address, variable}, items.size());
    if (fresh) items.push_back({.count = "line_moves", .address = address, .variable = variable});
    items[place->second].times += times;
  }

  const CostReading& reading_;
  const SymbolTable& symbols_;
  std::map<unsigned, Stack> frames_;
  std::vector<std::uint64_t> per_cpu_offsets_;
  std::map<std::tuple<std::string, std::uint64_t, std::string>, std::size_t> moves_;
};

// Most operations do a thing equally often, and the few that a tick or the end of a turn disturbs
// make its mean noisy. So a mean that is near a whole number becomes that number. In between there
// is no step at which noise could tip it.
double UsualTimes(double mean) {
  constexpr double kNear = 0.25;
  const double whole = std::floor(mean);
  return whole + std::clamp((mean - whole - kNear) / (1 - 2 * kNear), 0.0, 1.0);
}

}  // namespace

std::map<std::string, std::string> ReadCost(const CostReading& reading, std::string_view counts,
                                            const SymbolTable& symbols, Trial& trial) {
  const auto withhold = [&](const std::string& reason) {
    for (const std::string_view count : kCostCounts) trial.withheld[CostMetric(count)] = reason;
    return std::map<std::string, std::string>();
  };
  const std::string heading = fmt::format("trial {}\n", trial.position);
  const std::size_t start = counts.find(heading);
  if (start == std::string_view::npos) return withhold("nothing was counted");
  counts.remove_prefix(start + heading.size());
  std::istringstream text(std::string(counts.substr(0, counts.find("\ntrial "))));
  CountsReader reader(reading, symbols);
  if (!reader.Read(text)) return withhold("the counts were cut short");
  if (reader.items.empty())
    return withhold(fmt::format("no function named {} ran", fmt::join(reading.in, " or ")));

  double operations = 1;
  if (!reading.per_call.empty()) operations = reader.calls;
  if (!reading.per.empty())
    operations = trial.metrics.contains(reading.per) ? trial.metrics.at(reading.per) : 0;
  if (operations <= 0) {
    return withhold(reading.per.empty() ? fmt::format("no function named {} was called",
                                                      fmt::join(reading.per_call, " or "))
                                        : reading.per + " is not above zero");
  }
  for (const std::string_view count : kCostCounts) trial.metrics[CostMetric(count)] = 0;
  Profile profile;
  std::map<std::string, double> stacks;
  for (const CountsReader::Item& item : reader.items) {
    const auto add = [&](const std::string& count, double each) {
      std::map<std::uint64_t, double>& amounts = profile.code[count];
      std::uint64_t address = item.address;
      for (std::size_t i = 0; each > 0 && i < item.lengths.size(); ++i)
        amounts[std::exchange(address, address + LengthOf(item.lengths[i]))] += each;
    };
    const double mean = item.times / operations, amount = reading.usual ? UsualTimes(mean) : mean;
    add(item.count, amount);
    if (!item.variable.empty() && amount > 0) profile.variables[item.variable] += amount;
    if (item.count != "instructions") continue;
    add("all_instructions", mean);
    stacks[item.stack] += amount * double(item.lengths.size());
  }
  for (const auto& [count, amounts] : profile.code) {
    for (const auto& entry : amounts) trial.metrics[CostMetric(count)] += entry.second;
  }
  trial.metrics[CostMetric("spinning")] = reader.spinning / operations;
  trial.metrics[CostMetric("irqs_off")] = reader.irqs_off;
  std::string folded;
  for (const auto& [stack, instructions] : stacks) {
    if (instructions > 0)
      folded += fmt::format("{} {:.0f}\n", stack, kFoldedOperations * instructions);
  }
  return {{kProfileArtifact, EncodeProfile(profile)}, {kStacksArtifact, folded}};
}

}  // namespace kverdict
