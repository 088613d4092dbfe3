#include "run/changed_promises.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "judge/excuses.h"

namespace kverdict {

void DeclareChangedPromises(const std::vector<Patch>& patches, const std::string& kernel,
                            Plan& plan) {
  static const RE2 kTrailer(R"((?im)^Changes-promise:[ \t]*([\w.-]+):[ \t]*(\S.*?)\s*$)");
  for (const Patch& patch : patches) {
    re2::StringPiece rest(patch.message);
    for (std::string test, why; RE2::FindAndConsume(&rest, kTrailer, &test, &why);) {
      const Excuse excuse{Excuse::Kind::kChangedPromise, test, kernel, why};
      const bool used = test.starts_with(kRulePrefix) ||
                        std::ranges::any_of(plan.matrix.cells,
                                            [&](const Cell& cell) { return Covers(excuse, cell); });
      if (used) plan.record.excuses.push_back(excuse);
      const std::string note =
          used ? fmt::format("the series changes the promise {} on purpose: {}", test, why)
               : fmt::format("Changes-promise names '{}', but no test of that name runs on {}",
                             test, kernel);
      if (std::ranges::count(plan.notes, note) == 0) plan.notes.push_back(note);
    }
  }
}

}  // namespace kverdict
