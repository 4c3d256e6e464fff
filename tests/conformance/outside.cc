// Threads outside the pool: the blocking pool's, and those that hold a Remote.
#include "weft/tests/conformance/probe.h"

namespace weft::conformance {
namespace {

void spin_until(const Atomic<bool>& flag) {
  while (!flag.load()) {
  }
}

FIBER_TEST(Blocking, GivesTheResultOrRethrows, 1) {
  EXPECT_EQ(*blocking([] { return std::make_unique<int>(7); }).value(), 7);
  EXPECT_OK(blocking([] { EXPECT_FALSE(current_fiber()); }));
  EXPECT_THROW(std::ignore = blocking([] { throw std::range_error("job"); }), std::range_error);
}

FIBER_TEST(Blocking, LeavesTheWorkerFree, 1) {
  Atomic<bool> has_run;
  EXPECT_OK(spawn([&] { has_run.store(true); }));
  EXPECT_OK(blocking([&] { spin_until(has_run); }));
}

PROGRAM_TEST(Blocking, OnlyAJobThatHasNotBegunCanBeInterrupted) {
  Runtime runtime({.workers = 1, .blocking_threads = 1});
  Atomic<bool> may_end;
  const auto never = [] { ADD_FAILURE(); };
  const auto main = [&] {
    TaskGroup group;
    group.spawn([&] { EXPECT_EQ(blocking([&] { return spin_until(may_end), 7; }, 1us), 7); });
    group.spawn([&] { EXPECT_ERROR(blocking(never), Error::cancelled); });
    yield();
    EXPECT_ERROR(blocking(never, 10us), Error::timed_out);
    group.cancel();
    let_others_run();
    may_end.store(true);
  };
  EXPECT_EQ(problem_of(runtime.run(main)), "");
}

PROGRAM_TEST(Remotes, HoldOffTheEndOfARun) {
  Runtime runtime({.workers = 2});
  Channel<int> channel(1);
  Channel<Waker> wakers(1);
  Remote kept = runtime.remote();
  Atomic<int> sum;
  const auto main = [&] {
    EXPECT_OK(suspend([&](Waker waker) { EXPECT_OK(wakers.try_send(waker)); }));
    sum.fetch_add(channel.recv().value());
  };
  const auto outside = [&] {
    const Remote remote = std::move(kept);
    Result<Waker> waker;
    while (!(waker = wakers.try_recv())) {
    }
    EXPECT_OK(remote.wake(*waker));
    EXPECT_OK(remote.send(channel, 1));
    while (sum.load() == 0) {
    }
    EXPECT_OK(remote.spawn([&](int amount) { sum.fetch_add(amount); }, 2));
  };
  run_beside(
      [&] {
        EXPECT_EQ(problem_of(runtime.run(main)), "");
        EXPECT_EQ(sum.load(), 3);
      },
      outside);
}

FIBER_TEST(Remotes, SendToIsolates, 2) {
  const Lab lab;
  const Handle<Probe> probe = lab.start(1);
  EXPECT_OK(blocking([&, from_outside = remote()] { EXPECT_OK(from_outside.send(probe, 7)); }));
  EXPECT_THAT(lab.next(1), ElementsAre("7"));
}

PROGRAM_TEST(Remotes, AreSafeDuringAndAfterTheShutdown) {
  Census census;
  Channel<int> channel(0);
  Waker waker;
  auto runtime = std::make_unique<Runtime>(RuntimeOptions{.workers = 2});
  const Remote remote = runtime->remote();
  const auto main = [&] {
    std::ignore = suspend([&](Waker given) {
      waker = given;
      EXPECT_OK(remote.stop());
    });
  };
  EXPECT_EQ(problem_of(runtime->run(main)), "");
  run_beside([&] { runtime.reset(); },
             [&] {
               for (int i = 0; i < 3; ++i) {
                 std::ignore = remote.wake(waker);
                 waker.wake();
                 std::ignore = remote.spawn([token = census.token()] {});
               }
             });
  EXPECT_ERROR(remote.wake(waker), Error::shut_down);
  EXPECT_ERROR(remote.spawn([token = census.token()] {}), Error::shut_down);
  EXPECT_ERROR(remote.send(channel, 1), Error::shut_down);
  EXPECT_ERROR(remote.stop(), Error::shut_down);
  EXPECT_ERROR(remote.drain(0s), Error::shut_down);
  EXPECT_EQ(census.alive(), 0);
}

TEST(Remotes, AnEmptyOneTraps) {
  expect_trap("this Remote is empty", [] { std::ignore = Remote().stop(); });
}

}  // namespace
}  // namespace weft::conformance
