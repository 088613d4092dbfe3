#include "util/parallel.h"

#include <atomic>
#include <future>
#include <vector>

namespace kverdict {

void InParallel(std::size_t count, int threads, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(std::min<std::size_t>(threads, count));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      try {
        for (std::size_t i = 0; (i = next++) < count;) work(i);
      } catch (...) {
        next = count;
        throw;
      }
    });
  }
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace kverdict
