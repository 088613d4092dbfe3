// The commits of a git range, as a series.
#pragma once

#include <filesystem>
#include <string>

#include "series/series.h"

namespace kverdict {

// By its spelling: A..B, COMMIT^! or COMMIT^-.
bool LooksLikeRange(const std::string& name);

// The first commit's parent is the base. Throws InputError.
Series ReadRange(const std::string& range, const std::filesystem::path& directory);

}  // namespace kverdict
