// Many fibers at once, on one worker and on two. Times are for one operation of one fiber.
#include "weft/runtime/isolate.h"
#include "weft/tools/bench/operations/backend.h"

namespace {

using namespace weft;
using namespace std::chrono_literals;

void with_crowds(benchmark::internal::Benchmark* family) {
  family->ArgNames({"fibers", "workers"})->ArgsProduct({{10, 100}, {1, 2}});
}

#define CROWD_BENCHMARK(name)                                     \
  void name##Body(benchmark::State& state);                       \
  void name(benchmark::State& state) {                            \
    bench::run_fiber([&] { name##Body(state); }, state.range(1)); \
  }                                                               \
  BENCHMARK(name)->UseRealTime()->Apply(with_crowds);             \
  void name##Body(benchmark::State& state)

// Each fiber calls `act` with its number, again and again.
template <class Act>
void repeat_in_crowd(benchmark::State& state, Act act) {
  const long rounds = std::min<long>(state.max_iterations, 1000);
  while (state.KeepRunningBatch(state.range(0) * rounds)) {
    TaskGroup crowd;
    for (long id = 0; id < state.range(0); ++id) {
      crowd.spawn([&, id] {
        for (long i = 0; i < rounds; ++i) act(id);
      });
    }
    crowd.join();
  }
}

CROWD_BENCHMARK(MutexHeldBriefly) {
  Mutex mutex;
  repeat_in_crowd(state, [&](long /*id*/) { const Lock lock(mutex); });
}

CROWD_BENCHMARK(MutexHeldAcrossAYield) {
  Mutex mutex;
  repeat_in_crowd(state, [&](long /*id*/) {
    const Lock lock(mutex);
    yield();
  });
}

CROWD_BENCHMARK(SendsToOneSelect) {
  std::array<Channel<long>, 2> channels{Channel<long>(16), Channel<long>(16)};
  TaskGroup receiver;
  receiver.spawn([&] {
    const auto ignore = [](const Result<long>& /*item*/) {};
    while (select(on_recv(channels[0], ignore), on_recv(channels[1], ignore))) {
    }
  });
  repeat_in_crowd(state, [&](long id) { channels.at(id % 2).send(id).value(); });
  receiver.cancel();
}

struct Question {
  using Reply = long;
};

struct Answerer {
  static void on(Call<Question> call) { call.reply(1); }
};

CROWD_BENCHMARK(CallsToOneIsolate) {
  boot(std::move(IsolateSpec().add<Answerer>({.mailbox_capacity = 100}))).value();
  const Handle<Answerer> answerer = spawn_isolate(Answerer()).value();
  repeat_in_crowd(state, [&](long /*id*/) { answerer.call(Question()).value(); });
}

CROWD_BENCHMARK(BlockingJobs) {
  repeat_in_crowd(state, [](long /*id*/) { blocking([] {}).value(); });
}

CROWD_BENCHMARK(SleepsThatEnd) {
  repeat_in_crowd(state, [](long id) { sleep(id * 1ns).value(); });
}

CROWD_BENCHMARK(SpawnParkAndCancelAGroup) {
  while (state.KeepRunningBatch(state.range(0))) {
    TaskGroup group;
    for (long i = 0; i < state.range(0); ++i) group.spawn([] { std::ignore = sleep(1h); });
    yield();
    group.cancel();
  }
}

// Each instance is other code, with other return addresses.
template <int kFunction>
[[gnu::noinline]] long yield_below(long frames) {
  long result = kFunction;
  benchmark::DoNotOptimize(result);
  frames == 0 ? yield() : void(result = yield_below<kFunction>(frames - 1));
  benchmark::DoNotOptimize(result);
  return result;
}

FIBER_BENCHMARK(YieldUnderFrames, ->Args({2, 0})->Args({2, 4})->Args({2, 40})) {
  repeat_in_crowd(state, [frames = state.range(1)](long id) {
    id == 0 ? yield_below<0>(frames) : yield_below<1>(frames);
  });
}

}  // namespace
