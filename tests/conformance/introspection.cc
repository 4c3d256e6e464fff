// Names, fiber-local values, the registry and the counters.
#include "weft/tests/conformance/probe.h"
#include "weft/tests/conformance/sockets.h"

namespace weft::conformance {
namespace {

using testing::MatchesRegex;

PROGRAM_TEST(Names, AreGivenOrMadeFromWorkerAndCount) {
  EXPECT_FALSE(current_fiber());
  on_fiber(2, [] {
    const auto own_name = [] { return current_fiber().name(); };
    std::string given = "reader";
    const Fiber<std::string> named = make_fiber({.name = given}, own_name).value();
    given = "copied";
    named.schedule();
    EXPECT_EQ(named.join(), "reader");
    const auto spawn_two = [&] {
      const std::string first = spawn(own_name)->join().value();
      EXPECT_THAT(first, MatchesRegex("fiber#1\\.[0-9]+"));
      EXPECT_EQ(spawn(own_name)->join(),
                "fiber#1." + std::to_string(std::stoi(first.substr(8)) + 1));
      return current_fiber();
    };
    const Fiber<Fiber<>> pinned = spawn({.worker = 1}, spawn_two).value();
    EXPECT_EQ(pinned.take().value(), pinned);
  })();
}

FIBER_TEST(FiberLocals, AreBuiltAtFirstUseAndGoneBeforeTheJoin, 2) {
  Census census;
  FiberLocal<Census::Token> token;
  FiberLocal<int> number([] { return 40; });
  const auto use = [&](int amount) {
    *token = census.token();
    *number += amount;
    yield();
    return *number;
  };
  const Fiber<int> one = spawn(use, 1).value();
  const Fiber<int> two = spawn(use, 2).value();
  EXPECT_EQ(one.join(), 41);
  EXPECT_EQ(two.join(), 42);
  EXPECT_EQ(census.alive(), 0);
  EXPECT_EQ(*number, 40);
}

FIBER_TEST(FiberLocals, ANewOneAtAnOldAddressStartsAfresh, 1) {
  std::optional<FiberLocal<int>> local;
  *local.emplace() = 7;
  EXPECT_EQ(*local.emplace(), 0);
}

TEST(FiberLocals, TrapOutsideAFiber) {
  expect_trap("only a fiber can use a FiberLocal", [] { *FiberLocal<int>() = 1; });
}

FIBER_TEST(Registry, ListsFibersAndIsolatesWithWhatTheyWaitFor, 2) {
  const Lab lab;
  EXPECT_OK(lab.start(1).send(1));
  lab.next(1);
  Semaphore semaphore(0);
  const Site site = Site::current();
  const Fiber<> waiting =
      spawn({.name = "waiting"}, [&] { EXPECT_OK(semaphore.acquire()); }).value();
  const Fiber<> unscheduled = make_fiber({.name = "unscheduled"}, [] {}).value();
  EXPECT_OK(spawn([] {})->join());
  await_parking_of("waiting");

  std::vector<std::string> lines;
  for (const TaskInfo& task : list_tasks()) {
    lines.push_back(task.to_string());
    EXPECT_EQ(task.kind == TaskInfo::Kind::isolate, task.name.contains("Probe"));
    EXPECT_TRUE(task.name != "waiting" || task.spawned_at.line() > site.line());
  }
  EXPECT_THAT(lines,
              testing::UnorderedElementsAre(
                  MatchesRegex("main is runnable  conformance.h:[0-9]+"),
                  MatchesRegex("waiting waits to acquire Semaphore.*  introspection.cc:[0-9]+"),
                  MatchesRegex("unscheduled has not been scheduled  introspection.cc:[0-9]+"),
                  MatchesRegex("Probe.* waits for mail  probe.h:[0-9]+")));
  semaphore.release();
  EXPECT_OK(waiting.join());
}

FIBER_TEST(Counters, FollowSwitchesTheQueueAndIo, 1) {
  Pair pair;
  const WorkerCounters before = counters().at(0);
  TaskGroup group;
  for (int i = 0; i < 3; ++i) group.spawn([&] { std::ignore = pair.far.recv(); });
  EXPECT_EQ(counters().at(0).queue_depth, 3U);
  yield();
  const WorkerCounters after = counters().at(0);
  EXPECT_EQ(after.queue_depth, 0U);
  EXPECT_EQ(after.switches - before.switches, 4U);
  EXPECT_EQ(after.io_in_flight, 3U);
  EXPECT_EQ(after.steals, 0U);
  group.cancel();
  group.join();
  EXPECT_EQ(counters().at(0).io_in_flight, 0U);
}

FIBER_TEST(Counters, FollowRefusedSendsAndCrashes, 1) {
  const Lab lab({.mailbox_capacity = 1});
  const Handle<Probe> probe = lab.start(0);
  EXPECT_OK(run_in(probe, [](Probe&) { return crash("on purpose"); }));
  EXPECT_ERROR(probe.send(1), Error::mailbox_full);
  lab.next(1);
  for (int i = 0; i < 2; ++i) EXPECT_ERROR(probe.send(1), Error::stale_handle);
  const WorkerCounters counted = counters().at(0);
  EXPECT_EQ(counted.refused_mailbox_full, 1U);
  EXPECT_EQ(counted.refused_stale_handle, 2U);
  EXPECT_EQ(counted.refused_pool_exhausted, 0U);
  EXPECT_EQ(counted.crashes, 1U);
}

FIBER_TEST(Fairness, YieldingStarvesNeitherIoNorIsolates, 1) {
  const Lab lab;
  Pair pair;
  bool is_done = false;
  TaskGroup group;
  for (int i = 0; i < 2; ++i) {
    group.spawn([&] {
      while (!is_done) yield();
    });
  }
  EXPECT_OK(pair.near.send("x"));
  EXPECT_OK(pair.far.recv());
  EXPECT_OK(lab.start(0).send(1));
  EXPECT_THAT(lab.next(1), ElementsAre("1"));
  is_done = true;
}

}  // namespace
}  // namespace weft::conformance
