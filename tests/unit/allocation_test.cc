#include "weft/examples/echo/echo.h"
#include "weft/tests/support/allocator.h"
#include "weft/tests/support/matchers.h"

namespace weft {
namespace {

struct Tick {
  using Reply = int;
};

struct Ticker {
  void on(Call<Tick> call) { call.reply(--left); }
  static Next on(const std::array<char, 500>& /*large*/) { return done; }
  int left = 3;
};

// It spawns, monitors, calls, sends, sets timers and uses scratch memory.
struct Countdown {
  void on(int /*number*/) {
    if (!counter) monitor(*this, counter = spawn_isolate(Ticker()).value()).value();
    counter.call(*this, Tick(), std::chrono::hours(1)).value();
  }
  void on(const Reply<Tick>& reply) {
    if (reply.result == 0) return counter.send(*scratch<std::array<char, 500>>()).value();
    set_timer(*this, Clock::now(), 0).value();
  }
  Next on(const Ended& /*ended*/) const { return finished->set(), done; }

  Event* finished;
  Handle<Ticker> counter;
};

template <class Main>
void run_on_two_shards(IsolateSpec spec, Main main) {
  SKIP_WITHOUT_IO_URING();
  Runtime runtime({.workers = 2, .longest_slice = {}});  // Its watchdog allocates.
  ASSERT_TRUE(boot(runtime, std::move(spec)));
  EXPECT_OK(runtime.spawn({.worker = 0}, main));
  EXPECT_TRUE(runtime.run());
}

TEST(Isolates, NeverCallTheAllocatorAfterBoot) {
  run_on_two_shards(std::move(IsolateSpec().add<Countdown>().add<Ticker>()), [] {
    EXPECT_OK(spawn({.worker = 1}, [] {})->join());  // Its thread has started by then.
    const long before = allocations_so_far();
    for (unsigned i = 0; i < 200; ++i) {
      Event finished;
      spawn_isolate_on(i % 2, Countdown{&finished})->send(0).value();
      finished.wait().value();
    }
    EXPECT_EQ(allocations_so_far() - before, 0);
  });
}

TEST(Isolates, EchoWithoutTheAllocator) {
  run_on_two_shards(echo::isolate_spec(), [] {
    TcpListener listener = TcpListener::listen(Address::loopback()).value();
    TaskGroup server;
    server.spawn(echo::serve_with_isolates, std::ref(listener));
    TcpStream client = TcpStream::connect(listener.local_address().value()).value();
    const auto allocations_in = [&](int rounds) {
      const long before = allocations_so_far();
      for (std::array<char, 1> byte{}; rounds > 0; --rounds) {
        EXPECT_TRUE(client.send("x") == 1U && client.recv(byte) == 1U);
      }
      return allocations_so_far() - before;
    };
    allocations_in(1000);  // The buffers are made as they are first needed.
    EXPECT_EQ(allocations_in(1000), 0);
    listener.close();
  });
}

}  // namespace
}  // namespace weft
