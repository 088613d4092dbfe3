#include "util/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <limits>
#include <optional>

#include "util/error.h"
#include "util/fd.h"

namespace kverdict {
namespace {

// Stops just past `limit`. Leaves the cause of a failure in `error`.
std::optional<std::string> ReadUpTo(const fs::path& path, std::uintmax_t limit, int& error) {
  const Fd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string content;
  std::array<char, 65536> buffer;
  while (fd && content.size() <= limit) {
    const ssize_t count = read(fd.get(), buffer.data(), buffer.size());
    if (count == 0) return content;
    if (count < 0 && errno != EINTR) break;
    if (count > 0) content.append(buffer.data(), count);
  }
  if (content.size() > limit) return content;
  error = errno;
  return std::nullopt;
}

bool WriteAll(int fd, std::string_view content) {
  while (!content.empty()) {
    const ssize_t count = write(fd, content.data(), content.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) content.remove_prefix(count);
  }
  return true;
}

void MakeFolders(const fs::path& folder) {
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) throw HostError(fmt::format("cannot make {}: {}", folder.string(), error.message()));
}

void OpenUp(const fs::path& folder) {
  std::error_code ignored;
  fs::permissions(folder, fs::perms::owner_all, fs::perm_options::add, ignored);
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (fs::is_directory(entry.symlink_status(ignored))) OpenUp(entry.path());
  }
}

}  // namespace

std::string ReadFile(const fs::path& path) {
  int error = 0;
  auto content = ReadUpTo(path, std::numeric_limits<std::uintmax_t>::max(), error);
  errno = error;
  if (!content) ThrowErrno("cannot read " + path.string());
  return std::move(*content);
}

std::string ReadInput(const fs::path& path, std::uintmax_t limit) {
  int error = 0;
  auto content = ReadUpTo(path, limit, error);
  const Location where{path.string()};
  if (!content) throw InputError(where, "cannot read: " + std::generic_category().message(error));
  if (content->size() > limit) {
    throw InputError(where, fmt::format("larger than the limit of {} MB", limit >> 20));
  }
  return std::move(*content);
}

void WriteFileAtomically(const fs::path& path, std::string_view content) {
  MakeFolders(path.parent_path());
  const std::string partial = fmt::format("{}.{}.partial", path.string(), gettid());
  const Fd fd(open(partial.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (fd && WriteAll(fd.get(), content) && rename(partial.c_str(), path.c_str()) == 0) return;
  const int error = errno;
  unlink(partial.c_str());
  errno = error;
  ThrowErrno("cannot write " + path.string());
}

void RemoveTree(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error) return;
  OpenUp(path);
  fs::remove_all(path, error);
  if (error) throw HostError(fmt::format("cannot remove {}: {}", path.string(), error.message()));
}

TempDir::TempDir(const fs::path& parent, std::string_view prefix) {
  MakeFolders(parent);
  std::string name = (parent / prefix).string() + "XXXXXX";
  if (mkdtemp(name.data()) == nullptr) ThrowErrno("cannot make a folder in " + parent.string());
  path_ = name;
}

TempDir::~TempDir() {
  try {
    if (!path_.empty()) RemoveTree(path_);
  } catch (const HostError&) {
    // Litter is no reason to hide the result, or the error that is unwinding.
  }
}

void TempDir::Publish(const fs::path& destination) {
  MakeFolders(destination.parent_path());
  // mkdtemp made it private; once published it is as open as the folder that holds it.
  fs::permissions(path_, fs::status(fs::absolute(destination).parent_path()).permissions());
  if (rename(path_.c_str(), destination.c_str()) != 0) {
    ThrowErrno("cannot move a finished folder to " + destination.string());
  }
  path_.clear();
}

}  // namespace kverdict
