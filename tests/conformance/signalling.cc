// Semaphores, events and condition variables.
#include <memory>

#include "weft/tests/conformance/conformance.h"

namespace weft::conformance {
namespace {

FIBER_TEST(Semaphores, CountAndServeInOrder, 1) {
  Semaphore semaphore(1);
  std::string order;
  TaskGroup group;
  for (const char name : {'a', 'b', 'c', 'd'}) {
    group.spawn([&, name] { order += semaphore.acquire() ? name : '?'; });
  }
  let_others_run();
  EXPECT_EQ(order, "a");
  semaphore.release(2);
  EXPECT_FALSE(semaphore.try_acquire());
  let_others_run();
  EXPECT_EQ(order, "abc");
  semaphore.release(2);
  group.join();
  EXPECT_TRUE(semaphore.try_acquire());
  EXPECT_FALSE(semaphore.try_acquire());
}

FIBER_TEST(Events, LetAllGoEvenIfResetAtOnce, 1) {
  Event event;
  int passed = 0;
  TaskGroup group;
  for (int i = 0; i < 9; ++i) group.spawn([&] { passed += event.wait() ? 1 : 0; });
  let_others_run();
  EXPECT_EQ(passed, 0);
  event.set();
  EXPECT_TRUE(event.is_set());
  EXPECT_OK(event.wait());
  event.reset();
  group.join();
  EXPECT_EQ(passed, 9);
  EXPECT_ERROR(event.wait(0s), Error::timed_out);
}

FIBER_TEST(Events, CanBeDestroyedByTheirWaiter, 2) {
  auto event = std::make_unique<Event>();
  TaskGroup group;
  group.spawn({.worker = 1}, &Event::set, event.get(), Site());
  EXPECT_OK(event->wait());
  event = nullptr;
}

FIBER_TEST(ConditionVariables, NotifyOneOrAllInOrder, 1) {
  Mutex mutex;
  ConditionVariable condition;
  std::string order;
  condition.notify_one();  // It is not remembered.
  TaskGroup group;
  for (const char name : {'a', 'b', 'c'}) {
    group.spawn([&, name] {
      std::unique_lock lock(mutex);
      order += condition.wait(lock) ? name : '?';
    });
  }
  let_others_run();
  condition.notify_one();
  let_others_run();
  EXPECT_EQ(order, "a");
  condition.notify_all();
  group.join();
  EXPECT_EQ(order, "abc");
}

FIBER_TEST(ConditionVariables, APredicateThatHoldsBeatsTheDeadline, 1) {
  Mutex mutex;
  ConditionVariable condition;
  const std::lock_guard guard(mutex);
  int looks = 0;
  EXPECT_OK(condition.wait(mutex, [&] { return ++looks == 2; }, 10us));
  EXPECT_ERROR(condition.wait(mutex, [] { return false; }, 10us), Error::timed_out);
}

TEST(Signalling, MisuseTraps) {
  expect_trap("only by the fiber that holds it", on_fiber(1, [] {
                Mutex mutex;
                std::ignore = ConditionVariable().wait(mutex);
              }));
  expect_trap("needs a lock that is held", on_fiber(1, [] {
                std::ignore = ConditionVariable().wait(std::unique_lock<Mutex>());
              }));
  expect_trap("Event was destroyed while patient waited", on_fiber(1, [] {
                Event event;
                std::ignore = go({.name = "patient"}, [&] { std::ignore = event.wait(); });
              }));
  expect_trap("has overflowed", [] { Semaphore(2).release(SIZE_MAX); });
  expect_trap("only a fiber can block", [] { std::ignore = Semaphore(1).acquire(); });
}

}  // namespace
}  // namespace weft::conformance
