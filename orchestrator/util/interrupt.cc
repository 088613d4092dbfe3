#include "util/interrupt.h"

#include <atomic>
#include <csignal>

namespace kverdict {
namespace {

std::atomic<bool> interrupt_seen = false;

}  // namespace

void CatchInterrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) { interrupt_seen = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before {};
    sigaction(signal, nullptr, &before);
    const bool under_nohup = signal == SIGHUP && before.sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(signal, &action, nullptr);
  }
}

void ThrowIfInterrupted() {
  if (interrupt_seen) throw Interrupted();
}

}  // namespace kverdict
