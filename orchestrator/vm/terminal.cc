#include "vm/terminal.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>

#include <array>
#include <cstdio>

#include "util/error.h"
#include "util/interrupt.h"
#include "vm/port.h"

namespace kverdict {
namespace {

constexpr char kEscapeKey = 0x1d;

std::string ReadWaiting(int fd) {
  pollfd input{.fd = fd, .events = POLLIN};
  std::array<char, 4096> buffer{};
  const ssize_t got = poll(&input, 1, 0) > 0 ? read(fd, buffer.data(), buffer.size()) : 0;
  return {buffer.data(), got > 0 ? static_cast<std::size_t>(got) : 0};
}

}  // namespace

Terminal::Terminal() {
  termios raw{};
  cfmakeraw(&raw);
  int ours = -1;
  int theirs = -1;
  if (openpty(&ours, &theirs, nullptr, &raw, nullptr) < 0) ThrowErrno("cannot open a terminal");
  ours_ = Fd(ours);
  theirs_ = Fd(theirs);
  fcntl(ours, F_SETFL, O_NONBLOCK);
  device_ = PathOf(theirs_);

  termios user{};
  if (tcgetattr(STDIN_FILENO, &user) == 0) {
    saved_ = user;
    cfmakeraw(&user);
    tcsetattr(STDIN_FILENO, TCSANOW, &user);
  }
}

Terminal::~Terminal() {
  if (saved_) tcsetattr(STDIN_FILENO, TCSANOW, &*saved_);
}

void Terminal::Relay() {
  for (std::string shown; !(shown = ReadWaiting(ours_.get())).empty();) {
    std::fwrite(shown.data(), 1, shown.size(), stdout);
    std::fflush(stdout);
    // The kernel discards input as it sets the port up, so piped commands wait for a prompt.
    listening_ = listening_ || shown.find("# ") != std::string::npos;
  }
  const std::string keys = ReadWaiting(STDIN_FILENO);
  if (saved_ && keys.find(kEscapeKey) != std::string::npos) throw Interrupted();
  typed_ += keys;
  if (!saved_ && !listening_) return;
  const ssize_t written = write(ours_.get(), typed_.data(), typed_.size());
  if (written > 0) typed_.erase(0, written);
}

}  // namespace kverdict
