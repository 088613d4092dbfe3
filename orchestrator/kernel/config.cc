#include "kernel/config.h"

#include <archive.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>

#include "util/files.h"
#include "util/line_endings.h"
#include "util/text.h"

namespace kverdict {
namespace {

using Origin = ConfigOption::Origin;
using Values = std::map<std::string, std::string>;

constexpr std::size_t kConfigLimit = 4 << 20;
constexpr std::size_t kNamesInNote = 12;
constexpr std::string_view kPrefix = "CONFIG_";

bool IsSymbol(std::string_view name) {
  return !name.empty() &&
         std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) || c == '_'; });
}

// Without its prefix. Some symbols have small letters, so those after a proper prefix are kept.
std::optional<std::string> SymbolNamed(std::string_view name) {
  if (!Lower(name).starts_with(Lower(kPrefix)) || !IsSymbol(name.substr(kPrefix.size()))) {
    return std::nullopt;
  }
  std::string symbol(name.substr(kPrefix.size()));
  if (!name.starts_with(kPrefix)) {
    for (char& c : symbol) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  }
  return symbol;
}

// The symbol that a comment turns off, if any. Kconfig would pass over a near miss in silence.
std::optional<std::string> SymbolTurnedOffBy(std::string_view comment, const Location& where) {
  static const RE2 kExact(R"((?i)#\s*(config_\w+)\s+is\s+not\s+set\b.*)", RE2::Latin1);
  static const RE2 kNearMiss(
      R"(#[^\w#]*((?i:config_)\w+|[A-Z][A-Z0-9_]+)\W+(?i:(?:is\W*)?(?:not|n\W*t|un)[\W_]*set)\W*)",
      RE2::Latin1);
  std::string name;
  if (RE2::FullMatch(comment, kExact, &name)) return SymbolNamed(name);
  if (!RE2::FullMatch(comment, kNearMiss, &name)) return std::nullopt;
  throw InputError(
      where, fmt::format("'{}' would be taken for a comment", InertLine(comment.substr(0, 80))),
      fmt::format("to turn it off, write '# CONFIG_{} is not set'",
                  SymbolNamed(name).value_or(name)));
}

bool IsNumber(std::string_view value) {
  const bool hex = Lower(value).starts_with("0x");
  value.remove_prefix(hex ? 2 : static_cast<std::size_t>(value.starts_with('-')));
  return !value.empty() && std::ranges::all_of(value, [&](unsigned char c) {
    return hex ? std::isxdigit(c) : std::isdigit(c);
  });
}

std::string ParseValue(std::string_view text, const Location& where) {
  if (text.starts_with('"')) {
    for (std::size_t i = 1; i < text.size(); i += text[i] == '\\' ? 2 : 1) {
      if (text[i] != '"') continue;
      const std::string_view rest = Trim(text.substr(i + 1));
      if (rest.empty() || rest.starts_with('#')) return std::string(text.substr(0, i + 1));
      break;
    }
  } else {
    std::string value = Lower(Trim(text.substr(0, text.find('#'))));
    if (value == "y" || value == "m" || value == "n" || IsNumber(value)) return value;
    // Kconfig writes a number that has no default like this.
    if (value.empty() && text.empty()) return value;
  }
  throw InputError(where, fmt::format("'{}' is not a value", InertLine(text.substr(0, 80))),
                   "write y, m, n, a number, or a string in double quotes");
}

// /proc/config.gz and Debian's linux-config packages are compressed.
std::string ReadConfigText(const fs::path& path) {
  std::string bytes = ReadInput(path, kConfigLimit);
  if (!bytes.starts_with("\x1f\x8b") && !bytes.starts_with("\xfd"
                                                           "7zXZ"))
    return bytes;
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(),
                                                                      archive_read_free);
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_filter_xz(reader.get());
  archive_read_support_format_raw(reader.get());
  archive_entry* entry = nullptr;
  std::string text(kConfigLimit + 1, '\0');
  la_ssize_t size = -1;
  if (archive_read_open_memory(reader.get(), bytes.data(), bytes.size()) == ARCHIVE_OK &&
      archive_read_next_header(reader.get(), &entry) == ARCHIVE_OK) {
    size = archive_read_data(reader.get(), text.data(), text.size());
  }
  if (size < 0) throw InputError(Location{path}, "cannot be decompressed");
  if (size == std::ssize(text)) {
    throw InputError(Location{path}, fmt::format("larger than the limit of {} MB once decompressed",
                                                 kConfigLimit >> 20));
  }
  text.resize(size);
  return text;
}

