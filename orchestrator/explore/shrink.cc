#include "explore/shrink.h"

#include <algorithm>
#include <set>
#include <utility>

namespace kverdict {
namespace {

constexpr std::size_t kCandidatesInATest = 16;

bool Mentions(const std::string& text, const std::string& name) {
  return text.find(name) != std::string::npos;
}

void DropSteps(Sketch& sketch, const std::function<bool(const std::string&)>& unwanted) {
  for (SketchStep& step : sketch.steps) std::erase_if(step, unwanted);
  std::erase(sketch.steps, SketchStep{});
}

void DropJob(Sketch& sketch, const std::string& name) {
  std::erase_if(sketch.jobs, [&](const SketchJob& job) { return job.name == name; });
  DropSteps(sketch, [&](const std::string& step) { return Mentions(step, name); });
}

void DropCgroup(Sketch& sketch, const std::string& path) {
  const auto mentions = [&](const std::string& text) { return Mentions(text, path); };
  std::erase_if(sketch.cgroups, mentions);
  for (SketchJob& job : sketch.jobs) std::erase_if(job.fields, mentions);
  DropSteps(sketch, mentions);
}

// The boldest first: a test stops being of use at its first success.
class Candidates {
 public:
  explicit Candidates(const Sketch& sketch) : sketch_(sketch) {
    Add([](Sketch& s) {
      s.stalls.clear();
      while (!s.jobs.empty()) DropJob(s, std::string(s.jobs.front().name));
      DropSteps(s, IsSleep);
    });
    Add([](Sketch& s) { s.stalls.clear(); });
    for (std::size_t size = sketch.steps.size() / 2; size > 2; size /= 2) AddWithoutSteps(size);
    for (const std::string& path : sketch.cgroups) Add([&](Sketch& s) { DropCgroup(s, path); });
    for (const SketchJob& job : sketch.jobs) Add([&](Sketch& s) { DropJob(s, job.name); });
    AddWithoutSteps(2);
    AddWithoutSteps(1);
    for (std::size_t i = 0; i < sketch.steps.size(); ++i) AddSplit(i);
    for (std::size_t i = 0; i < sketch.jobs.size(); ++i) AddSimplerJob(i);
    Add([](Sketch& s) { s.guest = {s.guest.vcpus}; });
    if (sketch.guest == SketchGuest{sketch.guest.vcpus} && sketch.guest.vcpus > 1)
      Add([](Sketch& s) { --s.guest.vcpus; });
  }

  struct Candidate {
    Sketch sketch;
    std::string cut;  // What it lacks, so that a cut which failed is not tried again.
  };
  std::vector<Candidate> all;

 private:
  void Add(const std::function<void(Sketch&)>& change) {
    Sketch smaller = sketch_;
    change(smaller);
    if (smaller == sketch_ || std::ranges::count(all, smaller, &Candidate::sketch) > 0) return;
    const std::string before = TestYaml("", sketch_), after = TestYaml("", smaller);
    const auto head = std::ranges::mismatch(before, after).in1 - before.begin();
    const auto tail =
        std::mismatch(before.rbegin(), before.rend() - head, after.rbegin(), after.rend() - head);
    all.push_back({std::move(smaller), std::string(before.begin() + head, tail.first.base()) + '>' +
                                           std::string(after.begin() + head, tail.second.base())});
  }

  // From the end, since what follows the fault is never needed.
  void AddWithoutSteps(std::size_t size) {
    for (auto end = std::ssize(sketch_.steps); end >= std::ptrdiff_t(size);
         end -= std::ptrdiff_t(size)) {
      Add([&](Sketch& s) {
        s.steps.erase(s.steps.begin() + end - std::ptrdiff_t(size), s.steps.begin() + end);
      });
    }
  }

  void AddSplit(std::size_t index) {
    if (sketch_.steps[index].size() < 2) return;
    for (const std::string& one : sketch_.steps[index])
      Add([&](Sketch& s) { s.steps[index] = {one}; });
    Add([&](Sketch& s) {
      const SketchStep last = {s.steps[index].back()};
      s.steps[index].pop_back();
      s.steps.insert(s.steps.begin() + std::ptrdiff_t(index) + 1, last);
    });
  }

  void AddSimplerJob(std::size_t index) {
    const SketchJob& job = sketch_.jobs[index];
    Add([&](Sketch& s) { s.jobs[index] = {job.name, 1, {}, {"sleep=1s"}, job.fields}; });
    Add([&](Sketch& s) { s.jobs[index].threads = 1; });
    Add([&](Sketch& s) { s.jobs[index].first.clear(); });
    for (const std::string& field : job.fields)
      Add([&](Sketch& s) { std::erase(s.jobs[index].fields, field); });
    for (const std::string& action : job.actions) {
      if (std::ranges::count(job.actions, action) < std::ssize(job.actions))
        Add([&](Sketch& s) { std::erase(s.jobs[index].actions, action); });
    }
  }

  const Sketch& sketch_;
};

// Without what either of two smaller versions of `whole` lacks.
Sketch Combined(const Sketch& whole, Sketch one, const Sketch& other) {
  for (const SketchJob& job : whole.jobs) {
    if (std::ranges::count(other.jobs, job.name, &SketchJob::name) == 0) DropJob(one, job.name);
  }
  for (const std::string& path : whole.cgroups) {
    if (std::ranges::count(other.cgroups, path) == 0) DropCgroup(one, path);
  }
  std::erase_if(one.steps, [&](const SketchStep& step) {
    return std::ranges::count(whole.steps, step) > 0 && std::ranges::count(other.steps, step) == 0;
  });
  if (other.stalls.empty()) one.stalls.clear();
  return one;
}

}  // namespace

std::vector<Sketch> Shrink(const Sketch& sketch, const ShrinkTest& test,
                           const std::function<bool(const Sketch&, int tests)>& enough) {
  std::vector<Sketch> versions = {sketch};
  std::set<std::string> failed_cuts;
  std::vector<Sketch> hopes;  // Cuts that each worked, made together.
  for (int tests = 0; !enough(versions.back(), tests); ++tests) {
    const Sketch current = versions.back();
    std::vector<Sketch> batch = std::exchange(hopes, {});
    std::vector<std::string> cuts(batch.size());
    for (auto& [smaller, cut] : Candidates(current).all) {
      if (failed_cuts.contains(cut) || batch.size() >= kCandidatesInATest) continue;
      if (!batch.empty() && smaller.guest != batch.front().guest) continue;
      batch.push_back(std::move(smaller));
      cuts.push_back(std::move(cut));
    }
    if (batch.empty()) break;
    const std::vector<bool> shown = test(batch);
    std::optional<Sketch> all_cuts;
    for (std::size_t i = 0; i < shown.size(); ++i) {
      if (!shown[i]) {
        failed_cuts.insert(cuts[i]);
      } else if (!all_cuts) {
        versions.push_back(*(all_cuts = batch[i]));
      } else if (Sketch both = Combined(current, *all_cuts, batch[i]); both != *all_cuts) {
        hopes.insert(hopes.begin(), *(all_cuts = std::move(both)));
      }
    }
  }
  return versions;
}

}  // namespace kverdict
