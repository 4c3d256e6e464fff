#include <stdexcept>

#include "weft/tests/conformance/conformance.h"

namespace weft::conformance {
namespace {

PROGRAM_TEST(Run, WaitsForTimersAndFibersThatNobodyJoins) {
  Runtime runtime({.workers = 3});
  bool has_ended = false;
  EXPECT_EQ(problem_of(runtime.run(
                [&] { EXPECT_OK(spawn([&] { has_ended = sleep(300us).has_value(); })); })),
            "");
  EXPECT_TRUE(has_ended);
  EXPECT_EQ(worker_id(), std::nullopt);
  EXPECT_EQ(problem_of(runtime.run()), "");
}

PROGRAM_TEST(Run, DoesNotWaitForADeadlineThatNoLongerMatters) {
  const Clock::time_point start = Clock::now();
  on_fiber(3, [] {
    Channel<int> channel(0);
    TaskGroup group;
    group.spawn([&] { EXPECT_OK(channel.recv(24h)); });
    group.spawn({.worker = 2}, [&] { EXPECT_OK(channel.send(1, 24h)); });
  })();
  EXPECT_LT(Clock::now() - start, 24h);
}

PROGRAM_TEST(Run, DeadlockSaysWhoWaitsForWhat) {
  Mutex mutex;
  Channel<int> never(0);
  Runtime runtime({.workers = 2});
  const RunResult result = runtime.run([&] {
    const Lock lock(mutex);
    EXPECT_OK(spawn({.name = "second"}, [&] { const Lock other(mutex); }));
    EXPECT_ERROR(never.recv(), Error::cancelled);
  });
  ASSERT_FALSE(result);
  EXPECT_EQ(result.error().code, Error::deadlock);
  EXPECT_THAT(
      result.error().message,
      testing::ContainsRegex("main waits to receive from Channel.*runs.cc:[0-9]+\n"
                             "  second waits to lock Mutex.*, held by main  runs.cc:[0-9]+"));
}

PROGRAM_TEST(Run, SpawnsFromOutsideAreNoDeadlock) {
  Runtime runtime({.workers = 2});
  Atomic<int> ended;
  run_beside(
      [&] {
        while (ended.load() < 5) ASSERT_EQ(problem_of(runtime.run()), "");
      },
      [&] {
        for (int i = 0; i < 5; ++i) EXPECT_OK(runtime.spawn([&] { ended.fetch_add(1); }));
      });
}

PROGRAM_TEST(Run, WorkFromOutsideGoesToAWorkerThatIsFree) {
  Runtime runtime({.workers = 2});
  Atomic<bool> is_busy;
  EXPECT_OK(runtime.spawn({.worker = 0}, [&] {
    for (is_busy.store(true); is_busy.load();) {
    }
  }));
  run_beside([&] { EXPECT_EQ(problem_of(runtime.run()), ""); },
             [&] {
               while (!is_busy.load()) {
               }
               EXPECT_OK(runtime.spawn([&] { is_busy.store(false); }));
             });
}

PROGRAM_TEST(Run, RethrowsWhatMainThrows) {
  Runtime runtime({.workers = 2});
  const auto main = [] {
    EXPECT_OK(spawn([] { std::ignore = sleep(24h); }));
    throw std::length_error("main");
  };
  EXPECT_THROW(std::ignore = runtime.run(main), std::length_error);
}

PROGRAM_TEST(Run, NamesABadOption) {
  EXPECT_THAT(problem_of(Runtime({.workers = 1025}).run()), HasSubstr("workers"));
  EXPECT_THAT(problem_of(Runtime({.stack_size = 100}).run([] { ADD_FAILURE(); })),
              HasSubstr("stack_size"));
}

PROGRAM_TEST(Stop, EndsTheRunAfterTheSliceAndTheNextRunGoesOn) {
  Runtime runtime({.workers = 1});
  std::string order;
  EXPECT_OK(runtime.spawn([&] {
    stop();
    order += 'a';
    yield();
    order += 'c';
  }));
  EXPECT_OK(runtime.spawn([&] { order += 'b'; }));
  EXPECT_EQ(problem_of(runtime.run()), "");
  EXPECT_EQ(order, "a");
  EXPECT_EQ(problem_of(runtime.run()), "");
  EXPECT_EQ(order, "abc");
}

PROGRAM_TEST(Stop, FromAnotherThreadAtAnyMoment) {
  Runtime runtime({.workers = 3});
  const auto busy = [] {
    while (!is_cancelled()) yield();
  };
  run_beside([&] { EXPECT_EQ(problem_of(runtime.run_until_stopped(busy)), ""); },
             [&] { runtime.stop(); });
}

PROGRAM_TEST(Stop, RunUntilStoppedOutlastsIdleness) {
  Channel<int> from_outside(1);
  Atomic<bool> is_waiting;
  Runtime runtime({.workers = 2});
  const auto main = [&] {
    is_waiting.store(true);
    EXPECT_EQ(from_outside.recv(), 7);
    stop();
  };
  run_beside([&] { EXPECT_EQ(problem_of(runtime.run_until_stopped(main)), ""); },
             [&] {
               while (!is_waiting.load()) {
               }
               EXPECT_OK(from_outside.try_send(7));
             });
}

PROGRAM_TEST(Shutdown, DestroysWhatNeverRanAndCancelsTheRest) {
  Census census;
  Runtime runtime({.workers = 2});
  std::error_code told;
  const auto main = [&, token = census.token()] {
    stop();
    told = error_of(sleep(24h));
    EXPECT_ERROR(spawn([] {}), Error::cancelled);
  };
  EXPECT_EQ(problem_of(runtime.run(std::ref(main))), "");
  const Fiber<> unrun = runtime.spawn([token = census.token()] { ADD_FAILURE(); }).value();
  EXPECT_EQ(problem_of(runtime.shutdown()), "");
  EXPECT_EQ(problem_of(runtime.shutdown()), "");
  EXPECT_EQ(told, Error::cancelled);
  EXPECT_ERROR(unrun.join(), Error::cancelled);
  EXPECT_EQ(census.alive(), 1);
}

PROGRAM_TEST(Shutdown, NamesFibersThatWillNotReturn) {
  Runtime runtime({.workers = 1, .shutdown_grace = 200us});
  const Fiber<> stubborn = runtime
                               .spawn({.name = "stubborn"},
                                      [] {
                                        for (;;) std::ignore = sleep(1h);
                                      })
                               .value();
  EXPECT_OK(runtime.spawn({.name = "faithful"}, [&] {
    for (stop();;) std::ignore = stubborn.join();
  }));
  EXPECT_EQ(problem_of(runtime.run()), "");
  EXPECT_THAT(problem_of(runtime.shutdown()),
              testing::AllOf(HasSubstr("stubborn"), HasSubstr("faithful")));
}

TEST(Shutdown, MisuseTraps) {
  expect_trap("during a run", [] {
    Runtime runtime({.workers = 1});
    std::ignore = runtime.run([&] { std::ignore = runtime.shutdown(); });
  });
  expect_trap("after it has been shut down", [] {
    Runtime runtime({.workers = 1});
    std::ignore = runtime.shutdown();
    std::ignore = runtime.run();
  });
}

}  // namespace
}  // namespace weft::conformance
