#include "weft/runtime/supervision.h"

#include "weft/tests/conformance/probe.h"
#include "weft/tests/conformance/sockets.h"

namespace weft::conformance {
namespace {

using Log = Channel<std::string>;

// It logs "+name" and "-name", and does what it is sent.
struct Member {
  void init() const { EXPECT_OK(log->try_send('+' + name)); }
  static Next on(Next order) { return order == Next::crash ? crash("as told") : order; }
  Next on(Shutdown /*shutdown*/) const { return log->try_send('-' + name) ? on_shutdown : done; }

  Log* log;
  std::string name;
  Next on_shutdown = done;
};

class Family {
 public:
  explicit Family(IsolateSpec spec = {}) {
    boot(std::move(spec.add<Member>())).value();
    set_log_sink([](const LogLine& /*line*/) {});
  }
  ~Family() { set_log_sink(nullptr); }

  // A child for each letter, on each shard in turn.
  SupervisorSpec of(std::string_view letters, SupervisorSpec spec = {},
                    Restart restart = Restart::permanent) {
    spec.backoff = std::min<Clock::duration>(spec.backoff, 10us);
    spec.window = std::max<Clock::duration>(spec.window, 24h);
    for (const char letter : letters) {
      const std::string name(1, letter);
      spec.add_isolate({name, restart, letter % worker_count(), 24h}, Member{&log, name});
    }
    return spec;
  }

  std::string next(int count) {
    std::string events;
    for (; count > 0; --count) events += log.recv().value();
    return events;
  }

  std::string rest() {
    std::string events;
    while (const auto event = log.try_recv()) events += *event;
    return events;
  }

