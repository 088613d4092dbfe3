// Content digests, as 64 hexadecimal digits.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace kverdict {

std::string Sha256(std::string_view bytes);

// Throws HostError if the file cannot be read.
std::string Sha256OfFile(const std::filesystem::path& path);

// Of a list: moving bytes from one part to the next changes the digest.
std::string Sha256OfParts(const std::vector<std::string>& parts);

}  // namespace kverdict
