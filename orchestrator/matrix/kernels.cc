// The `kernels` of a matrix.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>
#include <utility>

#include "matrix/document.h"
#include "util/files.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr std::size_t kMostKernelParts = 500;
constexpr int kDeepestBases = 100;
constexpr const char* kDefaultSource = "linux-source-6.12";

Source ReadSource(const Value& value) {
  using Kind = Source::Kind;
  if (value.is(Node::Kind::kMap)) {
    const Fields fields(value, "a source", {"git", "ref", "image"});
    if (const auto image = fields["image"]) return {Kind::kImage, image->Path()};
    return {Kind::kGit, fields.Need("git").Path(), fields["ref"] ? fields.Text("ref") : "HEAD"};
  }
  const std::string text = value.Text();
  if (text.starts_with("linux-source-") && text.find('/') == std::string::npos &&
      text.find(".t") == std::string::npos) {
    return {Kind::kPackage, {}, text};
  }
  if (const std::size_t hash = text.rfind('#'); hash != std::string::npos) {
    const Value repository(MakeScalar(text.substr(0, hash), value.where()), {});
    return {Kind::kGit, repository.Path(), text.substr(hash + 1)};
  }
  const fs::path path = value.Path();
  return {fs::is_directory(path) ? Kind::kDirectory : Kind::kTarball, path};
}

fs::path ReadConfig(const Value& value, const fs::path& flavours) {
  if (value.Text().find_first_of("./") != std::string::npos) return value.Path();
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(flavours)) names.push_back(entry.path().stem());
  std::ranges::sort(names);
  const fs::path beside = fs::path(value.where().file).parent_path() / value.Text();
  if (std::ranges::count(names, value.Text()) == 0 && fs::is_regular_file(beside)) {
    return value.Path();
  }
  return flavours / (names[value.Choice("flavour", names)] + ".config");
}

BpfScheduler ReadScheduler(const Value& value) {
  static const RE2 kExample(R"(scx_\w+)");
  std::vector<std::string> words =
      value.is(Node::Kind::kList) ? value.Texts() : Words(value.Text());
  if (words.empty()) value.Fail("names no scheduler");
  BpfScheduler scheduler{.arguments = {words.begin() + 1, words.end()}};
  if (words[0].find('/') != std::string::npos) {
    scheduler.program = Value(MakeScalar(words[0], value.where()), {}).Path();
  } else if (scheduler.example = Lower(words[0]); !RE2::FullMatch(scheduler.example, kExample)) {
    value.Fail(fmt::format("'{}' is no example of the kernel's, such as scx_simple", words[0]),
               "a program of your own is ./" + words[0]);
  }
  return scheduler;
}

// Gives what `read` throws no place, since the text came from the command line.
template <typename Read>
auto ReadArgument(const std::string& text, Read read) {
  constexpr std::string_view kPlace = "./argument";
  try {
    return read(Value(MakeScalar(text, {std::string(kPlace)}), {}));
  } catch (const InputError& error) {
    throw InputError(std::string(error.what()).substr(kPlace.size() + 2));
  }
}

class KernelResolver {
 public:
  KernelResolver(const Document& document, const MatrixSettings& settings,
                 SourceConditions& conditions, std::optional<Source> overridden)
      : document_(document),
        settings_(settings),
        conditions_(conditions),
        overridden_(std::move(overridden)) {}

  std::map<std::string, KernelSpec> All() {
    std::vector<std::string> names;
    for (const auto& entry : document_.kernels) names.push_back(entry.first);
    for (const auto& [name, other] : settings_.rebound) {
      for (const std::string& one : {name, other}) {
        if (document_.kernels.contains(one)) continue;
        throw InputError(fmt::format("--kernel: unknown kernel '{}'", InertLine(one)),
                         DidYouMean(one, names));
      }
    }
    for (const std::string& name : names) kernels_[name] = Resolve(name, 0);
    return std::move(kernels_);
  }

