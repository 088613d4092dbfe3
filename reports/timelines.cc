#include "reports/timelines.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/explanation.h"
#include "reports/page.h"

namespace kverdict {
namespace {

struct TimeView {
  std::string title;
  double from = 0, to = 0;

  bool Shows(double start, double end) const { return end >= from && start <= to; }
  // In thousandths of its width.
  double At(double time) const { return 1000 * (std::clamp(time, from, to) - from) / (to - from); }
};

using JobColours = std::map<std::string, std::string>;

JobColours ColoursOf(const Explanation& explanation) {
  // Okabe and Ito's, which people with colour blindness can tell apart.
  constexpr std::array kPalette = {"#56b4e9", "#e69f00", "#009e73", "#f0e442",
                                   "#cc79a7", "#0072b2", "#d55e00"};
  JobColours colours;
  for (const TracedRun& run : explanation.runs) {
    for (const Timeline::Task& task : run.timeline.tasks) {
      if (!task.job.empty()) colours.emplace(task.job, kPalette[colours.size() % kPalette.size()]);
    }
  }
  return colours;
}

// One line of a timeline.
class Lane {
 public:
  void Add(const TimeView& view, double from, double to, const std::string& colour,
           const std::string& name = "") {
    constexpr double kRoomForName = 45;
    if (!view.Shows(from, to)) return;
    const double left = view.At(from), width = view.At(to) - left;
    paths_[colour] += fmt::format("M{:.2f} 0h{:.2f}v1H{:.2f}z", left, width, left);
    if (width < kRoomForName || name.empty()) return;
    PageData& label = labels_.emplace_back();
    label.set("left", fmt::format("{:.2f}", left / 10));
    label.set("width", fmt::format("{:.2f}", width / 10));
    label.set("name", PageText(name));
  }

  bool empty() const { return paths_.empty(); }

  PageData Data(const std::string& name) const {
    PageList paths;
    for (const auto& [colour, path] : paths_) {
      paths.emplace_back().set("colour", colour);
      paths.back().set("path", path);
    }
    PageData lane;
    lane.set("lane", PageText(name));
    lane.set("paths", paths);
    lane.set("labels", labels_);
    return lane;
  }

 private:
  std::map<std::string, std::string> paths_;  // By colour.
  PageList labels_;
};

PageList LanesOf(const Timeline& timeline, const TimeView& view, const JobColours& colours) {
  std::vector<Lane> cpus(timeline.cpus);
  std::map<std::pair<std::string, int>, Lane> throttles;
  for (const Timeline::Stop& stop : timeline.stops) {
    if (stop.group.empty()) {
      cpus[stop.cpu].Add(view, stop.from, stop.to, "#ccc", "offline");
    } else {
      throttles[{stop.group, stop.cpu}].Add(view, stop.from, stop.to, "#b84a00");
    }
  }
  for (const Timeline::Turn& turn : timeline.turns) {
    const Timeline::Task& task = timeline.tasks[turn.task];
    cpus[turn.cpu].Add(view, turn.from, turn.to, task.job.empty() ? "#888" : colours.at(task.job),
                       task.name);
  }
  PageList lanes;
  for (int cpu = 0; cpu < timeline.cpus; ++cpu)
    lanes.push_back(cpus[cpu].Data(fmt::format("CPU {}", cpu)));
  for (const auto& [place, lane] : throttles) {
    if (!lane.empty())
      lanes.push_back(lane.Data(fmt::format("{} throttled on {}", place.first, place.second)));
  }
  return lanes;
}

PageList MarksOf(const Timeline& timeline, const std::optional<Parting>& parting,
                 const TimeView& view) {
  constexpr std::size_t kMostMarks = 1000;
  PageList marks;
  const auto add = [&](const char* kind, const Event& event) {
    if (!view.Shows(event.time, event.time) || marks.size() == kMostMarks) return;
    PageData& mark = marks.emplace_back();
    mark.set("kind", kind);
    mark.set("left", fmt::format("{:.2f}", view.At(event.time) / 10));
    mark.set("what", PageText(fmt::format("{:.1f} ms: {}", event.time * 1000, event.text)));
  };
  if (timeline.violation) add("violation", {*timeline.violation, "the violation"});
  if (parting) add("parting", {parting->time, "the runs part"});
  for (const Event& step : timeline.steps) add("step", step);
  for (const Event& event : timeline.events) add("event", event);
  return marks;
}

std::vector<TimeView> ViewsOf(const Explanation& explanation) {
  constexpr double kCloseUp = 0.06;
  double end = 0.001;
  for (const TracedRun& run : explanation.runs) end = std::max(end, run.timeline.end);
  std::vector<TimeView> views = {{"The whole trial", 0, end}};
  const auto around = [&](const char* title, double time, double share_before) {
    const double from = std::max(0.0, time - kCloseUp * share_before);
    if (end > kCloseUp) views.push_back({title, from, from + kCloseUp});
  };
  if (explanation.parting) around("Where the runs part", explanation.parting->time, 0.25);
  if (const auto time = explanation.runs[0].timeline.violation)
    around("Before the violation", *time, 0.9);
  return views;
}

PageData ViewData(const Explanation& explanation, const TimeView& view, const JobColours& colours) {
  PageList runs, times;
  for (const TracedRun& run : explanation.runs) {
    PageData& data = runs.emplace_back();
    data.set("role", run.role);
    data.set("lanes", LanesOf(run.timeline, view, colours));
    data.set("marks", MarksOf(run.timeline, explanation.parting, view));
  }
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0})
    times.emplace_back(fmt::format("{:.0f} ms", 1000 * std::lerp(view.from, view.to, share)));
  PageData data;
  data.set("view", view.title);
  data.set("runs", runs);
  data.set("times", times);
  return data;
}

}  // namespace

std::string RenderTimelines(const Explanation& explanation, const std::filesystem::path& pages) {
  const JobColours colours = ColoursOf(explanation);
  PageList jobs, views;
  for (const auto& [job, colour] : colours) {
    jobs.emplace_back().set("job", PageText(job));
    jobs.back().set("colour", colour);
  }
  for (const TimeView& view : ViewsOf(explanation))
    views.push_back(ViewData(explanation, view, colours));
  PageData data;
  data.set("word", explanation.symptoms.empty() ? "PASS" : "FAIL");
  data.set("title", PageText(explanation.trial));
  data.set("headline", ExplanationHeadline(explanation));
  data.set("parting", PageText(explanation.runs.size() > 1 ? PartingWords(explanation) : ""));
  data.set("jobs", jobs);
  data.set("views", views);
  data.set("text", PageText(RenderExplanation(explanation)));
  return RenderPage(pages, "timelines", data);
}

}  // namespace kverdict
