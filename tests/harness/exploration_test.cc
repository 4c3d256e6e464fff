// The simulator reaches every order that the runtime allows, and none that it rules out.
#include "weft/props/strategies.h"
#include "weft/runtime/io.h"
#include "weft/runtime/isolate.h"
#include "weft/tests/harness/outcomes.h"

namespace weft::props {
namespace {

unsigned interleave_two() {
  unsigned order = 0;
  Atomic<int> point;
  TaskGroup group;
  for (const unsigned id : {1U, 2U}) {
    group.spawn([&, id] {
      for (int i = 0; i < 2; ++i) {
        point.fetch_add(1);
        order = 10 * order + id;
      }
    });
  }
  group.join();
  return order;
}

TEST(Exploration, ReachesEveryInterleavingAtBothGrains) {
  const auto all = ElementsAre(1122, 1212, 1221, 2112, 2121, 2211);
  EXPECT_THAT(outcomes(interleave_two), all);
  EXPECT_THAT(outcomes(interleave_two, {.workers = 2}), all);
  EXPECT_THAT(outcomes(interleave_two, {.runs = 3000, .grain = Grain::internals}), all);
}

TEST(Exploration, NeverPreemptsOrReordersOnOneWorker) {
  EXPECT_THAT(outcomes(interleave_two, {.workers = 1}), ElementsAre(1122));
  EXPECT_THAT(outcomes(interleave_two, {.workers = 1, .grain = Grain::internals}),
              ElementsAre(1122));
}

unsigned most_at_once() {
  unsigned inside = 0;
  unsigned most = 0;
  TaskGroup group;
  for (int i = 0; i < 6; ++i) {
    group.spawn([&] {
      most = std::max(most, ++inside);
      for (int step = 0; step < 5; ++step) fence();
      --inside;
    });
  }
  group.join();
  return most;
}

TEST(Exploration, HasAFreeWorkerUnlessTheirNumberIsFixed) {
  EXPECT_EQ(*outcomes(most_at_once).rbegin(), 6U);
  EXPECT_EQ(*outcomes(most_at_once, {.workers = 3}).rbegin(), 3U);
  EXPECT_EQ(*outcomes([] { return worker_count() == 4 ? most_at_once() : 0; }).rbegin(), 4U);
}

TEST(Exploration, OrdersIsolatesFreelyButNeverOverlapsThemOnAShard) {
  struct Writer {
    static Next init() { return yield_turn; }
    void on(Resume /*resume*/) const {
      for (int i = 0; i < 2; ++i, fence()) *order = 10 * *order + id;
    }
    unsigned* order;
    unsigned id;
  };
  const auto body = [] {
    unsigned order = 0;
    boot(std::move(IsolateSpec().add<Writer>())).value();
    for (const unsigned id : {1U, 2U}) spawn_isolate_on(0, Writer{&order, id}).value();
    sleep(1s).value();
    return order;
  };
  EXPECT_THAT(outcomes(body), ElementsAre(1122, 2211));
}

unsigned race_a_timer(Clock::duration time) {
  Channel<int> channel(0);
  TaskGroup group;
  group.spawn([&] { std::ignore = channel.send(1, 2 * time); });
  return channel.recv(time) ? 1 : 0;
}

TEST(Exploration, OnlyANearTimerOvertakesRunnableWork) {
  EXPECT_THAT(outcomes([] { return race_a_timer(1ms); }), ElementsAre(0, 1));
  EXPECT_THAT(outcomes([] { return race_a_timer(1s); }), ElementsAre(1));
}

TEST(Exploration, TimeJumpsWhenIdleAndEachStepCosts) {
  const auto body = [] {
    const Clock::time_point start = Clock::now();
    fence();
    EXPECT_GE(Clock::now() - start, 1us);
    sleep(std::chrono::days(365)).value();
    return static_cast<unsigned>(
        std::chrono::floor<std::chrono::days>(Clock::now() - start).count());
  };
  EXPECT_THAT(outcomes(body), ElementsAre(365));
}

TEST(Exploration, TakesEveryReadyCaseOfASelect) {
  const Finding finding = find([] {
    Channel<int> closed(0);
    closed.close();
    const auto gives = [&](int value) { return on_recv(closed, [value](auto) { return value; }); };
    EXPECT_NE(select(gives(0), gives(1), gives(2)), 2);
  });
  EXPECT_EQ(kind_of(finding), FailureKind::assertion);
}

TEST(Exploration, CutsSendsAndReceivesShort) {
  const auto body = [] {
    TcpListener listener = TcpListener::listen(Address::loopback()).value();
    const std::size_t sent =
        TcpStream::connect(listener.local_address().value())->send("abc").value();
    return static_cast<unsigned>(10 * sent + listener.accept()->recv()->size());
  };
  EXPECT_THAT(outcomes(body), ElementsAre(11, 21, 22, 31, 32, 33));
}

TEST(Exploration, SpinningAndTakingTurnsAreNoLivelock) {
  const auto body = [] {
    Atomic<bool> is_set;
    Channel<int> rally(0);
    TaskGroup group;
    group.spawn([&] {
      while (!is_set.load()) rally.send(0).value();
      rally.close();
    });
    group.spawn([&] {
      while (rally.recv()) {
      }
    });
    group.spawn([&] { is_set.store(true); });
    while (!is_set.load()) {
    }
  };
  EXPECT_EQ(find(body, {.runs = 300}).report, "");
}

// It fails only if the check comes between the last two writes, which for a random walk takes
// a long run of lucky picks.
void reorder() {
  Atomic<int> first;
  Atomic<int> second;
  TaskGroup group;
  group.spawn([&] {
    for (int i = 1; i <= 40; ++i) first.store(i);
    second.store(1);
  });
  EXPECT_FALSE(first.load() == 40 && second.load() == 0);
}

template <class Make>
bool is_found_by(Make make_strategy, const std::function<void()>& body) {
  Sandbox sandbox({});
  return sandbox
      .run_batch(0,
                 [&](std::uint64_t run) {
                   auto strategy = make_strategy(sim::scramble(run));
                   return run < 1000 && (sandbox.execute({body}, strategy), true);
                 })
      .failure.has_value();
}

TEST(Strategies, EachFindsItsKindOfBug) {
  EXPECT_TRUE(is_found_by([](std::uint64_t seed) { return Pct(seed, 45); }, reorder));
  EXPECT_TRUE(is_found_by([](std::uint64_t seed) { return RandomWalk(seed); },
                          [] { EXPECT_NE(interleave_two(), 2121U); }));
  EXPECT_FALSE(is_found_by([](std::uint64_t /*seed*/) { return Steering({}); }, reorder));
}

}  // namespace
}  // namespace weft::props
