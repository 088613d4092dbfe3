#include "util/ordered_pool.h"

#include <gmock/gmock.h>

#include <latch>
#include <stdexcept>

namespace kverdict {
namespace {

TEST(OrderedPool, ConcludesInOrderWhateverEndsFirst) {
  std::latch others_ran(2);
  std::string order;
  OrderedPool pool(2);
  const auto submit = [&](char name, OrderedPool::Place place) {
    pool.Submit(
        [&, name] {
          name == 'a' ? others_ran.wait() : others_ran.count_down();
          return OrderedPool::Conclusion([&, name] { order += name; });
        },
        place);
  };
  submit('a', OrderedPool::Place::kLast);
  submit('b', OrderedPool::Place::kLast);
  submit('c', OrderedPool::Place::kFirst);
  while (pool.ConcludeNext()) continue;
  EXPECT_EQ(order, "cab");
}

TEST(OrderedPool, ThrowsWhatTheWorkThrew) {
  OrderedPool pool(1);
  pool.Submit([]() -> OrderedPool::Conclusion { throw std::domain_error("no"); });
  EXPECT_THROW(pool.ConcludeNext(), std::domain_error);
}

}  // namespace
}  // namespace kverdict
