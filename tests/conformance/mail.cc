#include <array>

#include "weft/tests/conformance/probe.h"

namespace weft::conformance {
namespace {

// Keeps a shard from handling mail, so that what is sent to it stays queued.
class Roadblock {
 public:
  explicit Roadblock(unsigned shard) {
    group_.spawn({.worker = shard}, [this] {
      is_up_.store(true);
      while (is_up_.load()) {
      }
    });
    while (!is_up_.load()) yield();
  }
  Roadblock(const Roadblock&) = delete;
  Roadblock& operator=(const Roadblock&) = delete;
  ~Roadblock() { is_up_.store(false); }

 private:
  Atomic<bool> is_up_;
  TaskGroup group_;
};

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

FIBER_TEST(Mail, WaitingForRoomNeedsNoneOfThePool, 1) {
  const Lab lab({.mailbox_capacity = 1}, {.messages = 1});
  const Handle<Probe> probe = lab.start(0);
  EXPECT_OK(probe.send(1));
  EXPECT_OK(probe.send_when_room(2));
  EXPECT_THAT(lab.next(2), ElementsAre("1", "2"));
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
