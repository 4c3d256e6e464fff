#include <climits>

#include "weft/runtime/execution.h"
#include "weft/tools/bench/operations/backend.h"

namespace {

using namespace weft;

template <ExecutionKind kKind>
struct Driver {
  using Task = BasicExecution<void, kKind>;

  // Its body parks `parks` times, or until it is cancelled.
  void make(long parks) {
    const auto body = [this, parks](BasicParker<kKind>& parker) {
      const auto keep = [this](BasicWake<kKind> given) { wake = std::move(given); };
      for (long left = parks; left > 0 && parker.park(keep);) --left;
    };
    task = make_execution<kKind>(body, [] {}).value();
  }

  void drive() {
    std::move(task).drive([](const Outcome<void>& /*outcome*/) {},
                          [this](Task dormant) { task = std::move(dormant); });
  }

  BasicWake<kKind> wake;
  Task task;
};

// The argument is 1 for a local Execution.
template <class Use>
void with_driver(benchmark::State& state, Use use) {
  state.range() == 0 ? use(Driver<ExecutionKind::transferable>())
                     : use(Driver<ExecutionKind::local>());
}

#define EXECUTION_BENCHMARK(name) PROGRAM_BENCHMARK(name, ->ArgName("local")->DenseRange(0, 1))

EXECUTION_BENCHMARK(ExecutionMakeNotifyAndDrive) {
  with_driver(state, [&](auto&& driver) {
    REPEAT(driver.make(0), driver.task.notify_initial(), driver.drive());
  });
}

EXECUTION_BENCHMARK(ExecutionDriveParkAndWake) {
  with_driver(state, [&](auto&& driver) {
    driver.make(LONG_MAX);
    REPEAT(driver.drive(), std::move(driver.wake).wake());
  });
}

EXECUTION_BENCHMARK(ExecutionMakeParkAndCancel) {
  with_driver(state, [&](auto&& driver) { REPEAT(driver.make(1), driver.drive()); });
}

}  // namespace
