#include "weft/runtime/execution.h"

#include <stdexcept>
#include <thread>

#include "weft/tests/support/matchers.h"
#include "weft/tests/support/tracked.h"

namespace weft {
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

class Executions : public testing::Test {
 protected:
  template <class Body>
  auto make(Body body) {
    return make_execution(
               std::move(body), [this, token = census_.token()] { log_ += "ready "; }, memory_)
        .value();
  }

  // Drives it, and keeps it if it parks.
  template <class T>
  std::optional<Outcome<T>> drive(Execution<T>& execution) {
    std::optional<Outcome<T>> result;
    std::exchange(execution, {})
        .drive([&](Outcome<T> outcome) { result = std::move(outcome); },
               [&](Execution<T> dormant) {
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

  void TearDown() override {
    EXPECT_EQ(census_.alive(), 0);
    wakes_.clear();
    EXPECT_EQ(memory_.outstanding, 0);
  }

  CountingMemory memory_;
  Census census_;
  std::string log_;
  std::vector<Wake> wakes_;
};

TEST_F(Executions, MakingAllocatesOnceAndStartsNothing) {
  static_assert(!std::is_copy_constructible_v<Execution<int>> &&
                !std::is_copy_constructible_v<Wake>);
  const auto execution = make([this, token = census_.token()](Parker&) { log_ += "ran "; });
  EXPECT_EQ(memory_.allocations, 1);
  EXPECT_EQ(log_, "");
}

TEST_F(Executions, RefusedAllocationIsAnError) {
  memory_.refuses = true;
  EXPECT_ERROR(
      make_execution([token = census_.token()](Parker&) {}, [token = census_.token()] {}, memory_),
      Error::no_memory);
}

TEST_F(Executions, DriveGivesTheResultOrTheException) {
  auto returns = make([](Parker&) { return 7; });
  EXPECT_EQ(drive(returns), 7);

  auto throws = make([](Parker&) -> int { throw std::range_error("thrown"); });
  EXPECT_THROW(std::rethrow_exception(drive(throws).value_or(0).error()), std::range_error);
  EXPECT_EQ(log_, "");
}

TEST_F(Executions, InitialNotificationDoesNotRunTheBody) {
  auto execution = make([this](Parker&) { log_ += "ran "; });
  execution.notify_initial();
  EXPECT_EQ(log_, "ready ");
  EXPECT_TRUE(drive(execution));
  EXPECT_EQ(log_, "ready ran ");
}

TEST_F(Executions, GuardLivesWhileDormantAndWakeNeverDrives) {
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

TEST_F(Executions, WakeDuringRegistrationNotifiesAfterOnSuspend) {
  auto execution = make(
      [](Parker& parker) { EXPECT_OK(parker.park([](Wake wake) { std::move(wake).wake(); })); });
  EXPECT_FALSE(drive(execution));
  EXPECT_EQ(log_, "suspended ready ");
  EXPECT_TRUE(drive(execution));
}

TEST_F(Executions, StaleAndDroppedWakesDoNothing) {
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

TEST_F(Executions, MoveBetweenThreads) {
  std::vector<std::thread::id> notified_on;
  auto execution = make_execution(
                       [this](Parker& parker) {
                         for (int i = 0; i < 2; ++i) EXPECT_OK(park(parker));
                       },
                       [&] { notified_on.push_back(std::this_thread::get_id()); })
                       .value();
  for (std::size_t i = 0; i < 2; ++i) {
    std::jthread([&] { EXPECT_FALSE(drive(execution)); }).join();
    std::jthread([&] {
      std::move(wakes_[i]).wake();
      EXPECT_EQ(notified_on.at(i), std::this_thread::get_id());
    }).join();
  }
  EXPECT_TRUE(drive(execution));
}

TEST_F(Executions, Nest) {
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

TEST_F(Executions, DestroyingADormantOneCancelsIt) {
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

TEST_F(Executions, MisuseTraps) {
  const auto parked = [this] {
    auto execution = make([this](Parker& parker) {
      for (;;) std::ignore = park(parker);
    });
    drive(execution);
    return execution;
  };
  EXPECT_DEATH(parked(), "keeps parking");
  EXPECT_DEATH(parked().drive([](auto) {}, [](auto) {}), "dormant Execution cannot be driven");
  EXPECT_DEATH(parked().notify_initial(), "only for a fresh Execution");
  auto nested = make(
      [this](Parker& parker) { std::ignore = parker.park([&](Wake) { return park(parker); }); });
  EXPECT_DEATH(drive(nested), "cannot park inside a callback");
}

}  // namespace
}  // namespace weft
