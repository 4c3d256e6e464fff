#include "weft/tests/conformance/probe.h"
#include "weft/tests/conformance/sockets.h"

namespace weft::conformance {
namespace {

using Parked = Channel<Call<Ask>>;

Ask answer_with(int value) {
  return {[value](Call<Ask>* call) { return call->reply(value), wait_message; }};
}

// The callee hands the call on, unanswered.
Ask park_in(Parked& parked) {
  return {[&parked](Call<Ask>* call) {
    return parked.try_send(std::move(*call)) ? wait_message : done;
  }};
}

FIBER_TEST(Calls, GiveAFiberTheReplyAndReturnAllTheirRoom, 2) {
  const Lab lab({}, {.messages = 2, .waits = 2});
  const auto main = [&] {
    for (int i = 0; i < 6; ++i) EXPECT_EQ(lab.start(0).call(answer_with(i)), i);
    EXPECT_EQ(lab.start(1).call(answer_with(7), 24h), 7);
  };
  EXPECT_OK(spawn({.worker = 0}, main)->join());
}

FIBER_TEST(Calls, CarryMoveOnlyLargeAndVoidValues, 2) {
  struct Swap {
    using Reply = std::pair<std::unique_ptr<int>, std::array<int, 100>>;
    std::array<int, 100> numbers;
    std::unique_ptr<int> item;
  };
  struct Ping {
    using Reply = void;
  };
  struct Swapper {
    static void on(Call<Swap> call) { call.reply(std::move(call->item), call->numbers); }
    static void on(Call<Ping> call) { call.reply(); }
  };
  ASSERT_TRUE(boot(std::move(IsolateSpec().add<Swapper>())));
  const Handle<Swapper> swapper = spawn_isolate_on(1, Swapper()).value();
  Swap request{{}, std::make_unique<int>(7)};
  request.numbers.back() = 8;
  EXPECT_ERROR(Handle<Swapper>().call(std::move(request)), Error::stale_handle);
  const auto [item, numbers] = swapper.call(std::move(request)).value();  // NOLINT: it was refused.
  EXPECT_EQ(*item + numbers.back(), 15);
  EXPECT_OK(swapper.call(Ping()));
}

FIBER_TEST(Calls, FailAtOnceIfTheCalleeEndsOrDropsThem, 2) {
  const Lab lab;
  Parked parked(1);
  for (const unsigned shard : {0U, 1U}) {
    const Handle<Probe> callee = lab.start(shard);
    EXPECT_ERROR(callee.call(Ask{[](Call<Ask>*) { return wait_message; }}), Error::no_reply);
    TaskGroup group;
    group.spawn([&] { EXPECT_ERROR(callee.call(park_in(parked)), Error::no_reply); });
    Call<Ask> elsewhere = parked.recv().value();
    EXPECT_ERROR(callee.call(Ask{[](Call<Ask>*) -> Next { throw std::runtime_error("boom"); }}),
                 Error::no_reply);
    group.join();
    elsewhere.reply(1);
  }
  EXPECT_EQ(lab.isolates.late_replies(), 2U);
}

FIBER_TEST(Calls, FailIfTheCalleeEndsBeforeItComesToThem, 1) {
  const Lab lab;
  const Handle<Probe> callee = lab.start(0);
  EXPECT_OK(run_in(callee, [](Probe&) { return done; }));
  EXPECT_ERROR(callee.call(answer_with(1)), Error::no_reply);
  EXPECT_EQ(lab.isolates.dropped_messages(), 1U);
}

FIBER_TEST(Calls, ALateReplyIsDroppedAndCounted, 2) {
  const Lab lab;
  Parked parked(4);
  const Handle<Probe> callee = lab.start(1);
  EXPECT_ERROR(callee.call(park_in(parked), 20us), Error::timed_out);
  const Fiber<> cancelled =
      spawn([&] { EXPECT_ERROR(callee.call(park_in(parked)), Error::cancelled); }).value();
  std::array calls{parked.recv().value(), parked.recv().value()};
  cancelled.cancel();
  EXPECT_OK(cancelled.join());
  lab.start(
      0, [&](Probe& self) { return callee.call(self, park_in(parked), 20us) ? wait_reply : done; });
  EXPECT_THAT(lab.next(1), ElementsAre("too late"));
  lab.start(0, [&](Probe& self) { return callee.call(self, park_in(parked)).value(), done; });

  for (Call<Ask>& call : calls) call.reply(1);
  for (int i = 0; i < 2; ++i) parked.recv()->reply(1);
  EXPECT_EQ(lab.isolates.late_replies(), 4U);
  EXPECT_EQ(callee.call(answer_with(2)), 2);
  EXPECT_ERROR(lab.log->try_recv(), Error::empty);
}

FIBER_TEST(Calls, AReplyIsNotOvertakenByOlderMail, 2) {
  const Lab lab;
  Parked parked(2);
  for (const unsigned shard : {0U, 1U}) {
    const Handle<Probe> callee = lab.start(shard);
    lab.start(0, [&](Probe& probe) {
      EXPECT_OK(self(probe).send(1));
      EXPECT_OK(set_timer(probe, 0s, 2));
      EXPECT_OK(callee.call(probe, park_in(parked), {}, 9));
      return wait_reply;
    });
    Call<Ask> call = parked.recv().value();
    EXPECT_OK(sleep(50us));
    EXPECT_OK(blocking([&] { call.reply(7); }));
    EXPECT_THAT(lab.next(3), ElementsAre("reply 7 9", "1", "2"));
  }
}

FIBER_TEST(Calls, RepliesKeepTheirOrderAheadOfMail, 1) {
  const Lab lab;
  Parked parked(3);
  const Handle<Probe> callee = lab.start(0);
  const Handle<Probe> caller = lab.start(0, [&](Probe& self) {
    for (int i = 0; i < 3; ++i) EXPECT_OK(callee.call(self, park_in(parked)));
    return wait_message;
  });
  std::array calls{parked.recv().value(), parked.recv().value(), parked.recv().value()};
  EXPECT_OK(caller.send(4));
  for (int i = 0; i < 3; ++i) calls.at(i).reply(i);
  EXPECT_THAT(lab.next(4), ElementsAre("reply 0 0", "reply 1 0", "reply 2 0", "4"));
}

FIBER_TEST(Calls, FromAnIsolateFailAtOnceWhileTheCalleeStillHasIo, 2) {
  const Lab lab;
  Server server;
  Parked parked(1);
  const Handle<Probe> callee = lab.start(1, [&](Probe& self) {
    return stage::accept(self, server.listener) ? wait_io_or_message : done;
  });
  lab.start(0, [&](Probe& self) { return callee.call(self, park_in(parked)) ? wait_reply : done; });
  const Call<Ask> kept = parked.recv().value();
  EXPECT_OK(run_in(callee, [](Probe&) { return done; }));
  EXPECT_THAT(lab.next(1), ElementsAre("no reply"));
}

FIBER_TEST(Calls, WaitingWithoutOneCrashes, 1) {
  const Lab lab;
  EXPECT_OK(run_in(lab.start(0), [](Probe&) { return wait_reply; }));
  EXPECT_THAT(lab.next(1), ElementsAre(HasSubstr("it waits for a reply, and has made no call")));
}

PROGRAM_TEST(Calls, MayOutliveTheirRuntime) {
  Parked parked(2);
  auto runtime = std::make_unique<Runtime>(RuntimeOptions{.workers = 2});
  const auto main = [&] {
    const Lab lab;
    const Handle<Probe> callee = lab.start(1);
    lab.start(
        0, [&](Probe& self) { return callee.call(self, park_in(parked)) ? wait_message : done; });
    EXPECT_ERROR(callee.call(park_in(parked), 0s), Error::timed_out);
  };
  EXPECT_EQ(problem_of(runtime->run(main)), "");
  run_beside([&] { runtime.reset(); }, [&] { parked.try_recv()->reply(1); });
  parked.try_recv().value().reply(2);
}

PROGRAM_TEST(Calls, IsolatesThatWaitForEachOtherAreADeadlock) {
  const auto main = [] {
    const Lab lab;
    const auto call_back = [](Probe& self) {
      return Handle<Probe>(sender()).call(self, Ask()).value(), wait_reply;
    };
    lab.start(0, [&, other = lab.start(1)](Probe& self) {
      return run_in(other, call_back).value(), other.call(self, Ask()).value(), wait_reply;
    });
  };
  EXPECT_EQ(problem_of(Runtime({.workers = 2}).run(main)),
            "deadlock:\n  Probe#0.0 waits for a reply from Probe#1.0\n  Probe#1.0 waits for a "
            "reply from Probe#0.0");
}

TEST(Calls, MisuseTrapsAndADeadlockIsNamed) {
  expect_trap(
      "has been answered", on_fiber(1, [] {
        const Ask twice{[](Call<Ask>* call) { return call->reply(1), call->reply(2), done; }};
        std::ignore = Lab().start(0).call(twice);
      }));
  run_program([] {
    Parked parked(1);
    EXPECT_THAT(problem_of(Runtime({.workers = 1}).run([&] {
                  std::ignore = Lab().start(0).call(park_in(parked));
                })),
                HasSubstr("main waits for a reply from Probe  calls.cc"));
  });
}

}  // namespace
}  // namespace weft::conformance
