#include "weft/runtime/scheduler/timer_queue.h"

#include <array>
#include <map>
#include <random>

#include <gtest/gtest.h>

namespace weft::detail {
namespace {

TEST(TimerQueue, AgreesWithAMap) {
  std::mt19937_64 random(1);
  TimerQueue queue;
  std::array<Timer, 64> timers;
  std::map<Timer*, Clock::time_point> armed;
  Clock::time_point now;
  const auto some_time = [&] { return Clock::duration(random() >> (24 + random() % 40)); };
  const auto earliest = [&] {
    Clock::time_point time = Clock::time_point::max();
    for (const auto& [timer, deadline] : armed) time = std::min(time, deadline);
    return time;
  };

  for (int round = 0; round < 20'000; ++round) {
    Timer& timer = timers[random() % timers.size()];
    if (armed.erase(&timer) != 0) {
      queue.cancel(timer);
    } else {
      queue.arm(timer, armed[&timer] = now + some_time());
    }
    ASSERT_EQ(queue.empty(), armed.empty());
    ASSERT_LE(queue.next_deadline().time(), earliest());
    if (round % 8 != 0) continue;
    now += some_time();
    while (Timer* due = queue.take_due(now)) {
      ASSERT_EQ(armed.at(due), earliest());
      ASSERT_LE(armed.at(due), now);
      armed.erase(due);
    }
    ASSERT_GT(queue.next_deadline().time(), now);
  }
}

}  // namespace
}  // namespace weft::detail
