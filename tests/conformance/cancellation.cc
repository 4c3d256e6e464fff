// Cancels, deadlines and shields, over every call that blocks.
#include <map>

#include "weft/tests/conformance/conformance.h"

namespace weft::conformance {
namespace {

// One of everything to wait for, none of which ever comes. It needs one worker.
class Waits {
 public:
  using Call = std::function<std::error_code(Deadline)>;

  Waits() { held_.lock(); }
  ~Waits() {
    held_.unlock();
    endless_.cancel();
    EXPECT_OK(endless_.join());
  }

  std::map<std::string, Call> calls() {
    const auto ignore = [](const auto& /*result*/) {};
    return {
        {"recv", [this](Deadline d) { return error_of(empty_.recv(d)); }},
        {"send", [this](Deadline d) { return error_of(full_.send(1, d)); }},
        {"lock_or_cancel", [this](Deadline d) { return error_of(held_.lock_or_cancel(d)); }},
        {"acquire", [this](Deadline d) { return error_of(semaphore_.acquire(d)); }},
        {"event", [this](Deadline d) { return error_of(event_.wait(d)); }},
        {"join", [this](Deadline d) { return error_of(endless_.join(d)); }},
        {"suspend", [=](Deadline d) { return error_of(suspend(ignore, d)); }},
        {"condition", [this](Deadline d) { return error_of(condition_.wait(Lock(free_), d)); }},
        {"select",
         [=, this](Deadline d) {
           return error_of(select(std::vector{on_recv(empty_, ignore)}, d));
         }},
    };
  }

 private:
  Channel<int> empty_{1};
  Channel<int> full_{0};
  Mutex held_;
  Mutex free_;
  Semaphore semaphore_{0};
  Event event_;
  ConditionVariable condition_;
  Fiber<> endless_ = spawn([] { std::ignore = sleep(24h); }).value();
};

template <class Check>
void for_each_wait(Check check) {
  Waits waits;
  for (const auto& [name, call] : waits.calls()) {
    SCOPED_TRACE(name);
    const Fiber<> fiber = spawn(check, call).value();
    yield();
    fiber.cancel();
    EXPECT_OK(fiber.join());
  }
}

FIBER_TEST(Cancel, EndsEachKindOfWaitAndEveryLaterOne, 1) {
  for_each_wait([](const Waits::Call& call) {
    EXPECT_EQ(call({}), Error::cancelled);
    EXPECT_TRUE(is_cancelled());
    EXPECT_EQ(call({}), Error::cancelled);
    EXPECT_EQ(call(24h), Error::cancelled);
  });
}

FIBER_TEST(Deadlines, EndEachKindOfWaitEvenInAShield, 1) {
  for_each_wait([](const Waits::Call& call) {
    {
      const Shield shield;
      const Clock::time_point end = Clock::now() + 50us;
      EXPECT_EQ(call(end), Error::timed_out);
      EXPECT_GE(Clock::now(), end);
      EXPECT_EQ(call(0s), Error::timed_out);
      EXPECT_FALSE(is_cancelled());
    }
    EXPECT_EQ(call({}), Error::cancelled);
  });
}

FIBER_TEST(Shields, NestAndAllowCleaningUp, 2) {
  Channel<int> farewell(0);
  const Fiber<> fiber = spawn([&] {
                          EXPECT_ERROR(sleep(24h), Error::cancelled);
                          const Shield outer;
                          std::ignore = Shield();
                          EXPECT_OK(farewell.send(7));
                        }).value();
  fiber.cancel();
  EXPECT_EQ(farewell.recv(), 7);
  EXPECT_OK(fiber.join());
}

FIBER_TEST(Cancel, DoesNotEndAPlainLockOrARelock, 1) {
  Mutex mutex;
  ConditionVariable never;
  std::string order;
  TaskGroup group;
  group.spawn([&] {
    const Lock lock(mutex);
    EXPECT_ERROR(never.wait(lock), Error::cancelled);
    order += " relocked";
  });
  yield();
  mutex.lock();
  group.spawn([&] {
    const Lock lock(mutex);
    order += " locked";
  });
  yield();
  group.cancel();
  let_others_run();
  order += "unlocked";
  mutex.unlock();
  group.join();
  EXPECT_EQ(order, "unlocked locked relocked");
}

FIBER_TEST(Cancel, LosesNothingThatWasHandedOver, 1) {
  Channel<int> channel(0);
  Semaphore semaphore(0);
  TaskGroup group;
  group.spawn([&] { EXPECT_EQ(channel.recv(), 7); });
  group.spawn([&] { EXPECT_OK(semaphore.acquire()); });
  group.spawn(
      [&] { EXPECT_EQ(select(on_recv(channel, [](Result<int> item) { return *item; })), 8); });
  yield();
  group.cancel();  // They are woken, but have not yet left their queues.
  EXPECT_OK(channel.try_send(7));
  EXPECT_OK(channel.try_send(8));
  semaphore.release();
  group.join();
  EXPECT_FALSE(semaphore.try_acquire());
}

}  // namespace
}  // namespace weft::conformance