// In our own files, "# Only on: NAME..." governs the rest of its paragraph.
void DropOtherArchitectures(std::string_view text, Architecture architecture,
                            std::vector<ConfigOption>& options) {
  constexpr std::string_view kOnlyOn = "# Only on:";
  std::vector<bool> foreign = {false};  // By line.
  for (const std::string_view line : Lines(text)) {
    foreign.push_back(line.starts_with(kOnlyOn)
                          ? std::ranges::count(Words(line), ToString(architecture)) == 0
                          : foreign.back() && !Trim(line).empty());
  }
  std::erase_if(options, [&](const ConfigOption& option) { return foreign.at(option.where.line); });
}

std::vector<ConfigOption> ReadOptions(const fs::path& path, Origin origin,
                                      Architecture architecture) {
  const std::string text = ReadConfigText(path);
  std::vector<ConfigOption> options = ParseConfig(text, path);
  if (origin != Origin::kUser) DropOtherArchitectures(text, architecture, options);
  for (ConfigOption& option : options) {
    const bool essential =
        origin == Origin::kFlavour && text.find(fmt::format("\n# Essential: {}{}\n", kPrefix,
                                                            option.symbol)) != std::string::npos;
    option.origin = essential ? Origin::kEssential : origin;
  }
  return options;
}

Values ValuesOf(const std::vector<ConfigOption>& options) {
  Values values;
  for (const ConfigOption& option : options) values[option.symbol] = option.value;
  return values;
}

std::string ValueIn(const Values& values, const std::string& symbol) {
  const auto found = values.find(symbol);
  return found == values.end() ? "n" : found->second;
}

std::string Spelled(const ConfigOption& option) {
  return fmt::format("{}{}={}", kPrefix, option.symbol, InertLine(option.value));
}

void NoteNames(std::vector<std::string>& notes, std::string_view what,
               std::vector<std::string> names, std::size_t limit = kNamesInNote) {
  if (names.empty()) return;
  const std::size_t more = names.size() - std::min(names.size(), limit);
  names.resize(names.size() - more);
  notes.push_back(fmt::format("{}: {}{}", what, fmt::join(names, ", "),
                              more > 0 ? fmt::format(" and {} more", more) : ""));
}

// These symbols have no prompt, so only Kconfig writes them.
bool IsWholeConfig(const Values& values) {
  return values.contains("CC_VERSION_TEXT") || values.contains("HAVE_PERF_EVENTS");
}

void StartFromWholeConfig(ConfigRequest& request, std::vector<ConfigOption> options,
                          const fs::path& file, const fs::path& flavours) {
  const Values values = ValuesOf(options);
  if (ValueIn(values, NamesOf(request.architecture).symbol) != "y") {
    throw InputError(Location{file},
                     "is a config for another architecture than " + ToString(request.architecture),
                     "name its architecture with --arch, or with the key 'arch'");
  }
  for (ConfigOption& option : options) option.origin = Origin::kWholeConfig;
  std::vector<ConfigOption> changes =
      ReadOptions(flavours / "portable.config", Origin::kPortable, request.architecture);
  std::erase_if(changes, [&](const ConfigOption& option) {
    return !values.contains(option.symbol) || values.at(option.symbol) == option.value;
  });
  request.whole = true;
  request.options = Overlaid(std::move(options), changes);
}

void AddAgent(ConfigRequest& request, const fs::path& flavours) {
  const std::vector<ConfigOption> agent =
      ReadOptions(flavours / "agent.config", Origin::kAgent, request.architecture);
  const Values needed = ValuesOf(agent);
  std::vector<std::string> portable;
  for (const ConfigOption& option : request.options) {
    if (option.origin == Origin::kPortable) portable.push_back(Spelled(option));
    const auto need = needed.find(option.symbol);
    if (option.origin == Origin::kUser && need != needed.end() && need->second != option.value &&
        option.value != "m") {
      throw InputError(option.where, fmt::format("{} cannot be had: the agent needs it to be {}",
                                                 Spelled(option), need->second));
    }
  }
  if (request.whole) {
    const Values values = ValuesOf(request.options);
    std::vector<std::string> added;
    for (const ConfigOption& option : agent) {
      if (ValueIn(values, option.symbol) != option.value) added.push_back(Spelled(option));
    }
    NoteNames(request.notes, "added for the agent", added, added.size());
    NoteNames(request.notes, "changed so that it builds here", portable, portable.size());
  }
  request.options = Overlaid(std::move(request.options), agent);
}

