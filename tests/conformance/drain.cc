#include "weft/tests/conformance/probe.h"
#include "weft/tests/conformance/sockets.h"

namespace weft::conformance {
namespace {

FIBER_TEST(Drain, RefusesNewIoButFinishesWhatIsInFlight, 1) {
  Pair pair;
  TaskGroup group;
  group.spawn([&] {
    EXPECT_EQ(pair.far.recv().value().text(), "x");
    EXPECT_ERROR(pair.far.recv(), Error::cancelled);
  });
  let_others_run();
  EXPECT_TRUE(accepting_io());
  drain(24h);
  EXPECT_FALSE(accepting_io());
  EXPECT_ERROR(pair.near.send("x"), Error::cancelled);
  EXPECT_FALSE(is_cancelled());
  EXPECT_OK(sleep(10us));
  EXPECT_OK(spawn([] {}).value().join());
  const Shield shield;
  EXPECT_TRUE(accepting_io());
  EXPECT_EQ(pair.near.send("x"), 1U);
  group.join();
}

PROGRAM_TEST(Drain, CancelsWhatIsLeftAtTheEarliestDeadline) {
  Runtime runtime({.workers = 2});
  Atomic<int> cancelled;
  const auto note = [&](const auto& result) {
    if (error_of(result) == Error::cancelled) cancelled.fetch_add(1);
  };
  const auto main = [&] {
    Pair pair;
    TaskGroup group;
    group.spawn([&] { note(pair.far.recv()); });
    group.spawn([&] { note(sleep(24h)); });
    group.spawn([&] {
      while (!is_cancelled()) yield();
      note(spawn([] {}));
    });
    const Clock::time_point end = Clock::now() + 100us;
    drain(48h);
    drain(end);
    drain(24h);
    group.join();
    EXPECT_GE(Clock::now(), end);
  };
  EXPECT_EQ(problem_of(runtime.run_until_stopped(main)), "");
  EXPECT_EQ(cancelled.load(), 3);
  EXPECT_FALSE(runtime.accepting_io());
}

FIBER_TEST(Drain, EndsEvenAShieldsIoAtItsDeadline, 1) {
  Pair pair;
  const Shield shield;
  drain(100us);
  EXPECT_ERROR(pair.far.recv(), Error::cancelled);
  EXPECT_FALSE(accepting_io());
}

FIBER_TEST(Drain, DoesNotWaitWhenNothingMoreCanHappen, 2) {
  const Clock::time_point end = Clock::now() + 24h;
  drain(end);
  EXPECT_ERROR(Event().wait(), Error::cancelled);
  EXPECT_LT(Clock::now(), end);
}

PROGRAM_TEST(Drain, FromAnotherThreadAtAnyMomentEndsIsolatesToo) {
  Census census;
  Runtime runtime({.workers = 2});
  const Remote remote = runtime.remote();
  const auto main = [&] {
    if (!boot(std::move(IsolateSpec().add<Probe>()))) return;
    std::ignore = spawn_isolate_on(1, Probe{.token = census.token()});
    EXPECT_ERROR(sleep(24h), Error::cancelled);
  };
  EXPECT_OK(runtime.spawn(main));
  run_beside([&] { EXPECT_EQ(problem_of(runtime.run_until_stopped()), ""); },
             [&] { EXPECT_OK(remote.drain(20us)); });
  EXPECT_EQ(census.alive(), 0);
}

PROGRAM_TEST(Drain, NamesAFiberThatOutlastsTheGrace) {
  Runtime runtime({.workers = 1, .shutdown_grace = 200us});
  EXPECT_OK(runtime.spawn({.name = "stubborn"}, [] {
    for (drain(0s);;) std::ignore = sleep(1h);
  }));
  const RunResult result = runtime.run();
  EXPECT_THAT(problem_of(result), HasSubstr("stubborn"));
  EXPECT_TRUE(!result && result.error().code == Error::timed_out);
  EXPECT_THAT(problem_of(runtime.shutdown()), HasSubstr("stubborn"));
}

// It waits for I/O alone, and has two last things to send.
struct Polite {
  Next init() { return stage::recv(*this, stream) ? wait_io : wait_message; }
  static void on(const Received& /*received*/) { ADD_FAILURE(); }
  Next on(Shutdown /*shutdown*/) { return say("good"); }
  Next on(Sent sent) { return sent.tag == 1 ? say("bye") : done; }

  Next say(std::string_view word) {
    EXPECT_TRUE(accepting_io());
    EXPECT_OK(stage::send(*this, stream, Buffer(word), ++words));
    return wait_io;
  }

