#include <array>

#include "weft/tests/conformance/probe.h"

namespace weft::conformance {
namespace {

// Runs `body` on shard 0, once for a target on that shard and once for one on another. The target's
// shard handles nothing until the Roadblock goes.
void from_near_and_far(const std::function<void(unsigned shard, std::optional<Roadblock>&)>& body) {
  EXPECT_OK(spawn({.worker = 0}, [&] {
              for (const unsigned shard : {0U, 1U}) {
                std::optional<Roadblock> roadblock;
                body(shard, roadblock);
              }
            })->join());
}

void block(unsigned shard, std::optional<Roadblock>& roadblock) {
  if (shard != 0) roadblock.emplace(shard);
}

FIBER_TEST(Mail, FullMailboxRefusesAndDelaysNoOther, 2) {
  const Lab lab({.mailbox_capacity = 2});
  from_near_and_far([&](unsigned shard, std::optional<Roadblock>& roadblock) {
    const std::array probes = {lab.start(shard), lab.start(shard)};
    block(shard, roadblock);
    EXPECT_TRUE(probes[0].send(1) && probes[0].send(1));
    Probe::Script refused = [](Probe&) { return done; };
    EXPECT_ERROR(probes[0].send(std::move(refused)), Error::mailbox_full);
    EXPECT_TRUE(refused);  // NOLINT(bugprone-use-after-move): it must not have moved.
    EXPECT_OK(probes[1].send(1));
    roadblock.reset();
    EXPECT_THAT(lab.next(3), ElementsAre("1", "1", "1"));
    EXPECT_TRUE(probes[0].send(2) && probes[0].send(3));
    EXPECT_THAT(lab.next(2), ElementsAre("2", "3"));
  });
}

FIBER_TEST(Mail, ExhaustedPoolLeavesATypeItsReserve, 1) {
  struct Other {
    void on(int /*number*/) {}
  };
  const Lab lab({.reserved_messages = 1}, std::move(IsolateSpec{.messages = 2}.add<Other>()));
  const Handle<Other> other = spawn_isolate(Other()).value();
  const Handle<Probe> probe = lab.start(0);
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(other.send(1) && other.send(2));
    EXPECT_ERROR(other.send(3), Error::pool_exhausted);
    EXPECT_OK(probe.send(4));
    EXPECT_ERROR(probe.send(5), Error::pool_exhausted);
    EXPECT_THAT(lab.next(1), ElementsAre("4"));
    EXPECT_OK(sleep(11ms));
  }
}

FIBER_TEST(Mail, OnItsWayToAnIsolateThatEndsIsDestroyedAndCounted, 2) {
  const Lab lab;
  Census census;
  from_near_and_far([&](unsigned shard, std::optional<Roadblock>& roadblock) {
    const Handle<Probe> probe = lab.start(shard);
    block(shard, roadblock);
    EXPECT_OK(run_in(probe, [](Probe&) { return crash("first"); }));
    EXPECT_OK(run_in(probe, [token = census.token()](Probe&) { return crash("second"); }));
    roadblock.reset();
    EXPECT_THAT(lab.next(1), ElementsAre("Probe: first"));
  });
  EXPECT_EQ(lab.isolates.dropped_messages(), 2U);
  EXPECT_EQ(census.alive(), 0);
}

FIBER_TEST(Mail, HandlerLearnsTheSender, 2) {
  const Lab lab;
  const Handle<Probe> target = lab.start(0);
  for (const unsigned shard : {0U, 1U}) {
    lab.start(shard, [target](Probe&) {
      EXPECT_OK(run_in(target, [from = self()](Probe& probe) {
        return probe.note(sender() == from ? "right" : "wrong");
      }));
      return done;
    });
  }
  EXPECT_THAT(lab.next(2), ElementsAre("right", "right"));
}

FIBER_TEST(Mail, IsolateIsToldWhenThereIsRoom, 2) {
  const Lab lab({.mailbox_capacity = 1});
  from_near_and_far([&](unsigned shard, std::optional<Roadblock>& roadblock) {
    const Handle<Probe> target = spawn_isolate_on(shard, Probe()).value();
    block(shard, roadblock);
    const Handle<Probe> waiter = lab.start(0, [target](Probe& self) {
      EXPECT_OK(target.send(1));
      EXPECT_ERROR(target.send(2), Error::mailbox_full);
      EXPECT_OK(target.notify_when_room(self));
      return wait_message;
    });
    roadblock.reset();
    EXPECT_THAT(lab.next(1), ElementsAre("room"));
    EXPECT_OK(run_in(waiter, [target](Probe& self) {
      return self.note(target.send(2) ? "sent" : "still full");
    }));
    EXPECT_THAT(lab.next(1), ElementsAre("sent"));
  });
}

FIBER_TEST(Mail, AllAreToldOfRoomThatNobodyTakes, 1) {
  const Lab lab({.mailbox_capacity = 2, .turns_per_tick = 1});
  // One turn fills the mailbox and starts the waiters.
  lab.start(0, [&](Probe& /*probe*/) {
    const Handle<Probe> target = spawn_isolate(Probe()).value();
    EXPECT_TRUE(target.send(1) && target.send(2));
    const auto wait = [target](Probe& self) {
      return target.notify_when_room(self).value(), wait_message;
    };
    for (int i = 0; i < 5; ++i) EXPECT_OK(spawn_isolate(Probe{lab.log.get(), wait}));
    return done;
  });
  EXPECT_THAT(lab.next(5), testing::Each("room"));
}

FIBER_TEST(Mail, AWaiterIsToldEvenIfAnotherTakesTheRoom, 2) {
  const Lab lab({.mailbox_capacity = 1});
  Atomic<int> stage;
  const auto hold_until = [&](int reached) {
    return [&stage, reached](Probe& probe) {
      while (stage.load() < reached) {
      }
      return probe.note("passed");
    };
  };
  EXPECT_OK(spawn({.worker = 0}, [&] {
              const Handle<Probe> target = lab.start(1);
              std::optional<Roadblock> roadblock(1);
              EXPECT_OK(run_in(target, hold_until(1)));
              lab.start(0, [target](Probe& self) {
                return target.notify_when_room(self).value(), wait_message;
              });
              roadblock.reset();
              while (!run_in(target, hold_until(2))) yield();
              stage.store(1);
              EXPECT_THAT(lab.next(2), ElementsAre("passed", "room"));
              stage.store(2);
              EXPECT_THAT(lab.next(1), ElementsAre("passed"));
            })->join());
}

FIBER_TEST(Mail, AWaitForRoomEndsWithItsWaiter, 1) {
  const Lab lab({.mailbox_capacity = 1}, {.waits = 2});
  const Handle<Probe> stuck = lab.start(
      0, [](Probe& probe) { return self(probe).call(probe, Ask(), 24h).value(), wait_reply; });
  for (int i = 0; i < 3; ++i) {
    lab.start(0, [&](Probe& self) { return stuck.notify_when_room(self).value(), done; });
    EXPECT_ERROR(stuck.send_when_room(1, 5us), Error::timed_out);
  }
  drain(0s);
}

FIBER_TEST(Mail, WaitingForRoomNeedsNoneOfThePool, 1) {
  const Lab lab({.mailbox_capacity = 1}, {.messages = 1});
  const Handle<Probe> probe = lab.start(0);
  EXPECT_OK(probe.send(1));
  EXPECT_OK(probe.send_when_room(2));
  EXPECT_THAT(lab.next(2), ElementsAre("1", "2"));
}

FIBER_TEST(Mail, LargeMessagesArriveWholeFromAnywhere, 2) {
  struct alignas(64) Large {
    std::array<char, 800> bytes;
    std::unique_ptr<std::string> more;
  };
  struct Reader {
    void on(const Large& large) const {
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(&large) % 64, 0U);
      EXPECT_OK(sizes->try_send(std::ranges::count(large.bytes, 'x') + std::ssize(*large.more)));
    }
    Channel<long>* sizes;
  };
  const Isolates isolates = boot(std::move(IsolateSpec().add<Reader>())).value();
  Channel<long> sizes(1);
  for (unsigned round = 0; round < 3; ++round) {
    const Handle<Reader> reader = spawn_isolate_on(round % 2, Reader{&sizes}).value();
    Large large{.more = std::make_unique<std::string>(1'000'000, 'x')};
    large.bytes.fill('x');
    EXPECT_OK(round < 2
                  ? reader.send(std::move(large))  // NOLINT(performance-move-const-arg): it moves.
                  : blocking([&] { return isolates.send(reader, std::move(large)); }).value());
    EXPECT_EQ(sizes.recv(), 1'000'800);
  }
}

