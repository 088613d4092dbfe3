// A quilt series file: the user's own word on which patches apply, and in what order.
#pragma once

#include <filesystem>
#include <string_view>

#include "series/choose.h"
#include "series/unpack.h"

namespace kverdict {

// By its name, or because its first entry is a file beside it.
bool IsQuiltList(const std::filesystem::path& file, std::string_view text);

// `text` is what `file` holds. Throws InputError.
Chosen ReadQuilt(const std::filesystem::path& file, std::string_view text, Unpacker& unpacker);

}  // namespace kverdict
