#include "weft/runtime/scheduler/restraint.h"

#include <gtest/gtest.h>

namespace weft::detail {
namespace {

using namespace std::chrono_literals;

class Thief : public testing::Test {
 protected:
  // Returns for how long it then holds back.
  Clock::duration steal(Clock::duration work, std::uint64_t uses) {
    restraint.note_theft(now, shared_uses);
    restraint.note_idleness(now += work, shared_uses += uses);
    const Clock::time_point start = now;
    while (restraint.holds_back(now)) now += 1us;
    return now - start;
  }

  Restraint restraint;
  Clock::time_point now;
  std::uint64_t shared_uses = 0;
};

TEST_F(Thief, GoesOnWhileStealingPays) {
  EXPECT_EQ(steal(100us, 0), 0s);
  EXPECT_EQ(steal(10ms, 1000), 0s);
}

TEST_F(Thief, WaitsEverLongerAfterTinyOrContendedWorkButNotForEver) {
  const Clock::duration first = steal(1us, 0);
  EXPECT_GT(first, 0s);
  EXPECT_EQ(steal(1ms, 20'000), 2 * first);
  for (int i = 0; i < 20; ++i) steal(1us, 0);
  EXPECT_EQ(steal(1us, 0), 8ms);
  EXPECT_EQ(steal(1ms, 0), 0s);
}

}  // namespace
}  // namespace weft::detail
