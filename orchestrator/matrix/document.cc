#include "matrix/document.h"

#include <fmt/format.h>

#include <algorithm>

#include "matrix/draft.h"
#include "util/files.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr int kMostFiles = 200;
constexpr std::size_t kMostKernels = 5000;
constexpr std::size_t kMostTestKeys = 2'000'000;

// The fields of `map` that are among `keys`, as a map of their own.
NodePtr Picked(const NodePtr& map, std::initializer_list<std::string_view> keys) {
  Node picked{.kind = Node::Kind::kMap, .where = map->where};
  for (const auto& field : map->fields) {
    if (std::ranges::count(keys, Lower(field.first->text)) > 0) picked.fields.push_back(field);
  }
  return std::make_shared<Node>(std::move(picked));
}

struct Inclusion {
  fs::path file;
  std::string prefix;
  KernelNames kernels;  // Those that the includer supplies.
  NodePtr defaults;
  std::optional<Value> only;
};

// One name for a file however it is reached. A pipe, as from <(...), has only the name it was
// given.
fs::path Identity(const fs::path& file) {
  return fs::is_fifo(file) ? file : fs::weakly_canonical(file);
}

class DocumentReader {
 public:
  explicit DocumentReader(const MatrixSettings& settings) : settings_(settings) {}

  Document Read(const std::vector<fs::path>& files) {
    NodePtr defaults;
    for (const fs::path& file : files) {
      const NodePtr own = Include({.file = file}, std::nullopt).defaults;
      if (!defaults) defaults = own;
    }
    const auto names = std::make_shared<KernelNames>();
    for (const char* name : {kBase, kSubject}) {
      document_.kernels.emplace(name, KernelEntry{Picked(defaults, {}), defaults, names});
    }
    return std::move(document_);
  }

 private:
  struct Included {
    NodePtr defaults;
    KernelNames kernels;
    bool has_tests = false;
  };

  NodePtr Open(const fs::path& file, const std::optional<Value>& place) {
    const fs::path real = Identity(file);
    if (std::ranges::count(chain_, real) > 0) {
      std::vector<std::string> names;
      for (const fs::path& link : chain_) names.push_back(link.filename());
      place->Fail(fmt::format("an include cycle: {} -> {}", fmt::join(names, " -> "),
                              real.filename().string()));
    }
    if (++files_ > kMostFiles) {
      throw InputError(place ? place->where() : Location{file},
                       fmt::format("more than the limit of {} included files", kMostFiles));
    }
    chain_.push_back(real);
    return ReadYaml(file);
  }

  Included Include(const Inclusion& inclusion, const std::optional<Value>& place) {
    const NodePtr root = Open(inclusion.file, place);
    const Fields top(
        Value(root, {}), "a matrix",
        {"version", "title", "include", "source", "config", "make", "arch", "kernels", "guest",
         "trials", "splats", "params", "audit", "adds", "covers", "tests", "anchors"});
    if (const auto version = top["version"]; version && version->Text() != "1") {
      version->Fail(fmt::format("version '{}' is not known", version->Text()),
                    "this kverdict reads version 1");
    }
    if (!place && document_.title.empty()) {
      document_.title = top["title"] ? top.Text("title") : inclusion.file.stem().string();
    }
    const NodePtr own = Picked(
        root, {"source", "config", "make", "arch", "guest", "trials", "splats", "params", "audit"});
    const auto names = std::make_shared<KernelNames>(inclusion.kernels);
    const std::vector<std::string> defined = DefineKernels(top, inclusion, names);
    names->emplace(kBase, kBase);
    names->emplace(kSubject, kSubject);

    const std::size_t first_test = document_.tests.size();
    NodePtr inherited = inclusion.defaults;
    for (const Value& item : top.Items("include")) {
      Inclusion inner = ReadInclusion(item, inclusion, *names);
      inner.defaults = Overlay(inherited, own);
      const Included included = Include(inner, item);
      if (!included.has_tests) inherited = included.defaults;
      if (inner.prefix == inclusion.prefix) {
        names->insert(included.kernels.begin(), included.kernels.end());
      }
    }
    const NodePtr defaults = Overlay(inherited, own);
    for (const std::string& name : defined) document_.kernels.at(name).defaults = defaults;
    AddTests(top, inclusion.prefix, defaults, names);
    if (inclusion.only) KeepOnly(*inclusion.only, inclusion.prefix, first_test);
    chain_.pop_back();
    return {defaults, *names, document_.tests.size() > first_test};
  }

  static Inclusion ReadInclusion(const Value& item, const Inclusion& outer,
                                 const KernelNames& names) {
    const auto near = [](const Value& file) { return fs::proximate(file.Path()); };
    if (!item.is(Node::Kind::kMap)) return {near(item), outer.prefix, outer.kernels};
    const Fields fields(item, "an include", {"file", "prefix", "kernels", "only"});
    Inclusion inner{near(fields.Need("file")), outer.prefix, outer.kernels, {}, fields["only"]};
    if (const auto prefix = fields["prefix"]) inner.prefix += prefix->Name() + "-";
    for (const auto& [theirs, ours] : fields.Entries("kernels")) {
      inner.kernels[theirs.Name()] = KernelNamed(ours, names);
    }
    return inner;
  }