 private:
  Fields FieldsOf(const std::string& name) const {
    return {Value(document_.kernels.at(name).body, {}),
            "a kernel",
            {"source", "image", "patches", "config", "make", "like", "base", "arch", "auditor",
             "scheduler"}};
  }

  Source InForce(const Source& written) const {
    return written == overridden_ ? settings_.source.value() : written;
  }

  // Lays the kernel's own keys over `spec`.
  KernelSpec Extended(KernelSpec spec, const Fields& fields) const {
    if (const auto source = fields["source"]) spec.source = ReadSource(*source);
    spec.source = InForce(spec.source);
    if (const auto written = fields["patches"]) {
      if (const NodePtr patches = conditions_.Resolve(written->node(), spec)) {
        for (const Value& series : Value(patches, {}).Items())
          spec.patches.push_back(series.Path());
      }
    }
    for (const Value& config : fields.Items("config")) {
      spec.config.push_back(ReadConfig(config, settings_.flavours));
    }
    if (const auto make = fields["make"]; make && make->is(Node::Kind::kMap)) {
      for (const auto& [key, value] : make->Entries()) {
        spec.make.push_back(key.Text() + "=" + value.Text());
      }
    } else if (make) {
      std::ranges::copy(make->Texts(), std::back_inserter(spec.make));
    }
    if (const auto arch = fields["arch"]) spec.architecture = ReadArchitecture(*arch);
    if (fields["auditor"]) spec.audited = fields.Flag("auditor");
    if (const auto image = fields["image"]) {
      if (fields.Flag("auditor")) image->Fail("the auditor cannot be added to an image");
      if (fields["source"] || fields["patches"] || fields["config"] || fields["make"]) {
        image->Fail("an image is built already, so it takes no source, patches, config or make");
      }
      spec = {.source = InForce({Source::Kind::kImage, image->Path()}),
              .architecture = spec.architecture};
    }
    if (const auto scheduler = fields["scheduler"]) {
      const bool none = scheduler->is(Node::Kind::kScalar) && Lower(scheduler->Text()) == "none";
      spec.scheduler = none ? std::nullopt : std::optional(ReadScheduler(*scheduler));
    }
    if (spec.patches.size() + spec.config.size() + spec.make.size() > kMostKernelParts) {
      fields.whole().Fail(
          fmt::format("with those that it is like, this kernel has more than the "
                      "limit of {} series, configs and make variables",
                      kMostKernelParts));
    }
    spec.where = fields.whole().where();
    return spec;
  }

  // What the file says, and the control that follows from it.
  KernelSpec AsWritten(const std::string& name, int depth) {
    const KernelEntry& entry = document_.kernels.at(name);
    const Fields fields = FieldsOf(name);
    if (depth > kDeepestBases) {
      fields.whole().Fail(fmt::format(
          "this kernel is its own base, or past the limit of {} bases of bases", kDeepestBases));
    }
    KernelSpec under{.source = {Source::Kind::kPackage, {}, kDefaultSource}};
    if (const auto like = fields["like"]) {
      under = Resolve(KernelNamed(*like, *entry.kernels), depth);
    } else {
      under = Extended(under, Fields(Value(entry.defaults, {}), "a matrix",
                                     {"source", "config", "make", "arch", "guest", "trials",
                                      "splats", "params", "audit"}));
      under.architecture = settings_.architecture.value_or(under.architecture);
    }
    KernelSpec spec = Extended(under, fields);
    if (const auto base = fields["base"]) {
      spec.control = Lower(base->Text()) == "none" ? "" : KernelNamed(*base, *entry.kernels);
    } else if (name == kSubject) {
      spec.control = kBase;
    } else if (name != kBase &&
               (fields["patches"] || fields["scheduler"] || !under.control.empty())) {
      KernelSpec control = under.control.empty() ? under : Control(under.control, depth);
      const std::vector<fs::path> patches = control.patches;
      control = Extended(control, fields);
      control.patches = patches;
      if (spec.patches == patches) control.scheduler.reset();  // Then that is what is under test.
      control.control.clear();
      spec.control = name + ".base";
      kernels_.emplace(spec.control, control);
    }
    if (name == kBase) spec.control.clear();
    return spec;
  }