  Log log{100};
};

void tell(std::string_view name, Next order) { EXPECT_OK(resolve<Member>(name).send(order)); }

void expect_restart(Strategy strategy, const std::string& events) {
  Family family;
  const Supervisor root = supervise(family.of("abc", {.strategy = strategy})).value();
  EXPECT_EQ(family.rest(), "+a+b+c");
  const Handle<Member> before = resolve<Member>("b");
  tell("b", Next::crash);
  EXPECT_EQ(family.next(static_cast<int>(events.size() / 2)), events);
  EXPECT_TRUE(resolve<Member>("b") && resolve<Member>("b") != before);
  root.stop();
  EXPECT_EQ(family.rest(), "-c-b-a");
  EXPECT_FALSE(resolve<Member>("b"));
  const std::vector<WorkerCounters> workers = counters();
  EXPECT_EQ(workers[0].restarts + workers[1].restarts, std::ranges::count(events, '+'));
}

FIBER_TEST(Strategies, OneForOne, 2) { expect_restart(Strategy::one_for_one, "+b"); }
FIBER_TEST(Strategies, OneForAll, 2) { expect_restart(Strategy::one_for_all, "-c-a+a+b+c"); }
FIBER_TEST(Strategies, RestForOne, 2) { expect_restart(Strategy::rest_for_one, "-c+b+c"); }

FIBER_TEST(Restarts, FollowEachChildsKind, 2) {
  Family family;
  const SupervisorSpec spec = family.of(
      "p", family.of("t", family.of("xy", {.strategy = Strategy::one_for_all}, Restart::temporary),
                     Restart::transient));
  const Supervisor root = supervise(spec).value();
  EXPECT_EQ(family.rest(), "+x+y+t+p");
  const auto end = [](const char* name, Next order) {
    const Handle<Member> member = resolve<Member>(name);
    EXPECT_TRUE(member.send(order) && await_end(member));
  };
  end("x", Next::crash);
  end("t", Next::crash);
  EXPECT_EQ(family.next(4), "-p-y+t+p");
  end("t", done);
  EXPECT_ERROR(family.log.recv(50us), Error::timed_out);
  end("p", done);
  EXPECT_THAT(family.next(1), testing::AnyOf("+p", "+t"));  // If it has not yet seen t finish.
}

FIBER_TEST(Restarts, OfAFiberBackOffAndDouble, 2) {
  Family family;
  Channel<Clock::time_point> starts(10);
  SupervisorSpec spec{.max_restarts = 10, .window = 24h, .backoff = 100us, .max_backoff = 300us};
  int lives = 0;
  spec.add_fiber({.name = "flaky", .restart = Restart::transient}, [&] {
    EXPECT_OK(starts.try_send(Clock::now()));
    if (++lives < 5) throw std::runtime_error("again");
  });
  const Supervisor root = supervise(spec).value();
  Clock::time_point last = starts.recv().value();
  for (const auto least : {100us, 200us, 300us, 300us}) {
    const Clock::time_point now = starts.recv().value();
    EXPECT_GE(now - std::exchange(last, now), least);
  }
  EXPECT_ERROR(starts.recv(1ms), Error::timed_out);
}

FIBER_TEST(Restarts, OutsideTheWindowDoNotCount, 1) {
  Family family;
  Semaphore starts(0);
  SupervisorSpec spec{.max_restarts = 1, .window = 50us, .backoff = 50us};
  spec.add_fiber({.name = "brief"}, [&] { starts.release(); });
  const Supervisor root = supervise(spec).value();
  for (int i = 0; i < 5; ++i) EXPECT_OK(starts.acquire());
}

PROGRAM_TEST(Escalation, ClimbsTheTreeAndEndsTheRunWithItsCause) {
  std::optional<Family> family;
  Runtime runtime({.workers = 2});
  const auto main = [&] {
    family.emplace();
    SupervisorSpec spec = family->of("a", {.max_restarts = 1});
    spec.add_supervisor({.name = "inner"}, family->of("bc", {.max_restarts = 0}));
    const Supervisor root = supervise(spec).value();
    EXPECT_EQ(family->rest(), "+a+b+c");
    tell("b", Next::crash);
    EXPECT_EQ(family->next(3), "-c+b+c");
    tell("c", Next::crash);
    std::ignore = root.join();
  };
  const RunResult result = runtime.run(main);
  ASSERT_FALSE(result);
  EXPECT_EQ(result.error().code, Error::escalated);
  EXPECT_EQ(result.error().message,
            "the root supervisor gave up: after 1 restarts within 86400 s, inner crashed: after 0 "
            "restarts within 86400 s, c crashed: as told");
  EXPECT_EQ(family->rest(), "-b-a");
}

FIBER_TEST(Supervisors, ThatCannotStartSayWhyAndLeaveNothing, 2) {
  struct Unready {
    static Next init() { return crash("no disk"); }
  };
  struct Unregistered {};
  Family family(std::move(IsolateSpec().add<Unready>()));
  const auto problem = [](const SupervisorSpec& spec) {
    const auto root = supervise(spec);
    return root ? "" : root.error().message;
  };
  EXPECT_EQ(problem(family.of("ab").add_supervisor(
                {"inner"}, SupervisorSpec().add_isolate({"db"}, Unready()))),
            "inner did not start: db did not start: no disk");
  EXPECT_EQ(family.rest(), "+a+b-b-a");
  EXPECT_EQ(problem(SupervisorSpec().add_isolate({"x"}, Unregistered())),
            "x did not start: type not registered");
  EXPECT_THAT(problem({.window = 0s}), HasSubstr("window"));
  EXPECT_THAT(problem({.backoff = 2s}), HasSubstr("max_backoff"));
  EXPECT_THAT(problem(family.of("aa")), HasSubstr("another isolate has the name a"));
  EXPECT_THAT(problem(SupervisorSpec().add_fiber({"f", {}, 2}, [] {})), HasSubstr("shard is 2"));
  EXPECT_THAT(problem(SupervisorSpec().add_fiber({}, [] {})), HasSubstr("name"));
  const Supervisor first = supervise(family.of("a")).value();
  EXPECT_THAT(problem(family.of("a")), HasSubstr("another isolate has the name a"));
}

FIBER_TEST(Supervisors, EndAnIsolateThatOutlastsItsGraceAndWaitForItsIo, 2) {
  Family family(std::move(IsolateSpec().add<Probe>()));
  Census census;
  Server server;
  const auto accept = [&](Probe& self) {
    return stage::accept(self, server.listener) ? wait_io : done;
  };
  SupervisorSpec spec;
  spec.add_isolate({.name = "deaf", .shard = 1, .grace = 24h},
                   [&] { return Probe{nullptr, accept, census.token()}; })
      .add_isolate({.name = "s", .grace = 50us}, Member{&family.log, "s", wait_message});
  supervise(spec).value().stop();
  EXPECT_EQ(family.rest(), "+s-s");
  EXPECT_EQ(census.alive(), 0);
}

FIBER_TEST(Supervisors, EveryoneWhoStopsOrJoinsOneWaitsForItsEnd, 2) {
  Family family;
  const Supervisor root = supervise(family.of("ab")).value();
  TaskGroup group;
  for (int i = 0; i < 3; ++i) {
    group.spawn([&, i] {
      i == 0 ? root.join().value() : root.stop();
      EXPECT_FALSE(resolve<Member>("a"));
    });
  }
}

PROGRAM_TEST(Supervisors, CanBeDestroyedOutsideAFiber) {
  Runtime runtime({.workers = 1});
  std::optional<Family> family;
  Supervisor root;
  EXPECT_EQ(problem_of(runtime.run([&] { root = supervise(family.emplace().of("ab")).value(); })),
            "");
  root = {};
  EXPECT_EQ(problem_of(runtime.run()), "");
  EXPECT_EQ(family->rest(), "+a+b-b-a");
}

FIBER_TEST(Supervisors, KeepANameThroughTheBackOff, 1) {
  Family family;
  SupervisorSpec spec = family.of("a");
  spec.backoff = spec.max_backoff = 24h;
  const Supervisor root = supervise(spec).value();
  tell("a", done);
  EXPECT_OK(await_end(resolve<Member>("a")));
  const Handle<Member> rival = spawn_isolate(Member{&family.log, "rival"}).value();
  EXPECT_ERROR(register_name("a", rival), Error::name_taken);
  root.stop();
  EXPECT_OK(register_name("a", rival));
}

FIBER_TEST(Supervisors, TakeAFailedCopyOfAFunctionForACrash, 1) {
  struct Fragile {
    Fragile() = default;
    Fragile(const Fragile& /*other*/) {
      if (current_fiber().name() == "fragile") throw std::runtime_error("no copy");
    }
    void operator()() const {}
  };
  const Family family;
  const auto root = supervise(SupervisorSpec().add_fiber({"fragile"}, Fragile()));
  EXPECT_EQ(root ? "" : root.error().message, "fragile did not start: no copy");
}

FIBER_TEST(Supervisors, LetALowerChildDoIoForOneThatStopsInADrain, 2) {
  struct Flush {
    using Reply = bool;
  };
  struct Store {
    static void on(Call<Flush> call) { call.reply(accepting_io()); }
  };
  struct Front {
    Next on(Shutdown /*shutdown*/) {
      return resolve<Store>("store").call(*this, Flush()).value(), wait_reply;
    }
    Next on(const Reply<Flush>& reply) const { return *was_allowed = reply.result.value(), done; }
    bool* was_allowed;
  };
  const Family family(std::move(IsolateSpec().add<Store>().add<Front>()));
  bool was_allowed = false;
  SupervisorSpec spec;
  spec.add_isolate({"store"}, Store()).add_isolate({"front", {}, 1, 24h}, Front{&was_allowed});
  const Supervisor root = supervise(spec).value();
  drain(24h);
  EXPECT_OK(root.join());
  EXPECT_TRUE(was_allowed);
}

PROGRAM_TEST(Supervisors, FailTheRunOverAFiberThatWillNotStop) {
  Event may_return;
  Runtime runtime({.workers = 1});
  SupervisorSpec spec;
  spec.add_fiber({.name = "stubborn", .grace = 50us}, [&] {
    const Shield shield;
    EXPECT_OK(may_return.wait());
  });
  EXPECT_THAT(problem_of(runtime.run([&] { supervise(spec).value().stop(); })),
              HasSubstr("stubborn has not returned"));
  may_return.set();
}

PROGRAM_TEST(Supervisors, AreNoDeadlockAndStopInOrderOnADrain) {
  for (const bool has_time : {true, false}) {
    std::optional<Family> family;
    Runtime runtime({.workers = 2});
    const auto main = [&] {
      family.emplace();
      std::ignore =
          supervise(family->of("d", family->of("a").add_supervisor({"inner"}, family->of("bc"))))
              ->join();
    };
    EXPECT_EQ(problem_of(runtime.run(main)), "");
    EXPECT_EQ(family->rest(), "+a+b+c+d");
    runtime.drain(has_time ? 24h : 0h);
    EXPECT_EQ(problem_of(runtime.run_until_stopped()), "");
    const std::string events = family->rest();
    EXPECT_TRUE(has_time ? events == "-d-c-b-a"
                         : std::ranges::is_permutation(events, std::string("-a-b-c-d")))
        << events;
  }
}

}  // namespace
}  // namespace weft::conformance
