// Starting and ending fibers, and looking at them.
#include "weft/tools/bench/operations/backend.h"

namespace {

using namespace weft;
using namespace std::chrono_literals;

constexpr auto kNothing = [] {};

FIBER_BENCHMARK(SpawnAndJoin) { REPEAT(spawn(kNothing)->join()); }
FIBER_BENCHMARK(SpawnNamedPinnedAndJoin) {
  REPEAT(spawn({.name = "worker", .worker = 0}, kNothing)->join());
}
FIBER_BENCHMARK(GoAndJoin) { REPEAT(go(kNothing)->join()); }

FIBER_BENCHMARK(MakeScheduleAndJoin) {
  const auto schedule_and_join = [](const Fiber<>& fiber) {
    return fiber.schedule(), fiber.join();
  };
  REPEAT(schedule_and_join(make_fiber(kNothing).value()));
}

FIBER_BENCHMARK(GoSleepCancelAndJoin) {
  const auto cancel_and_join = [](const Fiber<>& fiber) { return fiber.cancel(), fiber.join(); };
  REPEAT(cancel_and_join(go([] { std::ignore = sleep(1h); }).value()));
}

FIBER_BENCHMARK(TaskGroupSpawnAndJoin, ->Arg(1)->Arg(1000)->Arg(10'000)) {
  while (state.KeepRunningBatch(state.range())) {
    TaskGroup group;
    for (long i = 0; i < state.range(); ++i) group.spawn(kNothing);
    group.join();
  }
}

FIBER_BENCHMARK(YieldThereAndBack) {
  TaskGroup group;
  group.spawn([] {
    while (!is_cancelled()) yield();
  });
  REPEAT(yield());
  group.cancel();
}

FIBER_BENCHMARK(SuspendAndWake) {
  REPEAT(suspend([](Waker waker) { waker.wake(); }));
}
FIBER_BENCHMARK(SleepForNoTime) { REPEAT(sleep(0s)); }
FIBER_BENCHMARK(BlockingJob) { REPEAT(blocking(kNothing)); }
FIBER_BENCHMARK(ShieldAndIsCancelled) { REPEAT((static_cast<void>(Shield()), is_cancelled())); }
FIBER_BENCHMARK(CurrentFiber) { REPEAT(current_fiber()); }
FIBER_BENCHMARK(FiberName) { REPEAT(current_fiber().name()); }
FIBER_BENCHMARK(WorkerId) { REPEAT(worker_id()); }
FIBER_BENCHMARK(Counters) { REPEAT(counters()); }

FIBER_BENCHMARK(FiberLocalUse) {
  const FiberLocal<long> local;
  REPEAT(++*local);
}

FIBER_BENCHMARK(NodeLocalUse) {
  const NodeLocal<long> local;
  REPEAT(++*local);
}

FIBER_BENCHMARK(LogLineToASink) {
  set_log_sink([](const LogLine& line) { benchmark::DoNotOptimize(&line); });
  REPEAT(log(LogLevel::info, "request ", 7));
  set_log_sink(nullptr);
}

FIBER_BENCHMARK(ListTasks, ->Arg(10)->Arg(1000)->Arg(10'000)) {
  Event never;
  TaskGroup group;
  for (long i = 1; i < state.range(); ++i) group.spawn([&] { std::ignore = never.wait(); });
  yield();
  while (state.KeepRunningBatch(state.range())) benchmark::DoNotOptimize(list_tasks().data());
  group.cancel();
}

FIBER_BENCHMARK(RemoteSpawnAndJoin) {
  const Remote handle = remote();
  REPEAT(handle.spawn(kNothing)->join());
}

FIBER_BENCHMARK(RemoteSendAndRecv) {
  const Remote handle = remote();
  Channel<int> channel(1);
  REPEAT((handle.send(channel, 1).value(), channel.recv()));
}

FIBER_BENCHMARK(RemoteWake) {
  const Remote handle = remote();
  REPEAT(suspend([&](Waker waker) { handle.wake(waker).value(); }));
}

PROGRAM_BENCHMARK(RunAndStop) {
  Runtime runtime({.workers = 1});
  REPEAT(runtime.run_until_stopped([] { stop(); }));
}

PROGRAM_BENCHMARK(RunDrainAndShutDown) {
  REPEAT(Runtime({.workers = 1}).run_until_stopped([] { drain(1h); }));
}

}  // namespace
