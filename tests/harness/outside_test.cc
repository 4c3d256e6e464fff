// What a run gets when it goes round Weft, to the C and C++ libraries.
#include <dirent.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <mutex>
#include <random>
#include <shared_mutex>
#include <thread>

#include "weft/props/cluster.h"
#include "weft/props/real_world.h"
#include "weft/runtime/platform/sanitizers.h"
#include "weft/tests/harness/find.h"

// NOLINTBEGIN(concurrency-mt-unsafe): these calls are what is tested.
namespace weft::props {
namespace {

using std::chrono::steady_clock;
using std::chrono::system_clock;
using testing::AllOf;
using testing::ContainsRegex;

using Body = std::function<void()>;

std::string report_of(const Body& body) {
  return find([&] { body(); }, {.runs = 50}).report;
}

std::string trap_of(const Body& body) {
  const Finding finding = find([&] { body(); });
  return kind_of(finding) == FailureKind::trap ? finding.run.failure->message
                                               : "no trap: " + finding.report;
}

void in_two_fibers(const Body& body) {
  TaskGroup group;
  group.spawn(body);
  group.spawn(body);
  group.join();
}

bool opens_a_file() { return std::ifstream("/dev/null").is_open(); }

TEST(RealClocks, AreTheCallingNodes) {
  const auto expect_own_clocks = [] {
    EXPECT_LT(abs(steady_clock::now().time_since_epoch() - Clock::now().time_since_epoch()), 1us);
    const auto wall = WallClock::now().time_since_epoch();
    EXPECT_LT(abs(system_clock::now().time_since_epoch() - wall), 1us);
    timeval coarse{};
    gettimeofday(&coarse, nullptr);
    EXPECT_LT(abs(1s * coarse.tv_sec + 1us * coarse.tv_usec - wall), 2us);
    timespec fine{};
    EXPECT_EQ(timespec_get(&fine, TIME_UTC), TIME_UTC);
    EXPECT_LT(abs(1s * fine.tv_sec + 1ns * fine.tv_nsec - wall), 1us);
    EXPECT_LE(abs(1s * time(nullptr) - wall), 1s);
    EXPECT_LT(abs(1us * clock() - Clock::now().time_since_epoch()), 2us);
  };
  EXPECT_EQ(report_of([&] {
              Cluster cluster;
              const Node node = cluster.add("a", [&] {
                sleep(24h).value();
                expect_own_clocks();
              });
              node.shift_wall_clock(-1000h);
              std::ignore = node.join();
              expect_own_clocks();
            }),
            "");
}

TEST(RealClocks, MoveForALoopThatOnlyWatchesThem) {
  EXPECT_EQ(report_of([] {
              const auto start = Clock::now();
              for (const auto end = steady_clock::now() + 10us; steady_clock::now() < end;) {
              }
              EXPECT_GE(Clock::now() - start, 10us);
            }),
            "");
}

TEST(RealClocks, AreRealForTheExempt) {
  const auto before = steady_clock::now();
  EXPECT_EQ(report_of([&] {
              sleep(std::chrono::years(100)).value();
              const auto simulated = steady_clock::now();
              const RealWorld real;
              EXPECT_GE(steady_clock::now(), before);
              EXPECT_LT(steady_clock::now(), simulated);
            }),
            "");
}

std::vector<std::function<std::uint64_t()>> entropy_sources() {
  const auto filled_by = [](auto fill) {
    return [fill] {
      std::uint64_t bits = 0;
      fill(&bits);
      return bits;
    };
  };
  return {[] { return std::random_device()(); },
          [] { return std::random_device("/dev/urandom")(); },
          [] { return arc4random(); },
          [] { return arc4random_uniform(UINT32_MAX); },
          filled_by([](void* into) { arc4random_buf(into, 8); }),
          filled_by([](void* into) { EXPECT_EQ(getrandom(into, 8, 0), 8); }),
          filled_by([](void* into) { EXPECT_EQ(getentropy(into, 8), 0); })};
}

TEST(RealEntropy, RepeatsWithTheRunAndOnlyThere) {
  for (const auto& source : entropy_sources()) {
    const auto draws = [&] { return testing::PrintToString(std::pair(source(), source())); };
    const auto draws_in_a_run = [&] {
      const Finding finding = find([&] { FAIL() << draws(); });
      EXPECT_EQ(kind_of(finding), FailureKind::assertion);
      return finding.run.failure.value().message;
    };
    EXPECT_EQ(draws_in_a_run(), draws_in_a_run());
    EXPECT_EQ(report_of([&] { EXPECT_NE(draws(), draws()); }), "");
    EXPECT_NE(draws(), draws());
  }
}

TEST(RealEntropy, GeneratorsStartAfreshInEachRun) {
  const auto draws = [] { return std::tuple{rand(), random(), drand48(), lrand48(), mrand48()}; };
  const auto seeded_draws = [&] {
    srand(7);
    srand48(7);
    return draws();
  };
  srandom(1);
  const int first = rand();
  const auto seeded = seeded_draws();
  EXPECT_EQ(report_of([&] {
              EXPECT_EQ(rand(), first);
              EXPECT_EQ(seeded_draws(), seeded);
            }),
            "");
}

void expect_refused(const char* deed, const char* remedy, std::initializer_list<Body> bodies) {
  for (const Body& body : bodies) {
    EXPECT_THAT(trap_of(body), AllOf(HasSubstr(deed), HasSubstr(remedy)))
        << "body " << &body - bodies.begin();
  }
}

TEST(RealThings, ThreadsAndSleepsFailTheRun) {
  expect_refused("real thread", "weft::spawn", {[] { std::thread([] {}).join(); }});
  expect_refused("real sleep", "weft::sleep",
                 {[] { std::this_thread::sleep_for(1us); }, [] { usleep(1); }, [] { ::sleep(0); },
                  [] {
                    const timespec none{};
                    clock_nanosleep(CLOCK_MONOTONIC, 0, &none, nullptr);
                  }});
  expect_refused("real poll", "weft::sleep", {[] { poll(nullptr, 0, 0); }});
  expect_refused("std::condition_variable", "weft::ConditionVariable", {[] {
                   std::mutex mutex;
                   std::unique_lock lock(mutex);
                   std::condition_variable().wait_for(lock, 1us);
                 }});
}

TEST(RealThings, FilesAndSocketsFailTheRun) {
  expect_refused("real file", "weft::File",
                 {opens_a_file, [] { std::fclose(std::fopen("/dev/null", "r")); },
                  [] { close(open("/dev/null", O_RDONLY)); },
                  [] { close(openat64(AT_FDCWD, "/dev/null", O_RDONLY)); },
                  [] { EXPECT_TRUE(std::filesystem::exists("/dev/null")); }});
  expect_refused("real directory", "weft::list_directory", {[] { closedir(opendir("/dev")); }});
  expect_refused("real socket", "weft::TcpStream", {[] { close(socket(AF_UNIX, SOCK_DGRAM, 0)); }});
  expect_refused("real host", "weft::look_up_host", {[] {
                   addrinfo* found = nullptr;
                   std::ignore = getaddrinfo(nullptr, nullptr, nullptr, &found);
                 }});
  EXPECT_THAT(report_of(opens_a_file), HasSubstr("/dev/null"));
}

TEST(RealThings, DescriptorsFromBeforeTheRunFailIt) {
  FILE* file = std::fopen("/dev/null", "r+");
  std::ofstream stream("/dev/null");
  char byte = 0;
  expect_refused("real descriptor", "weft::File",
                 {[&] { std::ignore = read(fileno(file), &byte, 1); },
                  [&] { std::ignore = write(fileno(file), &byte, 1); },
                  [&] { std::fprintf(file, "%d", byte); }, [&] { std::fputs("text", file); },
                  [&] { std::fgetc(file); }, [&] { stream << byte << std::flush; }});
  std::fclose(file);
}

TEST(RealThings, StandardOutputAndErrorAreAllowed) {
  const Finding finding = find([] {
    std::cout << "a" << 'b' << std::flush;
    std::fprintf(stderr, "%d", 1);
    EXPECT_EQ(write(STDOUT_FILENO, "c", 1), 1);
    FAIL();
  });
  EXPECT_EQ(kind_of(finding), FailureKind::assertion);
  EXPECT_EQ(finding.run.output, "ab1c");
}

TEST(RealThings, ArgumentsArePassedOnOutsideARun) {
  const std::string path = testing::TempDir() + "outside" + std::to_string(getpid());
  close(open(path.c_str(), O_CREAT | O_EXCL, S_IRUSR));
  EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms::owner_read);
  EXPECT_EQ(unlink(path.c_str()), 0);
  EXPECT_EQ(open(path.c_str(), O_RDONLY), -1);
  EXPECT_EQ(errno, ENOENT);
}

[[gnu::noinline]] void load_settings(std::size_t variant) {
  EXPECT_TRUE(std::ifstream("/dev/null" + std::string(variant, '/')));
}

[[gnu::noinline]] void lock_twice() {
  std::mutex mutex;
  const std::lock_guard first(mutex);
  const std::lock_guard second(mutex);
}

TEST(CallSites, AreTheFirstFrameOfTheUsersOwn) {
  const std::string place = R"([^ ]*( long\))?( \(outside_test.cc:[0-9]+\))?: use)";
  EXPECT_THAT(trap_of([] { load_settings(0); }),
              ContainsRegex(", in [a-z:]*load_settings" + place));
  EXPECT_THAT(trap_of(lock_twice), ContainsRegex(", in [a-z:]*lock_twice" + place));
}

TEST(CallSites, StayTheSameWhileArgumentsShrink) {
  const Finding finding = find([](unsigned char variant) {
    if (variant >= 5) load_settings(variant);
  });
  EXPECT_EQ(kind_of(finding), FailureKind::trap);
  EXPECT_THAT(finding.arguments, ElementsAre("5"));
}

TEST(Exemptions, AllowRealThingsAndNest) {
  EXPECT_EQ(report_of([] {
              const RealWorld real;
              {
                const RealWorld inner;
              }
              usleep(1);
              std::thread([] { EXPECT_TRUE(opens_a_file()); }).join();
              EXPECT_TRUE(opens_a_file());
            }),
            "");
}

TEST(Exemptions, EndWithTheirObject) {
  expect_refused("real file", "weft::RealWorld", {[] {
                   {
                     const RealWorld real;
                   }
                   opens_a_file();
                 }});
}

TEST(Exemptions, BelongToOneTaskAcrossSchedulePoints) {
  EXPECT_EQ(report_of([] {
              in_two_fibers([] {
                const RealWorld real;
                yield();
                EXPECT_TRUE(opens_a_file());
              });
            }),
            "");
  expect_refused("real file", "weft::RealWorld", {[] {
                   const RealWorld real;
                   std::ignore = spawn(opens_a_file)->join();
                 }});
}

TEST(Exemptions, CoverWholeRunsWhenMadeOutside) {
  const RealWorld real;
  EXPECT_EQ(report_of([] { EXPECT_TRUE(spawn(opens_a_file)->join().value()); }), "");
}

TEST(RealLocks, WorkWhenHeldBriefly) {
  EXPECT_EQ(report_of([] {
              std::mutex plain;
              std::recursive_mutex recursive;
              std::shared_mutex shared;
              std::once_flag once;
              int calls = 0;
              in_two_fibers([&] {
                yield();
                const std::scoped_lock all(plain, recursive, shared);
                const std::lock_guard again(recursive);
                std::call_once(once, [&] { ++calls; });
              });
              EXPECT_EQ(calls, 1);
            }),
            "");
}

template <class Mutex, template <class> class Lock = std::unique_lock>
void hold_across_a_yield() {
  Mutex mutex;
  in_two_fibers([&] {
    const Lock<Mutex> lock(mutex);
    yield();
  });
}

TEST(RealLocks, AreReportedWhenHeldAcrossASchedulePoint) {
  expect_refused("std::mutex", "weft::Mutex", {hold_across_a_yield<std::mutex>, [] {
                                                 std::timed_mutex mutex;
                                                 in_two_fibers([&] {
                                                   const std::unique_lock lock(mutex, 1h);
                                                   yield();
                                                 });
                                               }});
  expect_refused("std::recursive_mutex", "weft::Mutex",
                 {hold_across_a_yield<std::recursive_mutex>});
  expect_refused("std::shared_mutex", "weft::Mutex", {hold_across_a_yield<std::shared_mutex>});
  expect_refused("std::call_once", "weft::NodeLocal", {[] {
                   std::once_flag once;
                   in_two_fibers([&] { std::call_once(once, [] { sleep(1s).value(); }); });
                 }});
}

TEST(RealLocks, TryLockFailsWhileAnotherTaskHoldsThem) {
  EXPECT_EQ(report_of([] {
              std::recursive_mutex mutex;
              const std::lock_guard lock(mutex);
              EXPECT_FALSE(spawn([&] { return mutex.try_lock(); })->join().value());
            }),
            "");
}

TEST(RealLocks, ReadersShareAcrossASchedulePoint) {
  EXPECT_EQ(report_of(hold_across_a_yield<std::shared_mutex, std::shared_lock>), "");
}

#ifndef WEFT_TSAN
TEST(RealLocks, AStaticIsReportedWhileAnotherTaskInitialisesIt) {
  expect_refused("static", "weft::NodeLocal", {[] {
                   in_two_fibers([] { [[maybe_unused]] static const auto slept = sleep(1s); });
                 }});
}
#endif

}  // namespace
}  // namespace weft::props
// NOLINTEND(concurrency-mt-unsafe)
