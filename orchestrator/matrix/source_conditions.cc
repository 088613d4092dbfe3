#include "matrix/source_conditions.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "matrix/draft.h"
#include "util/files.h"

namespace kverdict {
namespace {

// A job or a cgroup may be named "if" too, but has neither key.
bool IsConditional(const NodePtr& node) {
  const NodePtr condition = FindField(node, "if");
  return condition && (FindField(condition, "source") || FindField(condition, "arch"));
}

}  // namespace

Architecture ReadArchitecture(const Value& name) {
  if (const auto known = FindArchitecture(Lower(name.Text()))) return *known;
  return Architecture(
      name.Choice("architecture", {kArchitectureNames.begin(), kArchitectureNames.end()}));
}

bool SourceConditions::Holds(const NodePtr& condition, const KernelSpec& kernel) {
  if (FindField(condition, "arch")) {
    bool named = false;
    for (const Value& name : Fields(Value(condition, {}), "a condition", {"arch"}).Items("arch")) {
      named |= ReadArchitecture(name) == kernel.architecture;
    }
    return named;
  }
  const Source& source = kernel.source;
  const Fields fields(Value(condition, {}), "a condition", {"source", "has", "lacks"});
  const bool wanted = fields["has"].has_value();
  if (wanted == fields["lacks"].has_value()) fields.whole().Fail("give either 'has' or 'lacks'");
  const std::string pattern = ReadPattern(fields.Need(wanted ? "has" : "lacks"), std::nullopt);
  const fs::path file = fs::path(fields.Need("source").Text()).lexically_normal();
  if (file.empty() || file.is_absolute() || *file.begin() == "..") {
    fields.Need("source").Fail("this is not a path inside the kernel's source",
                               "write it as in kernel/sched/fair.c");
  }
  if (source.kind == Source::Kind::kImage) return false;

  const std::string question =
      fmt::format("{}#{}: {} has {}", source.path.string(), source.name, file.string(), pattern);
  if (const auto stored = settings_.source_answers.find(question);
      stored != settings_.source_answers.end()) {
    answers_.insert(*stored);
  }
  if (!answers_.contains(question)) {
    if (!settings_.read_source) return false;
    const std::optional<std::string> text = settings_.read_source(source, file);
    answers_[question] = text && RE2::PartialMatch(*text, RE2("(?m)" + pattern));
  }
  return answers_.at(question) == wanted;
}

NodePtr SourceConditions::Resolve(const NodePtr& node, const KernelSpec& kernel) {
  if (IsConditional(node)) {
    const Fields fields(Value(node, {}), "a conditional", {"if", "then", "else"});
    if (!FindField(node, "then") && !FindField(node, "else")) {
      fields.whole().Fail("'if' needs 'then' or 'else'");
    }
    const NodePtr branch = FindField(node, Holds(FindField(node, "if"), kernel) ? "then" : "else");
    return branch ? Resolve(branch, kernel) : nullptr;
  }
  if (node->items.empty() && node->fields.empty()) return node;
  Node resolved{.kind = node->kind, .where = node->where};
  for (const NodePtr& item : node->items) {
    const NodePtr chosen = Resolve(item, kernel);
    if (!chosen) continue;
    if (IsConditional(item) && chosen->kind == Node::Kind::kList) {
      std::ranges::copy(chosen->items, std::back_inserter(resolved.items));
    } else {
      resolved.items.push_back(chosen);
    }
  }
  for (const auto& [key, value] : node->fields) {
    if (const NodePtr chosen = Resolve(value, kernel)) resolved.fields.emplace_back(key, chosen);
  }
  // What aliases share stays shared.
  if (resolved.items == node->items && resolved.fields == node->fields) return node;
  return std::make_shared<Node>(std::move(resolved));
}

}  // namespace kverdict