// From 6.13 on PREEMPT_RT is set beside one of the others, so it comes first.
constexpr std::array<const char*, 5> kPreemptionModels = {"PREEMPT_RT", "PREEMPT", "PREEMPT_LAZY",
                                                          "PREEMPT_VOLUNTARY", "PREEMPT_NONE"};

bool IsPreemptionModel(const ConfigOption& option) {
  return option.value == "y" && std::ranges::count(kPreemptionModels, option.symbol) > 0;
}

// Several models may be asked for, and Kconfig takes the last that the tree offers.
void NotePreemptionModel(const ConfigRequest& request, const Values& values,
                         std::vector<std::string>& notes) {
  const auto wanted =
      std::find_if(request.options.rbegin(), request.options.rend(), IsPreemptionModel);
  const auto* got = std::ranges::find_if(
      kPreemptionModels, [&](const char* model) { return ValueIn(values, model) == "y"; });
  if (wanted == request.options.rend() || ValueIn(values, wanted->symbol) == "y" ||
      got == kPreemptionModels.end()) {
    return;
  }
  notes.push_back(fmt::format("the preemption model is {}, since this source does not offer {}",
                              *got, wanted->symbol));
}

}  // namespace

std::vector<ConfigOption> ParseConfig(std::string_view text, const std::string& file) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(Location{file}, "is binary or UTF-16", "save it as UTF-8");
  }
  std::vector<ConfigOption> options;
  Location where{file};
  RefuseCarriageReturnsAlone(text, where);
  for (const std::string_view untrimmed : Lines(WithoutByteOrderMark(text))) {
    ++where.line;
    const std::string_view line = Trim(untrimmed);
    if (line.empty()) continue;
    if (line.starts_with('#')) {
      if (const auto symbol = SymbolTurnedOffBy(line, where))
        options.push_back({*symbol, "n", where});
      continue;
    }
    const std::size_t equals = line.find('=');
    const std::optional<std::string> symbol = SymbolNamed(Trim(line.substr(0, equals)));
    if (equals == std::string_view::npos || !symbol) {
      throw InputError(where, fmt::format("'{}' is not an option", InertLine(line.substr(0, 80))),
                       "write CONFIG_NAME=VALUE or '# CONFIG_NAME is not set'");
    }
    options.push_back({*symbol, ParseValue(Trim(line.substr(equals + 1)), where), where});
  }
  return options;
}

std::string FormatConfig(const std::vector<ConfigOption>& options) {
  std::string text;
  for (const ConfigOption& option : options) {
    text += option.value == "n" ? fmt::format("# {}{} is not set\n", kPrefix, option.symbol)
                                : fmt::format("{}{}={}\n", kPrefix, option.symbol, option.value);
  }
  return text;
}

std::vector<ConfigOption> Overlaid(std::vector<ConfigOption> first,
                                   const std::vector<ConfigOption>& second) {
  first.insert(first.end(), second.begin(), second.end());
  std::map<std::string, std::size_t> last;
  for (std::size_t i = 0; i < first.size(); ++i) last[first[i].symbol] = i;
  std::vector<ConfigOption> merged;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (last[first[i].symbol] == i) merged.push_back(std::move(first[i]));
  }
  return merged;
}

