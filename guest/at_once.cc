#include "guest/at_once.h"

#include <latch>
#include <thread>
#include <vector>

#include "guest/clock.h"
#include "guest/scheduling.h"

namespace kverdict::guest {

void AtOnce(std::size_t count, const std::function<void(std::size_t)>& work) {
  // Enough for all to be woken, and to go to sleep on a timer.
  constexpr Nanos kLead = std::chrono::milliseconds(1);
  const std::vector<int> cpus = CpusOf(0);
  std::latch ready(static_cast<std::ptrdiff_t>(count)), go(1);
  Nanos start{};
  std::vector<std::jthread> threads;
  for (std::size_t i = 0; i < count; ++i) {
    threads.emplace_back([&, i] {
      // If the kernel refuses, the thread runs wherever it can.
      SetScheduling(0, {.policy = Policy::kFifo, .priority = 99, .cpus = {cpus[i % cpus.size()]}});
      ready.count_down();
      go.wait();
      std::this_thread::sleep_for(start - Now());
      work(i);
    });
  }
  ready.wait();
  start = Now() + kLead;
  go.count_down();
}

}  // namespace kverdict::guest
