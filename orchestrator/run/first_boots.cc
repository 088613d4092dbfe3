#include "run/first_boots.h"

#include <algorithm>
#include <set>

#include "judge/base_copies.h"

namespace kverdict {
namespace {

int UrgencyOf(const BootPlan& boot, bool checks_early) {
  int urgency = 0;
  for (const WantedTrial& trial : boot.trials) urgency = std::max(urgency, trial.cell->urgency);
  // A check takes one trial, and finds faults that no test looks for, so the checks come right
  // after the most urgent cells.
  const bool check = checks_early && boot.lead().purpose == Purpose::kCheck;
  return check ? std::max(2 * urgency, 3) : 2 * urgency;
}

}  // namespace

FirstBoots::FirstBoots(std::vector<WantedTrial> first)
    : waiting_(Pack(std::move(first))),
      has_urgent_(
          std::ranges::any_of(waiting_, [](auto& boot) { return UrgencyOf(boot, false) > 0; })) {}

std::vector<WantedTrial> FirstBoots::Next() const {
  int most = 0;
  for (const BootPlan& boot : waiting_) most = std::max(most, UrgencyOf(boot, has_urgent_));
  std::vector<WantedTrial> wave;
  for (const BootPlan& boot : waiting_) {
    if (UrgencyOf(boot, has_urgent_) == most)
      wave.insert(wave.end(), boot.trials.begin(), boot.trials.end());
  }
  return wave;
}

std::vector<WantedTrial> FirstBoots::Ahead(std::vector<WantedTrial> wanted) const {
  std::set<std::string> unfinished;
  for (const BootPlan& boot : waiting_) {
    for (const WantedTrial& trial : boot.trials) unfinished.insert(OriginalId(*trial.cell));
  }
  std::erase_if(wanted, [&](const WantedTrial& trial) {
    return trial.like.empty() &&
           (trial.cell->urgency == 0 || unfinished.contains(OriginalId(*trial.cell)));
  });
  return wanted;
}

std::vector<BootPlan> FirstBoots::Take(std::vector<WantedTrial>& wave) {
  std::set<std::string> left;
  for (const WantedTrial& trial : wave) left.insert(trial.id);
  const auto is_left = [&](const WantedTrial& trial) { return left.contains(trial.id); };
  std::vector<BootPlan> taken, kept;
  for (BootPlan& boot : waiting_)
    (std::ranges::all_of(boot.trials, is_left) ? taken : kept).push_back(std::move(boot));
  waiting_ = std::move(kept);
  for (const BootPlan& boot : taken) {
    for (const WantedTrial& trial : boot.trials) left.erase(trial.id);
  }
  std::erase_if(wave, std::not_fn(is_left));
  return taken;
}

}  // namespace kverdict
