#include "matrix/value.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "matrix/quantity.h"
#include "util/files.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr int kMostSubstitutions = 1000;  // In one value.
constexpr std::size_t kLongestText = 1 << 20;

bool IsLoneVariable(const Node& node) {
  return node.kind == Node::Kind::kScalar && node.text.starts_with("${") &&
         node.text.find('}') == node.text.size() - 1;
}

}  // namespace

ScopePtr Nest(ScopePtr outer, std::map<std::string, NodePtr> variables,
              std::shared_ptr<ExpansionLimit> limit) {
  if (!limit && outer) limit = outer->limit;
  return std::make_shared<Scope>(Scope{std::move(outer), std::move(variables), std::move(limit)});
}

void Value::Use(std::size_t values) const {
  if (!scope_ || !scope_->limit) return;
  ExpansionLimit& limit = *scope_->limit;
  limit.used += static_cast<std::int64_t>(values);
  if (limit.used <= limit.most) return;
  Fail(
      fmt::format("with loops, copies and variables written out, this is past the limit of {} "
                  "million values in {}",
                  limit.most / 1'000'000, limit.whole));
}

void Value::Fail(const std::string& cause, const std::string& hint) const {
  throw InputError(where(), Inert(cause), Inert(hint));
}

NodePtr Value::Variable(const std::string& name) const {
  const std::vector<std::string> path = Split(name, '.');
  Use(1);
  NodePtr found;
  std::vector<std::string> known;
  for (const Scope* scope = scope_.get(); scope != nullptr && !found; scope = scope->outer.get()) {
    if (scope->variables.contains(path[0])) found = scope->variables.at(path[0]);
  }
  for (const Scope* scope = scope_.get(); scope != nullptr && !found; scope = scope->outer.get()) {
    for (const auto& variable : scope->variables) known.push_back(variable.first);
  }
  if (!found) {
    Fail(fmt::format("unknown variable '{}'", name),
         std::string(Trim(DidYouMean(path[0], known) + " (for a shell's own, write $${NAME})")));
  }
  for (std::size_t i = 1; i < path.size(); ++i) {
    Use(found->fields.size() / 4);
    const NodePtr member = FindField(found, Lower(path[i]));
    for (const auto& field : found->fields) known.push_back(field.first->text);
    if (!member) Fail(fmt::format("unknown variable '{}'", name), DidYouMean(path[i], known));
    known.clear();
    found = member;
  }
  return found;
}

NodePtr Value::node() const {
  NodePtr node = node_;
  for (int hops = 0; IsLoneVariable(*node); ++hops) {
    if (hops == kMostSubstitutions) Fail("a variable is defined by itself");
    node = Variable(node->text.substr(2, node->text.size() - 3));
  }
  return node;
}

void Value::Expand(std::string_view text, int& budget, std::string& out) const {
  for (auto open = text.find("${"); open != std::string_view::npos; open = text.find("${")) {
    out += text.substr(0, open);
    if (open > 0 && text[open - 1] == '$') {
      out += '{';
      text.remove_prefix(open + 2);
      continue;
    }
    const std::size_t close = text.find('}', open);
    if (close == std::string_view::npos) Fail("'${' lacks its '}'");
    if (--budget < 0 || out.size() > kLongestText) {
      Fail("variables expand without end, or past the limit of 1000 in a value");
    }
    const std::string name(text.substr(open + 2, close - open - 2));
    const NodePtr variable = Variable(name);
    if (variable->kind != Node::Kind::kScalar)
      Fail(fmt::format("'{}' is not a single value", name));
    Expand(variable->text, budget, out);
    text.remove_prefix(close + 1);
  }
  out += text;
}

std::string Value::Text() const {
  const NodePtr scalar = node();
  if (scalar->kind == Node::Kind::kNull) Fail("a value is missing here");
  if (scalar->kind != Node::Kind::kScalar) Fail("expected a single value, not a list or a map");
  std::string text;
  int budget = kMostSubstitutions;
  Expand(scalar->text, budget, text);
  Use(1 + text.size() / 16);
  return text;
}

std::string Value::Name() const {
  constexpr std::size_t kLongestName = 100;
  std::string name = Text();
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (name.empty() || name.size() > kLongestName || !std::ranges::all_of(name, allowed) ||
      std::isalpha(static_cast<unsigned char>(name[0])) == 0) {
    Fail(fmt::format("'{}' cannot be a name", InertLine(name)),
         "a name starts with a letter, and has up to 100 letters, digits, '_' and '-'");
  }
  return name;
}

