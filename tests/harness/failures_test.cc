// Every kind of failure is found, shrunk and replayed.
#include <csignal>
#include <cstdio>
#include <stdexcept>

#include "weft/runtime/io.h"
#include "weft/runtime/platform/sanitizers.h"
#include "weft/tests/harness/find.h"

namespace weft::props {
namespace {

TEST(Shrinking, CutsArgumentsAndScheduleTogether) {
  const Finding finding = find([](const std::vector<int>& amounts) {
    if (amounts.size() > 20 || std::ranges::count(amounts, 1) > 0) add_racily(amounts);
  });
  EXPECT_THAT(finding.arguments, ElementsAre(testing::AnyOf("[0, 1]", "[1, 0]")));
  EXPECT_LE(count_preemptions(finding.run.schedule), 1U);
  EXPECT_LE(finding.run.schedule.size(), 2U);
}

TEST(Shrinking, KeepsToTheSameFailure) {
  const Finding finding = find([](int number) {
    EXPECT_FALSE(number > 1000) << "large";

    EXPECT_FALSE(number == 1000) << "on the way down";
  });
  EXPECT_THAT(finding.arguments, ElementsAre("1001"));
  EXPECT_THAT(finding.report, HasSubstr("large"));
}

TEST(Shrinking, FindsTheFewChoicesInALongRun) {
  const Finding finding = find([] {
    TaskGroup noise;
    for (int i = 0; i < 4; ++i) {
      noise.spawn([] {
        for (int step = 0; step < 500; ++step) fence();
      });
    }
    noise.join();
    add_racily({1, 2});
  });
  EXPECT_EQ(finding.run.schedule.size(), 1U);
  EXPECT_LE(std::ranges::count(finding.report, '\n'), 32);
}

void throw_in_background() {
  spawn([] {
    TaskGroup handlers;
    handlers.spawn({.name = "handler"}, [] { throw std::runtime_error("early"); });
    std::ignore = sleep(24h);
  }).value();
  sleep(1s).value();
}

void deadlock_in_background() {
  spawn([] {
    Mutex mutex;
    const Lock held(mutex);
    TaskGroup group;
    group.spawn({.name = "stuck"}, [&] { const Lock wanted(mutex); });
  }).value();
  sleep(1s).value();
}

struct Fault {
  const char* name;
  void (*commit)();
  FailureKind kind;
  const char* words;
};

void PrintTo(const Fault& fault, std::ostream* out) { *out << fault.name; }

class Failures : public testing::TestWithParam<Fault> {};

TEST_P(Failures, AreShrunkAndReplayed) {
  const Fault fault = GetParam();
  const auto body = [&](unsigned number) {
    Atomic<int> flag;
    TaskGroup group;
    group.spawn([&] { flag.store(1); });
    if (flag.load() == 1 && number >= 3) fault.commit();
  };
  const Subject subject = make_subject(body, {.step_limit = 2000, .finds_races = false});
  const Finding finding = examine({subject}, {.most_runs = 1000});
  EXPECT_EQ(kind_of(finding), fault.kind);
  EXPECT_THAT(finding.report, HasSubstr(fault.words));
  EXPECT_THAT(finding.arguments, ElementsAre("3"));
  EXPECT_EQ(finding.run.schedule.size(), 1U);

  const Finding again = replay({subject}, Token::parse(finding.token).value());
  EXPECT_THAT(again.report,
              testing::AllOf(HasSubstr("failed in a replay"), HasSubstr(fault.words)));
}

INSTANTIATE_TEST_SUITE_P(
    All, Failures,
    testing::Values(
        Fault{"AssertionInAFiber", [] { std::ignore = spawn([] { FAIL() << "inner"; })->join(); },
              FailureKind::assertion, "inner"},
        Fault{"RapidcheckAssertion", [] { RC_ASSERT(1 + 1 == 3); }, FailureKind::assertion,
              "RC_ASSERT(1 + 1 == 3)"},
        Fault{"RapidcheckAssertionInAFiber",
              [] { std::ignore = go([] { RC_ASSERT(1 + 1 == 3); }); }, FailureKind::exception,
              "RC_ASSERT(1 + 1 == 3)"},
        Fault{"ThrowInAServersGroup", throw_in_background, FailureKind::exception,
              "handler threw, and nobody collected it: early"},
        Fault{"DeadlockInTheBackground", deadlock_in_background, FailureKind::deadlock,
              "stuck waits to lock"},
        Fault{"DestroyedUnderAWaiter",
              [] {
                Channel<int> local(0);
                std::ignore = go({.name = "reader"}, [&] { std::ignore = local.recv(); });
                std::ignore = sleep(1s);
              },
              FailureKind::trap, "while reader waited"},
        Fault{"Exception", [] { throw std::logic_error("thrown"); }, FailureKind::exception,
              "thrown"},
        Fault{"Trap", [] { Mutex().unlock(); }, FailureKind::trap, "holds it"},
        Fault{"Abort", [] { std::puts("last words"), std::abort(); }, FailureKind::death,
              "last words"},
        Fault{"Signal", [] { std::raise(SIGKILL); }, FailureKind::death, "killed by SIGKILL"},
        Fault{"Exit", [] { std::_Exit(0); }, FailureKind::death, "exited with status 0"},
        Fault{"Stop", [] { stop(), yield(); }, FailureKind::trap, "ended before"},
        Fault{"Livelock",
              [] {
                for (;;) yield();
              },
              FailureKind::livelock, "after 2000 steps\n  main is runnable"},
        Fault{"WaitForIo", [] { std::ignore = TcpListener::listen(Address::loopback())->accept(); },
              FailureKind::deadlock, "main waits to accept on Socket#1"},
        Fault{"LeakedSocket", [] { static auto kept = TcpListener::listen(Address::loopback()); },
              FailureKind::leak, "never closed"}),
    testing::PrintToStringParamName());

TEST(Deadlocks, NameWhoWaitsForWhat) {
  const Finding finding = find([] {
    std::array<Mutex, 2> forks;
    TaskGroup diners;
    for (const int first : {0, 1}) {
      diners.spawn({.name = "diner"}, [&, first] {
        const Lock left(forks[first]);
        const Lock right(forks[1 - first]);
      });
    }
    diners.join();
  });
  EXPECT_THAT(finding.report,
              testing::ContainsRegex(
                  "main waits to join TaskGroup#1  failures_test.cc:[0-9]+\n"
                  "  diner waits to lock Mutex#2, held by diner#2  failures_test.cc:[0-9]+\n"
                  "  diner#2 waits to lock Mutex#1, held by diner  "));
  EXPECT_EQ(count_preemptions(finding.run.schedule), 1U);
}

#ifdef WEFT_ASAN
TEST(Leaks, AreTracedToTheirRun) {
  const Finding finding = find(
      [](unsigned count) {
        for (unsigned i = 0; count >= 3 && i < 100; ++i) testing::PrintToString(new int);
      },
      {.runs = 40});
  EXPECT_EQ(kind_of(finding), FailureKind::leak);
  EXPECT_THAT(finding.arguments, ElementsAre("3"));
}
#endif

TEST(Hangs, EndTheChild) {
  const auto spin = [] {
    for (volatile bool never = false; !never;) {
    }
  };
  EXPECT_TRUE(run_in_child(spin, [] { return 0; }, 100ms).hung);
}

TEST(Endings, FibersLeftRunningAreNoFailure) {
  const Finding finding = find(
      [] {
        spawn([] { EXPECT_TRUE(sleep(1h)); }).value();
        spawn([] {
          if (!sleep(1h)) throw std::runtime_error("on the way out");
        }).value();
        spawn([] {
          for (;;) std::ignore = sleep(1ms);
        }).value();
        yield();
      },
      {.runs = 10});
  EXPECT_EQ(finding.report, "");
  EXPECT_EQ(finding.runs, 10U);
}

TEST(Endings, FailureThatNeedsEarlierRunsSaysSo) {
  int runs = 0;
  EXPECT_THAT(find([&] { EXPECT_LT(++runs, 3); }).report,
              HasSubstr("state that earlier runs left behind"));
}

TEST(Endings, ARunThatSkipsTwiceCountsOnce) {
  const auto skip_mostly = [](std::uint8_t number) {
    if (number % 4 == 0) return;
    TaskGroup group;
    for (int i = 0; i < 8; ++i) group.spawn([] { GTEST_SKIP(); });
  };
  EXPECT_EQ(find(skip_mostly).report, "");
}

TEST(Endings, DiscardingEveryRunIsNoPass) {
  EXPECT_THAT(find([] { RC_DISCARD("always"); }).report, HasSubstr("checked nothing"));
  EXPECT_THAT(find([] { GTEST_SKIP(); }).report, HasSubstr("checked nothing"));
}

}  // namespace
}  // namespace weft::props
