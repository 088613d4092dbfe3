// File names as diffs write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace kverdict {

using PathPair = std::pair<std::string, std::string>;

// Git's C-style quoting, where the name needs it.
std::string QuotePath(std::string_view path);

// The name that follows "--- " or "rename from ", without its quotes or timestamp.
std::string NameIn(std::string_view field);

// The two names that follow "diff --git ". Nothing where spaces make that ambiguous.
std::optional<PathPair> NamesInGitHeader(std::string_view field);

// How many leading folders the diff's maker put before the top of the tree: 0 or 1.
int PrefixDepth(const PathPair& names);

// Empty if `name` has too few folders.
std::string WithoutFolders(std::string_view name, int count);

// Absolute, or with a ".." in it.
bool LeavesTree(std::string_view path);

// In git's own folder, where a patch could plant a hook.
bool EntersGitFolder(std::string_view path);

bool LinkLeavesTree(std::string_view link, std::string_view target);

}  // namespace kverdict
