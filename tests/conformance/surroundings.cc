// Names, signals, the wall clock, random numbers, and the checks that application code makes.
#include <set>

#include "weft/tests/conformance/sockets.h"

namespace weft::conformance {
namespace {

FIBER_TEST(Lookup, FindsLocalhostAndNumbersHoweverTheyAreTyped, 1) {
  EXPECT_THAT(look_up_host(" LocalHost\r\n", 80).value(), testing::Contains(Address::loopback(80)));
  EXPECT_THAT(look_up_host("127.0.0.9", 1).value(), ElementsAre(Address::parse("127.0.0.9", 1)));
  EXPECT_THAT(look_up_host("::1", 2).value(), ElementsAre(Address::parse("::1", 2)));
  EXPECT_THAT(look_up_host("::ffff:127.0.0.1", 3).value(), ElementsAre(Address::loopback(3)));
  EXPECT_ERROR(look_up_host(" ", 80), Error::unknown_host);
  const auto hurried = look_up_host("localhost", 80, 0us);
  EXPECT_TRUE(hurried || hurried.error() == Error::timed_out);
}

FIBER_TEST(Lookup, TakesAHostWithItsPort, 1) {
  EXPECT_THAT(look_up_address(" LocalHost : 80\r\n").value(),
              testing::Contains(Address::loopback(80)));
  EXPECT_THAT(look_up_address("[::1]:65535").value(), ElementsAre(Address::parse("::1", 65535)));
  for (const char* text :
       {"", "localhost", "localhost:", ":80", "::1:80", "[a]:1", "a:65536", "a:-1", "a:8x"})
    EXPECT_ERROR(look_up_address(text), std::errc::invalid_argument);
}

FIBER_TEST(SignalEvents, ReachEveryWatcherAndCountOnceWhilePending, 2) {
  Signals both = Signals::watch({SIGUSR1, SIGTERM}).value();
  Signals one = Signals::watch({SIGTERM}).value();
  TaskGroup group;
  group.spawn([&] { EXPECT_EQ(one.wait(), SIGTERM); });
  for (int i = 0; i < 400; ++i) raise_signal(SIGUSR1);
  raise_signal(SIGTERM);
  EXPECT_EQ(both.wait(), SIGUSR1);
  EXPECT_EQ(both.wait(), SIGTERM);
  EXPECT_ERROR(both.wait(0us), Error::timed_out);
  raise_signal(SIGUSR1);
  EXPECT_EQ(both.wait(), SIGUSR1);
}

FIBER_TEST(SignalEvents, SomeCannotBeWatchedAndCloseEndsAWait, 2) {
  for (const int number : {0, -1, SIGKILL, SIGSEGV, SIGURG, 32, 65}) {
    EXPECT_ERROR(Signals::watch({SIGHUP, number}), std::errc::invalid_argument);
  }
  Signals signals = Signals::watch({SIGHUP}).value();
  TaskGroup group;
  group.spawn([&] { EXPECT_ERROR(signals.wait(), Error::closed); });
  EXPECT_OK(sleep(200us));
  signals.close();
}

FIBER_TEST(WallTime, IsInThisCentury, 1) {
  using namespace std::chrono;
  const year now = year_month_day(floor<days>(WallClock::now())).year();
  EXPECT_TRUE(now > year(2000) && now < year(2100));
}

FIBER_TEST(RandomNumbers, DifferAndKeepToTheirBound, 2) {
  EXPECT_NE(random_bits(), spawn(random_bits)->join().value());
  std::set<std::uint64_t> seen;
  for (int i = 0; i < 300; ++i) seen.insert(random_below(3));
  EXPECT_THAT(seen, ElementsAre(0, 1, 2));
  std::string bytes(100'000, '\0');
  random_bytes(bytes);
  EXPECT_EQ(std::set(bytes.end() - 20'000, bytes.end()).size(), 256U);
}

TEST(RandomNumbers, ABoundOfZeroTraps) {
  expect_trap("needs a bound", [] { random_below(0); });
}

}  // namespace
}  // namespace weft::conformance