  // The first definition of a name stands, so an includer's comes before an included file's.
  std::vector<std::string> DefineKernels(const Fields& top, const Inclusion& inclusion,
                                         const std::shared_ptr<KernelNames>& names) {
    std::vector<std::string> defined;
    for (const auto& [key, body] : top.Entries("kernels")) {
      const std::string name = key.Name();
      if (!names->emplace(name, name == kBase ? name : inclusion.prefix + name).second) continue;
      const std::string& whole = names->at(name);
      const auto [entry, fresh] =
          document_.kernels.emplace(whole, KernelEntry{body.node(), {}, names});
      if (document_.kernels.size() > kMostKernels) {
        key.Fail(fmt::format("more than the limit of {} kernels", kMostKernels));
      }
      if (fresh) {
        defined.push_back(whole);
        continue;
      }
      const fs::path first = Identity(entry->second.body->where.file);
      if (std::ranges::count(chain_, first) == 0 && !body.node()->fields.empty() &&
          !settings_.replaced.contains(whole)) {
        key.Fail(fmt::format("the kernel '{}' is defined in {} too", whole, first.string()),
                 "include one of the files with a 'prefix'");
      }
    }
    return defined;
  }

  void AddTests(const Fields& top, const std::string& prefix, const NodePtr& defaults,
                const std::shared_ptr<KernelNames>& names) {
    // What one file's patch adds says nothing of the tests of another.
    const NodePtr shared =
        Overlay(Picked(defaults, {"guest", "trials", "splats", "params", "audit"}),
                Picked(top.whole().node(), {"adds", "covers"}));
    for (const auto& [key, body] : top.Entries("tests")) {
      const Fields checked(body, "a test", TestKeys());
      const std::string name = prefix + key.Name();
      if (const auto [first, fresh] = places_.emplace(name, key.where()); !fresh) {
        key.Fail(fmt::format("duplicate test '{}'", name),
                 "it is first given at " + ToString(first->second));
      }
      Node merged = *Overlay(shared, body.node());
      for (const auto& field : merged.fields) inherited_ += field.second->fields.size();
      if (inherited_ > kMostTestKeys) {
        key.Fail(fmt::format("with their defaults, the tests have more than the limit of {} keys",
                             kMostTestKeys));
      }
      merged.where = key.where();
      document_.tests.push_back(
          {name, std::make_shared<Node>(merged), key.where(), names, key.Name()});
    }
  }

  void KeepOnly(const Value& only, const std::string& prefix, std::size_t first) {
    const auto labels = [&](const TestEntry& test) {
      std::vector<std::string> all = TagsOf(test);
      all.push_back(test.name.substr(prefix.size()));
      return all;
    };
    std::vector<TestEntry>& tests = document_.tests;
    std::vector<std::string> known, wanted;
    for (std::size_t i = first; i < tests.size(); ++i) {
      std::ranges::copy(labels(tests[i]), std::back_inserter(known));
    }
    for (const Value& item : only.Items())
      wanted.push_back(known[item.Choice("test or tag", known)]);
    const auto unwanted = [&](const TestEntry& test) {
      const std::vector<std::string> all = labels(test);
      if (std::ranges::find_first_of(all, wanted) != all.end()) return false;
      places_.erase(test.name);
      return true;
    };
    tests.erase(std::remove_if(tests.begin() + std::ptrdiff_t(first), tests.end(), unwanted),
                tests.end());
  }

  const MatrixSettings& settings_;
  Document document_;
  std::vector<fs::path> chain_;
  std::map<std::string, Location> places_;
  int files_ = 0;
  std::size_t inherited_ = 0;
};

}  // namespace

Document ReadDocument(const std::vector<fs::path>& files, const MatrixSettings& settings) {
  return DocumentReader(settings).Read(files);
}

std::string KernelNamed(const Value& name, const KernelNames& names) {
  const std::string text = name.Text();
  if (names.contains(text)) return names.at(text);
  std::vector<std::string> known;
  for (const auto& entry : names) known.push_back(entry.first);
  name.Fail(fmt::format("unknown kernel '{}'", text), DidYouMean(text, known));
}

std::vector<std::string> TagsOf(const TestEntry& test) {
  std::vector<std::string> tags;
  if (const NodePtr list = FindField(test.body, "tags")) {
    // One that depends on an axis belongs to a cell, not to the test.
    for (const NodePtr& tag : list->kind == Node::Kind::kList ? list->items : std::vector{list}) {
      if (tag->text.find("${") == std::string::npos) tags.push_back(tag->text);
    }
  }
  return tags;
}

}  // namespace kverdict
