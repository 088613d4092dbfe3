// From a series' files to their text.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace kverdict {

// Holds all the files of one series to one limit on size.
class Unpacker {
 public:
  // Decompressed, without a byte order mark, and never blank. Both throw InputError.
  std::string File(const std::filesystem::path& path);
  std::string StandardInput();

 private:
  std::string Unpack(const std::string& bytes, const std::string& name);

  std::size_t total_ = 0;
};

inline constexpr const char* kStandardInput = "standard input";

}  // namespace kverdict