ConfigRequest ReadConfigRequest(const std::vector<ConfigFile>& files, const fs::path& flavours,
                                Architecture architecture) {
  const fs::path server = flavours / "server.config";
  ConfigRequest request{.options = ReadOptions(server, Origin::kDefaultFlavour, architecture),
                        .architecture = architecture};
  for (const ConfigFile& file : files) {
    std::error_code missing;
    Origin origin = file.shipped ? Origin::kFlavour : Origin::kUser;
    if (fs::equivalent(file.path, server, missing)) origin = Origin::kDefaultFlavour;
    std::vector<ConfigOption> options = ReadOptions(file.path, origin, architecture);
    if (!IsWholeConfig(ValuesOf(options))) {
      request.options = Overlaid(std::move(request.options), options);
    } else if (&file == &files.front()) {
      StartFromWholeConfig(request, std::move(options), file.path, flavours);
    } else {
      throw InputError(Location{file.path}, "is a whole .config, and would undo what precedes it",
                       "name it first");
    }
  }
  AddAgent(request, flavours);
  return request;
}

double RelativeSize(const ConfigRequest& request) {
  // The =y lines of the default flavour's final .config, on 6.12. Modules are not built.
  constexpr double kDefaultOptions = 628;
  const auto added = std::ranges::count_if(request.options, [&](const ConfigOption& option) {
    return option.value == "y" && option.origin != Origin::kDefaultFlavour &&
           (request.whole || option.origin != Origin::kAgent);
  });
  return static_cast<double>(added) / kDefaultOptions + (request.whole ? 0 : 1);
}

std::vector<std::string> UnmentionedSymbols(const ConfigRequest& request, std::string_view config) {
  const Values values = ValuesOf(ParseConfig(config, ".config"));
  std::vector<std::string> symbols;
  for (const ConfigOption& option : request.options) {
    if (!values.contains(option.symbol)) symbols.push_back(option.symbol);
  }
  std::ranges::sort(symbols);
  return symbols;
}

std::vector<std::string> AuditConfig(const ConfigRequest& request, const Configured& result) {
  const Values values = ValuesOf(ParseConfig(result.text, ".config"));
  std::vector<std::string> lacking, displaced, lost, modules, errors, unfit;
  for (const ConfigOption& option : request.options) {
    const std::string got = ValueIn(values, option.symbol);
    const bool undefined = std::ranges::binary_search(result.undefined, option.symbol);
    const std::string place = ToString(option.where) + ": " + Spelled(option);
    if (undefined && option.origin == Origin::kUser) {
      errors.push_back(place + " names an option that this source does not define");
    } else if (got == option.value || (option.value == "m" && got == "y")) {
      if (got == "m" && option.origin == Origin::kUser) modules.push_back(Spelled(option));
    } else if (option.origin == Origin::kWholeConfig || option.origin == Origin::kPortable) {
      if (option.value == "y") lost.push_back(Spelled(option));
    } else if (option.origin == Origin::kEssential) {
      unfit.push_back(fmt::format(
          "{} cannot be had with this source and config, and the flavour {} is nothing without it",
          place, fs::path(option.where.file).stem().string()));
    } else if (option.origin == Origin::kDefaultFlavour || option.origin == Origin::kFlavour) {
      // A fragment that picks another HZ, say, need not spell out all that this displaces.
      if (!IsPreemptionModel(option)) (undefined ? lacking : displaced).push_back(Spelled(option));
    } else if (undefined) {
      lacking.push_back(Spelled(option));
    } else {
      errors.push_back(fmt::format("{} was dropped by Kconfig, which {}", place,
                                   got == "n" ? "left it off" : "made it " + InertLine(got)));
    }
  }
  if (!unfit.empty()) {
    throw InputError(fmt::format("{}", fmt::join(unfit, "\n")), "choose another source or flavour");
  }
  if (!errors.empty()) {
    throw InputError(fmt::format("{}", fmt::join(errors, "\n")),
                     "check its spelling, what it depends on and what selects it: "
                     "'make menuconfig' shows them under '/'");
  }
  std::vector<std::string> notes = request.notes;
  NotePreemptionModel(request, values, notes);
  NoteNames(notes, "not defined in this source", lacking);
  NoteNames(notes, "wanted by a flavour, but not on offer with this source and config", displaced);
  NoteNames(notes, "in the .config, but not kept by Kconfig with this source and compiler", lost);
  NoteNames(notes, "missing from the guest, since modules are not built", modules);
  if (request.whole && ValueIn(values, "MODULES") == "y") {
    notes.emplace_back("modules are not built: the guest has only what is =y");
  }
  return notes;
}

}  // namespace kverdict
