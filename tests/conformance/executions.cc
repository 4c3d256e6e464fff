#include <stdexcept>

#include "weft/runtime/context.h"
#include "weft/runtime/execution.h"
#include "weft/tests/conformance/conformance.h"

namespace weft::conformance {
namespace {

// Counts what is allocated, and can refuse.
class CountingMemory final : public std::pmr::memory_resource {
 public:
  int allocations = 0;
  int outstanding = 0;
  bool refuses = false;

 private:
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    if (refuses) throw std::bad_alloc();
    ++allocations;
    ++outstanding;
    return std::pmr::new_delete_resource()->allocate(size, alignment);
  }
  void do_deallocate(void* start, std::size_t size, std::size_t alignment) override {
    --outstanding;
    std::pmr::new_delete_resource()->deallocate(start, size, alignment);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

// Makes, drives and wakes Executions, and checks at last that nothing is left of them.
class Owner {
 public:
  ~Owner() {
    EXPECT_EQ(census_.alive(), 0);
    wakes_.clear();
    EXPECT_EQ(memory_.outstanding, 0);
  }

 protected:
  template <class Body>
  auto make(Body body) {
    return make_execution(
               std::move(body), [this, token = census_.token()] { log_ += "ready "; }, memory_)
        .value();
  }

  // Drives it, and keeps it if it parks.
  template <class T, ExecutionKind kKind>
  std::optional<Outcome<T>> drive(BasicExecution<T, kKind>& execution) {
    std::optional<Outcome<T>> result;
    std::exchange(execution, {})
        .drive([&](Outcome<T> outcome) { result = std::move(outcome); },
               [&](BasicExecution<T, kKind> dormant) {
                 log_ += "suspended ";
                 execution = std::move(dormant);
               });
    return result;
  }

  Result<> park(Parker& parker) {
    return parker.park([this](Wake wake) {
      wakes_.push_back(std::move(wake));
      return census_.token();
    });
  }

  CountingMemory memory_;
  Census census_;
  std::string log_;
  std::vector<Wake> wakes_;
};

#define WITH_AN_OWNER(name, test)  \
  struct name : Owner {            \
    void run();                    \
  };                               \
  TEST(Executions, name) { test; } \
  void name::run()

#define EXECUTION_TEST(name) WITH_AN_OWNER(name, run_program([] { name().run(); }))
#define TRAP_TEST(name, words) WITH_AN_OWNER(name, expect_trap(words, [] { name().run(); }))

EXECUTION_TEST(MakingAllocatesOnceAndStartsNothing) {
  static_assert(!std::is_copy_constructible_v<Execution<int>> &&
                !std::is_copy_constructible_v<Wake>);
  const auto execution = make([this, token = census_.token()](Parker&) { log_ += "ran "; });
  EXPECT_EQ(memory_.allocations, 1);
  EXPECT_EQ(log_, "");
}

EXECUTION_TEST(RefusedAllocationIsAnError) {
  memory_.refuses = true;
  EXPECT_ERROR(
      make_execution([token = census_.token()](Parker&) {}, [token = census_.token()] {}, memory_),
      Error::no_memory);
}

EXECUTION_TEST(DriveGivesTheResultOrTheException) {
  auto returns = make([](Parker&) { return 7; });
  EXPECT_EQ(drive(returns), 7);

  auto throws = make([](Parker&) -> int { throw std::range_error("thrown"); });
  EXPECT_THROW(std::rethrow_exception(drive(throws).value_or(0).error()), std::range_error);
  EXPECT_EQ(log_, "");
}

EXECUTION_TEST(InitialNotificationDoesNotRunTheBody) {
  auto execution = make([this](Parker&) { log_ += "ran "; });
  execution.notify_initial();
  EXPECT_EQ(log_, "ready ");
  EXPECT_TRUE(drive(execution));
  EXPECT_EQ(log_, "ready ran ");
}

EXECUTION_TEST(GuardLivesWhileDormantAndWakeNeverDrives) {
  auto execution = make([this](Parker& parker) {
    EXPECT_OK(park(parker));
    EXPECT_EQ(census_.alive(), 1);
    log_ += "continued ";
  });
  EXPECT_FALSE(drive(execution));
  std::move(wakes_[0]).wake();
  EXPECT_EQ(census_.alive(), 2);
  EXPECT_EQ(log_, "suspended ready ");
  EXPECT_TRUE(drive(execution));
  EXPECT_EQ(log_, "suspended ready continued ");
}

EXECUTION_TEST(WakeDuringRegistrationNotifiesAfterOnSuspend) {
  auto execution = make(
      [](Parker& parker) { EXPECT_OK(parker.park([](Wake wake) { std::move(wake).wake(); })); });
  EXPECT_FALSE(drive(execution));
  EXPECT_EQ(log_, "suspended ready ");
  EXPECT_TRUE(drive(execution));
}

EXECUTION_TEST(StaleAndDroppedWakesDoNothing) {
  auto execution = make([this](Parker& parker) {
    const auto keep_and_throw = [this](Wake wake) {
      wakes_.push_back(std::move(wake));
      throw std::runtime_error("called off");
    };
    EXPECT_THROW(std::ignore = parker.park(keep_and_throw), std::runtime_error);
    EXPECT_ERROR(park(parker), Error::cancelled);
  });
  EXPECT_FALSE(drive(execution));
  std::move(wakes_[0]).wake();
  wakes_[1] = {};
  EXPECT_EQ(log_, "suspended ");
}

EXECUTION_TEST(MoveBetweenThreads) {
  auto execution = make([this](Parker& parker) {
    for (int i = 0; i < 2; ++i) EXPECT_OK(park(parker));
  });
  for (std::size_t i = 0; i < 2; ++i) {
    run_beside([] {}, [&] { EXPECT_FALSE(drive(execution)); });
    run_beside([] {},
               [&] {
                 std::move(wakes_[i]).wake();
                 EXPECT_TRUE(log_.ends_with("ready "));
               });
  }
  EXPECT_TRUE(drive(execution));
}

EXECUTION_TEST(CanBeDrivenElsewhereWhileOnReadyStillRuns) {
  Atomic<int> stage;
  const auto on_ready = [&] {
    for (stage.store(1); stage.load() != 2;) {
    }
  };
  auto execution =
      make_execution([this](Parker& parker) { EXPECT_OK(park(parker)); }, on_ready).value();
  EXPECT_FALSE(drive(execution));
  run_beside([&] { std::move(wakes_[0]).wake(); },
             [&] {
               while (stage.load() != 1) {
               }
               EXPECT_TRUE(drive(execution));
               stage.store(2);
             });
}

EXECUTION_TEST(CallbacksRunInTheCallersContextAndTheBodyInItsOwn) {
  const OpenContext callers = Context::open().value();
  auto execution = make([this](Parker& parker) {
    EXPECT_EQ(Context::current(), nullptr);
    const OpenContext own = Context::open().value();
    EXPECT_OK(park(parker));
    EXPECT_EQ(Context::current(), own.get());
  });
  std::vector<Context*> seen;
  const auto on_complete = [&](const Outcome<void>&) { seen.push_back(Context::current()); };
  const auto on_suspend = [&](Execution<void> dormant) {
    seen.push_back(Context::current());
    execution = std::move(dormant);
  };
  std::exchange(execution, {}).drive(on_complete, on_suspend);
  std::move(wakes_[0]).wake();
  std::exchange(execution, {}).drive(on_complete, on_suspend);
  EXPECT_THAT(seen, ElementsAre(callers.get(), callers.get()));
}

EXECUTION_TEST(LocalOnesParkWakeAndCancelAlike) {
  static_assert(!std::is_constructible_v<Execution<void>, LocalExecution<void>>);
  static_assert(!std::is_constructible_v<Wake, LocalWake>);
  static_assert(!std::is_convertible_v<LocalParker&, Parker&>);
  LocalWake wake;
  const auto body = [&](LocalParker& parker) {
    const auto keep = [&](LocalWake given) { wake = std::move(given); };
    EXPECT_OK(parker.park(keep));
    EXPECT_OK(parker.park([](LocalWake given) { std::move(given).wake(); }));
    EXPECT_ERROR(parker.park(keep), Error::cancelled);
  };
  auto execution =
      make_execution<ExecutionKind::local>(body, [this] { log_ += "ready "; }, memory_).value();
  EXPECT_FALSE(drive(execution));
  std::exchange(wake, {}).wake();
  EXPECT_FALSE(drive(execution));
  EXPECT_FALSE(drive(execution));
  execution = {};
  std::move(wake).wake();
  EXPECT_EQ(log_, "suspended ready suspended ready suspended ");
}

EXECUTION_TEST(Nest) {
  auto outer = make([this](Parker& outer_parker) {
    auto inner = make([this](Parker& inner_parker) { return park(inner_parker) ? 1 : 0; });
    EXPECT_FALSE(drive(inner));
    EXPECT_OK(park(outer_parker));
    return drive(inner).value_or(0).value() + 1;
  });
  EXPECT_FALSE(drive(outer));
  for (Wake& wake : wakes_) std::move(wake).wake();
  EXPECT_EQ(drive(outer), 2);
}

EXECUTION_TEST(DestroyingADormantOneCancelsIt) {
  auto execution = make([this, captured = census_.token()](Parker& parker) {
    const Census::Token on_stack = census_.token();
    EXPECT_ERROR(park(parker), Error::cancelled);
    EXPECT_ERROR(park(parker), Error::cancelled);
    log_ += "returned ";
  });
  EXPECT_FALSE(drive(execution));
  execution = {};
  EXPECT_EQ(census_.alive(), 0);
  EXPECT_EQ(memory_.outstanding, 1);
  std::move(wakes_.at(0)).wake();
  EXPECT_EQ(memory_.outstanding, 0);
  EXPECT_EQ(log_, "suspended returned ");
}

TRAP_TEST(ParkingOnAfterACancelTraps, "keeps parking") {
  auto execution = make([this](Parker& parker) {
    for (;;) std::ignore = park(parker);
  });
  drive(execution);
}

TRAP_TEST(DrivingADormantOneTraps, "dormant Execution cannot be driven") {
  auto execution = make([this](Parker& parker) { std::ignore = park(parker); });
  drive(execution);
  drive(execution);
}

TRAP_TEST(DrivingARunningOneTraps, "this Execution is empty") {
  Execution<void> execution;
  execution = make([&](Parker&) { drive(execution); });
  drive(execution);
}

TRAP_TEST(DrivingAFinishedOneTraps, "this Execution is empty") {
  auto execution = make([](Parker&) {});
  drive(execution);
  drive(execution);
}

TRAP_TEST(DrivingInsideItsOnReadyTraps, "inside its own on_ready") {
  Execution<void> execution;
  execution = make_execution([](Parker&) {}, [&] { drive(execution); }).value();
  execution.notify_initial();
}

TRAP_TEST(NotifyingTwiceTraps, "only for a fresh Execution") {
  auto execution = make([](Parker&) {});
  execution.notify_initial();
  execution.notify_initial();
}

TRAP_TEST(NotifyingAfterADriveTraps, "only for a fresh Execution") {
  auto execution = make([this](Parker& parker) { std::ignore = park(parker); });
  drive(execution);
  execution.notify_initial();
}

TRAP_TEST(ParkingInsideRegistrationTraps, "cannot park inside a callback") {
  auto execution = make(
      [this](Parker& parker) { std::ignore = parker.park([&](Wake) { return park(parker); }); });
  drive(execution);
}

TRAP_TEST(ParkingInsideOnCompleteTraps, "cannot park inside a callback") {
  auto outer = make([this](Parker& parker) {
    make([](Parker&) {}).drive([&](auto) { std::ignore = park(parker); }, [](auto) {});
  });
  drive(outer);
}

TRAP_TEST(ParkingInsideOnReadyTraps, "cannot park inside a callback") {
  auto outer = make([this](Parker& parker) {
    make_execution([](Parker&) {}, [&] { std::ignore = park(parker); })->notify_initial();
  });
  drive(outer);
}

TRAP_TEST(ParkingAnotherTraps, "only an Execution's own body") {
  auto outer = make([this](Parker& parker) {
    auto inner = make([&](Parker&) { std::ignore = park(parker); });
    drive(inner);
  });
  drive(outer);
}

TRAP_TEST(MovingALocalOneToAnotherThreadTraps, "must stay on the thread that made it") {
  auto execution = make_execution<ExecutionKind::local>([](LocalParker&) {}, [] {}).value();
  run_beside([] {}, [&] { drive(execution); });
}

}  // namespace
}  // namespace weft::conformance