FIBER_TEST(Mail, WhatHasItsRoomBeforehandIsNeverRefused, 1) {
  const Lab lab({.mailbox_capacity = 1}, {.messages = 3});
  const Handle<Probe> callee = lab.start(0);
  lab.start(0, [&](Probe& probe) {
    EXPECT_OK(callee.call(probe, Ask{[](Call<Ask>* call) { return call->reply(1), done; }}));
    EXPECT_OK(monitor(probe, callee));
    EXPECT_OK(set_timer(probe, 0s, 2));
    EXPECT_OK(self(probe).send(3));
    EXPECT_ERROR(self(probe).send(4), Error::mailbox_full);
    EXPECT_ERROR(spawn_isolate(Probe())->send(4), Error::pool_exhausted);
    return wait_reply;
  });
  EXPECT_THAT(lab.next(4), testing::UnorderedElementsAre("reply 1 0", "finished 0", "2", "3"));
}

struct Ordered {
  struct Numbered {
    int sender;
    int number;
  };

  void on(Numbered message) {
    EXPECT_EQ(message.number, expected[message.sender]++);
    if (--left == 0) finished->close();
  }

  int left;
  Channel<int>* finished;
  std::array<int, 3> expected{};
};

// The senders are not pinned, so the same one is now local and now remote.
void flood(int each) {
  ASSERT_TRUE(boot(std::move(IsolateSpec().add<Ordered>({.mailbox_capacity = 2}))));
  Channel<int> finished(0);
  const Handle<Ordered> target = spawn_isolate_on(1, Ordered{3 * each, &finished}).value();
  TaskGroup senders;
  for (int sender = 0; sender < 3; ++sender) {
    senders.spawn([=] {
      for (int number = 0; number < each; ++number) {
        EXPECT_OK(target.send_when_room(Ordered::Numbered{sender, number}));
        yield();
      }
    });
  }
  EXPECT_ERROR(finished.recv(), Error::closed);
}

FIBER_TEST(Mail, KeepsEachSendersOrderAsFibersMove, 3) { flood(5); }

HEAVY_FIBER_TEST(Mail, KeepsEachSendersOrderAtLength, 3) { flood(5000); }

}  // namespace
}  // namespace weft::conformance
