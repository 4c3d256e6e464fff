#include "weft/tests/conformance/probe.h"
#include "weft/tests/conformance/sockets.h"

namespace weft::conformance {
namespace {

// A probe on `shard` with one end of `pair`.
Handle<Probe> start_with(const Lab& lab, unsigned shard, Pair& pair, Probe::Script on_init,
                         Census::Token token = {}) {
  return spawn_isolate_on(
             shard, Probe{lab.log.get(), std::move(on_init), std::move(token), std::move(pair.far)})
      .value();
}

Next after(const Result<>& staged, Next next) {
  return staged ? next : crash(staged.error().message());
}

FIBER_TEST(StagedIo, AcceptsConnectsSendsAndReceives, 2) {
  const Lab lab;
  Server server;
  const Handle<Probe> accepter = lab.start(
      0, [&](Probe& self) { return after(stage::accept(self, server.listener), wait_io); });
  const Handle<Probe> connecter = lab.start(
      1, [&](Probe& self) { return after(stage::connect(self, server.address), wait_io); });
  EXPECT_THAT(lab.next(2), testing::UnorderedElementsAre("accepted", "connected"));
  EXPECT_OK(run_in(connecter, [](Probe& self) {
    return after(stage::send(self, self.stream, Buffer("x")), wait_io);
  }));
  EXPECT_OK(run_in(accepter,
                   [](Probe& self) { return after(stage::recv(self, self.stream, 7), wait_io); }));
  EXPECT_THAT(lab.next(2), testing::UnorderedElementsAre("sent 1", "received x 7"));
}

FIBER_TEST(StagedIo, FailureArrivesAsTheCompletion, 1) {
  const Lab lab;
  const Address address = Server().address;
  lab.start(0, [address](Probe& self) { return after(stage::connect(self, address), wait_io); });
  EXPECT_THAT(lab.next(1), ElementsAre("Connection refused"));
}

FIBER_TEST(StagedIo, SendAndReceiveArePendingTogether, 2) {
  const Lab lab;
  Pair pair;
  const std::string text(100'000, 'x');
  start_with(lab, 1, pair, [&](Probe& self) {
    EXPECT_OK(stage::recv(self, self.stream));
    return after(stage::send(self, self.stream, Buffer(text)), wait_io);
  });
  EXPECT_TRUE(read_exactly(pair.near, text.size()) == text);
  EXPECT_THAT(lab.next(1), ElementsAre("sent 100000"));
  EXPECT_TRUE(pair.near.send_all("y"));
  EXPECT_THAT(lab.next(1), ElementsAre("received y 0"));
}

FIBER_TEST(StagedIo, WaitingForItAloneHoldsMailBack, 2) {
  const Lab lab({.mailbox_capacity = 1});
  Pair pair;
  const Handle<Probe> probe = start_with(
      lab, 1, pair, [](Probe& self) { return after(stage::recv(self, self.stream), wait_io); });
  EXPECT_OK(probe.send(1));
  EXPECT_OK(sleep(100us));
  EXPECT_TRUE(pair.near.send_all("x"));
  EXPECT_THAT(lab.next(2), ElementsAre("received x 0", "1"));
}

FIBER_TEST(StagedIo, MailAndTimersCanBeTakenMeanwhile, 2) {
  const Lab lab;
  Pair pair;
  const Handle<Probe> probe = start_with(lab, 1, pair, [](Probe& self) {
    EXPECT_OK(set_timer(self, 10us, 1));
    return after(stage::recv(self, self.stream), wait_io_or_message);
  });
  EXPECT_OK(probe.send(1));
  EXPECT_THAT(lab.next(2), ElementsAre("1", "1"));
  EXPECT_TRUE(pair.near.send_all("x"));
  EXPECT_THAT(lab.next(1), ElementsAre("received x 0"));
}

FIBER_TEST(StagedIo, BreakingTheContractCrashesAndStartsNothing, 1) {
  const Lab lab;
  for (const Next next : {wait_message, yield_turn, done}) {
    Pair pair;
    const Handle<Probe> probe = start_with(lab, 0, pair, nullptr);
    EXPECT_OK(run_in(probe, [next](Probe& self) {
      return after(stage::send(self, self.stream, Buffer("unsent")), next);
    }));
    EXPECT_THAT(lab.next(1), ElementsAre(HasSubstr("contract violation: it staged I/O")));
    EXPECT_EQ(read_to_end(pair.near), "");
  }
  EXPECT_OK(run_in(lab.start(0), [](Probe&) { return wait_io; }));
  EXPECT_THAT(lab.next(1), ElementsAre(HasSubstr("contract violation: it waits for I/O")));
}

FIBER_TEST(StagedIo, RefusesABadSocketAndTooMany, 1) {
  const Lab lab;
  Server server;
  lab.start(0, [&](Probe& self) {
    EXPECT_ERROR(stage::recv(self, self.stream), std::errc::bad_file_descriptor);
    for (int i = 0; i < 8; ++i) EXPECT_OK(stage::accept(self, server.listener));
    EXPECT_ERROR(stage::accept(self, server.listener), Error::too_many_operations);
    return wait_io;
  });
  server.listener.close();
  EXPECT_THAT(lab.next(8), testing::Each("closed"));
}

// The kernel's view of the bytes must outlast the isolate, whoever has the slot next.
HEAVY_FIBER_TEST(StagedIo, ACrashClosesItsSocketAndLeavesAPendingSendItsBytes, 1) {
  const Lab lab({.slots = 2});
  Pair pair;
  const Handle<Probe> probe = start_with(lab, 0, pair, [](Probe& self) {
    return after(stage::send(self, self.stream, Buffer(std::string(kTooMuch, 'x'))),
                 wait_io_or_message);
  });
  EXPECT_EQ(read_exactly(pair.near, 1), "x");
  EXPECT_OK(run_in(probe, [](Probe&) { return crash("midway"); }));
  EXPECT_THAT(lab.next(1), ElementsAre("Probe: midway"));
  lab.start(0, [](Probe&) { return std::ignore = Buffer(std::string(kTooMuch, 'y')), done; });
  EXPECT_EQ(read_to_end(pair.near).find_first_not_of('x'), std::string::npos);
}

// More at once than the kernel's completion queue holds.
HEAVY_FIBER_TEST(StagedIo, NoCompletionIsLostInABurst, 1) {
  constexpr int kIsolates = 700;
  constexpr int kEach = 8;
  struct Accepter {
    Next init() {
      for (int i = 0; i < kEach; ++i) EXPECT_OK(stage::accept(*this, *listener));
      return wait_io;
    }
    void on(const Accepted& /*accepted*/) const { completions->release(); }
    TcpListener* listener;
    Semaphore* completions;
  };
  ASSERT_TRUE(boot(std::move(IsolateSpec().add<Accepter>())));
  Server server;
  Semaphore completions(0);
  for (int i = 0; i < kIsolates; ++i)
    EXPECT_OK(spawn_isolate(Accepter{&server.listener, &completions}));
  EXPECT_OK(sleep(1ms));
  server.listener.close();
  for (int i = 0; i < kIsolates * kEach; ++i) EXPECT_OK(completions.acquire());
  EXPECT_EQ(counters().at(0).io_in_flight, 0U);
}

FIBER_TEST(StagedIo, SlotIsHeldUntilTheLastCompletion, 1) {
  const Lab lab({.slots = 1}, {.operations = 1});
  Census census;
  for (int round = 0; round < 2; ++round) {
    Pair pair;
    const Handle<Probe> probe = start_with(
        lab, 0, pair,
        [](Probe& self) { return after(stage::recv(self, self.stream), wait_io_or_message); },
        census.token());
    // This message is destroyed as the isolate ends, and before its receive can have completed.
    const auto check_held = [&](void* /*unused*/) {
      EXPECT_ERROR(probe.send(1), Error::stale_handle);
      EXPECT_ERROR(spawn_isolate(Probe()), Error::arena_full);
      EXPECT_EQ(census.alive(), 1);
    };
    EXPECT_OK(run_in(probe, [](Probe&) { return done; }));
    EXPECT_OK(run_in(
        probe, [at_end = std::shared_ptr<void>(nullptr, check_held)](Probe&) { return done; }));
    EXPECT_EQ(read_to_end(pair.near), "");
    EXPECT_EQ(census.alive(), 0);
  }
}

}  // namespace
}  // namespace weft::conformance
