#include "reports/answer.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "reports/costs.h"
#include "reports/wording.h"
#include "results/format.h"
#include "util/text.h"

namespace kverdict {
namespace {

class AnswerWriter {
 public:
  AnswerWriter(TextLayout& layout, const Results& review, const AnswerSize& size)
      : layout_(layout), review_(review), size_(size) {}

  void Write() {
    const auto has = [](auto field, auto value) {
      return [=](const CellResult& cell) { return cell.*field == value; };
    };
    WriteCauses("Broken:", has(&CellResult::verdict, Verdict::kFail));
    WriteCauses("Fixed:", has(&CellResult::change, Change::kFixed));
    WriteCauses("Changed on purpose:", has(&CellResult::change, Change::kChangedOnPurpose));
    WriteCauses("In error:", has(&CellResult::verdict, Verdict::kError));
    WriteCauses("Undecided:", has(&CellResult::verdict, Verdict::kInconclusive));
    WriteOldFailures();
    WriteMoves();
    WriteCost();
    WriteUnreached();
  }

 private:
  void WriteList(const std::string& heading, const std::vector<std::string>& entries) {
    if (entries.empty()) return;
    const std::size_t shown = std::min(entries.size(), size_.entries);
    layout_.Blank();
    layout_.Paragraph(0, shown == entries.size()
                             ? heading
                             : fmt::format("{} {} of {}", heading, shown, entries.size()));
    for (std::size_t i = 0; i < shown; ++i) layout_.Item(2, "- ", Cut(entries[i]));
  }

  std::string Cut(const std::string& text) const {
    return text.size() <= size_.letters ? text : std::string(Head(text, size_.letters - 3)) + "...";
  }

  // A rule's report has the values on both sides, and what must hold.
  static std::string FaultText(const Fault& fault) {
    constexpr std::string_view kReport = "kverdict-audit: ";
    const std::string line = fault.excerpt.substr(0, fault.excerpt.find('\n'));
    if (!fault.origin || fault.origin->kind != SplatKind::kRule) return fault.title;
    const std::size_t start = line.find(kReport);
    return start == std::string::npos ? fault.title + ": " + line
                                      : "broken rule " + line.substr(start + kReport.size());
  }

  // Cells that fail by one fault, or belong to one test, are one entry.
  void WriteCauses(const std::string& heading, auto is_wanted) {
    std::vector<std::string> entries;
    std::vector<int> others;
    std::map<std::string, std::size_t> place_of;
    for (const CellResult& cell : review_.cells) {
      if (!is_wanted(cell)) continue;
      const auto blamed = std::ranges::find(cell.findings, true, &Finding::blamed);
      const bool faulty = blamed != cell.findings.end();
      const std::string cause = faulty                                     ? blamed->fault.title
                                : cell.rounds > 0 && !cell.witness.empty() ? cell.test
                                                                           : cell.reason;
      const auto [place, fresh] = place_of.try_emplace(cause, entries.size());
      if (!fresh) {
        ++others[place->second];
        continue;
      }
      others.push_back(0);
      entries.push_back(
          faulty ? fmt::format("{}: {} ({})", cell.id, FaultText(blamed->fault), blamed->reason)
          : cell.title.empty() || size_.letters < AnswerSize().letters
              ? fmt::format("{}: {}", cell.id, cell.reason)
              : fmt::format("{} ({}): {}", cell.id, cell.title, cell.reason));
    }
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (others[i] > 0)
        entries[i].insert(entries[i].find_first_of(": "),
                          " and " + Counted(others[i], "more cell"));
    }
    WriteList(heading, entries);
  }

  void WriteOldFailures() {
    std::set<std::string> tests, faults;
    for (const CellResult& cell : review_.cells) {
      if (cell.change == Change::kAlreadyFailing)
        (cell.rounds > 0 ? tests : faults).insert(cell.test);
    }
    std::vector<std::string> parts;
    if (!tests.empty()) {
      parts.push_back(tests.size() <= size_.entries / 2 ? fmt::format("{}", fmt::join(tests, ", "))
                                                        : Counted(tests.size(), "test"));
    }
    if (!faults.empty()) parts.push_back(Counted(faults.size(), "fault") + " that exploring met");
    if (parts.empty()) return;
    layout_.Blank();
    layout_.Paragraph(0, fmt::format("The base fails too: {}.", fmt::join(parts, "; ")));
  }