  KernelSpec Control(const std::string& name, int depth) {
    return document_.kernels.contains(name) ? Resolve(name, depth + 1) : kernels_.at(name);
  }

  // From the far end of its chain of `like`, so that a long chain takes no deep recursion.
  const KernelSpec& Resolve(const std::string& name, int depth) {
    std::vector<std::string> chain;
    std::set<std::string> seen;
    for (std::string link = name; !resolved_.contains(link);) {
      if (!seen.insert(link).second) FieldsOf(link).whole().Fail("this kernel is like itself");
      chain.push_back(link);
      const auto like = settings_.replaced.contains(link) ? std::nullopt : FieldsOf(link)["like"];
      if (!like) break;
      link = KernelNamed(*like, *document_.kernels.at(link).kernels);
    }
    for (; !chain.empty(); chain.pop_back()) {
      resolved_.emplace(chain.back(), Rebound(chain.back(), depth));
    }
    return resolved_.at(name);
  }

  // Rebinding changes how a kernel is built, never whether it can be blamed.
  KernelSpec Rebound(const std::string& name, int depth) {
    KernelSpec spec =
        settings_.replaced.contains(name) ? settings_.replaced.at(name) : AsWritten(name, depth);
    const std::string control =
        settings_.replaced.contains(name) ? (name == kSubject ? kBase : "") : spec.control;
    if (settings_.rebound.contains(name)) {
      const std::string& other = settings_.rebound.at(name);
      const auto replaced = settings_.replaced.find(other);
      spec = replaced != settings_.replaced.end() ? replaced->second : Unbound(other, name);
      // A splat is the subject's own only if a kernel of the same source and config lacks it.
      if (!control.empty() &&
          (kernels_.contains(spec.control) || document_.kernels.contains(spec.control))) {
        return spec;
      }
    }
    spec.control = control;
    return spec;
  }

  // `other` as it is without the rebinding of `name`, which it may be like.
  KernelSpec Unbound(const std::string& other, const std::string& name) {
    MatrixSettings settings = settings_;
    settings.rebound.erase(name);
    KernelResolver resolver(document_, settings, conditions_, overridden_);
    KernelSpec spec = resolver.AsWritten(other, 0);
    if (resolver.kernels_.contains(spec.control)) {
      const std::string control = name + ".base";
      kernels_[control] = resolver.kernels_.at(std::exchange(spec.control, control));
    }
    return spec;
  }

  const Document& document_;
  const MatrixSettings& settings_;
  SourceConditions& conditions_;
  std::optional<Source> overridden_;  // The one that MatrixSettings::source takes the place of.
  std::map<std::string, KernelSpec> resolved_;
  std::map<std::string, KernelSpec> kernels_;
};

}  // namespace

std::map<std::string, KernelSpec> ResolveKernels(const Document& document,
                                                 const MatrixSettings& settings,
                                                 SourceConditions& conditions) {
  if (!settings.source) return KernelResolver(document, settings, conditions, {}).All();
  const MatrixSettings as_written{settings.workloads, settings.flavours};
  SourceConditions unasked(as_written);
  const Source written = KernelResolver(document, as_written, unasked, {}).All().at(kBase).source;
  return KernelResolver(document, settings, conditions, written).All();
}

Source ParseSource(const std::string& text) { return ReadArgument(text, ReadSource); }

BpfScheduler ParseScheduler(const std::string& text) { return ReadArgument(text, ReadScheduler); }

fs::path FindConfig(const std::string& text, const fs::path& flavours) {
  return ReadArgument(text, [&](const Value& value) { return ReadConfig(value, flavours); });
}

}  // namespace kverdict
