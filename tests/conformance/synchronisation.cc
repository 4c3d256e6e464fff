#include <memory>
#include <mutex>
#include <vector>

#include "weft/tests/conformance/conformance.h"

namespace weft::conformance {
namespace {

// Pinned to every worker, so that the objects are taken over again and again.
void contend(int rounds) {
  Mutex mutex;
  Channel<int> channel(2);
  long locked = 0;
  long received = 0;
  {
    TaskGroup group;
    for (unsigned id = 0; id < 4; ++id) {
      const FiberOptions options{.worker = id < worker_count() ? std::optional(id) : std::nullopt};
      group.spawn(options, [&] {
        for (int i = 0; i < rounds; ++i) {
          EXPECT_OK(channel.send(i));
          const std::lock_guard lock(mutex);
          const long before = locked;
          if (i % 3 == 0) yield();
          locked = before + 1;
        }
      });
    }
    for (int i = 0; i < 4 * rounds; ++i) received += channel.recv().value();
  }
  EXPECT_EQ(locked, 4 * rounds);
  EXPECT_EQ(received, 2L * rounds * (rounds - 1));
}

FIBER_TEST(Contention, LosesNothing, 3) { contend(4); }

HEAVY_FIBER_TEST(Contention, LosesNothingAtLength, 3) { contend(5000); }

FIBER_TEST(Mutexes, GoToWaitersInOrder, 1) {
  Mutex mutex;
  std::string order;
  TaskGroup group;
  mutex.lock();
  for (const char name : {'a', 'b', 'c'}) {
    group.spawn([&, name] {
      EXPECT_FALSE(mutex.try_lock());
      const Lock lock(mutex);
      order += name;
    });
  }
  let_others_run();
  mutex.unlock();
  group.join();
  EXPECT_EQ(order, "abc");
}

FIBER_TEST(Mutexes, InterruptedWaiterDoesNotSwallowTheLock, 2) {
  Mutex mutex;
  mutex.lock();
  const Fiber<> fickle = spawn([&] {
                           if (mutex.lock_or_cancel()) mutex.unlock();
                         }).value();
  const Fiber<> patient = spawn([&] { const Lock lock(mutex); }).value();
  yield();
  fickle.cancel();
  patient.cancel();
  mutex.unlock();
  EXPECT_OK(fickle.join());
  EXPECT_OK(patient.join());
  EXPECT_TRUE(std::unique_lock(mutex, std::try_to_lock));
}

TEST(Mutexes, MisuseTraps) {
  expect_trap("main ended while it held a Mutex", on_fiber(1, [] { Mutex().lock(); }));
  expect_trap("only by the fiber that holds it", on_fiber(1, [] { Mutex().unlock(); }));
  expect_trap("a Mutex that it holds", on_fiber(1, [] {
                Mutex mutex;
                const Lock outer(mutex);
                const Lock inner(mutex);
              }));
}

FIBER_TEST(Channels, AreBoundedAndKeepWhatIsRefused, 1) {
  Channel<std::unique_ptr<int>> channel(1);
  EXPECT_ERROR(channel.try_recv(), Error::empty);
  EXPECT_OK(channel.send(std::make_unique<int>(1)));
  auto second = std::make_unique<int>(2);
  // NOLINTBEGIN(bugprone-use-after-move): that it has not moved is the point.
  EXPECT_ERROR(channel.try_send(std::move(second)), Error::full);
  EXPECT_ERROR(channel.send(std::move(second), 20us), Error::timed_out);
  channel.close();
  EXPECT_ERROR(channel.send(std::move(second)), Error::closed);
  EXPECT_NE(second, nullptr);
  // NOLINTEND(bugprone-use-after-move)
  EXPECT_EQ(*channel.recv().value(), 1);
  EXPECT_ERROR(channel.recv(), Error::closed);
}

FIBER_TEST(Channels, CloseEndsEveryWait, 2) {
  Channel<int> unsent(0);
  Channel<int> unreceived(0);
  TaskGroup group;
  for (int i = 0; i < 2; ++i) {
    group.spawn([&] { EXPECT_ERROR(unsent.recv(), Error::closed); });
    group.spawn([&] { EXPECT_ERROR(unreceived.send(1), Error::closed); });
  }
  yield();
  unsent.close();
  unreceived.close();
}

FIBER_TEST(Channels, DestroyWhatIsLeft, 1) {
  Census census;
  {
    Channel<Census::Token> channel(2);
    for (int i = 0; i < 2; ++i) EXPECT_OK(channel.send(census.token()));
    EXPECT_OK(channel.recv());
    EXPECT_OK(channel.send(census.token()));
    EXPECT_EQ(census.alive(), 2);
  }
  EXPECT_EQ(census.alive(), 0);
}

TEST(Channels, ItemThatCallsWeftWhenMovedTraps) {
  struct CopyOnly {
    const Fiber<> fiber;
  };
  expect_trap("must not call Weft",
              on_fiber(1, [] { std::ignore = Channel<CopyOnly>(1).send({spawn([] {}).value()}); }));
}

}  // namespace
}  // namespace weft::conformance
