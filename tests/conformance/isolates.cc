#include <set>
#include <stdexcept>

#include "weft/runtime/context.h"
#include "weft/tests/conformance/probe.h"

namespace weft::conformance {
namespace {

struct Small {
  void on(int /*number*/) {}
  long state = 0;
};

std::string boot_problem(IsolateSpec spec) {
  Runtime runtime({.workers = 2});
  const auto booted = boot(runtime, std::move(spec));
  return booted ? "" : booted.error().message;
}

PROGRAM_TEST(Spec, BadOneIsRefusedWithItsField) {
  const auto with = [](const TypeOptions& options, IsolateSpec spec = {}) {
    return boot_problem(std::move(spec.add<Small>(options)));
  };
  EXPECT_EQ(with({}, {.shards = 2}), "");
  EXPECT_THAT(with({.slots = 0}), HasSubstr("Small: slots is 0"));
  EXPECT_THAT(with({.mailbox_capacity = 65'536}), HasSubstr("mailbox_capacity"));
  EXPECT_THAT(with({.turns_per_tick = 0}), HasSubstr("turns_per_tick"));
  EXPECT_THAT(with({}, {.shards = 3}), HasSubstr("shards is 3"));
  EXPECT_THAT(with({}, {.messages = 0}), HasSubstr("messages"));
  EXPECT_THAT(with({}, {.waits = SIZE_MAX}), HasSubstr("waits"));
  EXPECT_THAT(with({}, {.scratch_bytes = SIZE_MAX}), HasSubstr("scratch_bytes"));
  EXPECT_THAT(with({}, std::move(IsolateSpec().add<Small>())), HasSubstr("twice"));
  EXPECT_THAT(boot_problem({}), HasSubstr("types"));
}

PROGRAM_TEST(Spec, BootsOnShardZeroAndTakesSpawnsBeforeTheRun) {
  Census census;
  Channel<std::string> log(10);
  Runtime runtime({.workers = 3});
  const auto tell_shard = [](Probe& self) {
    return self.note("on " + std::to_string(shard_id().value_or(9)));
  };
  IsolateSpec spec{
      .on_boot = [&] { EXPECT_OK(spawn_isolate(Probe{&log, tell_shard, census.token()})); }};
  const Isolates isolates = boot(runtime, std::move(spec.add<Probe>())).value();
  Handle<Probe> made;
  EXPECT_OK(isolates.spawn_on(
      2, [&] { return Probe{&log, tell_shard, census.token()}; },
      [&](Result<Handle<Probe>> outcome) { made = outcome.value(); }));
  EXPECT_ERROR(isolates.spawn_on(3, Small(), [](auto /*outcome*/) {}), Error::no_such_shard);

  // Isolates that wait for mail are no deadlock.
  EXPECT_EQ(problem_of(runtime.run()), "");
  EXPECT_EQ((std::set{log.try_recv().value(), log.try_recv().value()}),
            (std::set<std::string>{"on 0", "on 2"}));
  EXPECT_EQ(made.shard(), 2U);
  EXPECT_OK(isolates.send(made, 5));
  EXPECT_EQ(problem_of(runtime.run()), "");
  EXPECT_EQ(log.try_recv(), "5");
  EXPECT_EQ(problem_of(runtime.shutdown()), "");
  EXPECT_EQ(census.alive(), 0);
}

FIBER_TEST(Arenas, StoreIsolatesDensely, 1) {
  struct Where {
    void init() { places->push_back(reinterpret_cast<char*>(this)); }
    std::vector<char*>* places;
  };
  ASSERT_TRUE(boot(std::move(IsolateSpec().add<Where>())));
  std::vector<char*> places;
  for (int i = 0; i < 2; ++i) EXPECT_OK(spawn_isolate(Where{&places}));
  EXPECT_EQ(places.at(1) - places.at(0), 56);
}

FIBER_TEST(IsolateSpawn, RunsInitAtOnceAndSaysWhyNot, 2) {
  const Lab lab({.slots = 1});
  for (unsigned shard = 0; shard < 2; ++shard) {
    Census census;
    EXPECT_ERROR(spawn_isolate_on(shard, Small()), Error::type_not_registered);
    EXPECT_ERROR(spawn_isolate_on(shard, Probe{nullptr, [](Probe&) { return crash("in init"); },
                                               census.token()}),
                 Error::init_failed);
    EXPECT_EQ(census.alive(), 0);
    EXPECT_EQ(lab.log->try_recv(), "Probe: in init");
    EXPECT_EQ(lab.start(shard, [](Probe& self) { return self.note("init"); }).shard(), shard);
    EXPECT_EQ(lab.log->try_recv(), "init");
    EXPECT_ERROR(spawn_isolate_on(shard, Probe()), Error::arena_full);
  }
  EXPECT_ERROR(spawn_isolate_on(2, Probe()), Error::no_such_shard);
}

FIBER_TEST(IsolateSpawn, NestedInitLeavesItsParentItself, 1) {
  const Lab lab;
  lab.start(0, [](Probe& parent) {
    const Handle<Probe> before = self(parent);
    const auto child =
        spawn_isolate(Probe{parent.log, [before](Probe&) {
                              return before.send(1) && self() != before ? wait_message : crash("?");
                            }});
    EXPECT_OK(child);
    EXPECT_EQ(self(), before);
    return wait_message;
  });
  EXPECT_THAT(lab.next(1), ElementsAre("1"));
  EXPECT_FALSE(self());
}

FIBER_TEST(Handles, NeverReachALaterIsolate, 2) {
  static_assert(sizeof(Handle<Probe>) == sizeof(std::uint64_t));
  const Lab lab({.slots = 1}, std::move(IsolateSpec().add<Small>()));
  std::set<Handle<Probe>> dead = {Handle<Probe>()};
  while (dead.size() < 5) {
    EXPECT_TRUE(dead.insert(lab.start(1, [](Probe&) { return done; })).second);
  }
  const Handle<Probe> live = lab.start(1);
  for (const Handle<Probe> handle : dead) EXPECT_ERROR(handle.send(1), Error::stale_handle);
  EXPECT_ERROR(Handle<Small>(live).send(1), Error::stale_handle);
  EXPECT_OK(live.send(2));
  EXPECT_THAT(lab.next(1), ElementsAre("2"));
}

// So many slots leave a handle 18 bits for the generation.
HEAVY_FIBER_TEST(Handles, StayStaleWhenASlotRunsOutOfGenerations, 1) {
  struct Brief {
    static Next init() { return done; }
    static void on(int /*number*/) {}
  };
  ASSERT_TRUE(boot(std::move(IsolateSpec().add<Brief>({.slots = std::size_t{1} << 28U}))));
  const Handle<Brief> first = spawn_isolate(Brief()).value();
  int honoured = 0;
  for (int i = 0; i < (1 << 18) + 2; ++i) {
    honoured += spawn_isolate(Brief()).value() == first ? 1 : 0;
  }
  EXPECT_EQ(honoured, 0);
  EXPECT_ERROR(first.send(1), Error::stale_handle);
}

FIBER_TEST(Handlers, CrashEndsOnlyThatIsolate, 1) {
  const Lab lab;
  const Handle<Probe> thrower = lab.start(0);
  const Handle<Probe> bystander = lab.start(0);
  Census census;
  EXPECT_OK(run_in(thrower, [](Probe&) -> Next { throw std::runtime_error("boom"); }));
  EXPECT_OK(
      run_in(thrower, [token = census.token()](Probe& self) { return self.note("too late"); }));
  EXPECT_THAT(lab.next(1), ElementsAre("Probe: boom"));
  EXPECT_EQ(census.alive(), 0);
  EXPECT_EQ(lab.isolates.dropped_messages(), 1U);
  EXPECT_ERROR(thrower.send(1), Error::stale_handle);
  EXPECT_OK(bystander.send(1));
  EXPECT_THAT(lab.next(1), ElementsAre("1"));
}

FIBER_TEST(Handlers, YieldResumesAfterAtMostOneMessage, 1) {
  const Lab lab;
  const Handle<Probe> probe = lab.start(0);
  EXPECT_OK(run_in(probe, [](Probe&) { return yield_turn; }));
  EXPECT_TRUE(probe.send(1) && probe.send(2));
  EXPECT_THAT(lab.next(3), ElementsAre("1", "resume", "2"));
}

TEST(Handlers, BlockingTraps) {
  expect_trap("only a fiber can block", on_fiber(1, [] {
                Lab().start(0, [](Probe&) { return sleep(1ms) ? done : wait_message; });
              }));
}

TEST(Handlers, ReturningWithAContextOpenTraps) {
  expect_trap("a handler returned with a Context open", on_fiber(1, [] {
                OpenContext kept;
                Lab().start(0, [&](Probe&) { return kept = Context::open().value(), done; });
              }));
}

TEST(Handlers, CrashThatNobodyHearsOfIsReported) {
  expect_report("an isolate of type Probe crashed: alone", on_fiber(1, [] {
                  ASSERT_TRUE(boot(std::move(IsolateSpec().add<Probe>())));
                  std::ignore =
                      spawn_isolate(Probe{nullptr, [](Probe&) { return crash("alone"); }});
                }));
}

FIBER_TEST(Handlers, FloodedTypeStarvesNoOther, 1) {
  struct Flood {
    Next init() { return on(0); }
    Next on(int /*number*/) { return !*is_over && self(*this).send(0) ? wait_message : done; }
    std::shared_ptr<bool> is_over;
  };
  const Lab lab({}, std::move(IsolateSpec().add<Flood>({.turns_per_tick = 4})));
  const auto is_over = std::make_shared<bool>();
  EXPECT_OK(spawn_isolate(Flood{is_over}));
  EXPECT_OK(lab.start(0).send(1));
  EXPECT_THAT(lab.next(1), ElementsAre("1"));
  *is_over = true;
}

FIBER_TEST(Scratch, IsResetEachTurnAndNullWhenExhausted, 1) {
  const Lab lab({}, {.scratch_bytes = 1000});
  const Handle<Probe> probe = lab.start(0);
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_OK(run_in(probe, [](Probe& self) {
      EXPECT_EQ(scratch<long>(SIZE_MAX / 4), nullptr);
      EXPECT_NE(scratch<char>(), nullptr);
      long* numbers = scratch<long>(100);
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(numbers) % alignof(long), 0U);
      EXPECT_EQ(std::exchange(numbers[99], 7), 0);
      EXPECT_EQ(scratch<char>(193), nullptr);
      const std::pmr::vector<char> rest(192, scratch_resource());
      EXPECT_THROW(std::pmr::vector<char>(1, scratch_resource()), std::bad_alloc);
      return self.note("used");
    }));
  }
  EXPECT_THAT(lab.next(2), ElementsAre("used", "used"));
}

FIBER_TEST(Scratch, ANestedInitLeavesItsParentsAlone, 1) {
  const Lab lab({}, {.scratch_bytes = 16});
  lab.start(0, [](Probe& /*parent*/) {
    long* own = scratch<long>();
    *own = 1;
    for (int child = 0; child < 2; ++child) {
      EXPECT_OK(spawn_isolate(Probe{nullptr, [](Probe&) { return *scratch<long>() = 2, done; }}));
    }
    EXPECT_EQ(*own, 1);
    EXPECT_EQ(scratch<long>(), own + 1);
    return done;
  });
}

TEST(Scratch, TrapsOutsideAHandler) {
  expect_trap("only for an isolate's handler", on_fiber(1, [] { std::ignore = scratch<int>(); }));
}

FIBER_TEST(Names, BelongToOneLivingIsolate, 2) {
  EXPECT_FALSE(resolve<Probe>("db"));
  const Lab lab({}, std::move(IsolateSpec().add<Small>()));
  const Handle<Probe> first = lab.start(1);
  const Handle<Probe> second = lab.start(0);
  EXPECT_OK(register_name("db", first));
  EXPECT_ERROR(register_name("db", second), Error::name_taken);
  EXPECT_ERROR(register_name("", second), Error::bad_setting);
  EXPECT_EQ(lab.isolates.resolve<Probe>("db"), first);
  EXPECT_ERROR(resolve<Small>("db").send(1), Error::stale_handle);
  EXPECT_OK(run_in(first, [](Probe&) { return done; }));
  EXPECT_OK(await_end(first));
  EXPECT_FALSE(resolve<Probe>("db"));
  EXPECT_ERROR(register_name("other", first), Error::stale_handle);
  EXPECT_OK(register_name("db", second));
  for (int i = 0; i < 70; ++i) EXPECT_OK(register_name(std::to_string(i), second));
  EXPECT_EQ(resolve<Probe>("db"), second);
}

FIBER_TEST(Timers, FireOnceAndNeedNoRoom, 2) {
  const Lab lab({.mailbox_capacity = 1});
  const Clock::time_point start = Clock::now();
  lab.start(1, [start](Probe& self) {
    for (const int order : {3, 1, 2}) EXPECT_OK(set_timer(self, start + 20ms + order * 1us, order));
    return wait_message;
  });
  EXPECT_THAT(lab.next(3), ElementsAre("1", "2", "3"));
  EXPECT_GE(Clock::now() - start, 20ms);
}

FIBER_TEST(Timers, CancelledOneIsNeverHandledEvenIfDue, 1) {
  const Lab lab;
  TimerId far;
  TimerId due;
  const Handle<Probe> probe = lab.start(0, [&](Probe& self) {
    const Clock::time_point now = Clock::now();
    far = set_timer(self, 24h, 1).value();
    due = set_timer(self, now - 1ns, 2).value();
    EXPECT_OK(set_timer(self, now - 2ns, Probe::Script([&](Probe& again) {
                          EXPECT_TRUE(cancel_timer(due) && cancel_timer(far));
                          EXPECT_FALSE(cancel_timer(due) || cancel_timer({}));
                          return again.note("cancelled");
                        })));
    return wait_message;
  });
  EXPECT_THAT(lab.next(1), ElementsAre("cancelled"));
  EXPECT_OK(probe.send(3));
  EXPECT_THAT(lab.next(1), ElementsAre("3"));
}

FIBER_TEST(Timers, ThatAreDueCanBeCancelledInAnyOrder, 1) {
  const Lab lab;
  std::array<TimerId, 7> timers;
  const auto cancel_some = [&](Probe& self) {
    for (const int which : {2, 0, 3, 6, 5}) EXPECT_TRUE(cancel_timer(timers.at(which)));
    return set_timer(self, 0s, 9).value(), wait_message;
  };
  lab.start(0, [&](Probe& self) {
    const Clock::time_point past = Clock::now() - 10ns;
    EXPECT_OK(set_timer(self, past - 1ns, Probe::Script(cancel_some)));
    for (int i = 0; i < 7; ++i) timers.at(i) = set_timer(self, past + i * 1ns, i).value();
    return wait_message;
  });
  EXPECT_THAT(lab.next(3), ElementsAre("1", "4", "9"));
}

FIBER_TEST(Timers, OfADeadIsolateAreReleasedAtOnce, 1) {
  const Lab lab({}, {.timers = 1});
  Census census;
  for (int i = 0; i < 2; ++i) {
    lab.start(0, [&](Probe& self) {
      EXPECT_OK(
          set_timer(self, 24h, Probe::Script([token = census.token()](Probe&) { return done; })));
      EXPECT_ERROR(set_timer(self, 24h, 1), Error::pool_exhausted);
      return done;
    });
    EXPECT_EQ(census.alive(), 0);
  }
}

}  // namespace
}  // namespace weft::conformance
