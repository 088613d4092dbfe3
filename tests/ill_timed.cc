// Preloaded into QEMU, it acts the unluckiest host: the main loop wakes late, and gets the core
// just as a vCPU leaves guest code.

#include <dlfcn.h>
#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace {

std::atomic<bool> main_loop_is_late;

void Nap() { std::this_thread::sleep_for(std::chrono::microseconds(100)); }

}  // namespace

extern "C" int ppoll(pollfd* fds, nfds_t nfds, const timespec* timeout, const sigset_t* ss) {
  static const auto real = reinterpret_cast<decltype(&ppoll)>(dlsym(RTLD_NEXT, "ppoll"));
  const int ready = real(fds, nfds, timeout, ss);
  if (ready > 0 && gettid() == getpid()) {
    main_loop_is_late = true;
    for (int naps = 0; main_loop_is_late && naps < 3; ++naps) Nap();
    main_loop_is_late = false;
  }
  return ready;
}

// siglongjmp in a fortified build, by which a vCPU leaves guest code.
extern "C" void LeaveGuestCode(void* place, int value) asm("__longjmp_chk");
void LeaveGuestCode(void* place, int value) {
  static const auto real =
      reinterpret_cast<decltype(&LeaveGuestCode)>(dlsym(RTLD_NEXT, "__longjmp_chk"));
  // Not at every exit, or those for device accesses would let it in before any HLT.
  static int exits = 0;
  if (++exits % 7 == 0 && main_loop_is_late.exchange(false)) {
    for (int naps = 0; naps < 2; ++naps) Nap();
  }
  real(place, value);
}
