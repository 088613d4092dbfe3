// Reading and writing whole files, and temporary folders.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace kverdict {

namespace fs = std::filesystem;

// A file of ours or of the host's. Throws HostError.
std::string ReadFile(const fs::path& path);

// A file that the user named, as bytes. Throws InputError, also as soon as it passes `limit` bytes.
std::string ReadInput(const fs::path& path, std::uintmax_t limit);

// Readers see the old content or the new, never a part. Makes missing folders. Throws HostError.
void WriteFileAtomically(const fs::path& path, std::string_view content);

// Removes a tree, even one with folders that deny access, as overlay file systems leave them.
void RemoveTree(const fs::path& path);

// A new, empty folder, removed with all that it holds unless it was published.
class TempDir {
 public:
  explicit TempDir(const fs::path& parent = fs::temp_directory_path(),
                   std::string_view prefix = "kverdict-");
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const fs::path& path() const { return path_; }

  // Renames the folder to `destination`, which must not hold anything: it appears whole.
  void Publish(const fs::path& destination);

 private:
  fs::path path_;
};

}  // namespace kverdict
