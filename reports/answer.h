// A review's answer, in the order in which a maintainer asks: what broke, what was fixed, what
// moved, what it costs, and which changed lines never ran.
#pragma once

#include "reports/text_layout.h"
#include "results/results.h"

namespace kverdict {

struct AnswerSize {
  std::size_t entries = 8;     // In each list; the rest are counted.
  std::size_t letters = 1000;  // In an entry.
  bool cost_table = true;
};

void WriteAnswer(TextLayout& layout, const Results& review, const AnswerSize& size);

// Without what names the user's own folders for results. `series` stands for the series, if it is
// not empty. After a failure it runs only that test.
std::vector<std::string> CommandToRepeat(const Results& results, const std::string& series = {});

}  // namespace kverdict
