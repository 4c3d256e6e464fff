// Litmus tests: an exhaustive search shows exactly the outcomes that C++ allows.
#include "weft/tests/harness/outcomes.h"

namespace weft::props {
namespace {

using Order = std::memory_order;
using Outcomes = std::set<unsigned>;

struct Orders {
  const char* name;
  Order store;
  Order load;
};

constexpr Orders kRelaxed{"relaxed", Order::relaxed, Order::relaxed};
constexpr Orders kReleaseAcquire{"release_acquire", Order::release, Order::acquire};
constexpr Orders kSequential{"sequential", Order::seq_cst, Order::seq_cst};
constexpr Orders kOnlyStoresRelease{"release_relaxed", Order::release, Order::relaxed};
constexpr Orders kOnlyLoadsAcquire{"relaxed_acquire", Order::relaxed, Order::acquire};

struct Litmus {
  Atomic<unsigned> x;
  Atomic<unsigned> y;
  std::array<unsigned, 4> r{};
};

// The registers, as decimal digits.
Outcomes outcomes_of(const std::vector<std::function<void(Litmus&)>>& threads,
                     std::size_t registers = 2) {
  return outcomes(
      [&] {
        Litmus shared;
        TaskGroup group;
        for (const auto& thread : threads) group.spawn([&] { thread(shared); });
        group.join();
        unsigned digits = 0;
        for (std::size_t i = 0; i < registers; ++i) digits = 10 * digits + shared.r.at(i);
        return digits;
      },
      {.exhaustive = Exhaustive()});
}

Outcomes all_but(Outcomes all, unsigned forbidden, bool is_forbidden) {
  if (is_forbidden) all.erase(forbidden);
  return all;
}

const Outcomes kAllOfTwo = {0, 1, 10, 11};

class EachOrder : public testing::TestWithParam<Orders> {
 protected:
  Order store = GetParam().store;
  Order load = GetParam().load;
};

TEST_P(EachOrder, StoreBuffering) {
  EXPECT_EQ(outcomes_of({[&](Litmus& m) { m.x.store(1, store), m.r[0] = m.y.load(load); },
                         [&](Litmus& m) { m.y.store(1, store), m.r[1] = m.x.load(load); }}),
            all_but(kAllOfTwo, 0, load == Order::seq_cst));
}

TEST_P(EachOrder, MessagePassing) {
  EXPECT_EQ(
      outcomes_of({[&](Litmus& m) { m.x.store(1, Order::relaxed), m.y.store(1, store); },
                   [&](Litmus& m) { m.r[0] = m.y.load(load), m.r[1] = m.x.load(Order::relaxed); }}),
      all_but(kAllOfTwo, 10, store != Order::relaxed && load != Order::relaxed));
}

TEST_P(EachOrder, ReadReadCoherence) {
  EXPECT_THAT(outcomes_of({[&](Litmus& m) { m.x.store(1, store), m.x.store(2, store); },
                           [&](Litmus& m) { m.r[0] = m.x.load(load), m.r[1] = m.x.load(load); }}),
              ElementsAre(0, 1, 2, 11, 12, 22));
}

INSTANTIATE_TEST_SUITE_P(Litmus, EachOrder,
                         testing::Values(kRelaxed, kOnlyStoresRelease, kOnlyLoadsAcquire,
                                         kReleaseAcquire, kSequential),
                         [](const auto& orders) { return orders.param.name; });

TEST(Litmus, IndependentReadsOfIndependentWrites) {
  Outcomes all;
  for (const unsigned high : kAllOfTwo) {
    for (const unsigned low : kAllOfTwo) all.insert(100 * high + low);
  }
  for (const Orders orders : {kRelaxed, kReleaseAcquire, kSequential}) {
    const Outcomes seen = outcomes_of(
        {[&](Litmus& m) { m.x.store(1, orders.store); },
         [&](Litmus& m) { m.y.store(1, orders.store); },
         [&](Litmus& m) { m.r[0] = m.x.load(orders.load), m.r[1] = m.y.load(orders.load); },
         [&](Litmus& m) { m.r[2] = m.y.load(orders.load), m.r[3] = m.x.load(orders.load); }},
        4);
    EXPECT_EQ(seen, all_but(all, 1010, orders.load == Order::seq_cst)) << orders.name;
  }
}

TEST(Litmus, OnlySequentialFencesStopStoreBuffering) {
  for (const Order order : {Order::acq_rel, Order::seq_cst}) {
    EXPECT_EQ(outcomes_of({[&](Litmus& m) {
                             m.x.store(1, Order::relaxed), fence(order),
                                 m.r[0] = m.y.load(Order::relaxed);
                           },
                           [&](Litmus& m) {
                             m.y.store(1, Order::relaxed), fence(order),
                                 m.r[1] = m.x.load(Order::relaxed);
                           }}),
              all_but(kAllOfTwo, 0, order == Order::seq_cst));
  }
}

TEST(Litmus, APairOfFencesPassesAMessage) {
  for (const Orders fences : {kOnlyStoresRelease, kOnlyLoadsAcquire, kReleaseAcquire}) {
    EXPECT_EQ(
        outcomes_of({[&](Litmus& m) {
                       m.x.store(1, Order::relaxed), fence(fences.store),
                           m.y.store(1, Order::relaxed);
                     },
                     [&](Litmus& m) {
                       m.r[0] = m.y.load(Order::relaxed), fence(fences.load),
                       m.r[1] = m.x.load(Order::relaxed);
                     }}),
        all_but(kAllOfTwo, 10, fences.store != Order::relaxed && fences.load != Order::relaxed));
  }
}

TEST(Litmus, OnlyAReadModifyWriteContinuesAReleaseSequence) {
  for (const bool is_exchange : {false, true}) {
    const Outcomes seen = outcomes_of(
        {[](Litmus& m) { m.x.store(1, Order::relaxed), m.y.store(1, Order::release); },
         [&](Litmus& m) {
           if (m.y.load(Order::relaxed) == 0) return;
           is_exchange ? void(m.y.exchange(2, Order::relaxed)) : m.y.store(2, Order::relaxed);
         },
         [](Litmus& m) { m.r[0] = m.y.load(Order::acquire), m.r[1] = m.x.load(Order::relaxed); }});
    EXPECT_EQ(seen, all_but({0, 1, 11, 20, 21}, 20, is_exchange));
  }
}

void publish_carelessly() {
  Atomic<int> data;
  Atomic<bool> is_ready;
  TaskGroup group;
  group.spawn([&] {
    data.store(1, Order::relaxed);
    is_ready.store(true, Order::relaxed);
  });
  group.spawn([&] {
    while (!is_ready.load(Order::acquire)) yield();
    EXPECT_EQ(data.load(Order::relaxed), 1);
  });
}

TEST(WeakMemory, TheDefaultSearchFindsAMissingReleaseAndShowsTheStaleLoad) {
  EXPECT_THAT(find(publish_carelessly).report,
              testing::AllOf(HasSubstr("1 stale load"), HasSubstr("load Atomic#1 = 0 (stale)")));
}

TEST(WeakMemory, OneWorkerSeesItsOwnStores) {
  EXPECT_EQ(find(publish_carelessly, {.workers = 1}).report, "");
}

TEST(WeakMemory, WeftsOwnCallsSynchronise) {
  const auto body = [] {
    Atomic<int> data;
    Channel<int> channel(1);
    data.store(1, Order::relaxed);
    const auto reader = spawn([&] {
                          EXPECT_GE(data.load(Order::relaxed), 1);
                          channel.recv().value();
                          EXPECT_EQ(data.exchange(3, Order::relaxed), 2);
                        }).value();
    data.store(2, Order::relaxed);
    channel.send(0).value();
    reader.join().value();
    EXPECT_EQ(data.load(Order::relaxed), 3);
  };
  EXPECT_EQ(find(body, {.exhaustive = Exhaustive()}).report, "");
  EXPECT_EQ(find(body, {.grain = Grain::internals}).report, "");
}

}  // namespace
}  // namespace weft::props
