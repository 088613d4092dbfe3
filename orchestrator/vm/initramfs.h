// The only file system that a guest has.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "target/architecture.h"

namespace kverdict {

// Keys are absolute paths in the guest.
struct GuestFiles {
  std::map<std::string, std::filesystem::path> copies;  // A host file, or a folder with all in it.
  std::map<std::string, std::string> texts;
  std::map<std::string, std::string> links;
  Architecture architecture = Architecture::kX86;
};

// Adds a host program at `guest_path`, with the loader and libraries that it needs.
// Throws InputError if it is for another architecture or a library is missing.
void AddProgram(GuestFiles& files, const std::string& guest_path,
                const std::filesystem::path& program);

// Adds busybox, and a link in /bin for each of its commands whose name is still free.
void AddShell(GuestFiles& files, const std::filesystem::path& cache);

// The same content gives the same bytes, whatever the files' times and owners.
void WriteInitramfs(const GuestFiles& files, const std::filesystem::path& archive);

}  // namespace kverdict
