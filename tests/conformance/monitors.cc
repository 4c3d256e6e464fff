#include "weft/tests/conformance/probe.h"
#include "weft/tests/conformance/sockets.h"

namespace weft::conformance {
namespace {

// Without on_crash, so that a crash that nobody hears of is reported.
struct QuietLab {
  Handle<Probe> start(unsigned shard, Probe::Script on_init = nullptr) {
    return spawn_isolate_on(shard, Probe{&log, std::move(on_init)}).value();
  }
  std::string next() { return log.recv().value(); }

  Channel<std::string> log{10};
  Isolates isolates = boot(std::move(IsolateSpec{.waits = 2}.add<Probe>())).value();
};

// An isolate that cannot be destroyed as soon as it ends.
Handle<Probe> start_accepting(Server& server, Census& census) {
  const auto accept = [&](Probe& self) {
    return stage::accept(self, server.listener) ? wait_io_or_message : done;
  };
  return spawn_isolate(Probe{nullptr, accept, census.token()}).value();
}

FIBER_TEST(Monitors, TellAnIsolateWhyAfterAllThatWasSent, 2) {
  QuietLab lab;
  for (const unsigned shard : {0U, 1U}) {
    for (const bool crashes : {true, false}) {
      const Handle<Probe> target = lab.start(shard);
      lab.start(0, [&](Probe& watcher) {
        EXPECT_OK(monitor(watcher, target, 7));
        EXPECT_OK(run_in(target, [crashes, back = self(watcher)](Probe&) {
          EXPECT_OK(back.send(1));
          return crashes ? crash("why ") : done;
        }));
        return wait_message;
      });
      EXPECT_EQ(lab.next(), "1");
      EXPECT_EQ(lab.next(), crashes ? "crashed why 7" : "finished 7");
    }
  }
}

FIBER_TEST(Monitors, OfWhatIsGoneAnswerAtOnce, 2) {
  QuietLab lab;
  for (const IsolateId gone : {IsolateId(), IsolateId(lab.start(1, [](Probe&) { return done; }))}) {
    lab.start(0, [&](Probe& self) { return monitor(self, gone) ? wait_message : done; });
    EXPECT_EQ(lab.next(), "unknown 0");
    EXPECT_EQ(await_end(gone)->exit, Exit::unknown);
  }
}

FIBER_TEST(Monitors, TellAFiberOnceTheIsolateIsDestroyed, 1) {
  QuietLab lab;
  Census census;
  Server server;
  const Handle<Probe> target = start_accepting(server, census);
  for (int i = 0; i < 3; ++i) EXPECT_ERROR(await_end(target, 5us), Error::timed_out);
  EXPECT_OK(run_in(target, [](Probe&) { return crash("why"); }));
  const Ended ended = await_end(target).value();
  EXPECT_EQ(census.alive(), 0);
  EXPECT_EQ(ended.isolate, target);
  EXPECT_EQ(ended.exit, Exit::crashed);
  EXPECT_EQ(ended.reason, "why");
}

FIBER_TEST(Monitors, TellAnIsolateOfAFiber, 2) {
  QuietLab lab;
  const auto watch = [&](auto body, bool cancels) {
    const auto fiber = spawn(body).value();
    lab.start(1, [&](Probe& self) { return monitor(self, fiber, 7) ? wait_message : done; });
    if (cancels) fiber.cancel();
    return lab.next();
  };
  EXPECT_EQ(watch([] { return 1; }, false), "finished 7");
  EXPECT_EQ(watch([] { throw std::runtime_error("why "); }, false), "crashed why 7");
  EXPECT_EQ(watch([] { sleep(24h).value(); }, true), "stopped 7");
}

FIBER_TEST(Monitors, EndWithTheirWatcherOrWhenCancelled, 1) {
  QuietLab lab;
  Event may_end;
  const Handle<Probe> target = lab.start(0);
  const Fiber<> fiber = spawn([&] { EXPECT_OK(may_end.wait()); }).value();
  for (int round = 0; round < 4; ++round) {
    lab.start(0, [&](Probe& self) {
      const std::array monitors{monitor(self, target).value(), monitor(self, fiber).value()};
      EXPECT_ERROR(monitor(self, target), Error::pool_exhausted);
      if (round % 2 == 0) return done;
      for (const MonitorId each : monitors)
        EXPECT_TRUE(cancel_monitor(each) && !cancel_monitor(each));
      return wait_message;
    });
  }
  may_end.set();
  EXPECT_OK(fiber.join());
  EXPECT_EQ(target.call(Ask{[](Call<Ask>* call) { return call->reply(1), done; }}), 1);
  EXPECT_ERROR(lab.log.recv(50us), Error::timed_out);
}

FIBER_TEST(Monitors, OfWhatHasJustEndedStillWaitForItsDestructor, 1) {
  QuietLab lab;
  Census census;
  Server server;
  const Handle<Probe> target = start_accepting(server, census);
  EXPECT_OK(run_in(target, [](Probe&) { return done; }));
  EXPECT_ERROR(target.call(Ask()), Error::no_reply);
  EXPECT_EQ(await_end(target)->exit, Exit::unknown);
  EXPECT_EQ(census.alive(), 0);
}

TEST(Monitors, AWatcherThatEndsBeforeItHearsHidesNoCrash) {
  const auto deaf_to = [](auto make_target) {
    return on_fiber(1, [make_target] {
      QuietLab lab;
      const auto [target, start] = make_target(lab);
      const Handle<Probe> watcher =
          lab.start(0, [&](Probe& self) { return monitor(self, target).value(), wait_message; });
      std::ignore = run_in(watcher, [start](Probe& self) {
        start();
        // It holds its mail back until this call to itself has timed out.
        return weft::self(self).call(self, Ask(), 20ms).value(), wait_reply;
      });
      std::ignore = run_in(watcher, [](Probe&) { return done; });
      lab.next();
    });
  };
  expect_report("crashed: unheard", deaf_to([](QuietLab& lab) {
                  const Handle<Probe> target = lab.start(0);
                  return std::pair(target, [target] {
                    run_in(target, [](Probe&) { return crash("unheard"); }).value();
                  });
                }));
  expect_report("nobody collected it: unheard", deaf_to([](QuietLab& /*lab*/) {
                  const Fiber<> target =
                      make_fiber([] { throw std::runtime_error("unheard"); }).value();
                  return std::pair(target, [target] { target.schedule(); });
                }));
}

TEST(Monitors, OneThatWasCancelledHidesNoCrash) {
  expect_report("crashed: unheard", on_fiber(1, [] {
                  QuietLab lab;
                  const Handle<Probe> target = lab.start(0);
                  std::ignore = await_end(target, 0s);
                  std::ignore = run_in(target, [](Probe&) { return crash("unheard"); });
                }));
}

}  // namespace
}  // namespace weft::conformance
