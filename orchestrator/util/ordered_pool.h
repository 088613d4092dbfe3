// Work on several threads whose results are taken up in a fixed order, so that what follows from
// them does not depend on the number of threads.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace kverdict {

// For use from one thread. Its destructor drops the work that has not begun, and awaits the rest.
class OrderedPool {
 public:
  using Conclusion = std::function<void()>;
  enum class Place { kLast, kFirst };

  explicit OrderedPool(int threads);
  ~OrderedPool();

  // `work` runs on any thread, and what it returns runs in ConcludeNext().
  void Submit(std::function<Conclusion()> work, Place place = Place::kLast);

  // Waits for the first piece of work, and throws what that threw. False if there is none.
  bool ConcludeNext();

 private:
  void Serve(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::deque<std::packaged_task<Conclusion()>> waiting_;
  std::deque<std::future<Conclusion>> unconcluded_;
  std::vector<std::jthread> threads_;
};

}  // namespace kverdict