std::string Value::CopyName() const {
  static const RE2 kCopy(R"((.+)\.\d{1,3})");
  std::string text = Text(), name;
  if (!RE2::FullMatch(text, kCopy, &name)) return Name();
  Value(MakeScalar(name, where()), {}).Name();
  return text;
}

std::int64_t Value::Integer(std::int64_t least, std::int64_t most) const {
  const std::string text = Text();
  const std::optional<double> number = ParseNumber(Trim(text));
  if (!number || *number != std::floor(*number) || *number < double(least) ||
      *number > double(most)) {
    Fail(fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
  }
  return static_cast<std::int64_t>(*number);
}

bool Value::Flag() const {
  return Choice("truth value", {"false", "true", "no", "yes", "off", "on"}) % 2 == 1;
}

std::chrono::nanoseconds Value::Duration() const { return Parsed(ParseDuration); }

fs::path Value::Path() const {
  fs::path named = Text();
  if (const char* home = std::getenv("HOME"); home != nullptr && named.native().starts_with("~/")) {
    named = home / fs::path(named.native().substr(2));
  }
  std::error_code error;
  const fs::path path = fs::absolute(node()->where.file).parent_path() / named;
  // The last part keeps its name, which a program or a copied file is known by.
  const bool plain = path.has_filename() && !fs::is_directory(path, error);
  const fs::path real = fs::canonical(plain ? path.parent_path() : path, error);
  if (named.empty() || error || !fs::exists(path, error)) {
    Fail(fmt::format("'{}' does not exist", named.string()),
         "looked for " + path.lexically_normal().string());
  }
  return plain ? real / path.filename() : real;
}

std::size_t Value::Choice(const std::string& what, const std::vector<std::string>& names) const {
  const std::string text = Text();
  const auto found = std::ranges::find(names, Lower(text), Lower);
  if (found == names.end())
    Fail(fmt::format("unknown {} '{}'", what, text),
         fmt::format("it is one of {}", fmt::join(names, ", ")));
  return found - names.begin();
}

std::vector<Value> Value::Items() const {
  const NodePtr list = node();
  if (list->kind == Node::Kind::kNull) return {};
  if (list->kind != Node::Kind::kList) return {*this};
  Use(list->items.size());
  std::vector<Value> items;
  items.reserve(list->items.size());
  for (const NodePtr& item : list->items) items.emplace_back(item, scope_);
  return items;
}

std::vector<std::string> Value::Texts() const {
  std::vector<std::string> texts;
  for (const Value& item : Items()) texts.push_back(item.Text());
  return texts;
}

std::vector<std::pair<Value, Value>> Value::Entries() const {
  const NodePtr map = node();
  if (map->kind != Node::Kind::kMap && map->kind != Node::Kind::kNull) {
    Fail("expected a map of 'key: value'");
  }
  Use(map->fields.size());
  std::vector<std::pair<Value, Value>> entries;
  entries.reserve(map->fields.size());
  for (const auto& [key, value] : map->fields) {
    entries.emplace_back(Value(key, scope_), Value(value, scope_));
  }
  return entries;
}

Fields::Fields(const Value& map, const std::string& what, const std::vector<std::string>& keys)
    : map_(map), what_(what) {
  for (const auto& [key, value] : map.Entries()) {
    const std::string name = Lower(key.Text());
    if (std::ranges::find(keys, name) == keys.end()) {
      key.Fail(
          fmt::format("unknown key '{}' in {}", key.Text(), what),
          fmt::format("{}\n    the keys are {}", DidYouMean(name, keys), fmt::join(keys, ", ")));
    }
    if (!values_.emplace(name, value).second) key.Fail(fmt::format("duplicate key '{}'", name));
  }
}

std::optional<Value> Fields::operator[](const std::string& key) const {
  const auto found = values_.find(key);
  if (found == values_.end() || found->second.is(Node::Kind::kNull)) return std::nullopt;
  return found->second;
}

Value Fields::Need(const std::string& key) const {
  if (const auto value = (*this)[key]) return *value;
  map_.Fail(fmt::format("{} needs '{}'", what_, key));
}

bool Fields::Flag(const std::string& key) const {
  const auto value = (*this)[key];
  return value && value->Flag();
}

std::string Fields::Text(const std::string& key) const {
  const auto value = (*this)[key];
  return value ? value->Text() : "";
}

std::vector<Value> Fields::Items(const std::string& key) const {
  const auto value = (*this)[key];
  return value ? value->Items() : std::vector<Value>{};
}

std::vector<std::pair<Value, Value>> Fields::Entries(const std::string& key) const {
  const auto value = (*this)[key];
  return value ? value->Entries() : std::vector<std::pair<Value, Value>>{};
}

}  // namespace kverdict
