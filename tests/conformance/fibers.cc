#include <array>
#include <memory>
#include <set>
#include <stdexcept>
#include <vector>

#include "weft/tests/conformance/conformance.h"

namespace weft::conformance {
namespace {

FIBER_TEST(Spawn, QueuesAndYieldIsFirstInFirstOut, 1) {
  std::string order;
  TaskGroup group;
  for (const char name : {'a', 'b', 'c'}) {
    group.spawn([&order, name] {
      order += name;
      yield();
      order += name;
    });
  }
  order += '.';
  group.join();
  EXPECT_EQ(order, ".abcabc");
}

FIBER_TEST(Spawn, GoRunsAtOnceAndTheCallerComesNext, 1) {
  std::string order;
  const Fiber<> older = spawn([&] { order += 'o'; }).value();
  EXPECT_OK(go([&] { order += 'g'; }));
  order += 'c';
  EXPECT_OK(older.join());
  EXPECT_EQ(order, "gco");
}

FIBER_TEST(Spawn, GoDoesNotStarveOlderWork, 1) {
  bool has_run = false;
  const Fiber<> older = spawn([&] { has_run = true; }).value();
  for (int i = 0; i < 1000 && !has_run; ++i) EXPECT_OK(go([] {}));
  EXPECT_TRUE(has_run);
  EXPECT_OK(older.join());
}

FIBER_TEST(Spawn, MadeFiberWaitsForSchedule, 1) {
  bool has_run = false;
  const Fiber<> fiber = make_fiber([&] { has_run = true; }).value();
  let_others_run();
  EXPECT_FALSE(has_run);
  fiber.schedule();
  EXPECT_OK(fiber.join());
  EXPECT_TRUE(has_run);
}

FIBER_TEST(Spawn, ForgottenMadeFiberIsDestroyedUnrun, 1) {
  Census census;
  EXPECT_OK(make_fiber([token = census.token()] { ADD_FAILURE(); }));
  let_others_run();
  EXPECT_EQ(census.alive(), 0);
}

TEST(Spawn, SchedulingTwiceTraps) {
  expect_trap("scheduled before", on_fiber(1, [] { spawn([] {})->schedule(); }));
}

FIBER_TEST(Spawn, TakesAnyCallableAndOwnsItsArguments, 2) {
  struct Adder {
    int add(int more) const { return base + more; }
    int base;
  };
  struct alignas(128) Aligned {
    std::array<int, 1000> large{};
  };
  std::string text = "kept";
  const auto copied = spawn([](std::string own) { return own; }, text).value();
  text = "changed";
  EXPECT_EQ(copied.join(), "kept");
  EXPECT_EQ(spawn(&Adder::add, Adder{1}, 2)->join(), 3);
  EXPECT_EQ(*spawn([](std::unique_ptr<int> own) { return own; }, std::make_unique<int>(4))
                 ->join()
                 .value(),
            4);
  EXPECT_EQ(spawn([](auto... each) { return (each + ...); }, 1, 2, 3, 4, 5, 6)->join(), 21);
  EXPECT_EQ(
      spawn([own = Aligned()] { return reinterpret_cast<std::uintptr_t>(&own) % 128; })->join(),
      0U);
  EXPECT_OK(spawn([](std::string& shared) { shared = "by reference"; }, std::ref(text))->join());
  EXPECT_EQ(text, "by reference");
}

FIBER_TEST(Spawn, RefusesBadOptions, 2) {
  Census census;
  EXPECT_ERROR(spawn({.worker = 2}, [token = census.token()] {}), Error::bad_setting);
  EXPECT_ERROR(spawn({.stack_size = std::size_t{1} << 40U}, [] {}), Error::bad_setting);
  EXPECT_ERROR(spawn({.name = std::string(257, 'x')}, [] {}), Error::bad_setting);
  EXPECT_EQ(census.alive(), 0);
}

FIBER_TEST(Workers, PinnedFiberStaysOnItsWorker, 3) {
  Channel<int> channel(0);
  TaskGroup group;
  for (unsigned worker = 0; worker < worker_count(); ++worker) {
    group.spawn({.worker = worker}, [&channel, worker] {
      for (int i = 0; i < 3; ++i) {
        EXPECT_EQ(worker_id(), worker);
        yield();
        EXPECT_OK(channel.recv());
      }
    });
  }
  for (int i = 0; i < 9; ++i) EXPECT_OK(channel.send(i));
}

// Nobody calls the scheduler, so it ends only if idle workers come and take the fibers.
FIBER_TEST(Workers, IdleOnesStealFromOneThatIsHeldUp, 3) {
  EXPECT_OK(sleep(3ms));  // The others may be fast asleep by now.
  Atomic<int> arrived;
  std::array<unsigned, 3> workers{};
  const auto meet = [&](int index) {
    workers[index] = worker_id().value_or(0);
    arrived.fetch_add(1);
    while (arrived.load() < 3) {
    }
  };
  TaskGroup group;
  group.spawn(meet, 1);
  group.spawn(meet, 2);
  meet(0);
  group.join();
  EXPECT_EQ(std::set(workers.begin(), workers.end()).size(), 3U);
}

FIBER_TEST(Workers, StealWhatACommitWoke, 2) {
  Channel<int> signal(1);
  Atomic<bool> has_run;
  TaskGroup group;
  group.spawn([&] { has_run.store(signal.recv().has_value()); });
  EXPECT_OK(sleep(11ms));
  EXPECT_OK(suspend([&](Waker /*waker*/) { return !signal.try_send(1); }));
  while (!has_run.load()) {
  }
}

FIBER_TEST(Workers, YieldingDoesNotStarveTimers, 1) {
  bool has_slept = false;
  TaskGroup group;
  group.spawn([&] { has_slept = sleep(200us).has_value(); });
  while (!has_slept) yield();
}

FIBER_TEST(Suspend, CommitRunsOffTheFibersStack, 2) {
  const auto* on_stack = static_cast<const char*>(__builtin_frame_address(0));
  EXPECT_OK(suspend([on_stack](Waker /*waker*/) {
    EXPECT_GT(std::abs(static_cast<const char*>(__builtin_frame_address(0)) - on_stack), 64 * 1024);
    return false;
  }));
}

FIBER_TEST(Suspend, RefusalResumesAtOnce, 1) {
  bool other_has_run = false;
  TaskGroup group;
  group.spawn([&] { other_has_run = true; });
  EXPECT_OK(suspend([](Waker /*waker*/) { return false; }));
  EXPECT_THROW(std::ignore = suspend([](Waker /*waker*/) { throw std::runtime_error("no"); }),
               std::runtime_error);
  EXPECT_FALSE(other_has_run);
}

FIBER_TEST(Suspend, WakeDuringCommitIsKept, 2) {
  EXPECT_OK(suspend([](Waker waker) { waker.wake(); }));
}

FIBER_TEST(Suspend, StaleWakerCannotEndALaterWait, 2) {
  Waker stale;
  EXPECT_OK(suspend([&](Waker waker) {
    stale = waker;
    return false;
  }));
  EXPECT_ERROR(suspend([&](Waker /*waker*/) { stale.wake(); }, 100us), Error::timed_out);
}

TEST(Suspend, SwitchingInsideCommitTraps) {
  expect_trap("only a fiber can block",
              on_fiber(1, [] { std::ignore = suspend([](Waker /*waker*/) { yield(); }); }));
}

FIBER_TEST(Join, ManyFibersGetTheResult, 3) {
  Channel<int> start(0);
  const Fiber<std::string> target =
      spawn([&] { return std::string(start.recv().value(), 'x'); }).value();
  TaskGroup group;
  for (int i = 0; i < 3; ++i) {
    group.spawn([target] { EXPECT_EQ(target.join(), std::string(40, 'x')); });
  }
  EXPECT_OK(start.send(40));
  group.join();
  EXPECT_EQ(target.join(0s), std::string(40, 'x'));
}

// The first joiners read the result while the fiber is still waking the last ones.
HEAVY_FIBER_TEST(Join, JoinersOnAnotherWorkerRunWhileTheRestAreWoken, 2) {
  for (int round = 0; round < 20; ++round) {
    const Fiber<int> target = make_fiber({.worker = 0}, [] { return 7; }).value();
    TaskGroup group;
    for (int i = 0; i < 100; ++i) {
      group.spawn({.worker = 1}, [&] { EXPECT_EQ(target.join(), 7); });
    }
    group.spawn({.worker = 1}, [&] { target.schedule(); });
  }
}

FIBER_TEST(Join, Rethrows, 2) {
  const Fiber<> fiber = spawn([] { throw std::out_of_range("thrown"); }).value();
  EXPECT_THROW(std::ignore = fiber.join(), std::out_of_range);
  EXPECT_THROW(std::ignore = fiber.join(), std::out_of_range);
}

FIBER_TEST(Join, TimesOutAndCanBeTriedAgain, 2) {
  const Fiber<std::error_code> fiber = spawn([] { return error_of(sleep(1h)); }).value();
  EXPECT_ERROR(fiber.join(50us), Error::timed_out);
  fiber.cancel();
  EXPECT_EQ(fiber.join(), make_error_code(Error::cancelled));
}

TEST(Join, ExceptionThatNobodyCollectsIsReported) {
  const auto thrower = [] { throw std::runtime_error("dropped"); };
  const std::string words = "loner threw, and nobody collected it: dropped";
  expect_report(words, on_fiber(1, [&] { EXPECT_OK(spawn({.name = "loner"}, thrower)); }));
  expect_report(words, on_fiber(1, [&] { EXPECT_OK(go({.name = "loner"}, thrower)); }));
}

PROGRAM_TEST(Join, ResultOutlivesTheRuntimeAndIsDestroyedOnce) {
  Census census;
  Fiber<Census::Token> fiber;
  {
    Runtime runtime({.workers = 2});
    fiber = runtime.spawn([&] { return census.token(); }).value();
    EXPECT_OK(runtime.spawn([&] { return census.token(); }));
    EXPECT_EQ(problem_of(runtime.run()), "");
  }
  EXPECT_EQ(census.alive(), 1);
  EXPECT_NE(fiber.join().value(), nullptr);
  EXPECT_EQ(census.alive(), 0);
}

FIBER_TEST(Exceptions, FollowTheirFiberAcrossSwitches, 2) {
  struct YieldsWhileUnwinding {
    ~YieldsWhileUnwinding() {
      yield();
      EXPECT_EQ(std::uncaught_exceptions(), 1);
    }
  };
  TaskGroup group;
  for (int id = 0; id < 3; ++id) {
    group.spawn([id] {
      try {
        const YieldsWhileUnwinding guard;
        throw std::runtime_error(std::to_string(id));
      } catch (const std::runtime_error&) {
        EXPECT_OK(sleep(10us));
        EXPECT_EQ(std::uncaught_exceptions(), 0);
        EXPECT_THAT([] { throw; }, testing::ThrowsMessage<std::runtime_error>(std::to_string(id)));
      }
    });
  }
}

FIBER_TEST(Sleep, LastsAtLeastItsTime, 2) {
  TaskGroup group;
  for (const auto time : {300us, 0us, 100us, -5us}) {
    group.spawn([time] {
      const Clock::time_point start = Clock::now();
      EXPECT_OK(sleep(time));
      EXPECT_GE(Clock::now() - start, time);
    });
  }
}

FIBER_TEST(Cancel, IsStickyAndEndsEveryWait, 2) {
  Channel<int> channel(1);
  const Fiber<> fiber = spawn([&] {
                          EXPECT_ERROR(sleep(std::chrono::hours::max()), Error::cancelled);
                          EXPECT_TRUE(is_cancelled());
                          EXPECT_ERROR(channel.send(1), Error::cancelled);
                          EXPECT_ERROR(channel.recv(), Error::cancelled);
                          EXPECT_ERROR(suspend([](Waker /*waker*/) {}), Error::cancelled);
                        }).value();
  yield();
  fiber.cancel();
  EXPECT_OK(fiber.join());
}

FIBER_TEST(TaskGroups, FirstFailureCancelsTheRest, 2) {
  Census census;
  TaskGroup group;
  group.spawn([token = census.token()] { sleep(1h).value(); });
  group.spawn([token = census.token()] { throw std::domain_error("first"); });
  EXPECT_THROW(group.join(), std::domain_error);
  EXPECT_EQ(census.alive(), 0);
}

FIBER_TEST(TaskGroups, CancellingIsNoFailure, 2) {
  TaskGroup group;
  group.spawn([] { sleep(1h).value(); });
  group.cancel();
  EXPECT_NO_THROW(group.join());
}

FIBER_TEST(TaskGroups, CancelledJoinerCancelsAndStillWaits, 2) {
  bool child_has_ended = false;
  const Fiber<> parent = spawn([&] {
                           TaskGroup group;
                           group.spawn([&] { child_has_ended = !sleep(1h); });
                           group.join();
                           EXPECT_TRUE(child_has_ended);
                         }).value();
  parent.cancel();
  EXPECT_OK(parent.join());
}

}  // namespace
}  // namespace weft::conformance
