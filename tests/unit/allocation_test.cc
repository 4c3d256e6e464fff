#include "weft/runtime/isolate.h"
#include "weft/tests/support/allocator.h"
#include "weft/tests/support/matchers.h"

namespace weft {
namespace {

struct Countdown {
  Next on(int left) {
    if (left == 0) return finished->close(), done;
    return set_timer(*this, Clock::now(), left - 1) ? wait_message : crash("no timer");
  }

  Channel<int>* finished;
};

TEST(Isolates, NeverCallTheAllocatorAfterBoot) {
  SKIP_WITHOUT_IO_URING();
  Runtime runtime({.workers = 2, .longest_slice = {}});  // Its watchdog allocates.
  ASSERT_TRUE(boot(runtime, std::move(IsolateSpec().add<Countdown>())));
  const auto count_down_on = [](unsigned shard) {
    Channel<int> finished(0);
    const long before = allocations_so_far();
    spawn_isolate_on(shard, Countdown{&finished})->send(3).value();
    std::ignore = finished.recv();
    return allocations_so_far() - before;
  };
  EXPECT_TRUE(runtime.run([&] {
    count_down_on(1);  // Its thread has started by then.
    for (unsigned i = 0; i < 200; ++i) EXPECT_EQ(count_down_on(i % 2), 0);
  }));
}

}  // namespace
}  // namespace weft
