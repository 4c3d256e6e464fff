#include <fstream>

#include "weft/props/real_world.h"
#include "weft/runtime/isolate.h"
#include "weft/runtime/platform/sanitizers.h"
#include "weft/tests/support/tracked.h"
#include "weft/tests/world/world.h"

namespace weft::props {
namespace {

NodeLocal<int> boots;

WEFT_PROPERTY(Nodes, RunNothingOnceKilledAndStartAfresh, (bool loses_power), .runs = 100) {
  Census census;
  int lives = 0;
  std::atomic<int> ticks = 0;
  Cluster cluster;
  const Node node = cluster.add("a", [&, own = 0]() mutable {
    const Census::Token token = census.token();
    EXPECT_EQ(std::pair(++*boots, ++own), std::pair(1, 1));
    EXPECT_EQ(this_node().name(), "a");
    ++lives;
    TaskGroup group;
    group.spawn([&] {
      while (sleep(1ms)) ++ticks;
    });
    while (blocking([&] { ++ticks; }) && sleep(1ms)) {
    }
  });
  expect_within(1s, [&] { return ticks > 3; });
  loses_power ? node.cut_power() : node.kill();
  const int ticks_at_death = ticks;
  settle();
  EXPECT_EQ(std::tuple(ticks.load(), census.alive(), node.is_up()),
            std::tuple(ticks_at_death, 1, false));
  node.restart();
  expect_within(1s, [&] { return lives == 2; });
  EXPECT_EQ(*boots, 0);
}

WEFT_PROPERTY(Nodes, CanDieAtAnyStepAndByTheirOwnHand, (), .runs = 20) {
  for (int steps = 0; steps < 6; ++steps) {
    int done = 0;
    Cluster cluster;
    const Node node = cluster.add("n" + std::to_string(steps), [&] {
      this_node().inject(Fault::kill, steps);
      for (; done < 4; ++done) yield();
      this_node().kill();
      ADD_FAILURE();
    });
    node.join().value();
    EXPECT_EQ(done, std::min(steps, 4));
  }
}

WEFT_PROPERTY(Nodes, StandStillWhilePausedAndThenCatchUp, (), .runs = 100) {
  Cluster cluster;
  const Node node = cluster.add("a", echo_server);
  TcpStream stream = dial(node);
  node.pause();
  EXPECT_ERROR(ping(stream, 10s), Error::timed_out);
  // Its kernel still answers.
  EXPECT_OK(TcpStream::connect(node.address(kPort), 1s));
  node.resume();
  EXPECT_EQ(stream.recv(1s).value().text(), "x");
}

WEFT_PROPERTY(Nodes, ExitInOrderOnASignalAndDieOfOneUnwatched, (), .runs = 100) {
  Census census;
  Channel<int> ready(1);
  Cluster cluster;
  const Node node = cluster.add("a", [&] {
    Signals signals = Signals::watch({SIGTERM}).value();
    spawn([token = census.token()] {
      const Shield shield;
      EXPECT_OK(sleep(1s));
      EXPECT_OK(File::open("last words", {.create = true}));
    }).value();
    ready.send(1).value();
    EXPECT_EQ(signals.wait(), SIGTERM);
    drain(5s);
  });
  ready.recv().value();
  node.signal(SIGTERM);
  EXPECT_OK(node.join());
  EXPECT_EQ(census.alive(), 0);
  EXPECT_OK(node.read_file("last words"));

  node.restart();
  ready.recv().value();
  node.signal(SIGWINCH);
  EXPECT_ERROR(node.join(1ms), Error::timed_out);
  node.signal(SIGINT);
  EXPECT_FALSE(node.is_up());
}

WEFT_PROPERTY(Nodes, AreHandedNothingOnceDead, (std::uint8_t way, std::uint8_t steps),
              .runs = 500) {
  Channel<int> channel(1);
  Channel<int> other(1);
  Semaphore permits(0);
  ConditionVariable changed;
  Mutex held;
  std::unique_lock holder(held);
  {
    Cluster cluster;
    const Node node = cluster.add("a", [&] {
      for (;;) {
        if (way % 5 == 0) std::ignore = channel.recv(3us);
        if (way % 5 == 1)
          std::ignore = select(on_recv(channel, [](auto) {}), on_recv(other, [](auto) {}));
        if (way % 5 == 2) std::ignore = permits.acquire();
        if (way % 5 == 3) held.lock();
        if (way % 5 != 4) continue;
        Mutex own;
        std::unique_lock lock(own);
        std::ignore = changed.wait(lock, 3us);
      }
    });
    for (int i = 0; i < steps % 16; ++i) yield();
    node.kill();
  }
  holder.unlock();
  permits.release();
  EXPECT_TRUE(channel.try_send(1) && channel.try_recv() && permits.try_acquire() &&
              holder.try_lock());
}

WEFT_PROPERTY(Nodes, StayAsTheTestHasLeftThem, (bool is_paused), .runs = 100,
              .faults = Fault::kill | Fault::pause) {
  int ticks = 0;
  Cluster cluster;
  const Node node = cluster.add("a", [&] {
    while (sleep(1s)) ++ticks;
  });
  for (int i = 0; i < 10; ++i) yield();
  const bool pauses = is_paused && node.is_up();
  pauses ? node.pause() : node.kill();
  sleep(1min).value();
  EXPECT_EQ(ticks, 0);
}

WEFT_PROPERTY(Nodes, HoldSignalsWhilePaused, (), .runs = 5) {
  Cluster cluster;
  const Node node = cluster.add("a", sleep_for_ever);
  node.pause();
  node.signal(SIGTERM);
  EXPECT_TRUE(node.is_up());
  node.resume();
  EXPECT_FALSE(node.is_up());
}

WEFT_PROPERTY(Nodes, HaveTheirOwnWorkersFilesAndLog, (), .runs = 20) {
  Cluster cluster;
  for (const unsigned workers : {1, 3}) {
    const std::string name = "n" + std::to_string(workers);
    cluster.add({.name = name, .workers = workers, .files = {{"etc/name", name}}}, [=] {
      EXPECT_EQ(worker_count(), workers);
      EXPECT_EQ(read_file("/etc/name"), name);
      std::string heard;
      set_log_sink([&](const LogLine& line) { heard += line.node; });
      log(LogLevel::info, "hello");
      EXPECT_EQ(heard, name);
    });
  }
  cluster.add({.name = "own", .own_runtime = true},
              [] { EXPECT_TRUE(Runtime().run([] { yield(); })); });
  for (const Node& node : cluster.nodes()) EXPECT_OK(node.join());
  EXPECT_ERROR(read_file("/etc/name"), std::errc::no_such_file_or_directory);
}

WEFT_PROPERTY(Nodes, CanBeRestartedWhenTheyExit, (), .runs = 10) {
  int lives = 0;
  Cluster cluster;
  cluster.add({.name = "once"}, [&] { lives += 100; });
  cluster.add({.name = "again", .restarts_on_exit = true}, [&] { ++lives; });
  sleep(350ms).value();
  heal();
  EXPECT_EQ(lives, 104);
}

WEFT_PROPERTY(Nodes, InterleaveAtTheirSteps, (), .runs = 300) {
  std::string order;
  Cluster cluster;
  for (const char* name : {"a", "b"}) {
    cluster.add(name, [&, name] {
      for (Atomic<int> count; count.fetch_add(1) < 2;) order += name;
    });
  }
  for (const Node& node : cluster.nodes()) node.join().value();
  for (const char* wanted : {"aabb", "abab", "abba", "baab", "baba", "bbaa"})
    sometimes(order == wanted, wanted);
}

WEFT_PROPERTY(Clocks, DriftAndStepOnOneNodeAlone, (), .runs = 20) {
  WallClock::time_point wall;
  Cluster cluster;
  const Node node = cluster.add("a", [&] {
    const Clock::time_point start = Clock::now();
    EXPECT_GT(start, Clock::time_point(100s));
    sleep(100s).value();
    EXPECT_LT(abs(Clock::now() - start - 100s), 100ms);
    wall = WallClock::now();
  });
  sleep(50s).value();
  node.set_clock_drift(1'000'000);
  node.shift_wall_clock(-1h);
  node.join().value();
  EXPECT_LT(abs(simulated_time() - 75s), 100ms);
  EXPECT_LT(abs(wall - WallClock::now() - 25s + 1h), 100ms);
}

TEST(Nodes, FailTheRunAsTheBodyWouldAndAreNamed) {
  const auto report_of = [](const std::function<void()>& entry) {
    return find([entry] { Cluster().add("a", entry).join().value(); }).report;
  };
  EXPECT_THAT(report_of([] { throw std::runtime_error("oops"); }), HasSubstr("node a threw: oops"));
  EXPECT_THAT(report_of([] { std::ignore = new Result<File>(File::open("f", {.create = true})); }),
              HasSubstr("node a exited with 1 socket(s) or file(s) open"));
  EXPECT_THAT(report_of([] { std::ignore = Event().wait(); }),
              HasSubstr("on node a\n  a/main waits"));
}

TEST(Nodes, MisuseIsNamed) {
  EXPECT_THAT(find([] { this_node().kill(); }).report, HasSubstr("own node cannot be stopped"));
  for (const char* name : {"", " TEST ", "localhost", "10.0.0.9"}) {
    EXPECT_THAT(find([name] { Cluster().add(name, [] {}); }).report,
                HasSubstr("a name of its own"));
  }
  EXPECT_THAT(
      find([] { Cluster().add({.name = "a", .files = {{"f", ""}, {"f/g", ""}}}, [] {}); }).report,
      HasSubstr("'f/g': Not a directory"));
  EXPECT_THAT(find([] { const Cluster cluster; }, {.grain = Grain::internals}).report,
              HasSubstr("Grain::operations"));
  EXPECT_THAT(find([] {
                File file = File::open("f", {.create = true}).value();
                Cluster().add("a", [&] { std::ignore = file.size(); }).join().value();
              }).report,
              HasSubstr("a uses a socket or file that another process opened, on test"));
}

WEFT_PROPERTY(Nodes, AHundredPassAToken, (), .runs = 3) {
  constexpr int kNodes = 100;
  Channel<std::string> ended(1);
  Cluster cluster;
  for (int i = 0; i < kNodes; ++i) {
    cluster.add("n" + std::to_string(i), [&, i] {
      UdpSocket socket = UdpSocket::bind(Address::any(kPort)).value();
      std::string token(i, '\0');
      i == 0 ? settle() : void(socket.recv(token).value());
      if (i + 1 == kNodes) return ended.send(token).value();
      socket.send_to(token + 'x', look_up_host("N" + std::to_string(i + 1), kPort).value().at(0))
          .value();
    });
  }
  EXPECT_EQ(ended.recv(), std::string(kNodes - 1, 'x'));
}

#if !defined(WEFT_ASAN) && !defined(WEFT_TSAN)
// Kept, what these nodes abandon would come to a gigabyte.
TEST(Nodes, WhatTheDeadLeaveBehindIsBounded) {
  struct Idler {};
  const auto resident = [] {
    const RealWorld real;
    long pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * sysconf(_SC_PAGESIZE);
  };
  check(
      [&, most = resident() + 100'000'000] {
        Event is_ready;
        Cluster cluster;
        cluster.add("a", [&] {
          ASSERT_TRUE(boot(std::move(IsolateSpec().add<Idler>())) && spawn_isolate(Idler()));
          [[maybe_unused]] const std::string heap(200'000, 'x');
          is_ready.set();
          sleep_for_ever();
        });
        is_ready.wait().value();
        EXPECT_LT(resident(), most);
      },
      {.runs = 5000});
}
#endif

}  // namespace
}  // namespace weft::props