  TcpStream stream;
  std::uint64_t words = 0;
};

FIBER_TEST(Drain, TellsEveryIsolateOnceAndLetsItDoIo, 2) {
  ASSERT_TRUE(boot(std::move(IsolateSpec().add<Polite>())));
  std::array<Pair, 3> pairs;
  const Shield shield;
  for (unsigned i = 0; i < pairs.size(); ++i) {
    if (i == 2) drain(24h);
    EXPECT_OK(spawn_isolate_on(i % 2, Polite{std::move(pairs[i].far)}));
  }
  for (Pair& pair : pairs) EXPECT_EQ(read_to_end(pair.near), "goodbye");
}

PROGRAM_TEST(Drain, TellsIsolatesEvenWithNoTimeLeftOrNothingToDo) {
  struct Listener {
    void on(Shutdown /*shutdown*/) const { told->fetch_add(1); }
    Atomic<int>* told;
  };
  for (const Deadline deadline : {Deadline(0s), Deadline(24h)}) {
    Atomic<int> told;
    Runtime runtime({.workers = 3});
    const Isolates isolates = boot(runtime, std::move(IsolateSpec().add<Listener>())).value();
    for (unsigned i = 0; i < 3; ++i) EXPECT_OK(isolates.spawn_on(i, Listener{&told}, [](auto) {}));
    EXPECT_EQ(problem_of(runtime.run()), "");
    run_beside([&] { EXPECT_EQ(problem_of(runtime.run_until_stopped()), ""); },
               [&] { runtime.drain(deadline); });
    EXPECT_EQ(told.load(), 3);
  }
}

PROGRAM_TEST(Drain, ThatComesJustAsTheWorkersGoIdleLeavesIsolatesTheirTime) {
  struct Flusher {
    Next on(Shutdown /*shutdown*/) const {
      return flushed->fetch_add(accepting_io() ? 1 : 0), done;
    }
    Atomic<int>* flushed;
  };
  for (int delay = 0; delay < 200; delay += 13) {
    Atomic<int> flushed;
    Runtime runtime({.workers = 2});
    const Isolates isolates = boot(runtime, std::move(IsolateSpec().add<Flusher>())).value();
    for (unsigned i = 0; i < 2; ++i)
      EXPECT_OK(isolates.spawn_on(i, Flusher{&flushed}, [](auto) {}));
    run_beside([&] { EXPECT_EQ(problem_of(runtime.run()), ""); },
               [&] {
                 for (int i = 0; i < delay; ++i) fence();
                 runtime.drain(24h);
               });
    EXPECT_EQ(problem_of(runtime.run()), "");
    EXPECT_EQ(flushed.load(), 2);
  }
}

FIBER_TEST(Drain, RefusesIsolatesThatAreBootedAfterItsDeadline, 1) {
  drain(0s);
  EXPECT_ERROR(sleep(24h), Error::cancelled);
  let_others_run();
  const Lab lab;
  EXPECT_ERROR(spawn_isolate(Probe()), Error::cancelled);
}

// Every shard fills every mailbox, and one of them stops the run in the midst of it.
HEAVY_PROGRAM_TEST(Stop, FromEachShardUnderAFlood) {
  constexpr unsigned kShards = 3;
  for (unsigned stopper = 0; stopper < kShards; ++stopper) {
    Runtime runtime({.workers = kShards});
    ASSERT_TRUE(boot(runtime, std::move(IsolateSpec().add<Probe>({.mailbox_capacity = 4}))));
    Atomic<int> refused;
    const auto flood = [&](const std::vector<Handle<Probe>>& probes) {
      for (; !is_cancelled(); yield()) {
        for (unsigned i = 0; i < 10 * kShards; ++i) {
          if (!probes[i % kShards].send(1)) refused.fetch_add(1);
        }
        if (worker_id() == stopper && refused.load() > 100) stop();
      }
    };
    const auto main = [&] {
      std::vector<Handle<Probe>> probes(kShards);
      for (unsigned i = 0; i < kShards; ++i) probes[i] = spawn_isolate_on(i, Probe()).value();
      for (unsigned i = 0; i < kShards; ++i) std::ignore = spawn({.worker = i}, flood, probes);
    };
    EXPECT_EQ(problem_of(runtime.run(main)), "");
    EXPECT_EQ(problem_of(runtime.shutdown()), "");
  }
}

// Each stop finds operations queued, in flight, cancelled and finished.
HEAVY_PROGRAM_TEST(Stop, AThousandTimesLeavesNothingInFlight) {
  Runtime runtime({.workers = 2});
  int rounds = 0;
  const auto main = [&] {
    for (Pair pair; rounds < 1000; ++rounds) {
      TaskGroup group;
      group.spawn([&] { std::ignore = pair.far.recv(); });
      group.spawn([&] { std::ignore = pair.far.send("x"); });
      group.spawn([&] { std::ignore = pair.near.recv(); });
      for (int i = 0; i < rounds % 3; ++i) yield();
      if (rounds % 2 == 0) group.cancel();
      stop();
      yield();
      group.cancel();
    }
  };
  EXPECT_OK(runtime.spawn(main));
  while (rounds < 1000) ASSERT_EQ(problem_of(runtime.run()), "");
  EXPECT_EQ(problem_of(runtime.shutdown()), "");
  for (const WorkerCounters& worker : runtime.counters()) EXPECT_EQ(worker.io_in_flight, 0U);
}

}  // namespace
}  // namespace weft::conformance
