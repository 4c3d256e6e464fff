#include "weft/props/property.h"

namespace weft::suites {
namespace {

// The idle worker gives up its watch after some hundreds of microseconds, so for some delay the
// spawn comes just as it does. If neither notices the other, the spinning never ends.
WEFT_PROPERTY(Stealing, NoticesATaskQueuedAtAnyMoment, (std::uint16_t delay), .workers = 2,
              .runs = 2000, .grain = Grain::internals, .step_limit = 100'000) {
  const Clock::time_point end = Clock::now() + std::chrono::microseconds(300 + delay % 200);
  Atomic<bool> has_run;
  while (Clock::now() < end) has_run.load();
  const Fiber<> task = spawn([&] { has_run.store(true); }).value();
  while (!has_run.load()) {
  }
  EXPECT_TRUE(task.join());
}

}  // namespace
}  // namespace weft::suites
