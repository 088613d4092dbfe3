#include "util/ordered_pool.h"

namespace kverdict {

OrderedPool::OrderedPool(int threads) {
  while (std::ssize(threads_) < threads)
    threads_.emplace_back([this](const std::stop_token& stop) { Serve(stop); });
}

OrderedPool::~OrderedPool() {
  const std::lock_guard lock(mutex_);
  waiting_.clear();
}

void OrderedPool::Submit(std::function<Conclusion()> work, Place place) {
  std::packaged_task<Conclusion()> task(std::move(work));
  const bool first = place == Place::kFirst;
  unconcluded_.insert(first ? unconcluded_.begin() : unconcluded_.end(), task.get_future());
  const std::lock_guard lock(mutex_);
  waiting_.insert(first ? waiting_.begin() : waiting_.end(), std::move(task));
  submitted_.notify_one();
}

bool OrderedPool::ConcludeNext() {
  if (unconcluded_.empty()) return false;
  std::future<Conclusion> next = std::move(unconcluded_.front());
  unconcluded_.pop_front();
  next.get()();
  return true;
}

void OrderedPool::Serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (submitted_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
    std::packaged_task<Conclusion()> task = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    task();
    lock.lock();
  }
}

}  // namespace kverdict
