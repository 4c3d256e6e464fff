// An Execution's wake, racing its parking and its destruction on another thread.
#include "weft/runtime/execution.h"

#include "weft/props/property.h"
#include "weft/tests/support/backend_thread.h"
#include "weft/tests/support/matchers.h"
#include "weft/tests/support/tracked.h"

namespace weft::suites {
namespace {

// An Execution that parks once, and another thread that wakes it as early as it can.
class Race {
 public:
  // `then` gets the dormant Execution, while the wake may be under way.
  template <class Then>
  void run(Then then) {
    const auto body = [this](Parker& parker) {
      const Census::Token frame = census.token();
      parked = parker.park([this](Wake given) {
        wake_ = std::move(given);
        has_wake_.store(true);
        return census.token();
      });
    };
    auto on_ready = [this, token = census.token()] {
      EXPECT_TRUE(has_suspended_) << "on_ready came before on_suspend had returned";
      notifications.fetch_add(1);
      EXPECT_NE(token, nullptr) << "on_ready was destroyed while it ran";
    };
    Execution<void> execution = make_execution(body, std::move(on_ready)).value();
    const BackendThread waker([this] {
      while (!has_wake_.load()) {
      }
      std::move(wake_).wake();
    });
    std::exchange(execution, {})
        .drive([](const Outcome<void>& /*outcome*/) { ADD_FAILURE(); },
               [&](Execution<void> dormant) {
                 execution = std::move(dormant);
                 has_suspended_ = has_wake_.load();
               });
    then(std::move(execution));
  }

  Census census;
  Atomic<int> notifications;
  std::optional<Result<>> parked;

 private:
  Wake wake_;
  Atomic<bool> has_wake_;
  bool has_suspended_ = false;
};

WEFT_PROPERTY(Executions, AreNotifiedExactlyOnce, (), .grain = Grain::internals,
              .own_runtime = true, .exhaustive = Exhaustive()) {
  Race race;
  race.run([&](Execution<void> execution) {
    while (race.notifications.load() == 0) {
    }
    std::move(execution).drive([](const Outcome<void>& /*outcome*/) {},
                               [](Execution<void> /*dormant*/) { ADD_FAILURE(); });
  });
  EXPECT_EQ(race.notifications.load(), 1);
  EXPECT_EQ(race.parked, Result<>());
  EXPECT_EQ(race.census.alive(), 0);
}

WEFT_PROPERTY(Executions, CanBeDestroyedUnderAWake, (), .grain = Grain::internals,
              .own_runtime = true, .exhaustive = Exhaustive()) {
  Race race;
  race.run([](Execution<void> /*destroyed*/) {});
  EXPECT_LE(race.notifications.load(), 1);
  EXPECT_ERROR(race.parked.value_or(Result<>()), Error::cancelled);
  EXPECT_EQ(race.census.alive(), 0);
}

}  // namespace
}  // namespace weft::suites
