#include "review/cost_blame.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <set>

#include "kernel/built_source.h"
#include "kernel/symbols.h"
#include "matrix/matrix.h"
#include "results/profile.h"
#include "util/text.h"

namespace kverdict {
namespace {

using LineCosts = CostsBySource::mapped_type;

double TotalOf(const LineCosts& lines) {
  double total = 0;
  for (const auto& entry : lines) total += entry.second.amount;
  return total;
}

double AmountAt(const LineCosts& lines, const std::string& text) {
  return lines.contains(text) ? lines.at(text).amount : 0;
}

// A function that is gone has the name of a new one with which it shares most of the cost of each.
void FollowRenames(CostsBySource& base, const CostsBySource& subject) {
  for (const auto& [name, lines] : subject) {
    if (base.contains(name)) continue;
    const auto same = std::ranges::find_if(base, [&, &now = lines](const auto& old) {
      double shared = 0;
      for (const auto& [text, line] : old.second)
        shared += std::min(line.amount, AmountAt(now, text));
      return !subject.contains(old.first) &&
             shared > std::max(TotalOf(old.second), TotalOf(now)) / 2;
    });
    if (same == base.end()) continue;
    auto renamed = base.extract(same);
    renamed.key() = name;
    base.insert(std::move(renamed));
  }
}

// The few largest in the direction of their sum, but for those that are small beside the first.
std::vector<CostCause> MainCauses(std::vector<CostCause> causes, double whole) {
  constexpr std::size_t kMostCauses = 3;
  const auto size = [&](const CostCause& cause) { return cause.change * std::copysign(1, whole); };
  std::ranges::stable_sort(causes, std::greater(), size);
  const double least = causes.empty() ? 0 : std::max(0.0, size(causes.front()) / 5);
  std::erase_if(causes, [&](const CostCause& cause) { return size(cause) <= least; });
  causes.resize(std::min(causes.size(), kMostCauses));
  return causes;
}

// The source of a kernel's instructions.
class CostAttributor {
 public:
  CostAttributor(const Kernel& kernel, const std::map<std::string, Profile>& profiles)
      : kernel_(kernel) {
    std::set<std::uint64_t> addresses;
    for (const auto& profile : profiles) {
      for (const auto& count : profile.second.code)
        for (const auto& entry : count.second) addresses.insert(entry.first);
    }
    origins_ = SourceLinesOf(kernel, addresses);
  }

  CostsBySource Attribute(const std::map<std::uint64_t, double>& amounts) {
    CostsBySource costs;
    for (const auto& [address, amount] : amounts) {
      const std::vector<SourceLine>& chain = origins_[address];
      if (chain.empty()) continue;
      // An atomic or a list operation is the doing of whatever uses it.
      const auto user = std::find_if(chain.begin(), chain.end() - 1, [](const SourceLine& origin) {
        return origin.file.find("include/") == std::string::npos;
      });
      LineCost& line = costs[user->function][TextOf(*user)];
      line.place = fmt::format("{}:{}", user->file, user->line);
      line.amount += amount;
    }
    return costs;
  }

 private:
  std::string TextOf(const SourceLine& origin) {
    constexpr std::size_t kLongestText = 200;
    const auto [file, fresh] = files_.try_emplace(origin.file);
    if (fresh) file->second = Split(SourceFile(kernel_, origin.file).value_or(""), '\n');
    if (origin.line < 1 || origin.line > std::ssize(file->second)) return {};
    return std::string(Trim(file->second[origin.line - 1]).substr(0, kLongestText));
  }

  const Kernel& kernel_;
  std::map<std::uint64_t, std::vector<SourceLine>> origins_;
  std::map<std::string, std::vector<std::string>> files_;
};

// A field's offset moves with the fields before it, so a variable is compared as a whole.
std::vector<CostCause> BlameVariables(const Profile& base, const Profile& subject, double whole) {
  std::map<std::string, double> changes;
  for (const auto& [name, moves] : subject.variables) changes[name] += moves;
  for (const auto& [name, moves] : base.variables) changes[name] -= moves;
  std::vector<CostCause> causes;
  for (const auto& [name, change] : changes) {
    if (std::abs(change) > std::abs(whole) / 10) causes.push_back({.name = name, .change = change});
  }
  return MainCauses(std::move(causes), whole);
}

}  // namespace

std::vector<CostCause> BlameFunctions(CostsBySource base, const CostsBySource& subject) {
  FollowRenames(base, subject);
  for (const auto& entry : subject) base.try_emplace(entry.first);
  std::vector<CostCause> causes;
  double whole = 0;
  for (const auto& [function, before] : base) {
    const LineCosts after = subject.contains(function) ? subject.at(function) : LineCosts();
    CostCause cause{.name = function, .change = TotalOf(after) - TotalOf(before)};
    double most = 0;
    for (const auto& [text, line] : cause.change > 0 ? after : before) {
      const double change = line.amount - AmountAt(cause.change > 0 ? before : after, text);
      if (change <= most) continue;
      most = change;
      cause.place = line.place;
      cause.text = text;
    }
    whole += cause.change;
    causes.push_back(std::move(cause));
  }
  return MainCauses(std::move(causes), whole);
}

std::vector<CostBlame> BlameCosts(const Results& results, const Kernel& base, const Kernel& subject,
                                  const std::filesystem::path& run) {
  std::map<std::string, Profile> before, after;
  for (const Cost& cost : results.costs) {
    if (!cost.changed || before.contains(cost.cell)) continue;
    before[cost.cell] = MeanProfile(results, cost.cell, kBase, run);
    after[cost.cell] = MeanProfile(results, cost.cell, kSubject, run);
  }
  if (before.empty() || !base.symbols || !subject.symbols) return {};
  auto reading = std::async(std::launch::async, [&] { return CostAttributor(base, before); });
  CostAttributor new_lines(subject, after), old_lines = reading.get();
  std::vector<CostBlame> blames;
  for (const Cost& cost : results.costs) {
    if (!cost.changed) continue;
    CostBlame blame{cost.cell, cost.count,
                    BlameFunctions(old_lines.Attribute(before[cost.cell].code[cost.count]),
                                   new_lines.Attribute(after[cost.cell].code[cost.count]))};
    if (cost.count == "line_moves")
      blame.variables =
          BlameVariables(before[cost.cell], after[cost.cell], cost.subject - cost.base);
    blames.push_back(std::move(blame));
  }
  return blames;
}

}  // namespace kverdict
