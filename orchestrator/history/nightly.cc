#include "history/nightly.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "history/branch.h"
#include "history/news.h"
#include "history/setups.h"
#include "kernel/apply.h"
#include "results/store.h"
#include "review/baseline.h"
#include "review/bisect.h"
#include "review/exploring.h"
#include "util/files.h"
#include "util/interrupt.h"
#include "util/lock.h"
#include "util/sha256.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr std::size_t kMostBisections = 3;  // For each branch: one fault breaks many tests.

struct Target {
  std::string name;
  std::optional<Source> branch;
  fs::path series;
  bool explores = false;
};

class NightRunner {
 public:
  NightRunner(const NightlyRequest& request, const Testbed& testbed)
      : request_(request),
        testbed_(testbed),
        folder_(testbed.run.out),
        history_(folder_ / kHistoryFile),
        night_(history_.BeginNight(testbed.run.provenance.started)) {
    testbed_.run.provenance.seed += night_ - 1;
    if (request.budget > Seconds()) {
      testbed_.run.deadline = std::chrono::steady_clock::now() +
                              std::chrono::ceil<std::chrono::seconds>(request.budget);
    }
  }

  void Run() {
    const std::vector<Target> targets = Targets();
    NoteIdleWaivers(targets);
    for (const Target& target : targets) {
      ThrowIfInterrupted();
      if (std::chrono::steady_clock::now() < testbed_.run.deadline) {
        Visit(target);
      } else {
        Record({target.name, "", Verdict::kInconclusive, "left out: the budget was spent"});
      }
    }
    Prune();
  }

 private:
  // What has waited longest comes first, so that a short budget reaches everything in turn.
  std::vector<Target> Targets() const {
    std::vector<Target> targets;
    for (const Source& branch : request_.branches)
      targets.push_back({NameOfBranch(branch), branch});
    if (targets.empty()) targets.push_back({testbed_.matrices.at(0).stem()});
    for (std::size_t i = 0, count = targets.size(); i < count && request_.explore > Seconds(); ++i)
      targets.push_back({"exploring " + targets[i].name, targets[i].branch, {}, true});
    const auto branches = std::ssize(targets);
    if (!request_.incoming.empty()) {
      for (const auto& entry : fs::directory_iterator(request_.incoming)) {
        const std::string name = entry.path().filename();
        if (!name.starts_with('.')) targets.push_back({"series " + name, {}, entry.path()});
      }
    }
    std::ranges::sort(targets.begin() + branches, targets.end(), {}, &Target::name);
    std::ranges::stable_sort(targets, {},
                             [&](const Target& target) { return history_.LastNight(target.name); });
    return targets;
  }

  void NoteIdleWaivers(const std::vector<Target>& targets) {
    if (request_.waivers.empty()) return;
    const MatrixSettings whole{testbed_.matrix.workloads, testbed_.matrix.flavours};
    std::vector<Cell> cells = LoadMatrix(testbed_.matrices, whole).cells;
    if (!request_.incoming.empty())
      std::ranges::move(LoadMatrix(request_.incoming_matrices, whole).cells,
                        std::back_inserter(cells));
    std::vector<std::string> names;
    std::ranges::transform(targets, std::back_inserter(names), &Target::name);
    for (const std::string& note : IdleWaivers(request_.waivers, cells, names))
      history_.AddNote(night_, note);
  }

  std::string NameOfBranch(const Source& branch) const {
    const bool unique = std::ranges::count(request_.branches, branch.name, &Source::name) == 1;
    return unique ? branch.name : branch.path.string() + "#" + branch.name;
  }

  static Source CommitOf(const Source& branch, const std::string& ref) {
    return {Source::Kind::kGit, branch.path, RequireCommit(branch.path, ref)};
  }

  void Visit(const Target& target) {
    testbed_.run.listener(StepBegun{fmt::format("night {}: {}", night_, target.name)});
    NightRun run{.target = target.name,
                 .folder = fmt::format("nights/{}/{:.12}", night_, Sha256(target.name))};
    Testbed testbed = testbed_;
    testbed.run.out = folder_ / run.folder;
    testbed.waivers = ExcusesFor(request_.waivers, target.name);
    Results results;
    Setups setups;
    try {
      results = target.explores         ? ExploreBranch(target, testbed, run)
                : target.series.empty() ? RunBranch(target, testbed, run, setups)
                                        : ReviewSeries(target, testbed, run);
    } catch (const AlreadyApplied&) {
      return Record({target.name, run.revision, Verdict::kSkip, "it is already applied"});
    } catch (const std::runtime_error& error) {
      return Record(
          {target.name, run.revision, Verdict::kError, std::string(Lines(error.what()).at(0))});
    }
    if (results.cells.empty()) return;
    if (!results.complete) results.caveats.emplace_back("the rest was left out");
    run.verdict = results.verdict;
    run.summary = request_.publish(results, testbed.run.out);
    run.news = FindNews(history_, run, results.cells, setups);
    if (target.branch && !target.explores) BisectBreaks(*target.branch, testbed, results, run);
    history_.AddRun(night_, run, results.cells, setups);
  }

