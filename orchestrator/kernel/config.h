// What a recipe asks of Kconfig, and whether it got it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernel/kernel.h"
#include "util/error.h"

namespace kverdict {

struct ConfigOption {
  // Where it comes from decides what it means if Kconfig does not follow it.
  enum class Origin {
    kDefaultFlavour,
    kWholeConfig,
    kPortable,
    kFlavour,
    kEssential,  // What a flavour is named for.
    kUser,
    kAgent
  };
  std::string symbol;  // Without CONFIG_.
  std::string value;   // "n" for one that is not set.
  Location where;
  Origin origin = Origin::kUser;
};

// Throws InputError.
std::vector<ConfigOption> ParseConfig(std::string_view text, const std::string& file);

std::string FormatConfig(const std::vector<ConfigOption>& options);

struct ConfigRequest {
  bool whole = false;  // It stands alone, rather than over tinyconfig.
  // Each symbol once. Of two members of a choice, Kconfig takes the later.
  std::vector<ConfigOption> options;
  std::vector<std::string> notes;
  Architecture architecture = Architecture::kX86;
};

// Throws InputError.
ConfigRequest ReadConfigRequest(const std::vector<ConfigFile>& files,
                                const std::filesystem::path& flavours,
                                Architecture architecture = Architecture::kX86);

// The work of building it, as a multiple of the default flavour's. An estimate.
double RelativeSize(const ConfigRequest& request);

// `first` and then `second`, which wins where both have a symbol.
std::vector<ConfigOption> Overlaid(std::vector<ConfigOption> first,
                                   const std::vector<ConfigOption>& second);

struct Configured {
  std::string text;                    // The final .config.
  std::vector<std::string> undefined;  // Symbols of the request that the tree does not have.
};

// The symbols of the request that `config` does not mention, so that the tree may lack them.
std::vector<std::string> UnmentionedSymbols(const ConfigRequest& request, std::string_view config);

// Returns notes on what a flavour wanted and did not get. Throws InputError if Kconfig dropped an
// option that the user named, that a flavour is named for, or that the agent needs.
std::vector<std::string> AuditConfig(const ConfigRequest& request, const Configured& result);

}  // namespace kverdict
