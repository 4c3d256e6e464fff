#include "weft/examples/round_robin/scheduler.h"

#include <stdexcept>

#include <gtest/gtest.h>

namespace round_robin {
namespace {

TEST(RoundRobin, TasksTakeTurns) {
  std::string turns;
  Scheduler scheduler;
  for (const std::string_view word : {"abc", "1", "xy"}) {
    ASSERT_TRUE(scheduler.spawn([&turns, word](weft::LocalParker& parker) {
      for (const char letter : word) {
        turns += letter;
        if (!yield(parker)) return;
      }
    }));
  }
  scheduler.run();
  EXPECT_EQ(turns, "a1xbyc");
}

TEST(RoundRobin, RethrowsAndCancelsWhatIsLeft) {
  weft::Result<> parked;
  {
    Scheduler scheduler;
    ASSERT_TRUE(scheduler.spawn([&](weft::LocalParker& parker) { parked = yield(parker); }));
    ASSERT_TRUE(scheduler.spawn([](weft::LocalParker&) { throw std::range_error("task"); }));
    EXPECT_THROW(scheduler.run(), std::range_error);
  }
  EXPECT_TRUE(!parked && parked.error() == weft::Error::cancelled);
}

}  // namespace
}  // namespace round_robin