  void Record(const NightRun& run) { history_.AddRun(night_, run, {}, {}); }

  Results RunBranch(const Target& target, const Testbed& testbed, NightRun& run, Setups& setups) {
    const Plan plan = PlanOnBranch(testbed, RevisionsOf(target, run));
    Results results = RunPlan(plan, *testbed.hypervisor, testbed.run);
    setups = SetupsOf(plan, results, request_.against);
    return results;
  }

  // A finding is a cell that is named for its fault, so the history knows it from night to night.
  Results ExploreBranch(const Target& target, const Testbed& testbed, NightRun& run) const {
    ReviewRequest kernel{.base = {request_.incoming_base}};
    if (target.branch) {
      kernel.base.spec.source = CommitOf(*target.branch, target.branch->name);
      run.revision = kernel.base.spec.source.name;
    }
    return RunExploration(
        kernel, {.time = request_.explore, .corpus = folder_ / "corpus", .reads_corpus = true},
        testbed);
  }

  std::optional<Revisions> RevisionsOf(const Target& target, NightRun& run) const {
    if (!target.branch) return std::nullopt;
    const Source tip = CommitOf(*target.branch, target.branch->name);
    run.revision = tip.name;
    // A branch that was rebased and collected may have lost its last good commit.
    const std::string good =
        !request_.against.empty()
            ? request_.against
            : ResolveCommit(tip.path, history_.LastGood(target.name)).value_or(tip.name);
    return Revisions{CommitOf(tip, good), tip};
  }

  // Without cells if there is nothing new to review.
  Results ReviewSeries(const Target& target, Testbed testbed, NightRun& run) {
    ReviewRequest review{ReadSeries(target.series), {request_.incoming_base}};
    Source& source = review.base.spec.source;
    if (!request_.branches.empty())
      source = CommitOf(request_.branches[0], request_.branches[0].name);
    testbed.matrices = request_.incoming_matrices;
    run.revision = ReviewDigest(review, testbed);
    if (const auto verdict = history_.Settled(target.name, run.revision)) {
      history_.AddNote(night_, fmt::format("{} and its base are unchanged since its verdict, {}",
                                           target.name, ToString(*verdict)));
      return {};
    }
    if (testbed.matrix.only.empty() && request_.explore > Seconds())
      review.scenarios = kScenariosInAReview;
    return Review(std::move(review), std::move(testbed));
  }

  void BisectBreaks(const Source& branch, const Testbed& testbed, const Results& results,
                    NightRun& run) {
    std::set<std::string> tests;
    for (News& news : run.news) {
      const CellResult& cell = *std::ranges::find(results.cells, news.cell, &CellResult::id);
      const std::vector<Precedent> precedents = history_.Precedents(run.target, cell);
      const bool broken = news.kind == News::Kind::kBroken;
      const std::string good = broken ? precedents.at(0).revision : request_.against;
      if (good.empty() || good == run.revision || (!broken && news.kind != News::Kind::kFailing) ||
          tests.size() == kMostBisections || !tests.insert(cell.test).second) {
        continue;
      }
      Testbed narrowed = testbed;
      narrowed.matrix.only = {cell.id};
      narrowed.waivers.clear();
      const auto probe = [&](const CommitStep& step) {
        const Revisions revisions{CommitOf(branch, step.good), CommitOf(branch, step.commit)};
        return Probe(narrowed, PlanOnBranch(narrowed, revisions), step.rounds,
                     testbed.run.out / fmt::format("bisection-{}", tests.size()) / step.folder);
      };
      try {
        news.text += "; " + Conclusion(branch.path, BisectCommits(branch.path, good, run.revision,
                                                                  probe, testbed.run.listener));
      } catch (const std::exception& error) {
        news.text += fmt::format("; not bisected: {}", error.what());
      }
    }
  }

  void Prune() const {
    std::error_code none_yet;
    for (const auto& entry : fs::directory_iterator(folder_ / "nights", none_yet)) {
      const auto night = ParseNumber(entry.path().filename().string());
      if (night && *night <= night_ - request_.keep) RemoveTree(entry.path());
    }
  }

  const NightlyRequest& request_;
  Testbed testbed_;
  const fs::path folder_;
  History history_;
  const int night_;
};

}  // namespace

void RunNight(const NightlyRequest& request, const Testbed& testbed) {
  const fs::path& folder = testbed.run.out;
  if (fs::exists(folder / "nights") && !fs::exists(folder / kHistoryFile)) {
    throw InputError(Location{folder}, "it has nights but no history, so they are not overwritten",
                     "name another --out");
  }
  fs::create_directories(folder);
  const std::optional<FileLock> lock = FileLock::Try(folder);
  if (!lock) throw InputError(Location{folder}, "another night is still running here");
  NightRunner(request, testbed).Run();
}

}  // namespace kverdict
