#include "weft/runtime/execution.h"
#include "weft/runtime/scheduler/inbox.h"
#include "weft/runtime/scheduler/run_queue.h"
#include "weft/runtime/scheduler/sleepers.h"
#include "weft/tests/harness/outcomes.h"
#include "weft/tests/support/backend_thread.h"

namespace weft::props {
namespace {

using Order = std::memory_order;

Order order_from(sim::Random& random) { return random.one_in(3) ? Order::seq_cst : Order::relaxed; }

// Two tasks, each of a few operations that `seed` picks. The outcome is a hash of all that they
// saw.
unsigned run_generated(std::uint64_t seed) {
  std::array<Atomic<unsigned>, 2> atomics;
  Mutex mutex;
  unsigned guarded = 0;
  Channel<unsigned> channel(1);
  const auto perform = [&](std::uint64_t id) {
    sim::Random random(sim::combine(seed, id));
    std::uint64_t seen = 0;
    for (unsigned i = 0; i < 2 + id % 2; ++i) {
      Atomic<unsigned>& atomic = atomics.at(random.below(2));
      const Order order = order_from(random);
      const unsigned kind = random.below(9);
      if (kind < 3) seen = sim::combine(seen, atomic.load(order));
      if (kind == 3 || kind == 4) atomic.store(1 + 4 * id + i, order);
      if (kind == 5) seen = sim::combine(seen, atomic.fetch_add(1, order));
      if (kind == 6) {
        const std::lock_guard lock(mutex);
        seen = sim::combine(seen, guarded++);
      }
      if (kind == 7)
        seen = sim::combine(seen, static_cast<unsigned>(channel.try_send(id).has_value()));
      if (kind == 8) seen = sim::combine(seen, channel.try_recv().value_or(9));
    }
    return seen;
  };
  const auto other = spawn(perform, 1).value();
  const std::uint64_t own = perform(3);
  const std::uint64_t both = sim::combine(own, other.join().value());
  return sim::combine(both, 100 * atomics[0].load() + atomics[1].load()) % 10'000;
}

TEST(Exhaustion, ReductionKeepsEveryOutcomeUnderEachBound) {
  std::uint64_t reduced_runs = 0;
  std::uint64_t full_runs = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    for (const unsigned bound : {1U, 2U, Exhaustive().preemptions}) {
      const auto body = [seed] { return run_generated(seed); };
      ASSERT_EQ(outcomes(body, {.exhaustive = Exhaustive{bound}}, &reduced_runs),
                outcomes(body, {.exhaustive = Exhaustive{bound, false}}, &full_runs))
          << seed << ' ' << bound;
    }
  }
  EXPECT_LT(reduced_runs, full_runs * 3 / 4);
}

unsigned take_turns() {
  unsigned order = 0;
  Atomic<int> point;
  const auto write = [&](unsigned id) {
    for (int i = 0; i < 2; ++i) point.fetch_add(1), order = 10 * order + id;
  };
  TaskGroup group;
  for (const unsigned id : {1U, 2U}) group.spawn(write, id);
  group.join();
  return order;
}

TEST(Exhaustion, ABoundLeavesOutJustTheRunsWithMorePreemptions) {
  EXPECT_THAT(outcomes(take_turns, {.exhaustive = Exhaustive{0}}), ElementsAre(1122, 2211));
  EXPECT_THAT(outcomes(take_turns, {.exhaustive = Exhaustive{1}}),
              ElementsAre(1122, 1221, 2112, 2211));
  EXPECT_THAT(outcomes(take_turns, {.exhaustive = Exhaustive{2}}),
              ElementsAre(1122, 1212, 1221, 2112, 2121, 2211));
}

TEST(Exhaustion, SaysIfItDidNotFinish) {
  EXPECT_THAT(
      find([] { take_turns(); }, {.exhaustive = Exhaustive{.most_runs = 5}, .finds_races = false})
          .report,
      HasSubstr("did not finish in 5 runs"));
}

TEST(Exhaustion, SpinLoopsStayFiniteAndOneThatGivesUpIsSeenTo) {
  const auto spin = [] {
    Atomic<bool> is_locked;
    Atomic<unsigned> count;
    TaskGroup group;
    for (const bool yields : {false, true}) {
      group.spawn([&, yields] {
        while (is_locked.exchange(true)) {
          if (yields) yield();
        }
        count.store(count.load() + 1);
        is_locked.store(false);
      });
    }
    while (count.load() != 2) {
    }
  };
  const Finding finding =
      find(spin, {.exhaustive = Exhaustive{.preemptions = 2, .most_runs = 20'000}});
  EXPECT_EQ(finding.report, "");
  const auto give_up = [] {
    Atomic<bool> is_set;
    TaskGroup group;
    group.spawn([&] { is_set.store(true); });
    int tries = 0;
    while (tries < 30 && !is_set.load()) ++tries;
    EXPECT_LT(tries, 30);
  };
  EXPECT_EQ(kind_of(find(give_up, {.exhaustive = Exhaustive()})), FailureKind::assertion);
}

// The runtime's own structures, at each of their atomics and with stale values.

void exhaust(const std::function<void()>& body, unsigned preemptions = Exhaustive().preemptions) {
  EXPECT_EQ(
      find(body,
           {.grain = Grain::internals, .own_runtime = true, .exhaustive = Exhaustive{preemptions}})
          .report,
      "");
}

struct Letter {
  Letter* next;
  Atomic<int> text;
};

TEST(Structures, TheInboxDeliversEachLetterWholeAndInOrder) {
  exhaust(
      [] {
        detail::Inbox<Letter> inbox;
        std::array<Letter, 3> letters{};
        const auto post = [&](int number) {
          letters.at(number - 1).text.store(number, Order::relaxed);
          inbox.push(letters.at(number - 1));
        };
        const BackendThread first([&] { post(1), post(2); });
        const BackendThread second([&] { post(3); });
        int digits = 0;
        while (digits < 100)
          inbox.drain([&](const Letter& letter) {
            digits = 10 * digits + letter.text.load(Order::relaxed);
          });
        EXPECT_THAT(digits, testing::AnyOf(123, 132, 312));
      },
      2);
}

struct Bell final : detail::Port {
  Result<> open() override { return {}; }
  void enter(std::optional<unsigned> /*core*/, const detail::Pulse& /*pulse*/) override {}
  void leave() override {}
  void submit(detail::Operation& /*operation*/) override {}
  void cancel(detail::Operation& /*operation*/) override {}
  detail::List<detail::Operation> reap() override { return {}; }
  void sleep(Deadline /*deadline*/) override {}
  void wake() override { has_rung = true; }

  bool has_rung = false;
};

TEST(Structures, AWorkerNeverSleepsOnItsMail) {
  exhaust([] {
    Bell bell;
    detail::Sleepers sleepers;
    detail::Sleeper sleeper{&bell};
    detail::Inbox<Letter> inbox;
    Letter letter{};
    auto rest = detail::Sleepers::Rest::none;
    {
      const BackendThread poster([&] {
        inbox.push(letter);
        sleepers.wake_if_asleep(sleeper);
      });
      rest =
          sleepers.lie_down(sleeper, 2, true, [&] { return !inbox.empty(); }, [] { return false; });
    }
    EXPECT_TRUE(rest == detail::Sleepers::Rest::none || bell.has_rung);
  });
}

TEST(Structures, AThiefAndTheOwnerNeverShareTheQueue) {
  exhaust(
      [] {
        detail::Gate owners;
        detail::Gate thiefs;
        detail::RunQueue queue;
        detail::StackTask task;
        Atomic<int> inside;
        int taken = 0;
        const auto alone = [&](auto use) {
          EXPECT_EQ(inside.load(Order::relaxed), 0);
          inside.store(1, Order::relaxed);
          use();
          inside.store(0, Order::relaxed);
        };
        {
          owners.come_back();
          const BackendThread thief([&] {
            const detail::Gate::Visitor visitor(owners);
            detail::TaskQueue loot;
            alone([&] { queue.give_half(owners, thiefs, loot); });
            for (; !loot.empty(); loot.pop_front()) ++taken;
          });
          owners.enter();
          alone([&] { queue.push_back(task); });
          owners.leave();
        }
        EXPECT_EQ(taken + queue.load().queued, 1);
      },
      2);
}

}  // namespace
}  // namespace weft::props
