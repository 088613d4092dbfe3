#include "vm/port.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>

#include "util/error.h"

namespace kverdict {

std::filesystem::path PathOf(const Fd& fd) {
  return fmt::format("/proc/{}/fd/{}", getpid(), fd.get());
}

Port::Port(std::filesystem::path destination, std::size_t limit)
    : destination_(std::move(destination)),
      limit_(limit),
      memory_(memfd_create("kverdict-port", MFD_CLOEXEC)) {
  if (!memory_) ThrowErrno("cannot make a buffer for a serial port");
  file_ = Fd(open(destination_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file_) ThrowErrno("cannot write " + destination_.string());
}

std::string Port::Drain() {
  struct stat status {};
  if (fstat(memory_.get(), &status) < 0) ThrowErrno("cannot read a serial port");
  const auto size = static_cast<std::size_t>(status.st_size);
  flooded_ = size > limit_;
  std::string bytes(std::clamp(size, saved_, limit_) - saved_, '\0');
  const ssize_t got = pread(memory_.get(), bytes.data(), bytes.size(), static_cast<off_t>(saved_));
  if (got < 0) ThrowErrno("cannot read a serial port");
  bytes.resize(got);
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t written = write(file_.get(), rest.data(), rest.size());
    if (written < 0) ThrowErrno("cannot write " + destination_.string());
    rest.remove_prefix(written);
  }
  saved_ += bytes.size();
  return bytes;
}

}  // namespace kverdict