  // One entry for each job or group of a cell: the metric of it that moved most.
  void WriteMoves() {
    if (!review_.series.moves) return;
    std::vector<Move> moves = *review_.series.moves;
    std::ranges::stable_sort(moves, std::greater(), ShareMoved);
    std::vector<std::string> entries;
    std::set<std::pair<std::string, std::string>> told;
    for (const Move& move : moves) {
      const std::string family = move.metric.substr(0, move.metric.rfind('.'));
      if (!told.emplace(move.cell, family).second) continue;
      entries.push_back(fmt::format("{}: {} from {} to {}", move.cell, move.metric,
                                    FormatValue(move.base, move.unit),
                                    FormatValue(move.subject, move.unit)));
    }
    WriteList("Moved:", entries);
    if (!entries.empty()) return;
    layout_.Blank();
    layout_.Paragraph(0, "No metric was seen to move by 10% or more.");
  }

  void WriteCost() {
    if (review_.costs.empty()) return;
    const std::vector<CostStory> stories = CostStories(review_);
    std::vector<std::string> entries;
    for (const CostStory& story : stories) {
      entries.push_back(story.summary);
      const std::size_t causes = size_.cost_table ? story.causes.size() : 1;
      for (std::size_t i = 0; i < std::min(causes, story.causes.size()); ++i)
        entries.back() += "; " + story.causes[i];
    }
    layout_.Blank();
    if (size_.cost_table) {
      layout_.Item(0, "Cost: ", kCostsAreNotTime);
      layout_.Table(2, CostGrid(review_));
    } else if (entries.empty()) {
      layout_.Paragraph(0, "Cost: no count of a hot path changed beyond noise.");
    }
    WriteList(size_.cost_table ? "Changes of cost:" : "Cost, in counts that are not times:",
              entries);
    const std::string sizes = SizesSentence(review_);
    if (!sizes.empty() && size_.entries > 1) layout_.Paragraph(0, sizes);
  }

  // "kernel/sched/fair.c:10-12,40".
  void WriteUnreached() {
    std::map<std::string, std::set<long>> lines_of;
    for (const std::string& place : review_.series.unreached) {
      const std::size_t colon = place.rfind(':');
      lines_of[place.substr(0, colon)].insert(std::strtol(place.c_str() + colon + 1, nullptr, 10));
    }
    std::vector<std::string> entries;
    for (const auto& [file, lines] : lines_of) {
      std::string& entry = entries.emplace_back(file + ":");
      for (const long line : lines) {
        if (!lines.contains(line - 1)) {
          entry += fmt::format(" {}", line);
        } else if (!lines.contains(line + 1)) {
          entry += fmt::format("-{}", line);
        }
      }
    }
    WriteList("Changed lines that never ran:", entries);
  }

  TextLayout& layout_;
  const Results& review_;
  const AnswerSize& size_;
};

}  // namespace

void WriteAnswer(TextLayout& layout, const Results& review, const AnswerSize& size) {
  AnswerWriter(layout, review, size).Write();
  layout.Blank();
}

std::vector<std::string> CommandToRepeat(const Results& results, const std::string& series) {
  const std::vector<std::string>& typed = results.provenance.command;
  std::vector<std::string> words = {"kverdict"};
  for (std::size_t i = 1; i < typed.size(); ++i) {
    const std::string& word = typed[i];
    if (word == "--out" || word == "-o") {
      ++i;
    } else if (word != "--resume" && !word.starts_with("--out=")) {
      words.push_back(i > 1 && word == results.thread.input && !series.empty() ? series : word);
    }
  }
  const auto failure = std::ranges::find(results.cells, Verdict::kFail, &CellResult::verdict);
  if (failure != results.cells.end() && failure->rounds > 0 && results.provenance.only.empty())
    words.insert(words.end(), {"--only", failure->id});
  return words;
}

}  // namespace kverdict
