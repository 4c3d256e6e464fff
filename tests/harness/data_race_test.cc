// Data races between simulated workers, which only TSan can see.
#include "weft/props/cluster.h"
#include "weft/runtime/platform/sanitizers.h"
#include "weft/tests/harness/find.h"

namespace weft::props {
namespace {

using enum std::memory_order;

class DataRaces : public testing::Test {
 protected:
  void SetUp() override {
    if (!detail::kHasTsan) GTEST_SKIP() << "It needs --config=tsan.";
  }

  template <class Body>
  static bool has_race(const Body& body, PropertyOptions options = {}) {
    options.runs = 200;
    const Subject subject = make_subject(body, options);
    const Sandbox::Verdict verdict = Search(subject, {.most_runs = options.runs}).run_from(0);
    if (verdict.failure) {
      EXPECT_THAT(verdict.output, HasSubstr("ThreadSanitizer: data race"));
      EXPECT_THAT(verdict.failure->message, HasSubstr("data_race_test.cc")) << verdict.output;
    }
    return verdict.failure.has_value();
  }
};

template <class... Tasks>
void run_together(const Tasks&... tasks) {
  TaskGroup group;
  (group.spawn(tasks), ...);
}

void count_without_a_lock() {
  int count = 0;
  run_together([&] { ++count; }, [&] { ++count; });
}

// The reader looks at `data` only once `receive` has said that it may.
template <class Send, class Receive>
auto publishing(Send send, Receive receive) {
  return [=] {
    int data = 0;
    Atomic<bool> flag;
    run_together([&] { data = 1, send(flag); }, [&] { EXPECT_TRUE(!receive(flag) || data == 1); });
  };
}

TEST_F(DataRaces, AreFoundShrunkAndReplayed) {
  const Subject subject = make_subject([](const std::vector<int>& amounts) {
    unsigned total = 0;
    TaskGroup adders;
    for (const int amount : amounts) adders.spawn([&, amount] { total += amount; });
  });
  const Finding finding = examine({subject}, {.most_runs = 1000});
  EXPECT_THAT(finding.report, HasSubstr("ThreadSanitizer: data race"));
  EXPECT_THAT(finding.report, HasSubstr("[0, 0]"));
  EXPECT_EQ(count_preemptions(finding.run.schedule), 0U);
  EXPECT_THAT(replay({subject}, Token::parse(finding.token).value()).report,
              HasSubstr("failed in a replay"));
}

TEST_F(DataRaces, NeedTwoWorkers) {
  EXPECT_TRUE(has_race(count_without_a_lock));
  EXPECT_TRUE(has_race(count_without_a_lock, {.workers = 2}));
  EXPECT_TRUE(has_race(count_without_a_lock, {.grain = Grain::internals}));
  EXPECT_FALSE(has_race(count_without_a_lock, {.workers = 1}));
  EXPECT_FALSE(has_race(count_without_a_lock, {.finds_races = false}));
}

TEST_F(DataRaces, AreFoundExhaustively) {
  EXPECT_THAT(find([] { count_without_a_lock(); }, {.exhaustive = Exhaustive{}}).report,
              HasSubstr("ThreadSanitizer: data race"));
}

TEST_F(DataRaces, AreStoppedOnlyByTheSameMutex) {
  const auto with_mutexes = [](std::size_t second) {
    return [=] {
      std::array<Mutex, 2> mutexes;
      int count = 0;
      const auto add = [&](std::size_t which) {
        const Lock lock(mutexes.at(which));
        ++count;
      };
      run_together([&] { add(0); }, [&] { add(second); });
    };
  };
  EXPECT_FALSE(has_race(with_mutexes(0)));
  EXPECT_TRUE(has_race(with_mutexes(1)));
}

TEST_F(DataRaces, FollowTheMemoryOrders) {
  const auto with_orders = [](std::memory_order store, std::memory_order load) {
    return publishing([=](Atomic<bool>& flag) { flag.store(true, store); },
                      [=](Atomic<bool>& flag) { return flag.load(load); });
  };
  EXPECT_FALSE(has_race(with_orders(release, acquire)));
  EXPECT_TRUE(has_race(with_orders(relaxed, acquire)));
  EXPECT_TRUE(has_race(with_orders(release, relaxed)));
}

TEST_F(DataRaces, FollowFences) {
  const auto send = [](Atomic<bool>& flag) { fence(release), flag.store(true, relaxed); };
  const auto send_too_soon = [](Atomic<bool>& flag) { flag.store(true, relaxed), fence(release); };
  const auto receive = [](Atomic<bool>& flag) {
    return flag.load(relaxed) && (fence(acquire), true);
  };
  const auto receive_too_late = [](Atomic<bool>& flag) {
    return fence(acquire), flag.load(relaxed);
  };
  EXPECT_FALSE(has_race(publishing(send, receive)));
  EXPECT_TRUE(has_race(publishing(send_too_soon, receive)));
  EXPECT_TRUE(has_race(publishing(send, receive_too_late)));
}

TEST_F(DataRaces, AreNotStoppedByASleep) {
  EXPECT_TRUE(has_race([] {
    int count = 0;
    run_together([&] { ++count; }, [&] { sleep(1s).value(), ++count; });
  }));
}

TEST_F(DataRaces, AreFoundInsideANode) {
  EXPECT_TRUE(has_race([] {
    Cluster cluster;
    cluster.add("a", count_without_a_lock).join().value();
  }));
}

TEST_F(DataRaces, DoNotIncludeWhatASocketOrdersOrNodesNote) {
  EXPECT_FALSE(has_race([] {
    int count = 0;
    TcpListener listener = TcpListener::listen(Address::loopback()).value();
    const Address address = listener.local_address().value();
    run_together([&] { ++count, TcpStream::connect(address).value(); },
                 [&] { listener.accept().value(), ++count; });
    Cluster cluster;
    for (const char* name : {"a", "b"}) cluster.add(name, [&] { ++count; });
    sleep(1s).value();
  }));
}

TEST_F(DataRaces, DoNotIncludeErrno) {
  const auto parse = [] { EXPECT_EQ(std::stoi("7"), 7); };
  EXPECT_FALSE(has_race([&] { run_together(parse, parse); }));
}

}  // namespace
}  // namespace weft::props
